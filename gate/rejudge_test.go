package gate_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/snapshot"
)

// catalogWithWrongValue adds a rule whose findings have a counterexample.
var catalogWithWrongValue = gate.Catalog{Rules: append([]gate.Rule{{Name: "wrong", Basis: gate.ByWitness, Level: finding.Fail}}, catalog.Rules...)}

// saveAndLoad returns the evidence of result after a round trip through JSON.
func saveAndLoad(t *testing.T, result gate.Result) gate.Evidence {
	t.Helper()
	encoded, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	var loaded gate.Result
	if err := json.Unmarshal(encoded, &loaded); err != nil {
		t.Fatal(err)
	}
	loaded.Migrate()
	return loaded.Evidence
}

func TestSavedResultDoesNotDependOnEarlierPolicy(t *testing.T) {
	findings := []finding.Finding{
		{Rule: "wrong", Variable: "early", Counterexample: &finding.Counterexample{OutOfStep: true}},
		{Rule: "wrong", Variable: "stale", Counterexample: &finding.Counterexample{}},
	}
	strict := gate.Policy{Catalog: catalogWithWrongValue}
	for name, earlier := range map[string]gate.Policy{
		"same policy":  strict,
		"rule off":     {Catalog: catalogWithWrongValue, Rules: map[string]finding.Level{"wrong": finding.Off}},
		"waiver":       {Catalog: catalogWithWrongValue, Waivers: []gate.Waiver{{Variable: "stale", Reason: "known"}}},
		"unknown rule": {Catalog: catalog},
	} {
		for _, isAudit := range []bool{false, true} {
			evidence := gate.Evidence{Units: 1, Audit: isAudit, Findings: findings}
			expected := gate.Decide(evidence, strict)
			actual := gate.Decide(saveAndLoad(t, gate.Decide(evidence, earlier)), strict)
			expectedJSON, expectedErr := json.Marshal(expected)
			actualJSON, actualErr := json.Marshal(actual)
			if expectedErr != nil || actualErr != nil || expected.Findings[0].Level != finding.Fail || string(actualJSON) != string(expectedJSON) {
				t.Errorf("%s, audit %t:\nactual   %s\nexpected %s", name, isAudit, actualJSON, expectedJSON)
			}
		}
	}
}

func TestSampleRepresentsOnlyItsStratum(t *testing.T) {
	repeat := func(count int, sameCode bool, facts *finding.Facts) []finding.Finding {
		return slices.Repeat([]finding.Finding{{Rule: "variable", SameCode: sameCode, Facts: facts}}, count)
	}
	result := decide(gate.Tally{Lines: 220, Squares: 220}, slices.Concat(
		repeat(8, true, &finding.Facts{Replay: finding.BothLose, Sampled: true}),
		repeat(8, false, &finding.Facts{IncompleteReason: "too large", Sampled: true}),
		repeat(400, false, nil))...)
	if result.Balance.Unexplained != 408 || result.Verdict != gate.Regressed {
		t.Errorf("verdict %s with %+v, expected a failure with 408 unexplained lines", result.Verdict, result.Balance)
	}
}

func TestThresholdRequiresItsStoredReference(t *testing.T) {
	totals := snapshot.Totals{"": {"covered": 80, "scope": 100}}
	for _, c := range []struct {
		against  []gate.Comparand
		pinned   *gate.Reference
		expected gate.Verdict
	}{
		{nil, nil, gate.Passed},
		{[]gate.Comparand{gate.AgainstBase, gate.AgainstBaseline}, nil, gate.Passed},
		{[]gate.Comparand{gate.AgainstBaseline}, nil, gate.Error},
		{[]gate.Comparand{gate.AgainstPinned}, nil, gate.Error},
		{[]gate.Comparand{gate.AgainstBase, gate.AgainstPinned}, nil, gate.Error},
		{[]gate.Comparand{gate.AgainstPinned}, &gate.Reference{Totals: snapshot.Totals{"": {"empty@licm": 1}}}, gate.Error},
		{[]gate.Comparand{gate.AgainstPinned}, &gate.Reference{Totals: totals}, gate.Passed},
	} {
		evidence := gate.Evidence{Units: 1, Base: gate.Side{Totals: totals}, Head: gate.Side{Totals: totals}, Pinned: c.pinned}
		threshold := gate.Threshold{Metric: "percent", MaxDrop: &gate.Amount{Value: 1}, Against: c.against}
		if result := gate.Decide(evidence, gate.Policy{Catalog: catalog, Thresholds: []gate.Threshold{threshold}}); result.Verdict != c.expected {
			t.Errorf("against %v with pin %v: verdict %s %q, expected %s", c.against, c.pinned, result.Verdict, result.Unmet, c.expected)
		}
	}
}

func TestResultListsLargestGainsAndCaveats(t *testing.T) {
	evidence := gate.Evidence{Units: 1, Gains: []gate.Gain{{Lines: 1, Checked: true}}, Caveats: []gate.Caveat{{Text: "Only lines were compared", Unit: "a.c"}}}
	for lines := range 20 {
		evidence.Gains = append(evidence.Gains, gate.Gain{Variable: fmt.Sprint(lines), Lines: lines})
	}
	result := gate.Decide(evidence, gate.Policy{Catalog: catalog})
	if len(result.Gains) != 10 || !result.Gains[0].Checked || result.Gains[1].Lines != 19 {
		t.Errorf("gains are %+v", result.Gains)
	}
	if notices := strings.Join(gate.Decide(result.Evidence, gate.Policy{}).Notices, "\n"); notices != "Only lines were compared, as in a.c." {
		t.Errorf("notices are %q", notices)
	}
}
