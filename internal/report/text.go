package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

// TextOptions shape the terminal report.
type TextOptions struct {
	Color bool
	// All lists every finding and every metric that moved, in place of a screenful.
	All bool
}

// textCauses is how many causes fit a screen with the rest of the report.
const textCauses = 7

// auditCauses is how many causes an audit lists.
const auditCauses = 30

var levelColors = map[finding.Level]string{finding.Fail: "1;31", finding.Warn: "1;33", finding.Note: "2"}

type textWriter struct {
	strings.Builder
	TextOptions
}

// line writes one line, of which any part may be someone else's text.
func (t *textWriter) line(color, text string) {
	if text = strings.TrimRight(escape.Line(text), " "); t.Color && color != "" {
		text = "\x1b[" + color + "m" + text + "\x1b[0m"
	}
	t.WriteString(text + "\n")
}

func (t *textWriter) paragraph(color string, lines ...string) {
	if lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }); len(lines) > 0 {
		t.WriteString("\n")
	}
	for _, text := range lines {
		for line := range strings.Lines(text) {
			t.line(color, line)
		}
	}
}

// Text writes a result for the terminal.
func Text(w io.Writer, result gate.Result, options TextOptions) error {
	t := &textWriter{TextOptions: options}
	color := map[gate.Verdict]string{gate.Passed: "1;32", gate.Warned: "1;33", gate.Audited: "1"}[result.Verdict]
	if color == "" {
		color = levelColors[finding.Fail]
	}
	t.line(color, strings.ToUpper(string(result.Verdict))+"  "+headline(result, unquoted))
	if len(result.Errors) == 0 {
		t.line("", scopeSentence(result))
	}
	t.paragraph(levelColors[finding.Warn], result.Alerts...)
	if len(result.Unmet) > 0 && !strings.HasSuffix(headline(result, unquoted), strings.Join(result.Unmet, "\n")) {
		t.paragraph("", append([]string{"Could not compare:"}, result.Unmet...)...)
	}
	t.causes(Causes(result), result.Audit)
	if ranking := result.Ranking; len(ranking) > 0 {
		if !t.All {
			ranking = ranking[:min(len(ranking), 10)]
		}
		t.paragraph("", Columns(rankingTable(ranking, unquoted))...)
	}
	t.paragraph("", balanceSentence(result), gainsSentence(result, unquoted))
	deltas, rest := chosenDeltas(result)
	if options.All {
		deltas = append(deltas, rest...)
	}
	if len(deltas) > 0 {
		t.paragraph("", Columns(deltaTable(deltas, unquoted))...)
	}
	t.paragraph(levelColors[finding.Note], footnotes(result)...)
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *textWriter) causes(causes []Cause, audit bool) {
	shown := len(causes)
	if !t.All && audit {
		shown = min(shown, auditCauses)
	} else if !t.All {
		shown = min(shown, textCauses)
	}
	if shown > 0 {
		t.WriteString("\n")
	}
	for _, cause := range causes[:shown] {
		t.heading(cause)
		findings := []finding.Finding{cause.Example}
		if t.All {
			findings = cause.Findings
		}
		for _, f := range findings {
			t.finding(f, cause.Level != finding.Note || t.All)
		}
	}
	if hidden := causes[shown:]; len(hidden) > 0 {
		var headings []string
		for _, cause := range hidden[:min(len(hidden), 3)] {
			headings = append(headings, phrase.Shorten(cause.heading(unquoted), longestName))
		}
		t.line("", fmt.Sprintf("%s%s (see --all), starting with %s", indent, phrase.Count(len(hidden), "more cause"), strings.Join(headings, "; ")))
	}
}

func (t *textWriter) heading(cause Cause) {
	heading := fmt.Sprintf("%-4s  %s", cause.Level, cause.heading(unquoted))
	if cause.Standing != "" {
		heading += " (" + cause.Standing + ")"
	}
	t.line(levelColors[cause.Level], heading)
}

const indent = "      "

func (t *textWriter) finding(f finding.Finding, withReasons bool) {
	t.line("", indent+sentence(f))
	for _, reason := range []string{f.Why, f.Remedy, f.Context} {
		if reason != "" && withReasons {
			t.line(levelColors[finding.Note], indent+reason)
		}
	}
}

// Columns aligns a header and rows: numbers to the right, text to the left.
func Columns(rows [][]string) []string {
	widths, numeric := make([]int, len(rows[0])), numericColumns(rows)
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			width := -widths[i]
			if numeric[i] {
				width = widths[i]
			}
			lines[r] += fmt.Sprintf("%*s  ", width, cell)
		}
		lines[r] = strings.TrimRight(escape.Line(lines[r]), " ")
	}
	return lines
}

func numericColumns(rows [][]string) []bool {
	numeric := make([]bool, len(rows[0]))
	for i := range numeric {
		numeric[i] = !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "n/a" && strings.Trim(row[i], "+-0123456789.%") != "" })
	}
	return numeric
}
