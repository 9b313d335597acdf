package llvm

import (
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/replay"
	"github.com/digate/digate/internal/triage/search"
)

// traceMiddleEnd finds the step of head's pipeline at which symptom appears, and replays it.
func (e *examination) traceMiddleEnd(ctx context.Context, symptom measure.Symptom) error {
	e.facts.Stage = finding.MiddleEnd
	traces, err := e.findSmallestExtract(ctx, symptom.Roots, func(traces extractTraces) (bool, error) { return symptom.ShownBy(traces.head.optimized), nil })
	if err != nil {
		return err
	}
	firstState, err := search.FindFirstState(ctx, traces.head, symptom.ShownBy)
	if err != nil {
		return err
	}
	if firstState == 0 {
		return e.blameFrontEnd(symptom)
	}
	run := symptomRun{classifier: e.newClassifier(symptom), function: traces.head.steps[firstState-1].Function}
	if run.before, run.after, err = search.GetStatesAround(ctx, traces.head, firstState-1); err != nil {
		return err
	}
	e.suspect.Pass = traces.head.steps[firstState-1].Pass
	e.addExhibit("head", symptom, run.function, run.before, run.after)
	if err := e.compareWithBase(ctx, run, traces); err != nil || e.facts.Replay != finding.BothLose {
		return err
	}
	// Base's pass may lose it only because head's records were worse before the pass.
	base, head, err := e.getOptimizedModules()
	if err != nil || !e.suspect.SameCode && !run.classifier.HasEqualCode(base, head) {
		return err
	}
	return e.traceDivergence(ctx, symptom, traces)
}

func (e *examination) blameFrontEnd(symptom measure.Symptom) error {
	baseInput, err := e.base.getInput()
	if err != nil {
		return err
	}
	if symptom.ShownBy(baseInput) {
		return triage.IncompleteError("base's unoptimised IR lacks it too, so no pass can be shown to lose it")
	}
	e.suspect.Pass, e.facts.Stage, e.facts.Replay = "front-end", finding.FrontEnd, finding.EqualCode
	return nil
}

// symptomRun is the run of a pass in head's real pipeline after which a symptom appears.
type symptomRun struct {
	classifier    replay.SymptomClassifier
	function      string
	before, after *llvmir.Module
}

// compareWithBase replays the pass on head's input. If base cannot read that, it replays the pass
// on base's own inputs. If opt cannot run the pass, it looks for a run in base's pipeline that
// had an equal input.
func (e *examination) compareWithBase(ctx context.Context, run symptomRun, traces extractTraces) error {
	replayer, err := e.newReplayer(ctx, e.suspect.Pass)
	if err != nil {
		return err
	}
	isReadable, err := e.base.Reads(ctx, run.before.IRText())
	if err != nil {
		return err
	}
	if replayer.CanRun() && isReadable {
		if err := e.replaySymptom(ctx, replayer, run, run.before); err != nil || e.facts.Replay != "" {
			return err
		}
	}
	baseTrace, err := traces.getBase()
	if err != nil {
		return err
	}
	for _, step := range baseTrace.findRuns(replayer.NameInBase, run.function) {
		baseBefore, baseAfter, err := search.GetStatesAround(ctx, baseTrace, step)
		switch {
		case err != nil:
		case replayer.CanRun() && !isReadable:
			err = e.replaySymptom(ctx, replayer, run, baseBefore)
		case !run.classifier.HasDifferentFootprint(baseBefore, run.before):
			e.recordOutcome(run, replay.Outcome{Input: run.before, Base: baseAfter, Head: run.after})
		}
		if err != nil || e.facts.Replay != "" {
			return err
		}
	}
	if replayer.NameInBase == "" {
		e.facts.Replay = finding.NewPass
	}
	recovery := run.classifier.ClassifyRecovery(run.before, run.after)
	if recovery.Avoidable() && replayer.CanRun() && isReadable {
		return triage.IncompleteError(e.suspect.Pass + " does not lose it when run alone")
	}
	e.facts.Recovery = recovery
	e.setReproducer(run.before)
	return nil
}

// replaySymptom records nothing unless head's pass introduces the symptom on input.
func (e *examination) replaySymptom(ctx context.Context, replayer replay.Replayer, run symptomRun, input *llvmir.Module) error {
	if run.classifier.Symptom.ShownBy(input) {
		return nil
	}
	// Names let values be recognised after the pass. Both compilers read what the older one prints.
	input, err := e.getOlder().runPipeline(ctx, input, "function(instnamer)")
	if err != nil {
		return err
	}
	for outcome, err := range replayer.Run(ctx, replay.Request{Input: input, CountFaults: run.classifier.CountFaults}) {
		if err != nil {
			return err
		}
		if e.recordOutcome(run, outcome); e.facts.Replay != finding.BothLose {
			e.setReproducer(input)
		}
		break
	}
	return nil
}

func (e *examination) recordOutcome(run symptomRun, outcome replay.Outcome) {
	if outcome.Base != nil {
		e.addExhibit("base", run.classifier.Symptom, run.function, outcome.Input, outcome.Base)
	}
	e.facts.Replay, e.facts.Recovery = run.classifier.ClassifyOutcome(outcome)
}

// traceDifferentRecords is for records that differ although the optimised code is equal.
// backEndReplay is the outcome of giving both back ends one input.
func (e *examination) traceDifferentRecords(ctx context.Context, symptom measure.Symptom, backEndReplay finding.Replay) error {
	traces, err := e.findSmallestExtract(ctx, symptom.Roots, func(traces extractTraces) (bool, error) {
		base, err := traces.getBase()
		return err == nil && e.newClassifier(symptom).HasDifferentFootprint(base.optimized, traces.head.optimized), err
	})
	if err != nil {
		return err
	}
	e.recordDifferentBackEndInput(backEndReplay)
	return e.traceDivergence(ctx, symptom, traces)
}

// traceDivergence finds where the two pipelines first differ in the symptom's code or debug info.
// If they differ in debug info alone, that step is the cause, and it replaces the facts.
func (e *examination) traceDivergence(ctx context.Context, symptom measure.Symptom, traces extractTraces) error {
	baseTrace, err := traces.getBase()
	if err != nil {
		return err
	}
	alignment, classifier := alignSteps(baseTrace, traces.head), e.newClassifier(symptom)
	first, err := alignment.FindFirstPair(ctx, classifier.HasDifferentFootprint)
	if err != nil {
		return err
	}
	baseAfter, headAfter, err := alignment.States(ctx, first)
	if err != nil || !classifier.HasEqualCode(baseAfter, headAfter) || !classifier.HasDifferentFootprint(baseAfter, headAfter) {
		return err
	}
	e.facts = finding.Facts{Stage: finding.MiddleEnd, Replay: finding.EqualCodeEarlier}
	if first == 0 {
		return nil
	}
	previous := alignment.Pairs[first-1]
	if alignment.Pairs[first] != (search.Pair{Base: previous.Base + 1, Head: previous.Head + 1}) {
		// Steps that only one pipeline has lie between the two pairs, so no single step can be named.
		return nil
	}
	baseBefore, headBefore, err := alignment.States(ctx, first-1)
	if err != nil {
		return err
	}
	step := traces.head.steps[previous.Head]
	e.suspect.Pass, e.suspect.Exhibits = step.Pass, nil
	e.recordEqualCode(symptom, headBefore, baseAfter, headAfter)
	e.addExhibit("head", symptom, step.Function, headBefore, headAfter)
	e.addExhibit("base", symptom, step.Function, baseBefore, baseAfter)
	e.setReproducer(baseBefore)
	return nil
}

// recordEqualCode is for a pass whose outputs, base and head, differ in debug info alone.
func (e *examination) recordEqualCode(symptom measure.Symptom, before, base, head *llvmir.Module) {
	e.facts.Replay, e.facts.Recovery = finding.EqualCode, finding.Recovery{}
	if e.precision == llvmir.Dataflow {
		e.facts.Recovery = preserve.FindMislocatedInstruction(symptom.Within(before), symptom.Within(base), symptom.Within(head))
	}
}
