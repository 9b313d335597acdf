package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

func decide(gained gate.Tally, findings ...finding.Finding) gate.Result {
	return gate.Decide(gate.Evidence{Units: 1, Findings: findings, Gained: gained}, gate.Policy{Catalog: catalog})
}

// plenty is more gains than any loss in these tests outweighs.
var plenty = gate.Tally{Lines: 1000, Squares: 1000}

func TestTable(t *testing.T) {
	type facts = finding.Facts
	by := func(means finding.Means) finding.Recovery {
		return finding.Recovery{Means: means, Instruction: "%x = add i32 %a, 1", Equal: "%y"}
	}
	for name, c := range map[string]struct {
		finding finding.Finding
		level   finding.Level
		origin  finding.Origin
		says    string
	}{
		"a policy, even in the same code": {finding.Finding{Rule: "stop", SameCode: true, Facts: &facts{Policy: "Key Instructions"}}, finding.Note, finding.ByPolicy, "Key Instructions"},
		"base loses it too":               {finding.Finding{SameCode: true, Facts: &facts{Replay: finding.BothLose}}, finding.Note, finding.Exposed, "base's licm does the same"},
		"base has the fault elsewhere":    {finding.Finding{Facts: &facts{Replay: finding.OtherCode, Recovery: by(finding.Salvage), Precedent: "%p"}}, finding.Note, finding.Exposed, "as on %p"},
		"a fixed rule":                    {finding.Finding{Rule: "crash"}, finding.Fail, "", ""},
		"a fixed rule that base breaks":   {finding.Finding{Rule: "crash", Facts: &facts{Replay: finding.BothLose}}, finding.Note, finding.Exposed, ""},
		"a value that can be salvaged":    {finding.Finding{Facts: &facts{Replay: finding.OtherCode, Recovery: by(finding.Salvage)}}, finding.Fail, finding.Introduced, "Call salvageDebugInfo on %x before erasing it."},
		"a value with an equal":           {finding.Finding{Facts: &facts{Replay: finding.NewPass, Recovery: by(finding.Replace)}}, finding.Fail, finding.Introduced, "replaceAllDbgUsesWith to describe %x by %y"},
		"a value that is still there":     {finding.Finding{Unobservable: true, Facts: &facts{Recovery: by(finding.Keep)}}, finding.Fail, finding.Introduced, "Do not drop"},
		"a location left out":             {finding.Finding{Rule: "location", Facts: &facts{Replay: finding.OtherCode, Recovery: by(finding.Locate)}}, finding.Fail, finding.Introduced, "Call setDebugLoc on %x"},
		"where no debugger looks":         {finding.Finding{SameCode: true, Unobservable: true, Facts: &facts{Replay: finding.EqualCode}}, finding.Note, "", "where a debugger stops"},
		"base keeps it in equal code":     {finding.Finding{Facts: &facts{Replay: finding.EqualCode, Recovery: by(finding.Deleted)}}, finding.Fail, finding.Introduced, "only head's licm"},
		"a range of passes":               {finding.Finding{Facts: &facts{Replay: finding.EqualCode, FirstPass: "greedy"}}, finding.Fail, finding.Introduced, "passes from greedy to licm"},
		"worse records before the pass":   {finding.Finding{Facts: &facts{Replay: finding.EqualCodeEarlier}}, finding.Fail, finding.Introduced, "already different"},
		"a deleted value":                 {finding.Finding{SameCode: true, Facts: &facts{Replay: finding.OtherCode, Recovery: by(finding.Deleted)}}, finding.Note, finding.Unavoidable, "removes %x"},
		"a hoisted instruction":           {finding.Finding{Rule: "location", Facts: &facts{Replay: finding.NewPass, Recovery: by(finding.Moved)}}, finding.Note, finding.Unavoidable, "meant to drop"},
		"the same code, untraced":         {finding.Finding{SameCode: true}, finding.Fail, "", "machine code is the same"},
		"the same code, unsettled":        {finding.Finding{Rule: "stop", SameCode: true, Facts: &facts{IncompleteReason: "too large"}}, finding.Fail, finding.Unknown, "Not settled: too large."},
		"unsettled among gains":           {finding.Finding{Facts: &facts{Recovery: by(finding.Rewritten)}}, finding.Note, finding.Unknown, "other values"},
		"a stop that went with its code":  {finding.Finding{Rule: "stop"}, finding.Note, "", ""},
		"claims are ignored":              {finding.Finding{Rule: "crash", Level: finding.Note, Origin: finding.Exposed, Waived: "trust me"}, finding.Fail, "", ""},
	} {
		if c.finding.Pass = "licm"; c.finding.Rule == "" {
			c.finding.Rule = "variable"
		}
		got := decide(plenty, c.finding).Findings[0]
		if got.Level != c.level || got.Origin != c.origin || !strings.Contains(got.Why+" "+got.Remedy, c.says) || got.Level == finding.Note && got.Remedy != "" {
			t.Errorf("%s: %s, %q, %q, %q", name, got.Level, got.Origin, got.Why, got.Remedy)
		}
	}
}

// TestTableForWrongValues covers rows 1, 2 and 5 to 8, and their precedence over later rows.
func TestTableForWrongValues(t *testing.T) {
	type counterexample = finding.Counterexample
	newWrongValue := func(example counterexample, sameCode bool, facts *finding.Facts) finding.Finding {
		return finding.Finding{Rule: "wrong", Variable: "x", Counterexample: &example, SameCode: sameCode, Facts: facts}
	}
	notReplayed := &finding.Facts{IncompleteReason: "gcc has no replay"}
	for name, c := range map[string]struct {
		finding finding.Finding
		// sample, if set, has the facts of another wrong value that was drawn at random.
		sample *finding.Facts
		level  finding.Level
		origin finding.Origin
		reason string
	}{
		"row 1: the lost value was wrong": {
			finding: finding.Finding{Rule: "variable", Variable: "x", SameCode: true, Facts: &finding.Facts{Corrects: "x was 7", Replay: finding.EqualCode}},
			level:   finding.Note, origin: finding.Fix, reason: "This is a fix: x was 7.",
		},
		"row 2: same code, despite a precedent": {
			finding: newWrongValue(counterexample{OutOfStep: true, InBase: "y is wrong"}, true, &finding.Facts{Precedent: "%p"}),
			level:   finding.Fail, origin: finding.Introduced, reason: "The code is the same on both sides",
		},
		"row 5: reordered code": {
			finding: newWrongValue(counterexample{OutOfStep: true}, false, nil),
			level:   finding.Note, origin: finding.Unavoidable, reason: "another order",
		},
		"row 6: no replay, and a fault in base": {
			finding: newWrongValue(counterexample{InBase: "y is wrong"}, false, notReplayed),
			level:   finding.Note, origin: finding.Exposed, reason: "y is wrong",
		},
		"row 7: untraced, with a harmless sample": {
			finding: newWrongValue(counterexample{}, false, nil), sample: &finding.Facts{Replay: finding.BothLose, Sampled: true},
			level: finding.Note, reason: "Not traced",
		},
		"row 8: untraced, with a harmful sample": {
			finding: newWrongValue(counterexample{}, false, nil), sample: &finding.Facts{Replay: finding.OtherCode, Sampled: true},
			level: finding.Fail, origin: finding.Introduced, reason: "Base does not show this.",
		},
		"row 8: a replay overrides a fault in base": {
			finding: newWrongValue(counterexample{InBase: "y is wrong"}, false, &finding.Facts{Replay: finding.OtherCode}),
			level:   finding.Fail, origin: finding.Introduced, reason: "Base does not show this.",
		},
		"row 8: no replay, and no fault in base": {
			finding: newWrongValue(counterexample{}, false, notReplayed),
			level:   finding.Fail, origin: finding.Introduced, reason: "gcc has no replay",
		},
	} {
		findings := []finding.Finding{c.finding}
		if c.sample != nil {
			findings = append(findings, newWrongValue(counterexample{}, false, c.sample))
		}
		gate.Policy{Catalog: catalogWithWrongValue}.Judge(findings, plenty)
		if actual := findings[0]; actual.Level != c.level || actual.Origin != c.origin || !strings.Contains(actual.Why, c.reason) {
			t.Errorf("%s: %s, %q, %q; expected %s, %q, %q", name, actual.Level, actual.Origin, actual.Why, c.level, c.origin, c.reason)
		}
	}
}

func TestBalance(t *testing.T) {
	losses := func(count, lines int, sameCode bool, facts *finding.Facts) (findings []finding.Finding) {
		for i := range count {
			findings = append(findings, finding.Finding{Rule: "variable", Variable: fmt.Sprint("v", i), Lines: make([]int, lines), SameCode: sameCode, Facts: facts})
		}
		return findings
	}
	gains := func(count, lines int) gate.Tally {
		return gate.Tally{Lines: count * lines, Squares: count * lines * lines}
	}
	exposed, unsettled := &finding.Facts{Replay: finding.BothLose, Sampled: true}, &finding.Facts{IncompleteReason: "too large", Sampled: true}
	outlier := &finding.Facts{Replay: finding.BothLose}
	unexplained := &finding.Facts{Replay: finding.OtherCode, Recovery: finding.Recovery{Means: finding.Unexplained}}
	for name, c := range map[string]struct {
		findings []finding.Finding
		gained   gate.Tally
		want     gate.Verdict
	}{
		"one unsettled loss and nothing else":   {losses(1, 1, false, unsettled), gate.Tally{}, gate.Regressed},
		"nine unexplained losses in other code": {losses(9, 1, false, unexplained), gate.Tally{}, gate.Passed},
		"ten unexplained losses in other code":  {losses(10, 1, false, unexplained), gate.Tally{}, gate.Regressed},
		"at the edge of chance":                 {losses(86, 1, false, nil), gains(55, 1), gate.Passed},
		"past the edge of chance":               {losses(87, 1, false, nil), gains(55, 1), gate.Regressed},
		"few losses of many lines":              {losses(3, 40, false, nil), gains(55, 1), gate.Regressed},
		"many losses against few large gains":   {losses(87, 1, false, nil), gains(3, 40), gate.Passed},
		"a harmless sample speaks for the rest": {slices.Concat(losses(8, 1, false, exposed), losses(400, 1, false, nil)), gains(8, 1), gate.Passed},
		"an unsettled sample does too":          {slices.Concat(losses(4, 1, false, exposed), losses(4, 1, false, unsettled), losses(400, 1, false, nil)), gains(8, 1), gate.Regressed},
		"outliers speak for themselves":         {slices.Concat(losses(24, 1, false, outlier), losses(400, 1, false, nil)), gains(8, 1), gate.Regressed},
		"a sample clears the same code":         {slices.Concat(losses(8, 1, true, exposed), losses(40, 1, true, nil)), plenty, gate.Passed},
		"a few harmless losses":                 {losses(9, 5, false, outlier), gate.Tally{}, gate.Passed},
		"harmless losses far beyond the gains":  {losses(400, 2, false, outlier), gains(20, 2), gate.Warned},
		"harmless losses with like gains":       {losses(400, 2, false, outlier), gains(200, 2), gate.Passed},
		"unsettled locations are not weighed":   {slices.Repeat([]finding.Finding{{Rule: "location", Facts: unsettled}}, 50), gate.Tally{}, gate.Passed},
		"an unknown rule":                       {[]finding.Finding{{Rule: "newer"}}, plenty, gate.Error},
	} {
		if got := decide(c.gained, c.findings...); got.Verdict != c.want {
			t.Errorf("%s: %s, want %s; %+v", name, got.Verdict, c.want, got.Balance)
		}
	}
}

func TestResultWithoutFactsKeepsItsReasons(t *testing.T) {
	saved := gate.Result{Evidence: gate.Evidence{Units: 1, Better: 3, Gains: []gate.Gain{{Lines: 4}, {Lines: 2}}, Findings: []finding.Finding{
		{Rule: "variable", Variable: "a", Origin: finding.Introduced, Why: "Only head's loses it."},
		{Rule: "variable", Variable: "b", Origin: finding.Exposed, Why: "Base's loses it too."},
	}}}
	saved.Migrate()
	result := gate.Decide(saved.Evidence, gate.Policy{Catalog: catalog})
	a, b := result.Findings[0], result.Findings[1]
	if a.Level != finding.Fail || a.Why != "Only head's loses it." || b.Origin != finding.Exposed || b.Why != "Base's loses it too." || result.Gained.Lines != 8 {
		t.Errorf("%+v", result)
	}
}
