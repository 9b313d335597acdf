// Package littest measures the runs of lit tests: whether each succeeds, and what it leaves of the
// debug info in the IR, the MIR or the object that it writes.
//
// Nobody debugs a test, so a loss that could not be avoided is not a finding here.
package littest

import (
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/snapshot"
)

const (
	// OutcomeName is the measurement that every run has. A run that was not compared has a gap in it.
	OutcomeName = "lit"
	irName      = "lit-ir"
	dwarfName   = "lit-dwarf"
	metricRuns  = "lit.runs"

	// RuleNotMeasured is for a test that the change adds or edits, and that could not be measured.
	RuleNotMeasured = "test-not-measured"
)

// Measurements are the outcome of a run, and one comparison for each kind of output.
var Measurements = []measure.Measurement{{
	Name: OutcomeName,
	Rules: []gate.Rule{{
		Name: RuleNotMeasured, Title: "changed test not measured", Level: finding.Warn,
		Why:    "The change adds or edits this test, and what it does to debug info was not checked.",
		Remedy: "Add a RUN line that gives the test to opt or llc directly, or review its debug info by hand.",
	}},
	Metrics:   []gate.Metric{{Name: metricRuns, Help: "runs of opt and llc in lit tests that were measured"}},
	For:       func(u corpus.Unit) bool { return u.Lit != nil },
	Requires:  measure.CompiledUnit,
	Essential: true,
	Collect:   measure.NewCollector(collectOutcome),
	Compare:   measure.NewComparator(compareOutcomes),
}, {
	Name:     irName,
	For:      isUsable,
	Tests:    tests,
	Requires: measure.CompiledUnit,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewCollector(collectIRAudits),
	Compare:  measure.NewComparator(compareAudits),
}, {
	Name:     dwarfName,
	For:      func(u corpus.Unit) bool { return isUsable(u) && u.Lit.EmitsObject() },
	Tests:    coverage.Measurement.Tests,
	Requires: measure.CompiledUnit,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewCollector(collectDWARF),
	Compare:  measure.NewComparator(compareDWARF),
}}

func isUsable(u corpus.Unit) bool { return u.Lit != nil && u.Lit.Unusable == "" }

// writesObject reports whether the output of the job is an object, and not IR or MIR.
func writesObject(job measure.Job) bool {
	return job.Unit.Lit.EmitsObject() && job.Outputs.Substitution == nil
}

func collectIRAudits(ctx context.Context, job measure.Job) (snapshot.Metrics, *Audits, error) {
	if writesObject(job) {
		return nil, &Audits{}, nil
	}
	return takeAudits(ctx, job)
}
