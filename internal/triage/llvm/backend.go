package llvm

import (
	"cmp"
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/replay"
	"github.com/digate/digate/internal/triage/search"
)

// backEndSearch follows one symptom through both back ends. Its methods take the index of one of
// head's states, which is that of its pair too.
type backEndSearch struct {
	*examination
	headTrace  *backEndTrace
	alignment  search.Alignment
	classifier replay.SymptomClassifier
	host       string
}

// blameBackEndPass names the pass that produced one of the states of trace.
func (e *examination) blameBackEndPass(ctx context.Context, trace *backEndTrace, state int) (err error) {
	stopIndex := max(0, state-1)
	e.suspect.Pass = trace.stops[stopIndex].Name
	e.facts.FirstPass, err = trace.findFirstUnobservedPass(ctx, stopIndex)
	return err
}

// traceBackEnd examines a loss that only head's back end has on ir, where it shows as reproduced.
// It blames the pass after which the back ends first differ in the code or in the finding's debug
// info, because the pass that finds the value gone is seldom the cause.
func (e *examination) traceBackEnd(ctx context.Context, ir, host string, reproduced finding.Finding) error {
	e.suspect.Reproducer = &reproducer{compilerPair: e.compilerPair, ir: ir, isForBackEnd: true}
	if e.facts.Replay = finding.OtherCode; reproduced.SameCode {
		e.facts.Replay = finding.EqualCode
	}
	baseTrace, headTrace, err := onBoth(e.compilerPair, func(c *compiler) (*backEndTrace, error) { return c.traceBackEnd(ctx, ir) })
	if err != nil {
		return err
	}
	s := backEndSearch{examination: e, headTrace: headTrace, alignment: alignStops(baseTrace, headTrace), host: host}
	if s.classifier, err = s.selectSymptom(ctx, reproduced); err != nil {
		return err
	}
	first, err := s.alignment.FindFirstPairIfAny(ctx, s.classifier.HasDifferentFootprint)
	if err == nil && first < 0 && reproduced.SameCode && e.precision == llvmir.Dataflow {
		// A variable's ranges also depend on which instructions its scope has.
		first, err = s.alignment.FindFirstPairIfAny(ctx, s.hasDifferentLines)
	}
	if err != nil {
		return err
	}
	if first <= 0 {
		return triage.IncompleteError("the machine IR of both back ends agrees until the DWARF is written")
	}
	base, head, err := s.alignment.States(ctx, first)
	if err != nil {
		return err
	}
	if s.classifier.HasEqualCode(base, head) {
		before, err := headTrace.State(ctx, first-1)
		if err != nil {
			return err
		}
		e.recordEqualCode(s.classifier.Symptom, before, base, head)
		return s.blameWithExhibits(ctx, first)
	}
	if e.precision == llvmir.Dataflow {
		return s.classifyDifferentCode(ctx, first)
	}
	return s.compareVersions(ctx, first, reproduced.SameCode)
}

func (s backEndSearch) hasDifferentLines(base, head *llvmir.Module) bool {
	return base.View(s.host).Fingerprint(s.precision, llvmir.AnnotateLines) != head.View(s.host).Fingerprint(s.precision, llvmir.AnnotateLines)
}

// compareVersions is for two versions of LLVM. Their code differs long before any loss, so
// firstDifference alone names no pass.
func (s backEndSearch) compareVersions(ctx context.Context, firstDifference int, isSameCode bool) error {
	firstLoss, err := s.alignment.FindFirstPairIfAny(ctx, s.classifier.IsOnlyInHead)
	if err != nil {
		return err
	}
	if firstLoss > 0 && (isSameCode || !s.headTrace.stops[firstLoss-1].Allocated) {
		return s.classifyDifferentCode(ctx, firstLoss)
	}
	err = s.classifyDifferentCode(ctx, firstDifference)
	if s.facts.Recovery.Means == finding.Intact {
		s.suspect.Pass, s.facts.FirstPass = "", ""
	}
	return err
}

// selectSymptom prefers a symptom that head's last MIR shows and base's does not.
func (s backEndSearch) selectSymptom(ctx context.Context, reproduced finding.Finding) (replay.SymptomClassifier, error) {
	input, inputErr := s.headTrace.State(ctx, 0)
	base, head, err := s.alignment.States(ctx, len(s.alignment.Pairs)-1)
	if err = cmp.Or(inputErr, err); err != nil {
		return replay.SymptomClassifier{}, err
	}
	symptoms := s.suspect.Test.Symptoms(reproduced, s.host, input)
	if len(symptoms) == 0 {
		return replay.SymptomClassifier{}, triage.IncompleteError("its records cannot be found in the optimised IR")
	}
	index := slices.IndexFunc(symptoms, func(symptom measure.Symptom) bool {
		return !symptom.Latent() && s.newClassifier(symptom).IsOnlyInHead(base, head)
	})
	return s.newClassifier(symptoms[max(0, index)]), nil
}

// classifyDifferentCode examines a pass after which the back ends have different code.
func (s backEndSearch) classifyDifferentCode(ctx context.Context, state int) error {
	before, beforeErr := s.headTrace.State(ctx, state-1)
	base, head, err := s.alignment.States(ctx, state)
	if err = cmp.Or(beforeErr, err); err != nil {
		return err
	}
	// LLVM's rules for updating debug info cover only passes on IR.
	recovery := finding.Recovery{Means: finding.Unexplained}
	if !head.IsSelected() {
		recovery = s.classifier.Symptom.Recovery(before, head)
	}
	switch {
	case s.classifier.IsOnlyInHead(base, head):
		s.facts.Recovery = recovery
		if before.IsSelected() && s.precision == llvmir.Dataflow {
			// This pass gives different code, even if later passes make it equal again.
			s.facts.Replay = finding.OtherCode
		}
	case recovery.Means == finding.Rewritten:
		s.facts.Replay, s.facts.Recovery = finding.OtherCode, recovery
	default:
		// The pass keeps the debug info and changes the code, and the loss follows from that code.
		s.facts.Replay, s.facts.Recovery = finding.OtherCode, finding.Recovery{Means: finding.Intact}
		return s.blameBackEndPass(ctx, s.headTrace, state)
	}
	return s.blameWithExhibits(ctx, state)
}

func (s backEndSearch) blameWithExhibits(ctx context.Context, state int) error {
	baseBefore, headBefore, beforeErr := s.alignment.States(ctx, state-1)
	baseAfter, headAfter, afterErr := s.alignment.States(ctx, state)
	if err := cmp.Or(beforeErr, afterErr, s.blameBackEndPass(ctx, s.headTrace, state)); err != nil {
		return err
	}
	s.addExhibit("head", s.classifier.Symptom, s.host, headBefore, headAfter)
	s.addExhibit("base", s.classifier.Symptom, s.host, baseBefore, baseAfter)
	return nil
}
