package compiles

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/toolchain/llvm"
)

func TestOnlyFailureInHeadAloneIsCrash(t *testing.T) {
	crash := Detail{Outcome: "crashes", Complaint: "the assembler rejects the file"}
	for name, c := range map[string]struct {
		base, head Detail
		rule       string
		failure    finding.FailureKind
	}{
		"both compile":    {},
		"head crashes":    {head: crash, rule: RuleCrash, failure: finding.Crash},
		"head rejects it": {head: Detail{Outcome: llvm.OutcomeRejected}, rule: RuleCrash, failure: finding.Rejection},
		"head times out":  {head: Detail{Outcome: "runs out of time", Hangs: true}, rule: RuleCrash, failure: finding.Timeout},
		"base crashes":    {base: crash, rule: RuleRejected},
		"both crash":      {base: crash, head: crash, rule: RuleRejected},
	} {
		var actual finding.Finding
		if findings := compare(&c.base, &c.head).Findings; len(findings) > 0 {
			actual = findings[0]
		}
		if actual.Rule != c.rule || actual.Failure != c.failure {
			t.Errorf("%s: rule %q and failure %q, expected %q and %q", name, actual.Rule, actual.Failure, c.rule, c.failure)
		}
	}
}
