// Package report presents a gate.Result, with a file for each format.
package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

// Cause is findings that have one explanation: the same rule, pass and origin.
type Cause struct {
	Level finding.Level
	// Title names the rule, and Pass is empty where no pass is known.
	Title, Pass string
	// Kind is set in an audit, where one pass has several causes.
	Kind string
	// Standing says in a word or two why the findings have their level.
	Standing string
	// Findings are worst first, and Example is the one to look at first.
	Findings []finding.Finding
	Example  finding.Finding
}

// Causes groups a result's findings, worst first.
func Causes(result gate.Result) []Cause {
	type key struct {
		level                              finding.Level
		rule, pass, standing, single, kind string
	}
	var causes []Cause
	index := map[key]int{}
	for _, f := range listFindings(result) {
		k := key{f.Level, f.Rule, f.Pass, standing(f), "", f.Kind}
		if result.Audit && f.Facts != nil {
			k.pass = cmp.Or(f.Facts.Utility, f.Pass)
		}
		heading := title(result, f.Rule)
		if f.Origin == finding.ByPolicy {
			k.rule, heading = "", "debug info differs by design"
		}
		if f.Unit == "" {
			// A finding about the whole corpus stands alone.
			k.single = f.Message
		}
		if _, known := index[k]; !known {
			index[k] = len(causes)
			causes = append(causes, Cause{Level: f.Level, Title: heading, Pass: k.pass, Kind: f.Kind, Standing: k.standing})
		}
		causes[index[k]].Findings = append(causes[index[k]].Findings, f)
	}
	causes = mergeUntraced(causes)
	for i := range causes {
		causes[i].Example = example(causes[i].Findings)
	}
	// Among equals, a cause with a pass to look at comes before one without, and then the larger.
	slices.SortStableFunc(causes, func(a, b Cause) int {
		if result.Audit {
			return cmp.Or(cmp.Compare(a.Level.Rank(), b.Level.Rank()), cmp.Compare(b.harm(), a.harm()))
		}
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.lines(), a.lines()))
	})
	return causes
}

// title is safe in any format, even if a saved result has been edited.
func title(result gate.Result, rule string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, phrase.Shorten(cmp.Or(result.Titles[rule], rule), longestName))
}

// mergeUntraced counts the same-code losses that were not traced with those that
// were, if every one traced has the same pass.
func mergeUntraced(causes []Cause) []Cause {
	for i := len(causes) - 1; i >= 0; i-- {
		untraced := causes[i]
		examined := slices.ContainsFunc(untraced.Findings, func(f finding.Finding) bool { return f.Origin != "" })
		if examined || untraced.Pass != "" || untraced.Level != finding.Fail || !untraced.Findings[0].SameCode {
			continue
		}
		var traced []int
		for j, other := range causes {
			if other.Pass != "" && other.Level == finding.Fail && other.Title == untraced.Title && slices.ContainsFunc(other.Findings, func(f finding.Finding) bool { return f.SameCode }) {
				traced = append(traced, j)
			}
		}
		if len(traced) == 1 {
			into := &causes[traced[0]]
			into.Standing += fmt.Sprintf("; %d traced there, none elsewhere", len(into.Findings))
			into.Findings = append(into.Findings, untraced.Findings...)
			causes = slices.Delete(causes, i, i+1)
		}
	}
	return causes
}

func (c Cause) rank() int {
	rank := 6 * c.Level.Rank()
	switch example := c.Example; {
	case example.Origin == finding.ByPolicy:
		rank += 4
	case c.Level == finding.Note && example.Waived == "" && example.Unit != "":
		rank += 2
	}
	if c.Pass == "" && c.Example.Unit != "" {
		rank++
	}
	return rank
}

// harm ranks an audit's causes of one level by how many functions they touch. A variable
// counts for more than a line.
func (c Cause) harm() int {
	const perVariable = 4
	functions := map[[2]string]bool{}
	for _, f := range c.Findings {
		functions[[2]string{f.File, f.Symbol}] = true
	}
	if c.Example.Variable != "" {
		return perVariable * len(functions)
	}
	return len(functions)
}

// lines is how many source lines the cause's findings are about.
func (c Cause) lines() (lines int) {
	for _, f := range c.Findings {
		lines += len(f.Lines)
	}
	return lines
}

func standing(f finding.Finding) string {
	switch {
	case f.Waived != "":
		return "waived: " + f.Waived
	case f.Origin == finding.Introduced || f.Origin == finding.Unavoidable || f.Origin == finding.Fix:
		return string(f.Origin)
	case f.Origin == finding.Exposed:
		return "exposed: base can do the same"
	case f.Origin == finding.ByPolicy && f.Facts != nil:
		return "policy: " + f.Facts.Policy
	case f.SameCode:
		return "same code"
	}
	return ""
}

// example prefers the finding with most evidence, then the smallest of those
// that were traced, then the worst.
func example(findings []finding.Finding) finding.Finding {
	return slices.MinFunc(findings, func(a, b finding.Finding) int {
		if more := len(b.Exhibits) - len(a.Exhibits); more != 0 || a.Pass == "" || b.Pass == "" {
			return more
		}
		return cmp.Compare(a.Had, b.Had)
	})
}

// heading is a cause in a few words. The quote function sets off names.
func (c Cause) heading(quote func(string) string) string {
	text := c.Title
	if c.Pass != "" {
		text += " in " + quote(c.Pass)
	}
	if c.Kind != "" {
		text += " (" + quote(c.Kind) + ")"
	}
	if len(c.Findings) > 1 {
		text += fmt.Sprintf(" ×%d", len(c.Findings))
	}
	return text
}

const longestName = 70

// subject says what a finding is about and where: "x in f, a.c:3".
func subject(f finding.Finding, quote func(string) string) string {
	var names []string
	for _, name := range []string{f.Variable, f.Function} {
		if name != "" {
			names = append(names, quote(phrase.Shorten(name, longestName)))
		}
	}
	text := strings.Join(names, " in ")
	place := cmp.Or(f.File, f.Unit)
	if path.IsAbs(place) {
		place = path.Base(place)
	}
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if stem, _, _ := strings.Cut(path.Base(f.File), "."); f.File != "" && f.Unit != "" && !strings.HasPrefix(path.Base(f.Unit), stem) {
		place += " via " + f.Unit
	}
	if place != "" && text != "" {
		text += ", "
	}
	if place != "" {
		text += quote(phrase.Shorten(place, longestName))
	}
	return text
}

// account says what happened to a finding's subject.
func account(f finding.Finding) string {
	text := cmp.Or(f.Summary, f.Message)
	if len(f.Lines) > 0 {
		text += " (" + phrase.Lines(f.Lines) + ")"
	}
	return text
}

// Headline is a result on one line of plain text.
func Headline(result gate.Result) string { return escape.Plain(headline(result, unquoted)) }

func unquoted(text string) string { return text }

// headline passes all text that is not digate's own through quote.
func headline(result gate.Result, quote func(string) string) string {
	causes := Causes(result)
	switch {
	case result.Verdict == gate.Error && len(result.Unmet) > 0:
		first, _, _ := strings.Cut(result.Unmet[0], "\n")
		return "Could not compare: " + quote(phrase.Shorten(first, 200))
	case result.Verdict == gate.Error:
		return "Could not compare"
	case result.Audit:
		return fmt.Sprintf("%s with %s in %s", phrase.Count(len(listFindings(result)), "finding"), phrase.Count(len(causes), "cause"), countUnits(result, result.Units))
	case result.NoBase != "" && result.Verdict != gate.Regressed:
		return "No base to compare with; head was measured on " + countUnits(result, result.Units)
	case result.AllIdle:
		return "Not checked: the change touches nothing that the corpus is for"
	case result.Verdict == gate.Passed && len(result.Unexercised) > 0:
		return fmt.Sprintf("Nothing exercised the change to %s: no output differs in %s", quote(path.Base(result.Unexercised[0])), countUnits(result, result.Units))
	case result.Verdict == gate.Passed || len(causes) == 0:
		return "No debug-info regression in " + countUnits(result, result.Units)
	case result.Verdict == gate.Warned && !result.Accepted:
		warnings := len(slices.DeleteFunc(causes, func(c Cause) bool { return c.Level != finding.Warn }))
		return fmt.Sprintf("No debug-info regression in %s; %s", countUnits(result, result.Units), phrase.Count(warnings, "warning"))
	}
	worst := causes[0]
	text := "Debug info regressed: "
	if result.Accepted {
		text = "Regression accepted: "
	}
	switch {
	case worst.Example.Unit == "":
		text += quote(phrase.Shorten(worst.Example.Message, 120))
	case len(worst.Findings) == 1 && worst.Example.Variable != "":
		text += strings.Replace(worst.heading(quote), " ", " "+quote(phrase.Shorten(worst.Example.Variable, 40))+" ", 1)
	default:
		text += worst.heading(quote)
	}
	if others := len(slices.DeleteFunc(causes[1:], func(c Cause) bool { return c.Level != finding.Fail })); others > 0 {
		text += ", and " + phrase.Count(others, "other cause")
	}
	return text
}
