// Package gcc traces findings through GCC's dumps. GCC cannot read a dump back, so
// there is no replay.
package gcc

import (
	"cmp"
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/toolchain/gcc"
	"github.com/digate/digate/internal/triage"
)

// Tracer implements triage.Tracer for two GCCs.
type Tracer struct{}

// Accepts implements triage.Tracer.
func (Tracer) Accepts(c triage.Comparison) bool {
	_, baseIsGCC := c.Base.(*gcc.GCC)
	_, headIsGCC := c.Head.(*gcc.GCC)
	return baseIsGCC && headIsGCC
}

// Screen traces every suspect, because one set of dumps serves any number of them.
func (t Tracer) Screen(ctx context.Context, c triage.Comparison, suspects []*triage.Suspect) error {
	return t.Trace(ctx, c, suspects)
}

// linesWatched is how many of a variable's lost lines are followed.
const linesWatched = 4

// Trace implements triage.Tracer.
func (Tracer) Trace(ctx context.Context, c triage.Comparison, suspects []*triage.Suspect) error {
	record, err := c.HeadRecord(ctx)
	if err != nil {
		return err
	}
	var watches []gcc.Watch
	var owners []*triage.Suspect
	for _, s := range suspects {
		if s.Test.FunctionLines == nil {
			continue
		}
		first, last := s.Test.FunctionLines(*s.Finding, record.Measurements[s.Measurement.Name])
		for _, watch := range watchesFor(s.Finding, first, last) {
			watches, owners = append(watches, watch), append(owners, s)
		}
	}
	var blames []gcc.Blame
	if len(watches) > 0 {
		base, _ := c.Base.(*gcc.GCC)
		head, _ := c.Head.(*gcc.GCC)
		blames, err = gcc.Trace(ctx, base, head, c.Unit, watches)
	}
	own := map[*triage.Suspect][]gcc.Blame{}
	for i, b := range blames {
		own[owners[i]] = append(own[owners[i]], b)
	}
	for _, s := range suspects {
		facts, obstacle := factsOf(s, own[s])
		if err := s.Record(facts, cmp.Or(err, obstacle)); err != nil {
			return err
		}
	}
	return nil
}

func watchesFor(f *finding.Finding, first, last int) []gcc.Watch {
	// The other lines are statements that only share an address with its scope.
	lines := slices.DeleteFunc(slices.Clone(f.Lines), func(line int) bool { return line < f.Line || line > last })
	watches := make([]gcc.Watch, min(len(lines), linesWatched))
	for i := range watches {
		line := lines[(i+1)*len(lines)/len(watches)-1]
		watches[i] = gcc.Watch{Variable: f.Variable, File: f.File, Line: line, First: first, Last: last}
	}
	return watches
}

// factsOf goes by the line that tells most.
func factsOf(s *triage.Suspect, blames []gcc.Blame) (finding.Facts, error) {
	if s.Counterexample != nil {
		return finding.Facts{}, triage.IncompleteError("GCC cannot be told to stop optimising after a pass")
	}
	if len(blames) == 0 {
		return finding.Facts{}, triage.IncompleteError("GCC's dumps show only what a local variable loses at its function's own statements")
	}
	named := slices.IndexFunc(blames, func(b gcc.Blame) bool { return b.Pass != "" })
	b := blames[max(0, named, slices.IndexFunc(blames, func(b gcc.Blame) bool { return b.CodeUntouched }))]
	if b.Pass == "" {
		return finding.Facts{}, triage.IncompleteError(b.Doubt)
	}
	s.Pass = b.Pass
	var facts finding.Facts
	if b.OnlyInHead {
		facts.Replay = finding.NewPass
	}
	switch {
	case b.CodeUntouched:
		facts.Recovery.Means = finding.Keep
	case b.CodeDiffers:
		facts.Recovery.Means = finding.Intact
	default:
		return facts, triage.IncompleteError("head's dumps lose it in " + b.Pass + " and base's keep it, and GCC cannot replay a pass to tell why")
	}
	return facts, nil
}
