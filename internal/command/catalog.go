package command

import (
	"slices"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/callsites"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/counters"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/evaluated"
	"github.com/digate/digate/internal/measure/executed"
	"github.com/digate/digate/internal/measure/inlining"
	"github.com/digate/digate/internal/measure/littest"
	"github.com/digate/digate/internal/measure/nodebug"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/measure/samecode"
	"github.com/digate/digate/internal/measure/types"
	"github.com/digate/digate/internal/measure/unlocated"
	"github.com/digate/digate/internal/measure/validity"
)

// measurements is all that digate measures. A new one is added here alone.
var measurements = append([]measure.Measurement{
	compiles.Measurement,
	coverage.Measurement,
	unlocated.Measurement,
	passloss.Measurement,
	evaluated.Measurement,
	executed.Measurement,
	types.Measurement,
	callsites.Measurement,
	validity.Measurement,
	samecode.Measurement,
	nodebug.Measurement,
	inlining.Measurement,
	counters.Measurement,
}, littest.Measurements...)

// getMandatoryMeasurement returns the measurement under which a unit that was not
// compared at all is reported.
func getMandatoryMeasurement() measure.Measurement {
	return measurements[slices.IndexFunc(measurements, measure.Measurement.IsMandatory)]
}

// Catalog lists every rule and metric.
func Catalog() gate.Catalog {
	catalog := gate.Catalog{Rules: slices.Clone(gate.PolicyRules)}
	for _, m := range measurements {
		catalog.Rules = append(catalog.Rules, m.Rules...)
		for _, metric := range m.Metrics {
			metric.Measurement, metric.Selective = m.Name, m.Schedule != measure.Always
			catalog.Metrics = append(catalog.Metrics, metric)
		}
	}
	return catalog
}
