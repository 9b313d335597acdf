package wrong_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
)

func newClaim(function, variable string, line int, isStale bool) wrong.Claim {
	return wrong.Claim{Variable: measure.Variable{Symbol: function, Name: variable}, Host: function, At: line,
		Message: variable + " is wrong", Witness: finding.Counterexample{Stale: isStale}}
}

// newDetail returns a detail of the functions f and g, whose code has the digest code.
func newDetail(code uint64, claims ...wrong.Claim) *wrong.Detail {
	return &wrong.Detail{Claims: claims, Hosts: map[string]wrong.Host{"f": {Code: code}, "g": {Code: code}}}
}

func TestPrecedentNeedsSameFunctionAndStaleValues(t *testing.T) {
	for name, c := range map[string]struct {
		inBase, inHead wrong.Claim
		hasPrecedent   bool
	}{
		"stale values in one function": {newClaim("f", "x", 3, true), newClaim("f", "y", 4, true), true},
		"another function":             {newClaim("g", "x", 3, true), newClaim("f", "y", 4, true), false},
		"a value that it never holds":  {newClaim("f", "x", 3, false), newClaim("f", "y", 4, false), false},
		"lines in one function":        {newClaim("f", "", 3, false), newClaim("f", "", 4, false), true},
		"a line and a value":           {newClaim("f", "", 3, false), newClaim("f", "y", 4, true), false},
	} {
		findings := wrong.Compare(newDetail(1, c.inBase), newDetail(2, c.inBase, c.inHead)).Findings
		if len(findings) != 1 || (findings[0].Counterexample.InBase != "") != c.hasPrecedent {
			t.Errorf("%s: findings are %+v, expected one with a precedent: %t", name, findings, c.hasPrecedent)
		}
	}
}

func TestWrongValueOnAnotherLineIsNewOnlyInSameCode(t *testing.T) {
	base := newDetail(1, newClaim("f", "x", 3, false))
	if findings := wrong.Compare(base, newDetail(2, newClaim("f", "x", 4, false))).Findings; len(findings) != 0 {
		t.Errorf("in changed code, findings are %+v", findings)
	}
	if findings := wrong.Compare(base, newDetail(1, newClaim("f", "x", 4, false))).Findings; len(findings) != 1 || !findings[0].SameCode {
		t.Errorf("in the same code, findings are %+v", findings)
	}
}

func TestCorrectionCombinesClaims(t *testing.T) {
	first, second := newClaim("f", "x", 5, false), newClaim("f", "x", 6, false)
	first.CorrectLines = []int{3}
	difference := wrong.Compare(newDetail(1, first, second), newDetail(1))
	expected := []measure.Correction{{Variable: first.Variable, WrongLines: []int{5, 6}, CorrectLines: []int{3}, Message: "in base, x is wrong"}}
	if diff := cmp.Diff(expected, difference.Corrections); diff != "" {
		t.Error(diff)
	}
}
