// Package bisect finds the first bad one of a line of commits.
package bisect

import "slices"

// Outcome is what became of testing a commit.
type Outcome string

// The outcomes.
const (
	Good Outcome = "good"
	Bad  Outcome = "bad"
	// Untestable is for a commit that does not build.
	Untestable Outcome = "untestable"
)

// First searches commits 0 to count-1. The last is bad, and the one before the first is good.
// It tests the commits that are cheap before any other.
//
// It returns the first that is known to be bad, and how many untestable ones come just before
// that, any of which may be the first.
func First(count int, cheap func(int) bool, test func(int) (Outcome, error)) (first, doubtful int, err error) {
	good, bad, skipped := -1, count-1, map[int]bool{}
	for {
		var candidates []int
		for i := good + 1; i < bad; i++ {
			if !skipped[i] {
				candidates = append(candidates, i)
			}
		}
		if len(candidates) == 0 {
			return bad, bad - good - 1, nil
		}
		middle := candidates[len(candidates)/2]
		if free := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return !cheap(i) }); len(free) > 0 {
			middle = free[len(free)/2]
		} else if skipped[middle-1] || skipped[middle+1] {
			// Broken commits come in runs, so look well away from one.
			middle = candidates[len(skipped)*7%len(candidates)]
		}
		switch outcome, err := test(middle); {
		case err != nil:
			return 0, 0, err
		case outcome == Good:
			good = middle
		case outcome == Bad:
			bad = middle
		default:
			skipped[middle] = true
		}
	}
}
