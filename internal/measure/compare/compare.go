// Package compare turns two sides' records of the same units into evidence. It
// is pure, and knows measurements only by what they declare.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/snapshot"
)

// Unit compares one unit, and returns the evidence of that unit alone.
func Unit(measurements []measure.Measurement, base, head snapshot.Unit) (gate.Evidence, error) {
	evidence := gate.Evidence{Base: gate.Side{Totals: snapshot.Totals{}}, Head: gate.Side{Totals: snapshot.Totals{}}}
	if base.Object != head.Object {
		evidence.Changed = 1
	}
	compiled := hasCompiled(measurements, base) && hasCompiled(measurements, head)
	// objectUnread means that there are objects, and that their debug info was not compared.
	var compared, objectUnread bool
	checks := &valueChecks{checked: map[[2]string]bool{}, wrong: map[[2]string]bool{}}
	for _, m := range measurements {
		before, after := base.Measurements[m.Name], head.Measurements[m.Name]
		// Without compiling, what went wrong is a finding of its own.
		if !compiled && m.Requires.Has(measure.SuccessfulCompile) || m.Schedule == measure.OnDemand || before.Status == "" && after.Status == "" {
			continue
		}
		if before.Status != snapshot.Measured || after.Status != snapshot.Measured {
			missing := gap(m, head.Name, before, after)
			evidence.Gaps = append(evidence.Gaps, missing)
			if before.Status == snapshot.Failed || after.Status == snapshot.Failed {
				objectUnread = objectUnread || m.IsMandatory()
				warnOfGap(&evidence, head, missing)
			}
			continue
		}
		var difference measure.Difference
		if m.Compare != nil {
			var err error
			if difference, err = m.Compare(before, after); err != nil {
				return gate.Evidence{}, fmt.Errorf("%s: %s: %w", head.Name, m.Name, err)
			}
		}
		if difference.Incomparable != "" {
			missing := gate.Gap{Measurement: m.Name, Status: snapshot.Unsupported, Reason: difference.Incomparable, Units: 1, Unit: head.Name}
			evidence.Gaps = append(evidence.Gaps, missing)
			objectUnread = objectUnread || m.IsMandatory()
			if m.Essential && !difference.Empty {
				warnOfGap(&evidence, head, missing)
			}
			continue
		}
		addDifference(&evidence, m, head, difference)
		checks.add(difference)
		if difference.Base == nil {
			difference.Base, difference.Head = before.Metrics, after.Metrics
		}
		if compiled {
			evidence.Base.Totals.Add(head.Group, difference.Base)
			evidence.Head.Totals.Add(head.Group, difference.Head)
		}
		compared = compared || m.Essential
	}
	evidence.Findings = distinct(evidence.Findings)
	checks.apply(&evidence, measurements)
	evidence.Better = len(evidence.Gains)
	if !compiled {
		evidence.LeftOut = 1
	} else if compared && !objectUnread {
		evidence.Units = 1
	}
	return evidence, nil
}

func addDifference(evidence *gate.Evidence, m measure.Measurement, unit snapshot.Unit, difference measure.Difference) {
	if difference.Lacking != "" {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Measurement: m.Name, Status: snapshot.Failed, Reason: difference.Lacking, Units: 1, Unit: unit.Name, HeadOnly: true})
	}
	if difference.Base != nil {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Measurement: m.Name, Status: snapshot.Skipped, Units: 1, Unit: unit.Name,
			Reason: "taken only for the functions that differ"})
	}
	if difference.Caveat != "" {
		evidence.Caveats = append(evidence.Caveats, gate.Caveat{Text: difference.Caveat, Unit: unit.Name})
	}
	for _, f := range difference.Findings {
		f.Measurement, f.Unit, f.Group = m.Name, unit.Name, unit.Group
		evidence.Findings = append(evidence.Findings, f)
	}
	for _, gain := range difference.Gains {
		gain.Unit = unit.Name
		evidence.Gains = append(evidence.Gains, gain)
	}
}

// warnOfGap keeps what drops out of the comparison from passing unseen. A gap of
// head's alone already stops the verdict, and a unit is warned of once.
func warnOfGap(evidence *gate.Evidence, unit snapshot.Unit, missing gate.Gap) {
	if missing.HeadOnly || slices.ContainsFunc(evidence.Findings, func(f finding.Finding) bool { return f.Rule == compiles.RuleRejected }) {
		return
	}
	evidence.Findings = append(evidence.Findings, finding.Finding{Rule: compiles.RuleRejected, Unit: unit.Name, Group: unit.Group,
		Subject: missing.Measurement, Message: fmt.Sprintf("%s not compared: %s", missing.Measurement, missing.Reason)})
}

// hasCompiled reports whether a unit has more than a record of its failure.
func hasCompiled(measurements []measure.Measurement, unit snapshot.Unit) bool {
	return unit.Object != "" || slices.ContainsFunc(measurements, func(m measure.Measurement) bool {
		status := unit.Measurements[m.Name].Status
		return m.Requires.Has(measure.SuccessfulCompile) && status != "" && status != snapshot.Failed && status != snapshot.Skipped
	})
}

func gap(m measure.Measurement, unit string, base, head snapshot.Measurement) gate.Gap {
	lacking := head
	if head.Status == snapshot.Measured || head.Status != snapshot.Failed && base.Status == snapshot.Failed {
		lacking = base
	}
	return gate.Gap{
		Measurement: m.Name, Units: 1, Unit: unit,
		Status: cmp.Or(lacking.Status, snapshot.Unsupported),
		Reason: cmp.Or(lacking.Reason, "one side's record does not have it"),
		HeadOnly: base.Status == snapshot.Measured && head.Status != snapshot.Skipped ||
			m.IsMandatory() && head.Status == snapshot.Failed && head.Reason != base.Reason,
	}
}

// Add accumulates one unit's evidence into a corpus's.
func Add(sum *gate.Evidence, unit gate.Evidence) {
	sum.Findings = append(sum.Findings, unit.Findings...)
	sum.Units += unit.Units
	sum.Changed += unit.Changed
	sum.LeftOut += unit.LeftOut
	sum.Functions.Add(unit.Functions)
	sum.Better, sum.Gained = sum.Better+unit.Better, sum.Gained.Plus(unit.Gained)
	sum.Gains = append(sum.Gains, unit.Gains...)
	sum.Values = gate.Values{Checked: sum.Values.Checked + unit.Values.Checked, Unchecked: sum.Values.Unchecked + unit.Values.Unchecked}
	for _, sides := range [][2]*gate.Side{{&sum.Base, &unit.Base}, {&sum.Head, &unit.Head}} {
		if sides[0].Totals == nil {
			sides[0].Totals = snapshot.Totals{}
		}
		for group, metrics := range sides[1].Totals {
			sides[0].Totals.Add(group, metrics)
		}
	}
	sum.Notices = append(sum.Notices, unit.Notices...)
	for _, added := range unit.Caveats {
		if !slices.ContainsFunc(sum.Caveats, func(known gate.Caveat) bool { return known.Text == added.Text }) {
			sum.Caveats = append(sum.Caveats, added)
		}
	}
	for _, added := range unit.Gaps {
		index := slices.IndexFunc(sum.Gaps, func(known gate.Gap) bool {
			return known.Measurement == added.Measurement && known.Status == added.Status && known.HeadOnly == added.HeadOnly &&
				(known.Status == snapshot.Failed || known.Reason == added.Reason)
		})
		if index < 0 {
			sum.Gaps = append(sum.Gaps, added)
		} else {
			sum.Gaps[index].Units += added.Units
		}
	}
}
