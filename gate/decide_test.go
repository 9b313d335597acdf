package gate_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/snapshot"
)

var catalog = gate.Catalog{
	Rules: append([]gate.Rule{
		{Name: "variable", Basis: gate.ByFactsAndBalance, Level: finding.Fail}, {Name: "location", Basis: gate.ByFacts, Level: finding.Fail},
		{Name: "stop", Basis: gate.ByFacts, Level: finding.Fail}, {Name: "crash", Level: finding.Fail},
	}, gate.PolicyRules...),
	Metrics: []gate.Metric{
		{Name: "percent", Measurement: "dwarf", Of: "covered", Per: "scope"},
		{Name: "covered", Measurement: "dwarf"}, {Name: "scope", Measurement: "dwarf"},
		{Name: "empty", Measurement: "passes", ByPass: true, Selective: true},
		{Name: "counter.*", Measurement: "counters", Witness: "enabled", Remedy: "enable them"},
	},
}

func TestWhatWasNotMeasuredNeverPasses(t *testing.T) {
	for name, evidence := range map[string]gate.Evidence{
		"no units":      {},
		"a failed step": {Units: 1, Errors: []string{"the build failed"}},
		"head lacks it": {Units: 1, Gaps: []gate.Gap{{Measurement: "passes", Status: snapshot.Failed, HeadOnly: true}}},
	} {
		if got := gate.Decide(evidence, gate.Policy{Catalog: catalog, Accepted: true}).Verdict; got != gate.Error {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWaivers(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2030, 1, d, 0, 0, 0, 0, time.UTC) }
	evidence := gate.Evidence{Units: 1, Findings: []finding.Finding{
		{Rule: "variable", Facts: &finding.Facts{Replay: finding.EqualCode}, Pass: "licm", Unit: "lib/a.cc", Function: "ns::f(int*, char[4])", Symbol: "_Z1f", Variable: "x"}}}
	for _, c := range []struct {
		waiver gate.Waiver
		want   []string
	}{
		{gate.Waiver{Pass: "licm", File: "lib/**"}, []string{"note variable"}},
		{gate.Waiver{Function: "ns::f"}, []string{"note variable"}},
		{gate.Waiver{Function: "ns::f(int*, char[4])"}, []string{"note variable"}},
		{gate.Waiver{Function: "_Z1f", Expires: day(2)}, []string{"note variable"}},
		{gate.Waiver{Function: "_Z1f", Expires: day(1)}, []string{"fail variable", "warn waiver-expired"}},
		{gate.Waiver{Pass: "licm", Variable: "y"}, []string{"fail variable", "note waiver-unused"}},
	} {
		c.waiver.Reason = "known"
		var got []string
		for _, f := range gate.Decide(evidence, gate.Policy{Catalog: catalog, Waivers: []gate.Waiver{c.waiver}, Today: day(2).Add(23 * time.Hour)}).Findings {
			got = append(got, string(f.Level)+" "+f.Rule)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: %q, want %q", c.waiver, got, c.want)
		}
	}
	if accepted := gate.Decide(evidence, gate.Policy{Catalog: catalog, Accepted: true}); accepted.Verdict != gate.Warned || accepted.Findings[0].Level != finding.Fail {
		t.Errorf("an accepted loss gives %s, at level %s", accepted.Verdict, accepted.Findings[0].Level)
	}
	if lowered := gate.Decide(evidence, gate.Policy{Catalog: catalog, Rules: map[string]finding.Level{"variable": finding.Warn}}); lowered.Verdict != gate.Warned {
		t.Errorf("a lowered rule gives %s", lowered.Verdict)
	}
}

func TestThresholds(t *testing.T) {
	evidence := gate.Evidence{Units: 2,
		Base: gate.Side{Totals: snapshot.Totals{
			"c": {"covered": 80, "scope": 100, "empty@licm": 10, "empty@gvn": 4, "counter.seen": 3}, "cxx": {"covered": 60, "scope": 100}}},
		Head: gate.Side{Totals: snapshot.Totals{
			"c": {"covered": 80, "scope": 100, "empty@licm": 15, "empty@gvn": 4}, "cxx": {"covered": 58, "scope": 100}}},
		Pinned: &gate.Reference{Totals: snapshot.Totals{"c": {"covered": 90, "scope": 100}, "cxx": {"covered": 60, "scope": 100}}},
	}
	by := func(value float64) *gate.Amount { return &gate.Amount{Value: value} }
	pinned := []gate.Comparand{gate.AgainstPinned}
	for name, c := range map[string]struct {
		thresholds []gate.Threshold
		verdict    gate.Verdict
		says       string
	}{
		"a drop of exactly the limit": {[]gate.Threshold{{Metric: "percent", MaxDrop: by(1)}}, gate.Passed, ""},
		"points, with or without %":   {[]gate.Threshold{{Metric: "percent", MaxDrop: &gate.Amount{Value: 0.9, Percent: true}}}, gate.Regressed, "fell from 70.00% (base) to 69.00%"},
		"a floor that warns":          {[]gate.Threshold{{Metric: "percent", Min: new(69.5), Level: finding.Warn}}, gate.Warned, "below the floor"},
		"a group carved out":          {[]gate.Threshold{{Metric: "percent", MaxDrop: by(0)}, {Metric: "percent", Group: "cxx", Level: finding.Off}}, gate.Passed, ""},
		"each group apart":            {[]gate.Threshold{{Metric: "percent", Group: "*", MaxDrop: by(1.5)}}, gate.Regressed, "in group cxx"},
		"a relative rise":             {[]gate.Threshold{{Metric: "empty", Pass: "licm", MaxRise: &gate.Amount{Value: 50, Percent: true}}}, gate.Passed, ""},
		"all passes together":         {[]gate.Threshold{{Metric: "empty", MaxRise: by(4)}}, gate.Regressed, "from 14 (base) to 19"},
		"a pass carved out":           {[]gate.Threshold{{Metric: "empty", Pass: "*", MaxRise: by(0)}, {Metric: "empty", Pass: "licm", MaxRise: by(5)}}, gate.Passed, ""},
		"drift that it adds to":       {[]gate.Threshold{{Metric: "percent", MaxDrop: by(3), Against: pinned}}, gate.Regressed, "(pinned)"},
		"drift that it inherited":     {[]gate.Threshold{{Metric: "percent", Group: "c", MaxDrop: by(3), Against: pinned}}, gate.Passed, "inherited"},
		"a derived metric":            {[]gate.Threshold{{Metric: "missed", Max: new(61.0)}}, gate.Regressed, "missed is 62"},
		"a counter that fell to 0":    {[]gate.Threshold{{Metric: "counter.se*", Min: new(1.0)}}, gate.Regressed, "counter.seen is 0"},
		"a counter compiled out":      {[]gate.Threshold{{Metric: "counter.other", Max: new(1.0)}}, gate.Error, "enable them"},
		"a glob of such counters":     {[]gate.Threshold{{Metric: "counter.o*", Max: new(1.0)}}, gate.Error, "enable them"},
		"a circular formula":          {[]gate.Threshold{{Metric: "loop", Max: new(1.0)}}, gate.Error, "not measured"},
	} {
		result := gate.Decide(evidence, gate.Policy{Catalog: catalog, Thresholds: c.thresholds,
			Derived: []gate.Derived{{Name: "missed", Expression: `scope - metric("covered")`}, {Name: "loop", Expression: "loop + 1"}}})
		said := strings.Join(result.Unmet, "\n")
		for _, f := range result.Findings {
			said += f.Message
		}
		if result.Verdict != c.verdict || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("%s: %s saying %q, want %s saying %q", name, result.Verdict, said, c.verdict, c.says)
		}
	}
}

func TestOnlySelectiveMetricsNeedAFullRun(t *testing.T) {
	for metric, want := range map[string]bool{"percent": false, "empty": true, "*": true, "doubled": true} {
		policy := gate.Policy{Catalog: catalog, Thresholds: []gate.Threshold{{Metric: metric}}, Derived: []gate.Derived{{Name: "doubled", Expression: "2 * empty"}}}
		if got := policy.NeedsFullRun(); got != want {
			t.Errorf("%s: %t", metric, got)
		}
	}
}

func drawEvidence(t *rapid.T) gate.Evidence {
	found := rapid.Custom(func(t *rapid.T) finding.Finding {
		return finding.Finding{
			Rule: rapid.SampledFrom([]string{"variable", "location", "stop"}).Draw(t, "rule"), Variable: rapid.StringMatching("[a-z]{3}").Draw(t, "name"),
			Facts:    rapid.SampledFrom([]*finding.Facts{nil, {IncompleteReason: "none"}, {Replay: finding.BothLose, Sampled: true}, {Replay: finding.EqualCode}}).Draw(t, "facts"),
			SameCode: rapid.Bool().Draw(t, "same"), Lost: rapid.IntRange(0, 9).Draw(t, "lost"),
		}
	})
	totals := func() snapshot.Totals {
		return snapshot.Totals{"": {"covered": float64(rapid.IntRange(0, 9).Draw(t, "covered")), "scope": 9}}
	}
	return gate.Evidence{Units: 1, Findings: rapid.SliceOfNDistinct(found, 0, 12, func(f finding.Finding) string { return f.Variable }).Draw(t, "findings"),
		Gained: gate.Tally{Lines: rapid.IntRange(0, 5).Draw(t, "gained")}, Base: gate.Side{Totals: totals()}, Head: gate.Side{Totals: totals()}}
}

func TestSavedResultIsJudgedTheSameInAnyOrder(t *testing.T) {
	policy := gate.Policy{Catalog: catalog, Thresholds: []gate.Threshold{{Metric: "percent", MaxDrop: &gate.Amount{Value: 20}}},
		Waivers: []gate.Waiver{{Variable: "a*", Reason: "known"}}}
	rapid.Check(t, func(t *rapid.T) {
		first := gate.Decide(drawEvidence(t), policy)
		saved, err := json.Marshal(first)
		var loaded gate.Result
		if err != nil || json.Unmarshal(saved, &loaded) != nil {
			t.Fatal("the result does not survive JSON", err)
		}
		loaded.Findings = rapid.Permutation(loaded.Findings).Draw(t, "order")
		if diff := cmp.Diff(first, gate.Decide(loaded.Evidence, policy), cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(gate.Balance{})); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAGainNeverFailsAChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		evidence := drawEvidence(t)
		before := gate.Decide(evidence, gate.Policy{Catalog: catalog}).Verdict
		evidence.Gained.Add(1)
		if after := gate.Decide(evidence, gate.Policy{Catalog: catalog}).Verdict; after == gate.Regressed && before != gate.Regressed {
			t.Fatalf("%s became %s", before, after)
		}
	})
}
