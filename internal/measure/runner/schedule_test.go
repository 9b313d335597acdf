package runner

import (
	"context"
	"slices"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

// newFake returns a measurement whose metrics are faultCount and the length of Job.Only.
func newFake(name string, schedule measure.Schedule, faultCount float64, filters ...measure.FunctionFilter) measure.Measurement {
	return measure.Measurement{
		Name: name, Requires: measure.CompiledUnit, Schedule: schedule, Filters: filters,
		Metrics: []gate.Metric{{Name: "faults", Better: gate.Lower}},
		Collect: func(_ context.Context, job measure.Job) (snapshot.Metrics, snapshot.Detail, error) {
			return snapshot.Metrics{"faults": faultCount, "functions": float64(len(job.Only))}, snapshot.Detail{}, nil
		},
	}
}

// collectPair runs CollectPair on two uncached records. Base's object is "base".
func collectPair(t *testing.T, headObject string, full bool, measurements ...measure.Measurement) (base, head *Record) {
	t.Helper()
	newRecord := func(object string) *Record {
		return &Record{
			Unit:         snapshot.Unit{Object: object, Measurements: map[string]snapshot.Measurement{}},
			measurements: measurements, selectedFunctions: map[string][]string{}, compile: func() error { return nil },
		}
	}
	base, head = newRecord("base"), newRecord(headObject)
	if err := CollectPair(t.Context(), base, head, full); err != nil {
		t.Fatal(err)
	}
	return base, head
}

func TestScheduleDecidesWhichSidesAreMeasured(t *testing.T) {
	const measured, skipped = snapshot.Measured, snapshot.Skipped
	for name, c := range map[string]struct {
		measurement measure.Measurement
		headObject  string
		full        bool
		base, head  snapshot.Status
	}{
		"different objects":       {newFake("m", measure.IfObjectsDiffer, 0), "head", false, measured, measured},
		"identical objects":       {newFake("m", measure.IfObjectsDiffer, 0), "base", false, skipped, skipped},
		"identical objects, full": {newFake("m", measure.IfObjectsDiffer, 0), "base", true, measured, measured},
		"no fault in head":        {newFake("m", measure.HeadFirst, 0), "base", false, skipped, measured},
		"a fault in head":         {newFake("m", measure.HeadFirst, 1), "base", false, measured, measured},
		"no demand":               {newFake("m", measure.OnDemand, 0), "head", false, skipped, skipped},
	} {
		base, head := collectPair(t, c.headObject, c.full, c.measurement)
		if baseStatus, headStatus := base.Measurements["m"].Status, head.Measurements["m"].Status; baseStatus != c.base || headStatus != c.head {
			t.Errorf("%s: base is %s and head %s, expected %s and %s", name, baseStatus, headStatus, c.base, c.head)
		}
	}
}

func TestFiltersAreIntersected(t *testing.T) {
	source := newFake("source", measure.OnDemand, 0)
	newFilter := func(known bool, symbols ...string) measure.FunctionFilter {
		return measure.FunctionFilter{Source: &source, SkipReason: "none is left", Select: func(base, head snapshot.Measurement) ([]string, bool) {
			return slices.Clone(symbols), known && base.Status == snapshot.Measured && head.Status == snapshot.Measured
		}}
	}
	_, head := collectPair(t, "head", false, source,
		newFake("overlapping", measure.IfObjectsDiffer, 0, newFilter(true, "f", "g", "h"), newFilter(false), newFilter(true, "g", "h", "i")),
		newFake("disjoint", measure.IfObjectsDiffer, 0, newFilter(true, "f"), newFilter(true, "g")))
	if count := head.Measurements["overlapping"].Metrics["functions"]; count != 2 {
		t.Errorf("overlapping filters select %v functions, expected 2", count)
	}
	if result := head.Measurements["disjoint"]; result.Status != snapshot.Skipped || result.Reason != "none is left" {
		t.Errorf("disjoint filters give %+v", result)
	}
}
