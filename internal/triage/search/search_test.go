package search_test

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/triage/search"
)

// fakeHistory defines the global @changed from state firstChanged on. It fails on a state that was
// not prefetched.
type fakeHistory struct {
	stateCount, firstChanged, depth int
	isPrefetched                    map[int]bool
	prefetchCount                   int
}

func (h *fakeHistory) StateCount() int    { return h.stateCount }
func (h *fakeHistory) PrefetchDepth() int { return h.depth }

func (h *fakeHistory) Prefetch(_ context.Context, indexes []int) error {
	h.prefetchCount++
	for _, index := range indexes {
		h.isPrefetched[index] = true
	}
	return nil
}

func (h *fakeHistory) State(_ context.Context, index int) (*llvmir.Module, error) {
	switch {
	case !h.isPrefetched[index]:
		return nil, fmt.Errorf("state %d was not prefetched", index)
	case index >= h.firstChanged:
		return llvmir.Parse("@changed = global i8 0")
	}
	return llvmir.Parse("")
}

func isChanged(module *llvmir.Module) bool { return module.Global("changed") != nil }

func drawHistory(t *rapid.T) *fakeHistory {
	history := &fakeHistory{stateCount: rapid.IntRange(1, 300).Draw(t, "stateCount"), depth: rapid.IntRange(1, 4).Draw(t, "depth"), isPrefetched: map[int]bool{}}
	history.firstChanged = rapid.IntRange(0, history.stateCount-1).Draw(t, "firstChanged")
	return history
}

func TestFindFirstStateUsesFewCompilerRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := drawHistory(t)
		first, err := search.FindFirstState(t.Context(), history, isChanged)
		if err != nil || first != history.firstChanged {
			t.Fatalf("got %d and %v, expected %d", first, err, history.firstChanged)
		}
		if levels := bits.Len(uint(history.stateCount)); history.prefetchCount > (levels+history.depth-1)/history.depth {
			t.Fatalf("%d runs for %d levels", history.prefetchCount, levels)
		}
	})
}

func TestFindFirstPairFollowsTheAlignment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		head := drawHistory(t)
		base := &fakeHistory{stateCount: 2 * head.stateCount, firstChanged: 2 * head.stateCount, depth: 3, isPrefetched: map[int]bool{}}
		alignment := search.Alignment{Base: base, Head: head}
		for index := range head.stateCount {
			alignment.Pairs = append(alignment.Pairs, search.Pair{Base: 2 * index, Head: index})
		}
		first, err := alignment.FindFirstPair(t.Context(), func(base, head *llvmir.Module) bool { return isChanged(base) != isChanged(head) })
		if err != nil || first != head.firstChanged {
			t.Fatalf("got %d and %v, expected %d", first, err, head.firstChanged)
		}
	})
}

func TestFindFirstStopsAtAnError(t *testing.T) {
	if _, err := search.FindFirst(9, func(int) (bool, error) { return false, context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
