// Package llvm traces findings through LLVM's passes.
//
// Screening compares the two sides' optimised IR, and gives both back ends the same function.
// That settles the losses that only follow from different code. For the others, package search
// finds the pass on an extract of the module, and package replay runs it with both compilers.
package llvm

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/replay"
)

// Tracer implements triage.Tracer for a unit that is one LLVM module.
type Tracer struct{}

// Accepts is always true. For a compiler without LLVM, the facts then say that it has none.
func (Tracer) Accepts(triage.Comparison) bool { return true }

// Screen implements triage.Tracer.
func (Tracer) Screen(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect) error {
	return examineSuspects(ctx, comparison, suspects, (*examination).screen)
}

// Trace implements triage.Tracer.
func (Tracer) Trace(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect) error {
	return examineSuspects(ctx, comparison, suspects, (*examination).trace)
}

// compilerPair is base's and head's LLVM for one unit, with what its suspects share.
type compilerPair struct {
	comparison triage.Comparison
	base, head *compiler
	// openErr says why base and head are nil.
	openErr   error
	precision llvmir.Precision

	programRunners  parallel.Once[*programRunner]
	loweredFindings parallel.Once[[]finding.Finding]
	stepFindings    parallel.Once[[]finding.Finding]
}

func openCompilerPair(ctx context.Context, comparison triage.Comparison, open moduleOpener) *compilerPair {
	pair := &compilerPair{comparison: comparison}
	openHead := func() (*compiler, error) {
		return openCompiler(ctx, comparison.Exec, comparison.Head, comparison.Unit, open)
	}
	if comparison.HasOneCompiler {
		pair.head, pair.openErr = openHead()
		pair.base = pair.head
		return pair
	}
	openBase := func() (*compiler, error) {
		return openCompiler(ctx, comparison.Exec, comparison.Base, *cmp.Or(comparison.BaseUnit, &comparison.Unit), open)
	}
	pair.base, pair.head, pair.openErr = parallel.Both(openBase, openHead)
	if pair.openErr == nil && pair.base.Major != pair.head.Major {
		pair.precision = llvmir.Outline
	}
	return pair
}

// getOlder returns the compiler whose output both can read.
func (p *compilerPair) getOlder() *compiler {
	if p.head.Major < p.base.Major {
		return p.head
	}
	return p.base
}

// onBoth calls function with base and with head, concurrently.
func onBoth[T any](p *compilerPair, function func(*compiler) (T, error)) (base, head T, err error) {
	return parallel.Both(func() (T, error) { return function(p.base) }, func() (T, error) { return function(p.head) })
}

func (p *compilerPair) getOptimizedModules() (base, head *llvmir.Module, err error) {
	return parallel.Both(p.base.getOptimized, p.head.getOptimized)
}

func (p *compilerPair) newReplayer(ctx context.Context, passName string) (replay.Replayer, error) {
	base, head, err := onBoth(p, func(c *compiler) (*llvm.Pipeline, error) { return c.Pipeline(ctx) })
	if err != nil {
		return replay.Replayer{}, err
	}
	return replay.NewReplayer(p.base, p.head, base, head, passName), nil
}

func (p *compilerPair) newClassifier(symptom measure.Symptom) replay.SymptomClassifier {
	return replay.SymptomClassifier{Symptom: symptom, Precision: p.precision}
}

// examination collects the facts about one suspect.
type examination struct {
	*compilerPair
	suspect *triage.Suspect
	facts   finding.Facts
	// needsTracing is true if screening left the suspect without facts.
	needsTracing bool
}

// stage is screening or tracing.
type stage func(*examination, context.Context) error

func examineSuspects(ctx context.Context, comparison triage.Comparison, suspects []*triage.Suspect, runStage stage) error {
	plain := openCompilerPair(ctx, comparison, llvm.Open)
	instrumented := plain
	if comparison.Unit.Language() == corpus.IR {
		instrumented = openCompilerPair(ctx, comparison, llvm.OpenInstrumented)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(comparison.Exec.Runner.Jobs() + 1)
	for _, suspect := range suspects {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			e := &examination{compilerPair: plain, suspect: suspect}
			if suspect.Test.Kind == measure.Evaluated {
				e.compilerPair = instrumented
			}
			err := e.openErr
			// Running a program needs none of LLVM's tools.
			if err == nil || suspect.Test.Kind == measure.AtRunTime {
				err = runStage(e, ctx)
			}
			if err == nil && e.needsTracing || suspect.Test.Kind == measure.InFailure {
				return nil
			}
			return suspect.Record(e.facts, err)
		})
	}
	return group.Wait()
}

func (e *examination) screen(ctx context.Context) error {
	switch e.suspect.Test.Kind {
	case measure.Evaluated:
		return e.screenWrongValue(ctx)
	case measure.InObject:
		remainingWork, err := e.locateStage(ctx)
		e.needsTracing = remainingWork != nil
		return err
	}
	e.needsTracing = true
	return nil
}

func (e *examination) trace(ctx context.Context) error {
	switch e.suspect.Test.Kind {
	case measure.InPass:
		if err := e.traceDroppedLocations(ctx); err != nil {
			return err
		}
		return e.findPrecedent(ctx)
	case measure.Evaluated:
		return e.traceWrongValue(ctx)
	case measure.AtRunTime:
		return e.traceAtRunTime(ctx)
	case measure.InPipeline:
		return e.traceSharedInput(ctx)
	case measure.WithAndWithoutDebug:
		return e.traceDebugDependence(ctx)
	case measure.InFailure:
		e.suspect.Reproducer = &reproducer{compilerPair: e.compilerPair}
		return nil
	}
	remainingWork, err := e.locateStage(ctx)
	if err != nil || remainingWork == nil {
		return err
	}
	if err := remainingWork(ctx); err != nil {
		return err
	}
	return e.findPrecedent(ctx)
}

// setReproducer records that the suspect's pass shows the finding on input.
func (e *examination) setReproducer(input *llvmir.Module) {
	e.suspect.Reproducer = &reproducer{compilerPair: e.compilerPair, ir: input.IRText(), pass: e.suspect.Pass}
}
