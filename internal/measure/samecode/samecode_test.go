package samecode

import "testing"

func TestOnlyNewlyAffectedFunctionIsReported(t *testing.T) {
	findings := compare(&Detail{Symbols: []string{"fixed", "old"}}, &Detail{Symbols: []string{"new", "old"}}).Findings
	if len(findings) != 1 || findings[0].Symbol != "new" {
		t.Errorf("findings are %+v, expected one in new", findings)
	}
}
