package compare

import (
	"cmp"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
)

// valueChecks combines the results of a unit's measurements that verify values and lines.
type valueChecks struct {
	// checked and wrong are by function, as people write it, and variable.
	checked, wrong map[[2]string]bool
	unchecked      int
	corrections    []measure.Correction
}

func (t *valueChecks) add(difference measure.Difference) {
	for _, v := range difference.Checked {
		t.checked[[2]string{objfile.Demangle(v.Symbol), v.Name}] = true
	}
	for _, v := range difference.Wrong {
		t.wrong[[2]string{objfile.Demangle(v.Symbol), v.Name}] = true
	}
	t.corrections = append(t.corrections, difference.Corrections...)
	t.unchecked = max(t.unchecked, difference.Unchecked)
}

// apply removes from evidence.Gains each variable that has an incorrect value in head, and
// marks each loss of something that was incorrect in base.
func (t *valueChecks) apply(evidence *gate.Evidence, measurements []measure.Measurement) {
	evidence.Values = gate.Values{Checked: len(t.checked), Unchecked: t.unchecked}
	evidence.Gains = slices.DeleteFunc(evidence.Gains, func(g gate.Gain) bool { return t.wrong[[2]string{g.Function, g.Variable}] })
	for i, gain := range evidence.Gains {
		evidence.Gains[i].Checked = t.checked[[2]string{gain.Function, gain.Variable}]
		evidence.Gained.Add(gain.Lines)
	}
	isJudgedByFacts := map[string]bool{}
	for _, m := range measurements {
		for _, rule := range m.Rules {
			isJudgedByFacts[rule.Name] = rule.Basis == gate.ByFacts || rule.Basis == gate.ByFactsAndBalance
		}
	}
	for i, f := range evidence.Findings {
		if correction := findCorrection(t.corrections, f); correction != nil && isJudgedByFacts[f.Rule] {
			evidence.Findings[i].Facts = &finding.Facts{Corrects: correction.Message}
		}
	}
}

// findCorrection returns a correction of the subject of loss, if the corrections account for
// all of loss. It returns nil if head has also lost something that was correct in base.
func findCorrection(corrections []measure.Correction, loss finding.Finding) *measure.Correction {
	var found *measure.Correction
	var wrongLines, correctLines []int
	for i, correction := range corrections {
		// A wrong parameter may have come from the description of a call to its function.
		if correction.Name != "" && loss.Variable == "" && loss.Subject == correction.Symbol && loss.Subject != loss.Symbol {
			return &corrections[i]
		}
		if isSameSubject(correction, loss) {
			found = cmp.Or(found, &corrections[i])
			wrongLines = append(wrongLines, correction.WrongLines...)
			correctLines = append(correctLines, correction.CorrectLines...)
		}
	}
	for _, line := range loss.Lines {
		// A wrong record also covers lines that were not observed. A wrong line covers only itself.
		wasCorrect := loss.Variable == "" || slices.Contains(correctLines, line)
		if wasCorrect && !slices.Contains(wrongLines, line) {
			return nil
		}
	}
	return found
}

func isSameSubject(correction measure.Correction, loss finding.Finding) bool {
	if correction.Symbol != loss.Symbol || correction.Name != loss.Variable {
		return false
	}
	return loss.Variable == "" || correction.DeclarationLine == 0 || loss.Line == 0 || correction.DeclarationLine == loss.Line
}

// distinct drops a finding that two measurements both made, and keeps the first's.
func distinct(findings []finding.Finding) []finding.Finding {
	first := map[finding.Key]string{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if first[f.Key()] == "" {
			first[f.Key()] = f.Measurement
		}
		return first[f.Key()] != f.Measurement
	})
}
