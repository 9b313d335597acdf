package triage

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

// AddContext sets beside each loss a finding that may explain it, such as a
// change in how its function is inlined.
func AddContext(findings []finding.Finding, catalog gate.Catalog) {
	type function struct{ unit, symbol string }
	explanations := map[function]string{}
	explains := func(f finding.Finding) bool {
		rule, _ := catalog.Rule(f.Rule)
		return rule.Explains
	}
	for _, f := range slices.Backward(findings) {
		if explains(f) {
			for _, symbol := range append([]string{f.Symbol}, f.Hosts...) {
				explanations[function{f.Unit, symbol}] = f.Message
			}
		}
	}
	for i, f := range findings {
		for _, symbol := range append([]string{f.Symbol}, f.Hosts...) {
			if explanation := explanations[function{f.Unit, symbol}]; explanation != "" && !explains(f) && !f.SameCode {
				findings[i].Context = "Also changed: " + explanation + "."
				break
			}
		}
	}
}
