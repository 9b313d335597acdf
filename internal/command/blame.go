package command

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/progress"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/gcc"
	"github.com/digate/digate/internal/triage/llvm"
	"github.com/digate/digate/snapshot"
)

var tracers = []triage.Tracer{llvm.PartsTracer{}, gcc.Tracer{}, llvm.Tracer{}}

// investigate adds facts and exhibits to the findings. A side that so far was only
// a snapshot is built now, if it can be.
func (r *Run) investigate(ctx context.Context, evidence *gate.Evidence, options Options) error {
	defer func() {
		triage.AddContext(evidence.Findings, Catalog())
		triage.AddSources(evidence.Findings, r.Units)
		triage.AddTests(evidence.Findings, r.Units)
	}()
	suspects := triage.Suspects(evidence.Findings, measurements)
	if r.Head.Stored == "" {
		head, err := r.Head.BuildCompiler(ctx)
		if err != nil {
			return err
		}
		triage.AddCommands(suspects, head, r.Units)
	}
	if options.ReduceFor == 0 {
		// A failure has its pass already, so only a reproducer is worth a build of base.
		suspects = slices.DeleteFunc(suspects, func(s *triage.Suspect) bool { return s.Test.Kind == measure.InFailure })
	}
	if len(suspects) == 0 {
		return nil
	}
	_, baseErr := r.Base.BuildCompiler(ctx)
	_, headErr := r.Head.BuildCompiler(ctx)
	if err := cmp.Or(baseErr, headErr); errors.Is(err, toolchain.ErrUnsupported) {
		evidence.Notices = append(evidence.Notices, "No loss was traced to its pass, since "+err.Error()+".")
		return nil
	} else if err != nil {
		return err
	}
	suspects = r.selectReplayable(ctx, suspects)
	if err := r.examine(ctx, suspects, false); err != nil {
		return err
	}
	return r.reduce(ctx, evidence, suspects, options)
}

// examine traces suspects with both sides, or with head alone.
func (r *Run) examine(ctx context.Context, suspects []*triage.Suspect, alone bool) error {
	other := r.Base
	if alone {
		other = r.Head
	}
	comparisonOf := func(name string) (triage.Comparison, error) {
		unit, _ := corpus.Find(r.Units, name)
		base, baseErr := other.CompilerFor(ctx, unit)
		head, headErr := r.Head.CompilerFor(ctx, unit)
		return triage.Comparison{Exec: r.Engine.Exec, Unit: unit, Base: base, Head: head, HasOneCompiler: alone, HeadRecord: func(ctx context.Context) (snapshot.Unit, error) {
			record, err := r.Head.Record(ctx, unit, func(float64) {})
			if err != nil {
				return snapshot.Unit{}, err
			}
			defer record.Close()
			return record.Unit, nil
		}}, cmp.Or(baseErr, headErr)
	}
	meter := progress.Start(r.Engine.Log, "tracing losses", len(suspects))
	defer meter.Stop()
	return triage.Examine(ctx, tracers, comparisonOf, suspects, func() { meter.Step().Finish() })
}

// reduce adds tests to the worst of the evidence's suspects.
func (r *Run) reduce(ctx context.Context, evidence *gate.Evidence, suspects []*triage.Suspect, options Options) error {
	if options.ReduceFor == 0 {
		return nil
	}
	// The default verdict says which causes matter most.
	gate.Policy{Catalog: Catalog()}.Judge(evidence.Findings, evidence.Gained)
	slices.SortStableFunc(suspects, func(a, b *triage.Suspect) int { return gate.WorstFirst(*a.Finding, *b.Finding) })
	return triage.Reduce(ctx, suspects, cmp.Or(options.Reproducers, 3), options.ReduceFor)
}
