package llvm

import (
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage"
)

// PartsTracer implements triage.Tracer for a unit that several jobs build: a project, or files
// that are linked with link-time optimisation. It traces each suspect in the job that emits its
// function. If that job's input has the loss already, it traces the pre-link job too.
type PartsTracer struct{}

// Accepts implements triage.Tracer.
func (PartsTracer) Accepts(comparison triage.Comparison) bool {
	_, isComposite := comparison.Head.(toolchain.Composite)
	return isComposite
}

// Screen implements triage.Tracer.
func (PartsTracer) Screen(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect) error {
	return examineInParts(ctx, comparison, suspects, (*examination).screen)
}

// Trace implements triage.Tracer.
func (PartsTracer) Trace(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect) error {
	return examineInParts(ctx, comparison, suspects, (*examination).trace)
}

// partLists has the jobs of one unit for both compilers.
type partLists struct {
	comparison triage.Comparison
	base, head []toolchain.Part
}

func examineInParts(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect, runStage stage) error {
	listParts := func(driver toolchain.Compiler) func() ([]toolchain.Part, error) {
		return func() ([]toolchain.Part, error) { return driver.(toolchain.Composite).Parts(ctx, comparison.Unit) } //nolint:forcetypeassert // The unit decides the kind of both compilers.
	}
	base, head, err := parallel.Both(listParts(comparison.Base), listParts(comparison.Head))
	lists := partLists{comparison, base, head}
	if err == nil {
		err = lists.examine(ctx, suspects, false, runStage)
	}
	if err == nil {
		err = lists.examinePreLinkJobs(ctx, suspects)
	}
	if err == nil {
		return nil
	}
	return recordFailure(suspects, err)
}

// recordFailure gives err as the facts of each suspect that has none and can have some.
func recordFailure(suspects []*triage.Suspect, err error) error {
	for _, suspect := range suspects {
		if suspect.Facts != nil || suspect.Test.Kind == measure.InFailure {
			continue
		}
		if err := suspect.Record(finding.Facts{}, err); err != nil {
			return err
		}
	}
	return nil
}

// partPair has an index into each of the lists of partLists.
type partPair struct{ base, head int }

func (l partLists) findDefiningParts(ctx context.Context, symbols []string, isPreLink bool) (pair partPair, isFound bool) {
	for _, symbol := range symbols[:min(len(symbols), maxHosts)] {
		definesSymbol := func(part toolchain.Part) bool { return part.PreLink == isPreLink && part.Defines(ctx, symbol) }
		if pair = (partPair{slices.IndexFunc(l.base, definesSymbol), slices.IndexFunc(l.head, definesSymbol)}); pair.base >= 0 && pair.head >= 0 {
			return pair, true
		}
	}
	return partPair{}, false
}

// examine examines each suspect in the pair of jobs that defines its function.
func (l partLists) examine(ctx context.Context, suspects []*triage.Suspect, isPreLink bool, runStage stage) error {
	suspectsByPair := map[partPair][]*triage.Suspect{}
	var unmatched []*triage.Suspect
	for _, suspect := range suspects {
		if pair, isFound := l.findDefiningParts(ctx, suspect.Hosts, isPreLink); isFound {
			suspectsByPair[pair] = append(suspectsByPair[pair], suspect)
		} else {
			unmatched = append(unmatched, suspect)
		}
	}
	for pair, pairSuspects := range suspectsByPair {
		comparison, base, head := l.comparison, l.base[pair.base], l.head[pair.head]
		comparison.Unit, comparison.BaseUnit, comparison.Base, comparison.Head = head.Unit, &base.Unit, base.Compiler, head.Compiler
		if err := examineSuspects(ctx, comparison, pairSuspects, runStage); err != nil {
			return err
		}
	}
	return recordFailure(unmatched, triage.IncompleteError("no job of the build was found to compile its function"))
}

// examinePreLinkJobs traces again the suspects that the link-time pipeline's input has already.
func (l partLists) examinePreLinkJobs(ctx context.Context, suspects []*triage.Suspect) error {
	if !slices.ContainsFunc(l.head, func(part toolchain.Part) bool { return part.PreLink }) {
		return nil
	}
	var inherited []*triage.Suspect
	originalHosts := map[*triage.Suspect][]string{}
	for _, suspect := range suspects {
		facts := suspect.Facts
		if facts == nil || facts.Stage != finding.FrontEnd && (facts.Replay != finding.EqualCodeEarlier || suspect.Pass != "") {
			continue
		}
		inherited, originalHosts[suspect] = append(inherited, suspect), suspect.Hosts
		// Before linking, the declaring function may not have been inlined yet.
		suspect.Facts, suspect.Pass, suspect.Hosts = nil, "", append([]string{suspect.Symbol}, suspect.Hosts...)
	}
	err := l.examine(ctx, inherited, true, (*examination).tracePreLink)
	for _, suspect := range inherited {
		suspect.Hosts = originalHosts[suspect]
	}
	return err
}

// tracePreLink is trace for a pipeline whose output goes to no back end.
func (e *examination) tracePreLink(ctx context.Context) error {
	if err := e.trace(ctx); err != nil || e.facts.Stage != finding.BackEnd {
		return err
	}
	e.suspect.Pass, e.suspect.Reproducer, e.suspect.Exhibits, e.facts = "", nil, nil, finding.Facts{Stage: finding.MiddleEnd}
	if e.suspect.SameCode {
		// Only importing lies between the two pipelines. It cannot be replayed, so the facts have no Replay.
		e.suspect.Pass = "function-import"
		return nil
	}
	return triage.IncompleteError("the pre-link pipeline keeps it, and the link-time pipeline is given other code")
}
