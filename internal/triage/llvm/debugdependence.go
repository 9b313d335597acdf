package llvm

import (
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage"
)

func hasDifferentCode(first, second *llvmir.Module) bool {
	return first.AllFunctions().Code(llvmir.Dataflow) != second.AllFunctions().Code(llvmir.Dataflow)
}

// traceDebugDependence finds head's first pass whose code depends on debug info, and whether
// base's does too on the same input.
func (e *examination) traceDebugDependence(ctx context.Context) error {
	optimized, err := e.head.getOptimized()
	if err != nil {
		return err
	}
	ir := extractFunction(optimized, e.findHosts(optimized)[0])
	headTrace, first, err := e.head.findDebugDependentState(ctx, ir)
	if err != nil {
		return err
	}
	if first < 0 {
		return e.traceDebugDependenceInMiddleEnd(ctx)
	}
	e.facts.Stage = finding.BackEnd
	_, firstInBase, err := e.base.findDebugDependentState(ctx, ir)
	if err != nil && !toolchain.Refused(err) {
		return err
	}
	if err == nil && firstInBase >= 0 {
		e.facts.Replay = finding.BothLose
	}
	return e.blameBackEndPass(ctx, headTrace, first)
}

// findDebugDependentState returns the back end's trace of ir, and its first state whose code
// differs without debug info. That index is -1 if the final code does not differ.
func (c *compiler) findDebugDependentState(ctx context.Context, ir string) (*backEndTrace, int, error) {
	strippedIR, err := extract.StripDebugInfoText(ir)
	if err != nil {
		return nil, -1, err
	}
	stripped, trace, err := parallel.Both(
		func() (*backEndTrace, error) { return c.traceBackEnd(ctx, strippedIR) },
		func() (*backEndTrace, error) { return c.traceBackEnd(ctx, ir) })
	if err != nil {
		return nil, -1, err
	}
	first, err := alignStops(stripped, trace).FindFirstPairIfAny(ctx, hasDifferentCode)
	return trace, first, err
}

func (e *examination) traceDebugDependenceInMiddleEnd(ctx context.Context) error {
	selectRoots := func(module *llvmir.Module) []*llvmir.Global {
		return []*llvmir.Global{module.FindOriginalFunction(e.suspect.Symbol)}
	}
	var stripped *pipelineTrace
	traces, err := e.findSmallestExtract(ctx, selectRoots, func(traces extractTraces) (bool, error) {
		strippedIR, err := extract.StripDebugInfoText(traces.head.input)
		if err != nil {
			return false, err
		}
		stripped, err = e.head.tracePipeline(ctx, strippedIR)
		return err == nil && hasDifferentCode(traces.head.optimized, stripped.optimized), err
	})
	if err != nil {
		return err
	}
	e.facts.Stage = finding.MiddleEnd
	alignment := alignSteps(stripped, traces.head)
	first, err := alignment.FindFirstPair(ctx, hasDifferentCode)
	if err != nil {
		return err
	}
	if first == 0 {
		return triage.IncompleteError("the code differs before any pass")
	}
	e.suspect.Pass = traces.head.steps[alignment.Pairs[first-1].Head].Pass
	strippedInput, input, err := alignment.States(ctx, first-1)
	if err == nil {
		err = e.checkDebugDependenceInBase(ctx, strippedInput, input)
	}
	if toolchain.Refused(err) {
		// Base cannot read head's IR. The pass stays named.
		return nil
	}
	return err
}

func (e *examination) checkDebugDependenceInBase(ctx context.Context, strippedInput, input *llvmir.Module) error {
	replayer, err := e.newReplayer(ctx, e.suspect.Pass)
	if err != nil {
		return err
	}
	for _, variant := range replayer.BaseVariants {
		strippedOutput, output, err := parallel.Both(
			func() (*llvmir.Module, error) { return e.base.RunPass(ctx, strippedInput, variant) },
			func() (*llvmir.Module, error) { return e.base.RunPass(ctx, input, variant) })
		if err != nil {
			return err
		}
		if hasDifferentCode(strippedOutput, output) {
			e.facts.Replay = finding.BothLose
		}
	}
	return nil
}
