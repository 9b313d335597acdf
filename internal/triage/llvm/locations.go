package llvm

import (
	"context"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/replay"
)

// maxReplayedRuns bounds the runs of a pass on one function that are replayed.
const maxReplayedRuns = 6

// locationRun is one run of a pass in a real pipeline, with the locations that it lost.
type locationRun struct {
	before, after *llvmir.Module
	losses        replay.LocationLosses
}

func collectLosses(runs []locationRun) (losses replay.LocationLosses) {
	for _, run := range runs {
		losses = append(losses, run.losses...)
	}
	return losses
}

// findLocationLosses classifies the suspect's function. after may be nil.
func (e *examination) findLocationLosses(before, after *llvmir.Module) replay.LocationLosses {
	if after == nil {
		return nil
	}
	return preserve.ClassifyLocations(before.View(e.suspect.Symbol), after)
}

// traceDroppedLocations examines a pass that leaves more instructions without a location in head.
func (e *examination) traceDroppedLocations(ctx context.Context) error {
	e.facts.Stage = finding.MiddleEnd
	replayer, err := e.newReplayer(ctx, e.suspect.Pass)
	if err != nil {
		return err
	}
	runs, err := e.findLocationRuns(ctx, e.head, e.suspect.Pass)
	if err != nil {
		return err
	}
	headLosses := collectLosses(runs)
	if len(headLosses) == 0 {
		return triage.IncompleteError(e.suspect.Pass + " drops no location when its function is compiled alone")
	}
	var baseRuns []locationRun
	if len(headLosses.WithoutMoves()) > 0 {
		if baseRuns, err = e.findLocationRuns(ctx, e.base, replayer.NameInBase); err != nil {
			return err
		}
	}
	if e.settleByCounts(collectLosses(baseRuns), headLosses) {
		return nil
	}
	runs = slices.DeleteFunc(runs, func(run locationRun) bool { return len(run.losses.WithoutMoves()) == 0 })
	if replayer.CanRun() {
		isReadable, err := e.base.Reads(ctx, runs[0].before.IRText())
		if err != nil {
			return err
		}
		inputs := runs
		if !isReadable {
			inputs = baseRuns
		}
		if err := e.replayLocationRuns(ctx, replayer, inputs); err != nil || e.facts.Replay != "" {
			return err
		}
	}
	e.compareRealRuns(baseRuns, runs, replayer)
	return nil
}

// findLocationRuns lists the runs of a pass that change the suspect's function in a compiler's own
// pipeline. Runs with an avoidable loss come first.
func (e *examination) findLocationRuns(ctx context.Context, c *compiler, pass string) ([]locationRun, error) {
	if pass == "" {
		return nil, nil
	}
	ir, err := c.extractWithLikelyInlined(e.suspect.Symbol)
	if err != nil {
		return nil, err
	}
	changes, err := cache.Memo(c.cache, cache.Key("runs", c.Digest, ir, pass, e.suspect.Symbol), func() ([]llvm.Change, error) {
		return c.Changes(ctx, ir, pass, e.suspect.Symbol)
	})
	if err != nil {
		return nil, err
	}
	var avoidable, others []locationRun
	for _, change := range changes {
		var run locationRun
		if run.before, err = llvmir.Parse(change.Before); err != nil {
			return nil, err
		}
		if run.after, err = llvmir.Parse(change.After); err != nil {
			return nil, err
		}
		if run.losses = e.findLocationLosses(run.before, run.after); len(run.losses.Avoidable()) > 0 {
			avoidable = append(avoidable, run)
		} else {
			others = append(others, run)
		}
	}
	return append(avoidable, others...), nil
}

// settleByCounts records the facts without a replay if head's only extra losses are moved
// instructions, which are meant to lose their locations. It reports whether it did.
func (e *examination) settleByCounts(base, head replay.LocationLosses) bool {
	if len(head.WithoutMoves()) > len(base.WithoutMoves()) || len(head.Avoidable()) > len(base.Avoidable()) {
		return false
	}
	if extra := head.SelectExtraLosses(base); len(extra) > 0 {
		e.facts.Recovery = finding.Recovery{Means: finding.Moved, Instruction: extra[0].Instruction}
	} else {
		e.facts.Replay = finding.BothLose
	}
	return true
}

// replayLocationRuns replays the input of each run until head's output has a regression.
func (e *examination) replayLocationRuns(ctx context.Context, replayer replay.Replayer, runs []locationRun) error {
	for _, run := range runs[:min(len(runs), maxReplayedRuns)] {
		input, err := e.getOlder().Instrument(ctx, run.before, replayer.HeadVariants[0])
		if err != nil {
			return err
		}
		countLosses := func(output *llvmir.Module) (int, error) { return len(e.findLocationLosses(input, output)), nil }
		for outcome, err := range replayer.Run(ctx, replay.Request{Input: input, CountFaults: countLosses, Observed: run.after.View(e.suspect.Symbol)}) {
			if err != nil {
				return err
			}
			relation := outcome.CompareCode(e.suspect.Symbol, e.precision)
			comparison := replay.CompareLocationLosses(e.findLocationLosses(input, outcome.Base), e.findLocationLosses(input, outcome.Head), relation)
			if e.recordLocationComparison(comparison, input); len(comparison.Regressions) > 0 {
				return nil
			}
		}
	}
	return nil
}

// compareRealRuns is for a pass that cannot be replayed. It compares all of head's runs with all
// of base's, which had other inputs, so it records no outcome of a replay.
func (e *examination) compareRealRuns(baseRuns, headRuns []locationRun, replayer replay.Replayer) {
	e.recordLocationComparison(replay.CompareLocationLosses(collectLosses(baseRuns), collectLosses(headRuns), finding.OtherCode), headRuns[0].before)
	if e.facts.Replay = ""; replayer.NameInBase == "" {
		e.facts.Replay = finding.NewPass
	}
}

func (e *examination) recordLocationComparison(comparison replay.LocationComparison, input *llvmir.Module) {
	// One run in which both compilers lose as much says nothing about the other runs.
	if comparison.Replay != finding.BothLose || e.facts.Replay == "" {
		e.facts.Replay, e.facts.Recovery = comparison.Replay, comparison.Recovery
	}
	if len(comparison.Regressions) == 0 {
		return
	}
	e.setReproducer(input)
	// The measurement saw the instruction in another run, perhaps under another name.
	e.suspect.Message = e.suspect.Test.DescribeExample(*e.suspect.Finding, comparison.Regressions[0].Instruction)
	e.suspect.Exhibits = append(e.suspect.Exhibits, newLocationExhibit(e.suspect.Pass, comparison.Regressions))
}

func newLocationExhibit(pass string, losses replay.LocationLosses) finding.Exhibit {
	const maxListedInstructions = 6
	var lines []string
	isListed := map[string]bool{}
	for _, loss := range losses {
		if !isListed[loss.Instruction] {
			isListed[loss.Instruction], lines = true, append(lines, loss.Instruction+"\n")
		}
	}
	if omittedCount := len(lines) - maxListedInstructions; omittedCount > 0 {
		lines = append(lines[:maxListedInstructions], "; ... and "+phrase.Count(omittedCount, "more instruction")+"\n")
	}
	return finding.Exhibit{Kind: finding.IRExhibit, Title: "Left without a location by " + pass + " in head", Text: strings.Join(lines, "")}
}
