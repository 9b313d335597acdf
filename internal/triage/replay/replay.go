// Package replay gives one input to the same pass of both compilers, and classifies the outcome.
// It reaches a compiler only through Runner, so it can be tested without one.
package replay

import (
	"context"
	"iter"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Runner runs single passes of one compiler.
type Runner interface {
	// RunPass returns what pass makes of input. If the compiler rejects either, the error
	// satisfies toolchain.Refused.
	RunPass(ctx context.Context, input *llvmir.Module, pass llvm.Pass) (*llvmir.Module, error)
}

// Replayer replays one of head's passes.
type Replayer struct {
	Base, Head Runner
	// NameInBase is empty if base's pipeline has no such pass.
	NameInBase string
	// BaseVariants and HeadVariants are the parameter sets that the pipelines run the pass with.
	// Both are empty if opt cannot run the pass by name.
	BaseVariants, HeadVariants []llvm.Pass
}

// NewReplayer finds the pass that head's pipeline calls name in both pipelines.
func NewReplayer(base, head Runner, basePipeline, headPipeline *llvm.Pipeline, name string) Replayer {
	r := Replayer{Base: base, Head: head, NameInBase: findNameInBase(basePipeline, headPipeline, name)}
	r.BaseVariants, r.HeadVariants = basePipeline.Variants(r.NameInBase), headPipeline.Variants(name)
	if slices.ContainsFunc(slices.Concat(r.BaseVariants, r.HeadVariants), func(pass llvm.Pass) bool { return !pass.Runnable }) {
		r.BaseVariants, r.HeadVariants = nil, nil
	}
	return r
}

// findNameInBase also recognises a renamed pass: it has the same index in both pipelines, and head
// has no pass with base's name for it.
func findNameInBase(base, head *llvm.Pipeline, name string) string {
	if len(base.Variants(name)) > 0 {
		return name
	}
	index := slices.IndexFunc(head.Passes, func(pass llvm.Pass) bool { return pass.Name == name })
	if index >= 0 && len(base.Passes) == len(head.Passes) && len(head.Variants(base.Passes[index].Name)) == 0 {
		return base.Passes[index].Name
	}
	return ""
}

// CanRun reports whether opt can run the pass by name.
func (r Replayer) CanRun() bool { return len(r.HeadVariants) > 0 }

// MatchBaseVariants returns base's variant with the parameters of headVariant, or else all of them.
// If base's pipeline lacks the pass it returns headVariant, which base's opt may still know.
func (r Replayer) MatchBaseVariants(headVariant llvm.Pass) []llvm.Pass {
	if len(r.BaseVariants) == 0 || slices.Contains(r.BaseVariants, headVariant) {
		return []llvm.Pass{headVariant}
	}
	return r.BaseVariants
}

// Request describes one replay.
type Request struct {
	Input *llvmir.Module
	// CountFaults returns how often an output shows the fault in question.
	CountFaults func(output *llvmir.Module) (int, error)
	// Observed, if not empty, is the code that the pass produced in head's real pipeline. A variant
	// that reproduces it is the only one replayed.
	Observed llvmir.View
}

// Outcome is what both compilers made of one input.
type Outcome struct {
	Input, Head *llvmir.Module
	// Base is nil if base has no such pass.
	Base                           *llvmir.Module
	BaseFaultCount, HeadFaultCount int

	headVariant llvm.Pass
}

// CompareCode returns NewPass, or else EqualCode or OtherCode according to the two outputs' code for function.
func (o Outcome) CompareCode(function string, precision llvmir.Precision) finding.Replay {
	switch {
	case o.Base == nil:
		return finding.NewPass
	case o.Head.Function(function) != nil && o.Base.View(function).Code(precision) == o.Head.View(function).Code(precision):
		return finding.EqualCode
	}
	return finding.OtherCode
}

// Run yields an outcome for each of head's variants whose output has the fault. Of base's
// variants it uses the one with the most faults, so that an old fault is never missed.
// The sequence ends after an error.
func (r Replayer) Run(ctx context.Context, request Request) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		finish := func(outcome Outcome) bool {
			err := r.runBase(ctx, request, &outcome)
			return yield(outcome, err) && err == nil
		}
		var deferred []Outcome
		for _, variant := range r.HeadVariants {
			outcome, err := r.runHead(ctx, request, variant)
			switch {
			case err != nil:
				yield(outcome, err)
				return
			case outcome.HeadFaultCount == 0:
			case len(request.Observed) == 0:
				if !finish(outcome) {
					return
				}
			case outcome.Head.View(request.Observed.Names()...).Code(llvmir.Dataflow) == request.Observed.Code(llvmir.Dataflow):
				finish(outcome)
				return
			default:
				deferred = append(deferred, outcome)
			}
		}
		for _, outcome := range deferred {
			if !finish(outcome) {
				return
			}
		}
	}
}

// runHead reports no fault if head rejects the input.
func (r Replayer) runHead(ctx context.Context, request Request, variant llvm.Pass) (outcome Outcome, err error) {
	outcome = Outcome{Input: request.Input, headVariant: variant}
	if outcome.Head, err = r.Head.RunPass(ctx, request.Input, variant); toolchain.Refused(err) {
		return outcome, nil
	} else if err != nil {
		return outcome, err
	}
	outcome.HeadFaultCount, err = request.CountFaults(outcome.Head)
	return outcome, err
}

func (r Replayer) runBase(ctx context.Context, request Request, outcome *Outcome) error {
	for _, variant := range r.MatchBaseVariants(outcome.headVariant) {
		output, err := r.Base.RunPass(ctx, request.Input, variant)
		if toolchain.Refused(err) && r.NameInBase == "" {
			continue
		} else if err != nil {
			return err
		}
		faultCount, err := request.CountFaults(output)
		if err != nil {
			return err
		}
		if outcome.Base == nil || faultCount > outcome.BaseFaultCount {
			outcome.Base, outcome.BaseFaultCount = output, faultCount
		}
		if faultCount >= outcome.HeadFaultCount {
			break
		}
	}
	return nil
}
