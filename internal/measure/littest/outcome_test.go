package littest

import (
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

func TestCompareOutcomes(t *testing.T) {
	type result string
	const compared, notMeasured, cannotCompare, crash result = "compared", "not measured", "could not compare", "crash"
	module, object, failure := Outcome{}, Outcome{IsObject: true}, Outcome{FailureMessage: "crashes"}
	machineIR := Outcome{Substitution: &toolchain.ObjectSubstitution{}}
	rejectedObject := Outcome{Substitution: &toolchain.ObjectSubstitution{FailureMessage: "rejects the file"}}
	cases := map[string]struct {
		base, head Outcome
		expected   result
	}{
		"both succeed":                    {module, module, compared},
		"both fail":                       {failure, failure, notMeasured},
		"head fails":                      {module, failure, crash},
		"head fails on a replaced test":   {module, Outcome{FailureMessage: "rejects the file", IsBaseVersion: true}, notMeasured},
		"new pass":                        {failure, module, compared},
		"new option of llc":               {failure, object, notMeasured},
		"head writes no module":           {module, Outcome{Defect: defectNotModule}, cannotCompare},
		"a new pass writes no module":     {failure, Outcome{Defect: defectNotModule}, cannotCompare},
		"head strips the debug info":      {module, Outcome{Defect: defectNoDebugInfo}, compared},
		"both strip the debug info":       {Outcome{Defect: defectNoDebugInfo}, Outcome{Defect: defectNoDebugInfo}, notMeasured},
		"head deletes every function":     {module, Outcome{Defect: defectAllDeleted}, notMeasured},
		"head's DWARF is empty":           {object, Outcome{IsObject: true, Defect: defectEmptyDWARF}, cannotCompare},
		"neither gives an object":         {rejectedObject, rejectedObject, compared},
		"head refuses to write an object": {object, rejectedObject, crash},
		"head's object is unreadable":     {object, machineIR, cannotCompare},
		"only head writes an object":      {machineIR, object, notMeasured},
	}
	for name, c := range cases {
		difference, actual := compareOutcomes(&c.base, &c.head), compared
		switch {
		case difference.Incomparable != "":
			actual = notMeasured
		case difference.Lacking != "":
			actual = cannotCompare
		case len(difference.Findings) == 1 && difference.Findings[0].Rule == compiles.RuleCrash:
			actual = crash
		}
		if actual != c.expected {
			t.Errorf("%s: %s, expected %s", name, actual, c.expected)
		}
	}
}

func TestRunWhoseOutputsWereNotComparedIsNotCounted(t *testing.T) {
	outcome := snapshot.Measurement{Status: snapshot.Measured, Detail: snapshot.NewDetail(&Outcome{Functions: &gate.FunctionCounts{Compared: 2}})}
	unit := snapshot.Unit{Name: "a.ll:1", Measurements: map[string]snapshot.Measurement{OutcomeName: outcome}}
	evidence := gate.Evidence{Units: 1, Gaps: []gate.Gap{{Measurement: irName, Status: snapshot.Unsupported, Units: 1, Unit: unit.Name}}}
	Account(&evidence, unit, unit)
	if evidence.Units != 0 || evidence.Functions.Compared != 0 || evidence.Functions.Total() != 2 {
		t.Errorf("%d runs and the functions %+v are counted, expected none of 2 compared", evidence.Units, evidence.Functions)
	}
	if findings := CheckChangedTest(evidence, unit); len(findings) != 1 || findings[0].Rule != RuleNotMeasured {
		t.Errorf("CheckChangedTest = %v, expected %s", findings, RuleNotMeasured)
	}
}
