package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/textutil/phrase"
)

// An exhibit is truncated to these limits.
const (
	maxExhibitLines      = 40
	maxExhibitLineLength = 200
)

// addExhibit shows what the suspect's pass did to a symptom. sideName is "base" or "head".
func (e *examination) addExhibit(sideName string, symptom measure.Symptom, function string, before, after *llvmir.Module) {
	excerptBefore, excerptAfter := symptom.Excerpt(before, function), symptom.Excerpt(after, function)
	if excerptBefore != "" || excerptAfter != "" {
		e.suspect.Exhibits = append(e.suspect.Exhibits, newDiffExhibit("What "+e.suspect.Pass+" changes in "+sideName, excerptBefore, excerptAfter))
	}
}

// NewPassExhibit shows what a pass did to the variable or the function of a finding.
func NewPassExhibit(title string, f finding.Finding, before, after *llvmir.Module) finding.Exhibit {
	function := slices.Concat(f.Hosts, []string{f.Symbol})[0]
	if f.Variable == "" {
		return newDiffExhibit(title, before.View(function).Listing(), after.View(function).Listing())
	}
	id := llvmir.VariableID{Symbol: f.Symbol, Name: f.Variable, Line: f.Line}
	return newDiffExhibit(title, before.Excerpt(id, function), after.Excerpt(id, function))
}

var diffPrefixes = map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}

// newDiffExhibit shows the lines that differ between two listings, each hunk under its block's label.
func newDiffExhibit(title, before, after string) finding.Exhibit {
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 1)
	linesBefore := strings.SplitAfter(before, "\n")
	var lines []string
	for _, hunk := range diff.Hunks {
		labelIndex := min(hunk.FromLine-1, len(linesBefore)-1)
		for labelIndex >= 0 && strings.HasPrefix(linesBefore[labelIndex], " ") {
			labelIndex--
		}
		if labelIndex >= 0 && labelIndex < hunk.FromLine-1 {
			lines = append(lines, " "+linesBefore[labelIndex], "   ...\n")
		}
		for _, line := range hunk.Lines {
			lines = append(lines, diffPrefixes[line.Kind]+line.Content)
		}
	}
	if len(lines) == 0 {
		lines = []string{"; The pass changes none of this.\n"}
	}
	var text strings.Builder
	for _, line := range lines[:min(len(lines), maxExhibitLines)] {
		text.WriteString(phrase.Shorten(strings.TrimSuffix(line, "\n"), maxExhibitLineLength) + "\n")
	}
	if omittedCount := len(lines) - maxExhibitLines; omittedCount > 0 {
		fmt.Fprintf(&text, "; ... and %s\n", phrase.Count(omittedCount, "more line"))
	}
	return finding.Exhibit{Kind: finding.DiffExhibit, Title: title, Text: text.String()}
}
