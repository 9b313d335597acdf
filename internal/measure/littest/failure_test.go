package littest

import (
	"testing"

	"github.com/digate/digate/finding"
)

func TestOnlyARejectionOfThePlainTestIsNoCrash(t *testing.T) {
	for head, expected := range map[*Outcome]finding.FailureKind{
		{FailureMessage: "crashes"}:                                                    finding.Crash,
		{FailureMessage: "rejects it", IsRejected: true}:                               finding.Rejection,
		{FailureMessage: "rejects it", IsRejected: true, FailsOnlyWithDebugInfo: true}: finding.Crash,
	} {
		if findings := compareOutcomes(&Outcome{}, head).Findings; len(findings) != 1 || findings[0].Failure != expected {
			t.Errorf("%+v: got %+v, expected a %s", head, findings, expected)
		}
	}
}
