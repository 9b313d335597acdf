package llvm

import (
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/replay"
)

// traceAtRunTime finds the pass with which the running program first shows the finding, and gives
// base the same input.
func (e *examination) traceAtRunTime(ctx context.Context) error {
	runner, err := e.getProgramRunner(ctx, "head", e.comparison.Head)
	if err != nil {
		return err
	}
	steps, err := runner.findRequiredSteps(ctx, e.suspect.Finding)
	if err != nil {
		return err
	}
	var lastStep llvm.LimitedStep
	if len(steps) > 0 {
		lastStep = steps[len(steps)-1]
		if e.suspect.Pass, e.facts.Stage = lastStep.Pass, finding.MiddleEnd; lastStep.InBackEnd {
			e.facts.Stage = finding.BackEnd
		}
	}
	if _, canLinkObjects := e.comparison.Head.(*llvm.Clang); e.openErr != nil || e.comparison.HasOneCompiler || !canLinkObjects {
		return nil
	}
	if err := e.replayAtRunTime(ctx, runner, steps, lastStep); err != nil {
		return err
	}
	switch {
	case e.suspect.SameCode && e.facts.Replay == finding.BothLose:
		// The pass only reveals a difference that existed before it.
		e.suspect.Pass, e.facts = "", finding.Facts{}
	case e.suspect.Pass == "" && e.facts.Replay != finding.BothLose:
		return triage.IncompleteError("-opt-bisect-limit did not isolate a pass")
	case !e.suspect.SameCode && e.facts.Replay == finding.OtherCode:
		return e.findRunTimePrecedent(ctx, lastStep)
	}
	return nil
}

// replayAtRunTime gives base's back end head's optimised IR. If the finding remains, and a
// middle-end pass was found, it replays that pass.
func (e *examination) replayAtRunTime(ctx context.Context, runner *programRunner, steps []llvm.LimitedStep, lastStep llvm.LimitedStep) error {
	optimized, err := e.head.getOptimized()
	if err != nil {
		return err
	}
	isReadable, err := e.base.Reads(ctx, optimized.IRText())
	if err != nil || !isReadable {
		return err
	}
	switch run, err := runner.runLowered(ctx, optimized, "base", e.base.Lower); {
	case err != nil:
		return err
	case !run.shows(e.suspect.Finding):
		if e.facts.Replay = finding.OtherCode; !lastStep.InBackEnd {
			e.suspect.Pass, e.facts.Stage = "", finding.BackEnd
		}
	case lastStep.InBackEnd:
		e.facts.Replay = finding.BothLose
	case len(steps) > 0:
		return e.replayLastStep(ctx, runner, steps)
	}
	return nil
}

// findStepInput returns the input of the last of steps in head's middle end, or nil.
func (e *examination) findStepInput(ctx context.Context, steps []llvm.LimitedStep) (*llvmir.Module, error) {
	last := steps[len(steps)-1]
	isSameRun := func(step llvm.Step) bool { return step.Pass == last.Pass && step.Function == last.Function }
	remainingCount := 0
	for _, step := range steps {
		if isSameRun(step.Step) {
			remainingCount++
		}
	}
	input, err := e.head.getInput()
	if err != nil {
		return nil, err
	}
	trace, err := e.head.tracePipeline(ctx, input.IRText())
	if err != nil {
		return nil, err
	}
	for index, step := range trace.steps {
		if isSameRun(step) {
			if remainingCount--; remainingCount == 0 {
				return trace.State(ctx, index)
			}
		}
	}
	return nil, nil
}

func (e *examination) replayLastStep(ctx context.Context, runner *programRunner, steps []llvm.LimitedStep) error {
	step := steps[len(steps)-1]
	replayer, err := e.newReplayer(ctx, step.Pass)
	if err != nil || !replayer.CanRun() {
		return err
	}
	input, err := e.findStepInput(ctx, steps)
	if err != nil || input == nil {
		return err
	}
	countFaults := func(output *llvmir.Module) (int, error) {
		run, err := runner.runLowered(ctx, output, "unoptimised", e.head.LowerWithoutOptimizing)
		if run.shows(e.suspect.Finding) {
			return 1, err
		}
		return 0, err
	}
	for outcome, err := range replayer.Run(ctx, replay.Request{Input: input, CountFaults: countFaults}) {
		if err != nil {
			return err
		}
		if outcome.BaseFaultCount == 0 {
			e.facts.Replay = outcome.CompareCode(step.Function, e.precision)
			return nil
		}
	}
	// No variant of head's pass is worse than base's.
	e.facts.Replay = finding.BothLose
	return nil
}

// maxRunTimePrecedents bounds the findings of base's program that are traced.
const maxRunTimePrecedents = 6

// findRunTimePrecedent looks among base's own findings for one that the same pass causes. The back
// end counts as one pass, because what one of its passes does usually shows only after another.
func (e *examination) findRunTimePrecedent(ctx context.Context, step llvm.LimitedStep) error {
	if !step.InBackEnd {
		if err := e.findDeletionPrecedent(ctx); err != nil || e.facts.Precedent != "" {
			return err
		}
	}
	runner, err := e.getProgramRunner(ctx, "base", e.comparison.Base)
	if err != nil {
		return err
	}
	fullRun, err := runner.runWithPassLimit(ctx, noPassLimit)
	if err != nil {
		return err
	}
	candidates := slices.DeleteFunc(slices.Clone(fullRun.findings), func(f finding.Finding) bool { return f.Rule != e.suspect.Rule })
	for _, candidate := range sampleEvenly(candidates, maxRunTimePrecedents) {
		steps, err := runner.findRequiredSteps(ctx, &candidate)
		if err != nil {
			return err
		}
		if last := len(steps) - 1; last >= 0 && (steps[last].Pass == step.Pass || steps[last].InBackEnd && step.InBackEnd) {
			e.facts.Precedent = candidate.Function + ", where " + candidate.Message
			break
		}
	}
	return nil
}
