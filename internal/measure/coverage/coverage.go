// Package coverage measures where variables have a value, and compares two
// builds variable by variable.
//
// Read turns a file into metrics and a Detail; Compare turns two Details into
// findings. The unit of comparison is the stop: a source line at which a
// debugger can halt in a function's own code. docs/coverage.md has the rules.
package coverage

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/measure"
)

// The rules of this measurement's findings.
const (
	RuleVariableLost   = "variable-lost"
	RuleGlobalLost     = "global-lost"
	RuleEntryValueOnly = "entry-value-only"
	RuleStopLost       = "stop-lost"
	RuleLinesDiffer    = "lines-differ"
	RuleFunctionLost   = "function-lost"
)

const (
	measurementName      = "coverage"
	metricStopPairs      = "stops.pairs"
	metricStopsAvailable = "stops.available"
)

// Measurement is location coverage.
var Measurement = measure.Measurement{
	Name: measurementName,
	Rules: []gate.Rule{
		{Name: RuleVariableLost, Title: "variable lost", Basis: gate.ByFactsAndBalance, Level: finding.Fail},
		{Name: RuleGlobalLost, Title: "global lost", Basis: gate.ByFactsAndBalance, Level: finding.Fail},
		{Name: RuleEntryValueOnly, Title: "entry value only", Basis: gate.ByFacts, Level: finding.Warn},
		{Name: RuleStopLost, Title: "stop lost", Basis: gate.ByFacts, Level: finding.Fail},
		{Name: RuleLinesDiffer, Title: "lines differ", Basis: gate.ByFacts, Level: finding.Fail},
		{Name: RuleFunctionLost, Title: "function lost", Level: finding.Fail,
			Why:    "Its code is still there.",
			Remedy: "Keep its DISubprogram, and the locations of its inlined instructions."},
	},
	Metrics:   declareMetrics(),
	Tests:     tests,
	Essential: true,
	Requires:  measure.CompiledObject,
	Collect:   measure.NewCollector(take),
	Compare:   measure.NewComparator(Compare),
}

func declareMetrics() []gate.Metric {
	metrics := slices.Insert(locstats.Declarations(), 1,
		gate.Metric{
			Name: "stops.percent", Help: "share of stops at which the variables in scope have a value",
			Better: gate.Higher, Of: metricStopsAvailable, Per: metricStopPairs, Headline: true,
		},
		gate.Metric{Name: metricStopPairs, Help: "pairs of a variable and a stop in its scope"},
		gate.Metric{Name: metricStopsAvailable, Help: "pairs in which the variable has a value", Better: gate.Higher},
	)
	for index := range metrics {
		metrics[index].Measurement = measurementName
	}
	return metrics
}
