package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/snapshot"
)

func TestWhatAChangesOwnWaiverCanAccept(t *testing.T) {
	catalog := gate.Catalog{Metrics: catalog.Metrics, Rules: append([]gate.Rule{{Name: "variable-lost", Level: finding.Fail}}, gate.PolicyRules...)}
	const start = "version: 1\ncorpus: [{files: 'corpus/**/*.c'}]\nthresholds: [{metric: dropped, pass: licm, max: 0}]\n"
	totals := snapshot.Totals{"": {"dropped@licm": 1}}
	evidence := gate.Evidence{Units: 1, Base: gate.Side{Totals: totals}, Head: gate.Side{Totals: totals},
		Findings: []finding.Finding{{Rule: "variable-lost", Pass: "licm", Function: "emit(int*)", Variable: "i", File: "corpus/lib/a.c"}}}
	// accepted lists the rules whose findings are waived.
	accepted := func(base, head string) string {
		config, err := Parse("c.yml", []byte(head), catalog)
		if err != nil {
			return "refused"
		}
		pair := Pair{Path: "c.yml", Catalog: catalog, Head: config}
		if err := pair.ReadBase(func(string) ([]byte, error) { return []byte(base), nil }); err != nil {
			t.Fatal(err)
		}
		if named := strings.Contains(fmt.Sprint(pair.Alerts()), "The new waiver for"); named != (base != head) {
			t.Errorf("%s: alerts %q", head, pair.Alerts())
		}
		var rules []string
		for _, f := range gate.Decide(evidence, pair.Policy(time.Time{})).Findings {
			if f.Waived != "" {
				rules = append(rules, f.Rule)
			}
		}
		slices.Sort(rules)
		return strings.Join(rules, " ")
	}
	const loss, both = "variable-lost", "threshold variable-lost"
	for selectors, want := range map[string]struct{ added, merged string }{
		`rule: "*"`:                         {"refused", "refused"},
		`rule: "t*"`:                        {"refused", "refused"},
		`rule: "{threshold,variable-lost}"`: {"refused", "refused"},
		`pass: "*"`:                         {"refused", "refused"},
		`file: "**"`:                        {"refused", "refused"},
		`file: "**/*.{c,cpp}"`:              {"refused", "refused"},
		`function: "{?*,name}", variable: "[a-z]*"`: {"refused", "refused"},
		`rule: threshold`:                 {"", "threshold"},
		`rule: threshold, pass: licm`:     {"", "threshold"},
		`rule: variable-lost`:             {"", loss},
		`rule: "v*", function: "*"`:       {"", loss},
		`function: "*e*"`:                 {"", loss},
		`file: "corpus/**"`:               {"", loss},
		`pass: licm`:                      {loss, both},
		`rule: "*", pass: "{licm*,gvn*}"`: {loss, both},
		`variable: i`:                     {loss, loss},
		`function: "emit(int*)"`:          {loss, loss},
		`file: "corpus/lib/**"`:           {loss, loss},
	} {
		head := start + "waivers: [{reason: because, " + selectors + "}]"
		if added, merged := accepted(start, head), accepted(head, head); added != want.added || merged != want.merged {
			t.Errorf("%s accepts %q when added and %q once merged, want %q", selectors, added, merged, want)
		}
	}
}
