package llvm

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage/search"
)

// backEndTrace holds the states of one module in a back end. It implements search.History:
// state i+1 is the output of stops[i].
type backEndTrace struct {
	compiler *compiler
	input    string
	stops    []llvm.BackEndStop
	states   parallel.Once[*llvmir.Module]
}

func (c *compiler) traceBackEnd(ctx context.Context, ir string) (*backEndTrace, error) {
	return c.backEndTraces.Do(cache.Digest(ir), func() (*backEndTrace, error) {
		stops, err := c.BackEndStops(ctx, ir)
		return &backEndTrace{compiler: c, input: ir, stops: stops}, err
	})
}

func (t *backEndTrace) StateCount() int { return len(t.stops) + 1 }

func (t *backEndTrace) State(ctx context.Context, index int) (*llvmir.Module, error) {
	return t.states.Do(strconv.Itoa(index), func() (*llvmir.Module, error) { return t.readState(ctx, index) })
}

// readState is State without retaining the module. Where LLVM cannot stop, it returns the state before.
func (t *backEndTrace) readState(ctx context.Context, index int) (*llvmir.Module, error) {
	if index == 0 {
		return llvmir.Parse(t.input)
	}
	stop := t.stops[index-1]
	switch text, err := t.compiler.After(ctx, t.input, stop.BackEndPass); {
	case err != nil:
		return nil, err
	case text == "":
		return t.readState(ctx, index-1)
	case stop.OnIR:
		return llvmir.ParseEither(text)
	default:
		return llvmir.ParseMIR(text, stop.Propagated)
	}
}

// findFirstUnobservedPass returns the earliest pass that may have caused what first shows after
// a stop, or "" if only the stop's own pass can have. LLVM cannot stop after every pass.
func (t *backEndTrace) findFirstUnobservedPass(ctx context.Context, stopIndex int) (string, error) {
	first := t.stops[stopIndex].FirstPass
	for _, previous := range slices.Backward(t.stops[:stopIndex]) {
		if previous.OnIR {
			break
		}
		if text, err := t.compiler.After(ctx, t.input, previous.BackEndPass); err != nil || text != "" {
			return first, err
		}
		first = cmp.Or(previous.FirstPass, previous.Name)
	}
	return first, nil
}

// alignStops has a pair for each of head's states, so that a pair's index is head's. Where base
// lacks a stop, it stays in the state that it had at the last stop that both have.
func alignStops(base, head *backEndTrace) search.Alignment {
	alignment := search.Alignment{Base: base, Head: head, Pairs: []search.Pair{{}}}
	for index, stop := range head.stops {
		pair := search.Pair{Base: alignment.Pairs[index].Base, Head: index + 1}
		if match := slices.IndexFunc(base.stops, func(other llvm.BackEndStop) bool { return other.Name == stop.Name && other.Run == stop.Run }); match >= 0 {
			pair.Base = match + 1
		}
		alignment.Pairs = append(alignment.Pairs, pair)
	}
	return alignment
}
