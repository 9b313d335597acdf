// Package search finds, by bisection, the pass after which a condition first holds.
package search

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/parallel"
)

// History is the sequence of states of a module in a pipeline. State 0 is the input.
type History interface {
	// StateCount is one more than the number of steps.
	StateCount() int
	State(ctx context.Context, index int) (*llvmir.Module, error)
}

// Prefetcher is a History that can produce several states in one run of the compiler.
type Prefetcher interface {
	// PrefetchDepth is the number of levels of a bisection that are worth producing at once.
	PrefetchDepth() int
	Prefetch(ctx context.Context, indexes []int) error
}

// FindFirst returns an index at which holds is true while it is false at the index before.
// holds must be true at count-1, where it is not called.
func FindFirst(count int, holds func(index int) (bool, error)) (int, error) {
	return bisect(count, 1, func([]int) error { return nil }, holds)
}

// bisect is FindFirst. Every depth levels, it passes prefetch the indexes that it may test in them.
func bisect(count, depth int, prefetch func(indexes []int) error, holds func(int) (bool, error)) (int, error) {
	low, high := 0, count-1
	for level := 0; low < high; level++ {
		if level%depth == 0 {
			if err := prefetch(listMidpoints(low, high, depth)); err != nil {
				return 0, err
			}
		}
		middle := (low + high) / 2
		isTrue, err := holds(middle)
		if err != nil {
			return 0, err
		}
		if isTrue {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low, nil
}

func listMidpoints(low, high, depth int) []int {
	if low >= high || depth == 0 {
		return nil
	}
	middle := (low + high) / 2
	return slices.Concat(listMidpoints(low, middle, depth-1), []int{middle}, listMidpoints(middle+1, high, depth-1))
}

func getPrefetchDepth(history History) int {
	if prefetcher, canPrefetch := history.(Prefetcher); canPrefetch {
		return prefetcher.PrefetchDepth()
	}
	return 1
}

func prefetchStates(ctx context.Context, history History, indexes []int) error {
	if prefetcher, canPrefetch := history.(Prefetcher); canPrefetch {
		return prefetcher.Prefetch(ctx, indexes)
	}
	return nil
}

// FindFirstState returns the index of the first state for which holds is true, as it must be for the last.
func FindFirstState(ctx context.Context, history History, holds func(*llvmir.Module) bool) (int, error) {
	prefetch := func(indexes []int) error { return prefetchStates(ctx, history, indexes) }
	return bisect(history.StateCount(), getPrefetchDepth(history), prefetch, func(index int) (bool, error) {
		module, err := history.State(ctx, index)
		return err == nil && holds(module), err
	})
}

// GetStatesAround returns the input and the output of the step that has an index.
func GetStatesAround(ctx context.Context, history History, step int) (before, after *llvmir.Module, err error) {
	return Alignment{Base: history, Head: history, Pairs: []Pair{{step, step + 1}}}.States(ctx, 0)
}

// Pair has the indexes of corresponding states in two histories.
type Pair struct{ Base, Head int }

// Alignment lists the corresponding states of two histories in order.
type Alignment struct {
	Base, Head History
	Pairs      []Pair
}

// States returns the two states of the pair that has an index.
func (a Alignment) States(ctx context.Context, index int) (base, head *llvmir.Module, err error) {
	pair := a.Pairs[index]
	return parallel.Both(
		func() (*llvmir.Module, error) { return a.Base.State(ctx, pair.Base) },
		func() (*llvmir.Module, error) { return a.Head.State(ctx, pair.Head) })
}

// FindFirstPair returns the index of the first pair for which holds is true, as it must be for the last.
func (a Alignment) FindFirstPair(ctx context.Context, holds func(base, head *llvmir.Module) bool) (int, error) {
	prefetch := func(indexes []int) error {
		var baseIndexes, headIndexes []int
		for _, index := range indexes {
			baseIndexes, headIndexes = append(baseIndexes, a.Pairs[index].Base), append(headIndexes, a.Pairs[index].Head)
		}
		var group errgroup.Group
		group.Go(func() error { return prefetchStates(ctx, a.Base, baseIndexes) })
		group.Go(func() error { return prefetchStates(ctx, a.Head, headIndexes) })
		return group.Wait()
	}
	return bisect(len(a.Pairs), min(getPrefetchDepth(a.Base), getPrefetchDepth(a.Head)), prefetch, func(index int) (bool, error) {
		base, head, err := a.States(ctx, index)
		return err == nil && holds(base, head), err
	})
}

// FindFirstPairIfAny is FindFirstPair, but tests the last pair first and returns -1 if holds is false there.
func (a Alignment) FindFirstPairIfAny(ctx context.Context, holds func(base, head *llvmir.Module) bool) (int, error) {
	base, head, err := a.States(ctx, len(a.Pairs)-1)
	if err != nil || !holds(base, head) {
		return -1, err
	}
	return a.FindFirstPair(ctx, holds)
}
