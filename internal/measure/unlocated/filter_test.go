package unlocated

import (
	"slices"
	"testing"

	"github.com/digate/digate/snapshot"
)

func TestInlinedCalleeAccountsOnlyForItsOwnInstructions(t *testing.T) {
	callee := Function{Kinds: map[string]int{"br": 1}, Sources: []string{"callee"}}
	for name, testCase := range map[string]struct {
		baseSources []string
		headCount   int
		isSelected  bool
	}{
		"two newly inlined copies":              {[]string{"caller"}, 2, false},
		"one more than the new copies have":     {[]string{"caller"}, 3, true},
		"a callee that base has inlined too":    {[]string{"callee", "caller"}, 1, true},
		"a caller that the snapshot leaves out": {nil, 1, true},
	} {
		base := &Detail{Functions: map[string]Function{"callee": callee}}
		if testCase.baseSources != nil {
			base.Functions["caller"] = Function{Sources: testCase.baseSources}
		}
		caller := Function{Kinds: map[string]int{"br": testCase.headCount}, Sources: []string{"callee", "caller"}, InlinedCopies: map[string]int{"callee": 2}}
		head := &Detail{Functions: map[string]Function{"callee": callee, "caller": caller}}
		functions, _ := selectFunctions(snapshot.Measurement{Detail: snapshot.NewDetail(base)}, snapshot.Measurement{Detail: snapshot.NewDetail(head)})
		if slices.Contains(functions, "caller") != testCase.isSelected {
			t.Errorf("%s: got %q", name, functions)
		}
	}
}
