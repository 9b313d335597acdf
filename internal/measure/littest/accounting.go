package littest

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/snapshot"
)

// findGap returns the gap that says why a run was not compared. evidence is that of one unit.
func findGap(evidence gate.Evidence) (gate.Gap, bool) {
	index := slices.IndexFunc(evidence.Gaps, func(gap gate.Gap) bool { return gap.Measurement == OutcomeName })
	if index < 0 {
		return gate.Gap{}, false
	}
	return evidence.Gaps[index], true
}

// findComparisonGap returns a gap of the whole run if the tool succeeded, but its outputs could
// not be compared.
func findComparisonGap(evidence gate.Evidence) (gate.Gap, bool) {
	if slices.ContainsFunc(evidence.Findings, func(f finding.Finding) bool { return f.Rule == compiles.RuleCrash }) {
		return gate.Gap{}, false
	}
	for _, gap := range evidence.Gaps {
		if (gap.Measurement == irName || gap.Measurement == dwarfName) && gap.Status != snapshot.Skipped {
			return gate.Gap{Measurement: OutcomeName, Status: snapshot.Unsupported, Reason: "its outputs could not be compared", Units: 1, Unit: gap.Unit}, true
		}
	}
	return gate.Gap{}, false
}

// Account completes the evidence of one run, so that the run is either counted as compared or has
// a gap, and each function of its input is either compared or has a reason.
func Account(evidence *gate.Evidence, base, head snapshot.Unit) {
	if head.Measurements[OutcomeName].Status == "" {
		return
	}
	gap, hasGap := findGap(*evidence)
	if !hasGap {
		gap, hasGap = findComparisonGap(*evidence)
		if hasGap {
			evidence.Gaps = append(evidence.Gaps, gap)
		}
	}
	if hasGap {
		evidence.Units = 0
	}
	outcome, err := snapshot.DetailOf[Outcome](head.Measurements[OutcomeName])
	if err != nil || outcome.Functions == nil {
		return
	}
	functions := &evidence.Functions
	functions.Add(*outcome.Functions)
	switch {
	case hasGap:
		functions.Exclude(gap.Reason, functions.Compared)
	case outcome.FailureMessage != "":
		functions.Exclude("head fails on its test", functions.Compared)
	case outcome.IsObject:
		functions.Exclude("its machine code differs between the sides", countChangedFunctions(base, head))
	}
}

func countChangedFunctions(base, head snapshot.Unit) int {
	before, baseErr := snapshot.DetailOf[DWARF](base.Measurements[dwarfName])
	after, headErr := snapshot.DetailOf[DWARF](head.Measurements[dwarfName])
	if baseErr != nil || headErr != nil || before.Coverage == nil || after.Coverage == nil {
		return 0
	}
	changedCode, _, _ := coverage.Changed(before.Coverage, after.Coverage)
	return len(changedCode)
}

// CheckChangedTest returns a finding if a run of a test that the change adds or edits was not
// measured, wholly or in part. evidence is that of the run, after Account.
func CheckChangedTest(evidence gate.Evidence, head snapshot.Unit) []finding.Finding {
	newFinding := func(message string) []finding.Finding {
		return []finding.Finding{{Rule: RuleNotMeasured, Measurement: OutcomeName, Unit: head.Name, Group: head.Group, Message: message}}
	}
	if gap, hasGap := findGap(evidence); hasGap {
		// A gap of head's alone already makes the verdict an error.
		if gap.HeadOnly || lit.Reason(gap.Reason).IsHarmless() {
			return nil
		}
		return newFinding("not measured: " + gap.Reason)
	}
	outcome, err := snapshot.DetailOf[Outcome](head.Measurements[OutcomeName])
	if err != nil || outcome.FailureMessage != "" {
		return nil
	}
	if outcome.HasCodeView {
		return newFinding("its CodeView records were not read; only DWARF was compared")
	}
	for _, group := range evidence.Functions.NotCompared {
		if group.Reason != reasonNoCode {
			return newFinding("a function was not compared: " + group.Reason)
		}
	}
	return nil
}
