// Package wrong is what the two ways of finding wrong values and lines share: their rules,
// their record, and how two records are compared.
package wrong

import (
	"fmt"
	"path"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
)

// The rules.
const (
	RuleValue = "wrong-value"
	RuleLine  = "wrong-line"
	RuleFixed = "wrong-fixed"
	// RuleMiscompile is found only in the IR.
	RuleMiscompile = "miscompile"
)

// Rules declares them.
var Rules = []gate.Rule{
	{Name: RuleValue, Title: "wrong value", Basis: gate.ByWitness, Level: finding.Fail},
	{Name: RuleLine, Title: "wrong line", Basis: gate.ByWitness, Level: finding.Fail},
	{Name: RuleMiscompile, Title: "miscompile", Basis: gate.ByWitness, Level: finding.Fail},
	{Name: RuleFixed, Title: "no longer wrong", Level: finding.Note, Corrects: true,
		Why: "Base is wrong here, and head is not."},
}

// Detail is what one side was found to show wrongly.
type Detail struct {
	// Revision is that of the evaluator, if one made the detail.
	Revision int     `json:"revision,omitempty"`
	Claims   []Claim `json:"claims,omitempty"`
	// Hosts are the emitted functions that were examined, by symbol.
	Hosts map[string]Host `json:"hosts,omitempty"`
}

// Host is an emitted function.
type Host struct {
	// Code digests its instructions.
	Code uint64 `json:"code,string"`
	// Checked are the variables whose value was compared there, and Unchecked counts the others.
	Checked   []measure.Variable `json:"checked,omitempty"`
	Unchecked int                `json:"unchecked,omitempty"`
}

// Claim is a variable that shows a wrong value, or a line that is wrongly passed.
type Claim struct {
	// Variable has no name for a line.
	measure.Variable
	File string `json:"file,omitempty"`
	// Line is where the variable or the function is declared, and At where it is wrong, if known.
	Line int    `json:"line,omitempty"`
	At   int    `json:"at,omitempty"`
	Host string `json:"host"`
	Pass string `json:"pass,omitempty"`
	// CorrectLines are the lines at which the variable was compared and always correct.
	CorrectLines []int `json:"correct_lines,omitempty"`
	// IsAlwaysWrong is true if the evaluator found the variable correct on no input.
	IsAlwaysWrong bool `json:"always_wrong,omitempty"`
	// Message stands alone.
	Message string                 `json:"message"`
	Witness finding.Counterexample `json:"witness"`
}

// ValueMessage says that a variable, or a part of it, has a wrong value.
func ValueMessage(name string, w finding.Counterexample) string {
	return name + " is " + describeValue(w)
}

func describeValue(w finding.Counterexample) string {
	return Given(fmt.Sprintf("shown as %s where it is %s", w.ActualValue, w.ExpectedValue), w)
}

// Given adds a witness's inputs to a message.
func Given(text string, w finding.Counterexample) string {
	if w.Inputs == "" {
		return text
	}
	return text + ", given " + w.Inputs
}

// Finding is the claim as a finding.
func (c Claim) Finding() finding.Finding {
	f := finding.Finding{Rule: RuleValue, Symbol: c.Symbol, Function: objfile.Demangle(c.Symbol), Variable: c.Name, Line: c.Line,
		Hosts: []string{c.Host}, Pass: c.Pass, Message: c.Message, Lost: 1, Had: 1, Counterexample: &c.Witness}
	// The message of a claim about one field names that field, so it has no shorter form.
	if c.Message == ValueMessage(c.Name, c.Witness) {
		f.Summary = describeValue(c.Witness)
	}
	if c.File != "" {
		f.File = path.Clean(c.File)
	}
	if c.At > 0 {
		f.Lines = []int{c.At}
	}
	if c.Witness.IsMiscompile {
		f.Rule = RuleMiscompile
	} else if c.Name == "" {
		f.Rule, f.Subject = RuleLine, fmt.Sprint("line ", c.At)
	}
	return f
}

// Findings has one for each variable and line, at its surest claim.
func (d *Detail) Findings() (findings []finding.Finding) {
	index := map[finding.Key]int{}
	for _, claim := range d.Claims {
		f := claim.Finding()
		switch at, known := index[f.Key()]; {
		case !known:
			index[f.Key()], findings = len(findings), append(findings, f)
		case findings[at].Counterexample.OutOfStep && !f.Counterexample.OutOfStep:
			findings[at] = f
		}
	}
	return findings
}

// groupClaims indexes the claims by the key of their finding.
func (d *Detail) groupClaims() map[finding.Key][]Claim {
	groups := map[finding.Key][]Claim{}
	for _, claim := range d.Claims {
		key := claim.Finding().Key()
		groups[key] = append(groups[key], claim)
	}
	return groups
}

// without leaves out the claims that another side has too. In other code a variable has other
// stops, so one that is wrong on both sides is the same fault wherever it shows.
func (d *Detail) without(other *Detail) *Detail {
	known := other.groupClaims()
	return &Detail{Claims: slices.DeleteFunc(slices.Clone(d.Claims), func(claim Claim) bool {
		return slices.ContainsFunc(known[claim.Finding().Key()], func(theirs Claim) bool {
			if d.sameCode(other, claim.Host) {
				return theirs.At == claim.At || theirs.At == 0 || claim.At == 0
			}
			return claim.Witness.OutOfStep || !theirs.Witness.OutOfStep
		})
	})}
}

func (d *Detail) sameCode(other *Detail, host string) bool {
	return d.Hosts[host].Code != 0 && d.Hosts[host].Code == other.Hosts[host].Code
}

// isPrecedent reports whether inBase is evidence that inHead is an old fault in changed code.
// Both must be in one source function, and be faults of ordering, which a change of code
// moves from one variable or line to another. A value that the variable never holds is not one.
func isPrecedent(inBase, inHead finding.Finding) bool {
	if inBase.Rule != inHead.Rule || inBase.Symbol != inHead.Symbol {
		return false
	}
	return inHead.Rule == RuleLine || inBase.Counterexample.Stale && inHead.Counterexample.Stale
}

// newCorrection combines base's claims about the subject of the finding fixed.
func newCorrection(fixed finding.Finding, claims []Claim) measure.Correction {
	correction := measure.Correction{
		Variable:        measure.Variable{Symbol: fixed.Symbol, Name: fixed.Variable},
		DeclarationLine: fixed.Line,
		Message:         fixed.Message,
	}
	for _, claim := range claims {
		correction.CorrectLines = append(correction.CorrectLines, claim.CorrectLines...)
		if claim.At > 0 {
			correction.WrongLines = append(correction.WrongLines, claim.At)
		}
	}
	return correction
}

// Compare finds what is wrong only in head, and what is wrong only in base.
func Compare(base, head *Detail) (difference measure.Difference) {
	inBase := base.Findings()
	for _, f := range head.without(base).Findings() {
		f.SameCode = head.sameCode(base, f.Hosts[0])
		if index := slices.IndexFunc(inBase, func(other finding.Finding) bool { return isPrecedent(other, f) }); index >= 0 {
			f.Counterexample.InBase = inBase[index].Message
		}
		difference.Findings = append(difference.Findings, f)
	}
	stillWrong := map[finding.Key]bool{}
	for _, f := range head.Findings() {
		stillWrong[f.Key()] = true
		difference.Wrong = append(difference.Wrong, measure.Variable{Symbol: f.Symbol, Name: f.Variable})
	}
	claimsInBase := base.groupClaims()
	for _, f := range inBase {
		key := f.Key()
		if _, examined := head.Hosts[f.Hosts[0]]; examined && !stillWrong[key] {
			f.Rule, f.Counterexample = RuleFixed, nil
			f.Message, f.Summary = "in base, "+f.Message, ""
			difference.Findings = append(difference.Findings, f)
			difference.Corrections = append(difference.Corrections, newCorrection(f, claimsInBase[key]))
		}
	}
	for _, host := range head.Hosts {
		difference.Checked, difference.Unchecked = append(difference.Checked, host.Checked...), difference.Unchecked+host.Unchecked
	}
	return difference
}
