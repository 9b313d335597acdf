package compare_test

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compare"
	"github.com/digate/digate/snapshot"
)

var measured = snapshot.Measurement{Status: snapshot.Measured}

// compareOne compares a unit that has one mandatory measurement, whose Compare returns difference.
func compareOne(t *testing.T, base, head snapshot.Measurement, difference measure.Difference) gate.Evidence {
	t.Helper()
	m := measure.Measurement{
		Name: "fake", Requires: measure.CompiledObject, Essential: true,
		Rules:   []gate.Rule{{Name: "lost", Basis: gate.ByFacts}},
		Compare: func(_, _ snapshot.Measurement) (measure.Difference, error) { return difference, nil },
	}
	newUnit := func(object string, result snapshot.Measurement) snapshot.Unit {
		return snapshot.Unit{Name: "a.c", Object: object, Measurements: map[string]snapshot.Measurement{m.Name: result}}
	}
	evidence, err := compare.Unit([]measure.Measurement{m}, newUnit("base", base), newUnit("head", head))
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func TestLossIsFixOnlyWhereBaseWasWrong(t *testing.T) {
	value := measure.Correction{Variable: measure.Variable{Symbol: "f", Name: "x"}, DeclarationLine: 2, WrongLines: []int{7}, CorrectLines: []int{4}, Message: "x was wrong"}
	line := measure.Correction{Variable: measure.Variable{Symbol: "f"}, WrongLines: []int{7}, Message: "line 7 was wrong"}
	unknownLine := measure.Correction{Variable: measure.Variable{Symbol: "f"}, Message: "a line was wrong"}
	for name, c := range map[string]struct {
		correction measure.Correction
		loss       finding.Finding
		isFix      bool
	}{
		"wrong and unobserved lines": {value, finding.Finding{Variable: "x", Line: 2, Lines: []int{7, 8}}, true},
		"a correct line too":         {value, finding.Finding{Variable: "x", Line: 2, Lines: []int{4, 7}}, false},
		"another variable":           {value, finding.Finding{Variable: "y", Line: 2, Lines: []int{7}}, false},
		"another x":                  {value, finding.Finding{Variable: "x", Line: 6, Lines: []int{7}}, false},
		"the wrong stop":             {line, finding.Finding{Lines: []int{7}}, true},
		"other stops too":            {line, finding.Finding{Lines: []int{7, 8}}, false},
		"a correction with no line":  {unknownLine, finding.Finding{Lines: []int{7}}, false},
	} {
		c.loss.Rule, c.loss.Symbol = "lost", "f"
		evidence := compareOne(t, measured, measured, measure.Difference{Findings: []finding.Finding{c.loss}, Corrections: []measure.Correction{c.correction}})
		if facts := evidence.Findings[0].Facts; (facts != nil && facts.Corrects == c.correction.Message) != c.isFix {
			t.Errorf("%s: facts are %+v, expected a fix: %t", name, facts, c.isFix)
		}
	}
}

func TestWrongValueIsNoGain(t *testing.T) {
	evidence := compareOne(t, measured, measured, measure.Difference{
		Gains:   []gate.Gain{{Function: "f", Variable: "correct", Lines: 2}, {Function: "f", Variable: "wrong", Lines: 3}},
		Checked: []measure.Variable{{Symbol: "f", Name: "correct"}, {Symbol: "f", Name: "wrong"}},
		Wrong:   []measure.Variable{{Symbol: "f", Name: "wrong"}},
	})
	if len(evidence.Gains) != 1 || !evidence.Gains[0].Checked || evidence.Gained.Lines != 2 {
		t.Errorf("gains are %+v, with the tally %+v", evidence.Gains, evidence.Gained)
	}
}

func TestFailedMeasurementLeavesUnitUncompared(t *testing.T) {
	failWith := func(reason string) snapshot.Measurement {
		return snapshot.Measurement{Status: snapshot.Failed, Reason: reason}
	}
	for name, c := range map[string]struct {
		base, head snapshot.Measurement
		isHeadOnly bool
	}{
		"head":              {measured, failWith("truncated"), true},
		"base":              {failWith("truncated"), measured, false},
		"both":              {failWith("truncated"), failWith("truncated"), false},
		"both, in two ways": {failWith("truncated"), failWith("no DWARF"), true},
	} {
		evidence := compareOne(t, c.base, c.head, measure.Difference{})
		// A gap that does not stop the verdict gives a warning.
		hasWarning := len(evidence.Findings) == 1
		if evidence.Units != 0 || len(evidence.Gaps) != 1 || evidence.Gaps[0].HeadOnly != c.isHeadOnly || hasWarning == c.isHeadOnly {
			t.Errorf("%s: %d units, gaps %+v, findings %+v", name, evidence.Units, evidence.Gaps, evidence.Findings)
		}
	}
}

func TestAddKeepsEachCaveatOnce(t *testing.T) {
	var sum gate.Evidence
	for _, caveat := range []string{"without -flto -g1", "without -flto", "without -flto"} {
		compare.Add(&sum, compareOne(t, measured, measured, measure.Difference{Caveat: caveat}))
	}
	if len(sum.Caveats) != 2 || sum.Units != 3 {
		t.Errorf("%d units have the caveats %+v", sum.Units, sum.Caveats)
	}
}
