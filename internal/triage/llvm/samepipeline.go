package llvm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/search"
)

// traceSharedInput is for compilers that are given the same IR, as in a lit test. It finds the
// step after which they differ in the suspect's function, and takes the facts of that step alone.
func (e *examination) traceSharedInput(ctx context.Context) error {
	e.facts.Stage = finding.MiddleEnd
	input, err := e.getOlder().getInput()
	if err != nil {
		return err
	}
	baseTrace, headTrace, err := onBoth(e.compilerPair, func(c *compiler) (*pipelineTrace, error) { return c.tracePipeline(ctx, input.IRText()) })
	if err != nil {
		return err
	}
	alignment := e.alignRelevantSteps(baseTrace, headTrace)
	hasDifferentDebugInfo := func(base, head *llvmir.Module) bool {
		return base.View(e.suspect.Symbol).DebugInfo() != head.View(e.suspect.Symbol).DebugInfo()
	}
	first, err := alignment.FindFirstPair(ctx, hasDifferentDebugInfo)
	if err != nil {
		return err
	}
	if first == 0 {
		return triage.IncompleteError("base and head differ before any pass that both run")
	}
	previous, current := alignment.Pairs[first-1], alignment.Pairs[first]
	before, beforeErr := headTrace.State(ctx, previous.Head)
	baseAfter, headAfter, err := alignment.States(ctx, first)
	if err = cmp.Or(beforeErr, err); err != nil {
		return err
	}
	if !hasDifferentDebugInfo(baseAfter, headAfter) {
		return triage.IncompleteError("base and head agree when their passes are run one at a time")
	}
	steps := slices.DeleteFunc(slices.Clone(headTrace.steps[previous.Head:current.Head]), e.isOnOtherFunction)
	if len(steps) == 0 {
		return triage.IncompleteError("base and head differ in a pass that only base runs")
	}
	// LLVM knows some passes only by their class, while a test that runs one pass gives its name.
	if last := steps[len(steps)-1]; e.suspect.Pass == "" || !last.Unnamed {
		e.suspect.Pass = last.Pass
		if steps[0].Pass != last.Pass {
			e.facts.FirstPass = steps[0].Pass
		}
	}
	e.classifySharedInputStep(previous.Head, before, baseAfter, headAfter)
	return nil
}

func (e *examination) isOnOtherFunction(step llvm.Step) bool {
	return step.Function != "" && step.Function != e.suspect.Symbol
}

// alignRelevantSteps omits the steps on other functions, which cannot change the suspect's.
func (e *examination) alignRelevantSteps(base, head *pipelineTrace) search.Alignment {
	alignment := alignSteps(base, head)
	alignment.Pairs = slices.DeleteFunc(alignment.Pairs, func(pair search.Pair) bool {
		return pair.Head < len(head.steps) && e.isOnOtherFunction(head.steps[pair.Head])
	})
	first := alignment.Pairs[0]
	earlierSteps := slices.Concat(base.steps[:first.Base], head.steps[:first.Head])
	if len(alignment.Pairs) > 1 && len(slices.DeleteFunc(earlierSteps, e.isOnOtherFunction)) == 0 {
		// The function is still as in the input, which needs no dump.
		alignment.Pairs[0] = search.Pair{}
	}
	return alignment
}

// classifySharedInputStep takes the facts from one step, which stepIndex identifies.
func (e *examination) classifySharedInputStep(stepIndex int, before, baseAfter, headAfter *llvmir.Module) {
	symbol := e.suspect.Symbol
	findings, _ := e.stepFindings.Do(fmt.Sprint(stepIndex, " ", symbol), func() ([]finding.Finding, error) {
		return e.suspect.Test.Between(before, baseAfter.View(symbol), headAfter.View(symbol)), nil
	})
	for _, found := range findings {
		// A function has one finding for all its locations, whose subject is only an example.
		if found.Key() == e.suspect.Key() || found.Rule == e.suspect.Rule && found.Variable == "" {
			e.facts.Replay, e.facts.Recovery = found.Facts.Replay, found.Facts.Recovery
			e.setReproducer(before)
			e.suspect.Exhibits = append(e.suspect.Exhibits, NewPassExhibit("What "+e.suspect.Pass+" changes in head", *e.suspect.Finding, before, headAfter))
			return
		}
	}
	if baseAfter.View(symbol).Code(llvmir.Dataflow) == headAfter.View(symbol).Code(llvmir.Dataflow) {
		e.facts.Replay = finding.EqualCode
		return
	}
	// The step loses nothing that it could have kept. The loss follows from its code, in a later pass.
	e.facts.Replay, e.facts.Recovery = finding.OtherCode, finding.Recovery{Means: finding.Intact}
}
