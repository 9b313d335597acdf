package evaluated

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
)

func newDetail(revision int, claims ...wrong.Claim) *wrong.Detail {
	checked := []measure.Variable{{Symbol: "f", Name: "checked"}}
	return &wrong.Detail{Revision: revision, Claims: claims, Hosts: map[string]wrong.Host{"f": {Checked: checked}}}
}

func newClaim(variable string, isAlwaysWrong bool) wrong.Claim {
	return wrong.Claim{Variable: measure.Variable{Symbol: "f", Name: variable}, Host: "f", IsAlwaysWrong: isAlwaysWrong}
}

var miscompile = wrong.Claim{Variable: measure.Variable{Symbol: "f"}, Host: "f", Witness: finding.Counterexample{IsMiscompile: true}}

func TestFaultThatOlderEvaluatorCouldMissIsNotNew(t *testing.T) {
	for name, c := range map[string]struct {
		claim wrong.Claim
		isNew bool
	}{
		"unchecked in base":    {newClaim("unchecked", true), false},
		"wrong on some inputs": {newClaim("checked", false), false},
		"miscompile":           {miscompile, false},
		"wrong on every input": {newClaim("checked", true), true},
	} {
		head := newDetail(revision, c.claim)
		difference := compareDetails(newDetail(0), head)
		if (len(difference.Findings) == 1) != c.isNew || (difference.Caveat == "") != c.isNew {
			t.Errorf("%s, against an older evaluator: %+v", name, difference)
		}
		if difference := compareDetails(newDetail(revision), head); len(difference.Findings) != 1 || difference.Caveat != "" {
			t.Errorf("%s, against the same evaluator: %+v", name, difference)
		}
	}
}

func TestMiscompileCountsOnlyIfNew(t *testing.T) {
	head := newDetail(revision, miscompile)
	if findings := compareDetails(newDetail(revision), head).Findings; len(findings) != 1 || findings[0].Rule != wrong.RuleMiscompile {
		t.Errorf("only in head: findings are %+v", findings)
	}
	if findings := compareDetails(newDetail(revision, miscompile), head).Findings; len(findings) != 0 {
		t.Errorf("on both sides: findings are %+v", findings)
	}
}
