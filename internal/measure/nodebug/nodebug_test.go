package nodebug

import "testing"

func TestLeakIsReportedOnlyIfNew(t *testing.T) {
	newDetail := func(forms ...Form) *Detail {
		detail := &Detail{}
		for _, form := range forms {
			detail.Leaks = append(detail.Leaks, Leak{Symbol: "_Z5relayi", Name: "_Z5relayi.resume", As: form})
		}
		return detail
	}
	for name, c := range map[string]struct {
		base, head    *Detail
		expectedCount int
	}{
		"two new leaks of one function":    {newDetail(), newDetail(Definition, InlinedCopy), 1},
		"a definition that is now inlined": {newDetail(Definition), newDetail(InlinedCopy), 0},
		"a declaration that now has code":  {newDetail(Declaration), newDetail(Definition), 1},
		"a declaration that base has also": {newDetail(Declaration), newDetail(Declaration), 0},
	} {
		if findings := compare(c.base, c.head).Findings; len(findings) != c.expectedCount {
			t.Errorf("%s: findings are %+v, expected %d", name, findings, c.expectedCount)
		}
	}
}
