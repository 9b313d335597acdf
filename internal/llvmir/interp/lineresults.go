package interp

import (
	"slices"

	"github.com/digate/digate/internal/llvmir"
)

// lineResults has, for each variable and source line, whether all comparisons there were equal.
type lineResults map[llvmir.VariableID]map[int]bool

// add records one comparison. A line of 0 is unknown, and is ignored.
func (r lineResults) add(variable llvmir.VariableID, line int, equal bool) {
	if line == 0 {
		return
	}
	if r[variable] == nil {
		r[variable] = map[int]bool{}
	}
	allEqual, seen := r[variable][line]
	r[variable][line] = equal && (allEqual || !seen)
}

// listCorrect returns the lines at which variable was always correct, in ascending order.
func (r lineResults) listCorrect(variable llvmir.VariableID) (lines []int) {
	for line, allEqual := range r[variable] {
		if allEqual {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}
