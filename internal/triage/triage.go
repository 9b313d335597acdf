// Package triage adds facts to findings: the pass that loses something, what base does
// with the same input, and whether the loss could have been avoided. It judges
// nothing, and knows a measurement only by its tests.
//
// What it examines depends on the findings alone, and never on the machine's speed.
package triage

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage/reduce"
	"github.com/digate/digate/snapshot"
)

// Suspect is a finding that can be traced.
type Suspect struct {
	*finding.Finding
	Measurement measure.Measurement
	Test        measure.Test
	// Reproducer is set once tracing has an input that shows the finding.
	Reproducer Reproducer
	// recorded is told when it has its facts.
	recorded func()
}

// Reproducer is an input on which head has a finding and base does not.
type Reproducer interface {
	// Size is for choosing the smallest of several.
	Size() int
	// Reduce makes a test of it.
	Reduce(ctx context.Context, f finding.Finding, budget time.Duration) (reduce.Test, error)
}

// Comparison is one unit with the two compilers.
type Comparison struct {
	Exec       toolchain.ExecContext
	Unit       corpus.Unit
	Base, Head toolchain.Compiler
	// BaseUnit is set if base compiles another copy of the unit.
	BaseUnit *corpus.Unit
	// HasOneCompiler is true in an audit, where Base and Head are the same compiler.
	HasOneCompiler bool
	// HeadRecord is what head measured of the unit.
	HeadRecord func(context.Context) (snapshot.Unit, error)
}

// Tracer looks inside one family of compilers. Its methods are given the suspects of one unit,
// and set their facts with Suspect.Record.
type Tracer interface {
	Accepts(Comparison) bool
	// Screen settles what it can in about the time that compiling the unit takes, and leaves the
	// other suspects without facts.
	Screen(context.Context, Comparison, []*Suspect) error
	// Trace gives every suspect facts.
	Trace(context.Context, Comparison, []*Suspect) error
}

// Suspects are the findings that have a test, and no facts yet. They point into findings.
func Suspects(findings []finding.Finding, measurements []measure.Measurement) (suspects []*Suspect) {
	for i, f := range findings {
		for _, m := range measurements {
			if test, found := m.Tests[f.Rule]; found && m.Name == f.Measurement && f.Facts == nil && (test.Applies == nil || test.Applies(f)) {
				suspects = append(suspects, &Suspect{Finding: &findings[i], Measurement: m, Test: test})
			}
		}
	}
	return suspects
}

// Examine screens all suspects, and traces as many of the rest as choose allows.
// The first tracer that accepts a unit gets it. Recorded is told of each suspect
// that gets its facts.
func Examine(ctx context.Context, tracers []Tracer, comparisonOf func(unit string) (Comparison, error), suspects []*Suspect, recorded func()) error {
	for _, s := range suspects {
		s.recorded = recorded
	}
	examineByUnit := func(suspects []*Suspect, runStage func(Tracer, context.Context, Comparison, []*Suspect) error) error {
		byUnit := map[string][]*Suspect{}
		for _, s := range suspects {
			byUnit[s.Unit] = append(byUnit[s.Unit], s)
		}
		group, ctx := errgroup.WithContext(ctx)
		// Each unit holds several modules in memory, and keeps the processors busy.
		group.SetLimit(2)
		for unit, own := range byUnit {
			group.Go(func() error {
				c, err := comparisonOf(unit)
				if err != nil {
					return err
				}
				tracer := slices.IndexFunc(tracers, func(t Tracer) bool { return t.Accepts(c) })
				if tracer < 0 {
					return nil
				}
				return runStage(tracers[tracer], ctx, c, own)
			})
		}
		return group.Wait()
	}
	if err := examineByUnit(suspects, Tracer.Screen); err != nil {
		return err
	}
	chosen, sampled := choose(slices.DeleteFunc(slices.Clone(suspects), func(s *Suspect) bool { return s.Facts != nil }))
	err := examineByUnit(slices.Concat(chosen, sampled), Tracer.Trace)
	for _, s := range sampled {
		if s.Facts != nil {
			s.Facts.Sampled = true
		}
	}
	return err
}

// IncompleteError is a reason why tracing can go no further.
type IncompleteError string

func (o IncompleteError) Error() string { return string(o) }

// Record gives a suspect its facts, with err as their IncompleteReason. An error that
// depends on the machine, such as a time-out, is returned instead, to stop the run.
func (s *Suspect) Record(facts finding.Facts, err error) error {
	switch {
	case err == nil:
	case errors.As(err, new(IncompleteError)) || errors.Is(err, toolchain.ErrUnsupported):
		facts.IncompleteReason = err.Error()
	case toolchain.Refused(err):
		facts.IncompleteReason = "a tool fails on the extract of its function"
	default:
		return err
	}
	s.Facts = &facts
	s.recorded()
	return nil
}
