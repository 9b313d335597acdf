package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

// MarkdownOptions shape the comment.
type MarkdownOptions struct {
	// MaxBytes, if set, is met by leaving out whole rows and exhibits.
	MaxBytes int
	// DetailsURL is where the rest can be found.
	DetailsURL string
}

const (
	// openCauses are shown without unfolding anything.
	openCauses = 5
	// foldedRows is the most rows in any folded table.
	foldedRows = 200
)

var verdictMarks = map[gate.Verdict]string{gate.Passed: "✅", gate.Warned: "⚠️", gate.Regressed: "❌", gate.Error: "❓", gate.Audited: "🔎"}

var levelMarks = map[finding.Level]string{finding.Fail: "❌", finding.Warn: "⚠️", finding.Note: "ℹ️"}

// Markdown is the comment for the results of one or more configurations.
func Markdown(results []gate.Result, options MarkdownOptions) string {
	// The worst configuration goes first.
	results = slices.Clone(results)
	order := []gate.Verdict{gate.Regressed, gate.Error, gate.Warned, gate.Passed}
	slices.SortStableFunc(results, func(a, b gate.Result) int { return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict) })

	for rows := foldedRows; ; {
		m := &markdownWriter{rows: rows}
		for _, result := range results {
			m.result(result)
		}
		if m.cut || rows < foldedRows {
			m.rest(options.DetailsURL)
		}
		switch {
		case options.MaxBytes <= 0 || m.Len() <= options.MaxBytes || rows == 0 && len(results) <= 1:
			return m.String()
		case rows > 0:
			rows /= 2
		default:
			results = results[:len(results)/2]
		}
	}
}

type markdownWriter struct {
	strings.Builder
	// rows bounds every list, and cut records that one was longer.
	rows int
	cut  bool
}

func (m *markdownWriter) block(text string) {
	if text != "" {
		m.WriteString(text + "\n\n")
	}
}

func (m *markdownWriter) rest(url string) {
	if strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") {
		m.block("Some rows are left out. [The full report](<" + strings.NewReplacer("<", "%3C", ">", "%3E").Replace(escape.Plain(url)) + ">) has them.")
	} else {
		m.block("Some rows are left out. The JSON report has them.")
	}
}

// fitting is as much of a list as there is room for.
func fitting[T any](m *markdownWriter, list []T) []T {
	m.cut = m.cut || len(list) > m.rows
	return list[:min(len(list), m.rows)]
}

func (m *markdownWriter) result(result gate.Result) {
	mark := verdictMarks[result.Verdict]
	if result.Verdict == gate.Passed && (result.AllIdle || len(result.Unexercised) > 0) {
		mark = "⚪"
	}
	title := "### " + mark + " "
	if result.Configuration != "" {
		title += code(phrase.Shorten(result.Configuration, longestName)) + ": "
	}
	m.block(title + headline(result, code))
	for _, alert := range fitting(m, result.Alerts) {
		m.block("> **" + prose(alert) + "**")
	}
	for _, reason := range fitting(m, result.Unmet) {
		m.block(fence("text", reason))
	}
	causes := Causes(result)
	open := slices.DeleteFunc(slices.Clone(causes), func(c Cause) bool { return c.Level == finding.Note && c.Example.Waived == "" && c.Example.Unit != "" })
	shown := openCauses
	if result.Audit {
		shown = auditCauses
	}
	m.causes(fitting(m, open[:min(len(open), shown)]))
	if len(result.Errors) == 0 {
		m.block(strings.Join(strings.Fields(prose(scopeSentence(result))+" "+balanceSentence(result)), " ") + " " + gainsSentence(result, code))
	}
	deltas, rest := chosenDeltas(result)
	m.deltas(deltas)
	if len(result.Ranking) > 0 {
		m.table(rankingTable(fitting(m, result.Ranking), code))
	}

	for _, cause := range fitting(m, causes[:min(len(causes), shown)]) {
		if len(cause.Example.Exhibits) > 0 && cause.Level != finding.Note && m.rows > openCauses {
			m.fold("Evidence: "+cause.heading(htmlCode), func() { m.evidence(cause.Example) })
		}
	}
	if findings := listFindings(result); len(findings) > min(len(open), shown) {
		m.fold("All "+phrase.Count(len(findings), "finding"), func() { m.findings(findings) })
	}
	if len(rest) > 0 {
		m.fold(phrase.Count(len(rest), "other metric")+" that moved", func() { m.deltas(rest) })
	}
	if waivers := waiverText(fitting(m, suggestedWaivers(result))); waivers != "" {
		m.fold("Accept this loss", func() {
			m.block("Add the `digate-accept` label to pass this pull request alone, or add to `.digate.yml`:")
			m.block(fence("yaml", waivers))
		})
	}
	if len(result.Reproduce) > 0 && result.Verdict != gate.Passed && m.rows > 0 {
		m.block("Reproduce:")
		m.block(fence("sh", escape.Shell(result.Reproduce)))
	}
	var notes []string
	for _, note := range fitting(m, footnotes(result)) {
		notes = append(notes, prose(note))
	}
	if len(notes) > 0 {
		m.block("<sub>" + strings.Join(notes, " ") + "</sub>")
	}
}

func (m *markdownWriter) causes(causes []Cause) {
	var items []string
	for _, cause := range causes {
		item := "- " + levelMarks[cause.Level] + " **" + cause.heading(code) + "**"
		if cause.Standing != "" {
			item += " (" + prose(cause.Standing) + ")"
		}
		item += "<br>"
		if about := subject(cause.Example, code); about != "" {
			item += about + ": "
		}
		item += prose(account(cause.Example))
		if cause.Example.Remedy != "" {
			item += "<br>" + prose(cause.Example.Remedy)
		}
		items = append(items, item)
	}
	m.block(strings.Join(items, "\n"))
}

func (m *markdownWriter) fold(summary string, body func()) {
	if m.rows == 0 {
		m.cut = true
		return
	}
	m.block("<details><summary>" + summary + "</summary>")
	body()
	m.block("</details>")
}

func (m *markdownWriter) evidence(f finding.Finding) {
	m.block(subject(f, code) + ": " + prose(strings.TrimSpace(f.Why+" "+f.Context)))
	languages := map[finding.ExhibitKind]string{finding.IRExhibit: "llvm", finding.DiffExhibit: "diff", finding.ReproducerExhibit: "llvm"}
	for _, exhibit := range fitting(m, f.Exhibits) {
		m.block(prose(exhibit.Title) + ":")
		m.block(fence(languages[exhibit.Kind], exhibit.Text))
	}
}

func (m *markdownWriter) findings(findings []finding.Finding) {
	rows := [][]string{{"", "rule", "where", "pass", "what"}}
	for _, f := range fitting(m, findings) {
		what := account(f)
		if why := standing(f); why != "" {
			what += "; " + why
		}
		rows = append(rows, []string{levelMarks[f.Level], prose(f.Rule), subject(f, code), code(f.Pass), prose(what)})
	}
	m.table(rows)
	if left := len(findings) - len(rows) + 1; left > 0 {
		m.block(fmt.Sprintf("And %d more.", left))
	}
}

func (m *markdownWriter) deltas(deltas []gate.Delta) {
	if deltas = fitting(m, deltas); len(deltas) > 0 {
		m.table(deltaTable(deltas, code))
	}
}

// table writes cells that are already Markdown. A pipe ends a cell even inside
// a code span.
func (m *markdownWriter) table(rows [][]string) {
	var rule strings.Builder
	for _, numeric := range numericColumns(rows) {
		rule.WriteString(map[bool]string{false: "|---", true: "|--:"}[numeric])
	}
	for i, row := range rows {
		for _, cell := range row {
			m.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		if m.WriteString("|\n"); i == 0 {
			m.WriteString(rule.String() + "|\n")
		}
	}
	m.WriteString("\n")
}
