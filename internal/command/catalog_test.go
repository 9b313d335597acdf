package command

import (
	"slices"
	"testing"

	"github.com/digate/digate/internal/measure"
)

func TestMeasurementsDeclareValidRequirements(t *testing.T) {
	for _, m := range measurements {
		if m.Requires == 0 {
			t.Errorf("%s: Requires is empty", m.Name)
		}
		for _, filter := range m.Filters {
			isSource := func(other measure.Measurement) bool { return other.Name == filter.Source.Name }
			if !slices.ContainsFunc(measurements, isSource) {
				t.Errorf("%s: filter source %s is not in the catalog", m.Name, filter.Source.Name)
			}
			if filter.SkipReason == "" {
				t.Errorf("%s: the filter on %s has no SkipReason", m.Name, filter.Source.Name)
			}
		}
	}
}
