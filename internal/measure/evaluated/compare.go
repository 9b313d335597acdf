package evaluated

import (
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
)

// revision must be incremented when the evaluator starts to find faults that it used to miss.
const revision = 1

// compareDetails is wrong.Compare, for details that different revisions of the evaluator may have made.
func compareDetails(base, head *wrong.Detail) measure.Difference {
	difference := wrong.Compare(base, head)
	if base.Revision == head.Revision {
		return difference
	}
	// Base may have a fault that its evaluator could not see. A fault is new for certain only if
	// base's evaluator compared the variable, and head has it wrong on every input.
	certain := *head
	certain.Claims = slices.DeleteFunc(slices.Clone(head.Claims), func(claim wrong.Claim) bool {
		return !claim.IsAlwaysWrong || !slices.Contains(base.Hosts[claim.Host].Checked, claim.Variable)
	})
	certainFindings := slices.DeleteFunc(wrong.Compare(base, &certain).Findings, isFixed)
	if count := len(slices.DeleteFunc(difference.Findings, isFixed)) - len(certainFindings); count > 0 {
		difference.Caveat = fmt.Sprintf("another version of digate evaluated base, so %d of head's wrong values, wrong lines and miscompiles may be old, and are not reported; measure base again", count)
	}
	// Likewise, head may still have a fault that only base's evaluator could see.
	difference.Findings, difference.Corrections = certainFindings, nil
	return difference
}

func isFixed(f finding.Finding) bool { return f.Rule == wrong.RuleFixed }
