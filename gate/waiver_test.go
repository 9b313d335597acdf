package gate_test

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

func TestWaiverMatchesFunctionNames(t *testing.T) {
	for _, c := range []struct {
		pattern, function, symbol string
		expected                  bool
	}{
		{"(anonymous namespace)::helper", "(anonymous namespace)::helper(int)", "", true},
		{"*::helper", "ns::(anonymous namespace)::helper(int)", "", true},
		{"*::helper", "run(ns::helper (*)(int))", "", false},
		{"S::operator()", "S::operator()(int) const", "", true},
		{"S::operator*", "S::operator/(int)", "", true},
		{"outer", "outer(int)::$_0::operator()(int) const", "", true},
		{"twice<int>", "int twice<int>(int)", "_Z5twiceIiET_S0_", true},
		{"*Parse", "net/url.Parse", "", true},
		{"**/url.Parse", "net/url.Parse", "", true},
		{"*Parse", "net/url.ParseQuery", "", false},
		{"net/url.*.String", "net/url.(*URL).String", "", true},
		{"net/url.", "net/url.(*URL).String", "", false},
	} {
		if actual := (gate.Waiver{Function: c.pattern}).Matches(finding.Finding{Function: c.function, Symbol: c.symbol}); actual != c.expected {
			t.Errorf("pattern %q on %q: %t, expected %t", c.pattern, c.function, actual, c.expected)
		}
	}
}

func TestWildcardInFilePatternStopsAtSeparator(t *testing.T) {
	if (gate.Waiver{File: "*.c"}).Matches(finding.Finding{Unit: "lib/a.c"}) {
		t.Error("*.c matches lib/a.c")
	}
}
