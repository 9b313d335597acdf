package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure/inlining"
	"github.com/digate/digate/internal/textutil/phrase"
)

// Explanation writes the worst findings of a result with all their evidence.
func Explanation(w io.Writer, result gate.Result, limit int, color bool) error {
	t := &textWriter{TextOptions: TextOptions{Color: color}}
	result.Findings = listFindings(result)
	if result.Audit {
		// Only each cause's smallest example has the pass's work.
		slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int { return len(b.Exhibits) - len(a.Exhibits) })
	}
	shown := result.Findings[:max(0, min(limit, len(result.Findings)))]
	for i, f := range shown {
		if i > 0 {
			t.WriteString("\n")
		}
		t.heading(Causes(gate.Result{Titles: result.Titles, Evidence: gate.Evidence{Audit: result.Audit, Findings: []finding.Finding{f}}})[0])
		t.finding(f, true)
		for _, exhibit := range f.Exhibits {
			t.paragraph("1", indent+exhibit.Title)
			for line := range strings.Lines(exhibit.Text) {
				t.line("", indent+"  "+strings.ReplaceAll(line, "\t", "    "))
			}
		}
	}
	if left := len(result.Findings) - len(shown); left > 0 {
		t.paragraph("2", fmt.Sprintf("%s; pick with --function, --variable or --rule, or raise --limit.", phrase.Count(left, "more finding")))
	} else if len(shown) == 0 {
		t.line("", "No such finding.")
	}
	_, err := io.WriteString(w, t.String())
	return err
}

// InliningTrace writes one side's decisions, in order; nothing if there are none.
func InliningTrace(w io.Writer, title string, events []inlining.Event, color bool) error {
	if len(events) == 0 {
		return nil
	}
	rows := [][]string{{"pass", "step", "where", "what"}}
	for _, event := range events {
		rows = append(rows, []string{event.Pass, event.What, event.Where, phrase.Shorten(event.Detail, 3*longestName)})
	}
	t := &textWriter{TextOptions: TextOptions{Color: color}}
	t.paragraph("1", title)
	for _, line := range Columns(rows) {
		t.line("", "  "+line)
	}
	_, err := io.WriteString(w, t.String())
	return err
}
