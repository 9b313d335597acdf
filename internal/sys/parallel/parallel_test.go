package parallel_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/digate/digate/internal/sys/parallel"
)

func TestEachTaskRunsOnce(t *testing.T) {
	runs := make([]int, 1000)
	err := parallel.For(len(runs), func(_, index int) error {
		runs[index]++
		return nil
	})
	if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
		t.Errorf("got %v and the runs %v", err, runs)
	}
}

func TestEarliestFailureWins(t *testing.T) {
	for range 100 {
		err := parallel.For(100, func(_, index int) error {
			if index >= 40 {
				return fmt.Errorf("task %d", index)
			}
			return nil
		})
		if err == nil || err.Error() != "task 40" {
			t.Fatalf("got %v", err)
		}
	}
}
