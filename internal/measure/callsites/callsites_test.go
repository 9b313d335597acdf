package callsites

import "testing"

func TestCallSiteIsLostOnlyInSameCode(t *testing.T) {
	newDetail := func(code uint64, callee string, calls Calls) *Detail {
		return &Detail{Callers: map[string]Caller{"f": {Code: code, Calls: map[string]Calls{callee: calls}}}}
	}
	base := newDetail(1, "send", Calls{Sites: 2, Parameters: 4})
	for name, c := range map[string]struct {
		head     *Detail
		expected string
	}{
		"entry lost":     {newDetail(1, "send", Calls{Sites: 1, Parameters: 2}), "it has no entry for 1 of its 2 calls of send"},
		"argument lost":  {newDetail(1, "send", Calls{Sites: 2, Parameters: 1}), "it has no value for 3 of the 4 arguments that it passes to send"},
		"changed code":   {newDetail(2, "send", Calls{}), ""},
		"unnamed callee": {newDetail(1, "", Calls{Sites: 2, Parameters: 4}), ""},
	} {
		var actual string
		for _, f := range compare(base, c.head).Findings {
			actual += f.Message
		}
		if actual != c.expected {
			t.Errorf("%s: %q, expected %q", name, actual, c.expected)
		}
	}
}
