package llvm

import (
	"cmp"
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// findPrecedent is for an avoidable loss in a transformation that base does not make on this
// input. The transformation may still be an old one that head only applies more often, and then
// base's pass has the same fault elsewhere.
func (e *examination) findPrecedent(ctx context.Context) error {
	if !e.facts.Recovery.Avoidable() || e.facts.Replay != finding.OtherCode || e.facts.Stage != finding.MiddleEnd {
		return nil
	}
	losses, err := findFaultsInBase(ctx, e, "losses", func(before, after *llvmir.Module) []preserve.Loss {
		return preserve.FindAvoidableLosses(before.AllFunctions(), after)
	})
	kind := preserve.GetFaultKind(e.facts.Recovery)
	for _, loss := range losses {
		if loss.Instruction != "" && preserve.GetFaultKind(loss.Recovery) == kind {
			e.facts.Precedent = loss.Instruction
			break
		}
	}
	return err
}

// findDeletionPrecedent is for a stale value. It asks whether base's pass also deletes records
// instead of killing them, which is what leaves a value stale.
func (e *examination) findDeletionPrecedent(ctx context.Context) error {
	if !e.suspect.Counterexample.Stale {
		return nil
	}
	records, err := findFaultsInBase(ctx, e, "deletions", describeDeletedRecords)
	if len(records) > 0 {
		e.facts.Precedent = records[0] + ", which it deletes and does not kill"
	}
	return err
}

func describeDeletedRecords(before, after *llvmir.Module) (descriptions []string) {
	for _, change := range preserve.PairFunctions(before.AllFunctions(), after) {
		for _, record := range change.FindDeletedRecords() {
			descriptions = append(descriptions, "the record of "+record.Record.ValueText+" in "+change.Before.Name)
		}
	}
	return descriptions
}

// maxPrecedentRuns is the number of positions in the pipeline at which base's pass is searched for a fault.
const maxPrecedentRuns = 3

// findFaultsInBase runs base's version of the suspect's pass on the whole unit with synthetic debug
// info, and returns what findFaults reports. cacheName identifies findFaults in the cache. If base
// cannot run the pass in this way, there are no faults.
func findFaultsInBase[T any](ctx context.Context, e *examination, cacheName string, findFaults func(before, after *llvmir.Module) []T) ([]T, error) {
	replayer, replayerErr := e.newReplayer(ctx, e.suspect.Pass)
	input, inputErr := e.base.getInput()
	if err := cmp.Or(replayerErr, inputErr); err != nil || len(replayer.BaseVariants) == 0 {
		return nil, ignoreRefusal(err)
	}
	key := cache.Key("faults", cacheName, e.base.Digest, input.IRText(), replayer.NameInBase)
	faults, err := cache.Memo(e.base.cache, key, func() (faults []T, err error) {
		trace, err := e.base.tracePipeline(ctx, input.IRText())
		if err != nil {
			return nil, err
		}
		variant := replayer.BaseVariants[len(replayer.BaseVariants)-1]
		for _, step := range sampleEvenly(trace.findRuns(replayer.NameInBase, ""), maxPrecedentRuns) {
			state, err := trace.State(ctx, step)
			if err != nil {
				return nil, err
			}
			before, err := e.base.Instrument(ctx, state, variant)
			if err != nil {
				return nil, err
			}
			after, err := e.base.RunPass(ctx, before, variant)
			if err != nil {
				return nil, err
			}
			faults = append(faults, findFaults(before, after)...)
		}
		return faults, nil
	})
	return faults, ignoreRefusal(err)
}

func ignoreRefusal(err error) error {
	if toolchain.Refused(err) {
		return nil
	}
	return err
}
