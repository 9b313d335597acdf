// Package statsview presents the coverage of one build, for "digate stats".
package statsview

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

// File is one input and what was found in it.
type File struct {
	Path      string
	Selection locstats.Selection
	*locstats.Report
}

const (
	barWidth = 40
	// maxName keeps a name full of templates from filling the screen.
	maxName = 100
)

// The terminal's styles.
const (
	bold   = "1"
	red    = "31"
	yellow = "33"
	green  = "32"
)

type printer struct {
	*bufio.Writer
	colored bool
}

func (p printer) styled(style, text string) string {
	if !p.colored || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Text writes the buckets, the totals and the rankings.
func Text(w io.Writer, f File, colored bool) error {
	p, c := printer{bufio.NewWriter(w), colored}, f.Selection.Of(f.Totals)
	if c.Buckets.Total() == 0 {
		fmt.Fprintf(p, "%s: no %s in any function\n", p.styled(bold, escape.Line(f.Path)), subject(f.Selection))
	} else {
		fmt.Fprintf(p, "%s: %s %s cover %s of their scope bytes%s\n\n", p.styled(bold, escape.Line(f.Path)),
			grouped(c.Buckets.Total()), subject(f.Selection), p.styled(bold, percent(c.CoveredBytes, c.ScopeBytes)), entryValueNote(f.Selection, c))
		p.buckets(c.Buckets)
	}
	p.totals(f.Totals)
	p.ranking("Worst functions", f.WorstFunctions)
	p.ranking("Worst variables", f.WorstVariables)
	if match := f.Selection.Match; match != nil && f.Selection.Top > 0 && len(f.WorstFunctions)+len(f.WorstVariables) == 0 {
		fmt.Fprintf(p, "\nNo function or variable matches %q.\n", match)
	}
	return p.Flush()
}

func subject(s locstats.Selection) string {
	switch {
	case s.NoLocals:
		return "parameters"
	case s.NoParams:
		return "locals"
	}
	return "variables"
}

func entryValueNote(s locstats.Selection, c walk.Coverage) string {
	if s.NoEntryValues {
		return " without entry values"
	}
	return " (" + percent(c.CoveredBytes-c.EntryValueBytes, c.ScopeBytes) + " without entry values)"
}

func (p printer) buckets(buckets walk.Buckets) {
	largest, total := slices.Max(buckets[:]), buckets.Total()
	width := len(grouped(largest))
	for index, count := range buckets {
		style := yellow
		switch index {
		case 0:
			style = red
		case len(buckets) - 1:
			style = green
		}
		// Rounding up leaves a bar on every bucket that is not empty.
		bar := strings.Repeat("█", int((count*barWidth+largest-1)/largest))
		line := fmt.Sprintf("  %-10s  %*s  %6s  %s", walk.BucketLabel(index), width, grouped(count), percent(count, total), p.styled(style, bar))
		fmt.Fprintln(p, strings.TrimRight(line, " "))
	}
}

func (p printer) totals(t *locstats.Totals) {
	lines := t.Lines()
	fmt.Fprintf(p, "\n  Functions   %s emitted, %s inlined copies\n", grouped(t.Functions), grouped(t.Inlined))
	fmt.Fprintf(p, "  Line table  %s rows, %s is_stmt, %s unique positions; %s of code at line 0\n",
		grouped(lines.Rows), grouped(lines.StatementRows), grouped(lines.UniqueNonZero), percent(lines.LineZeroBytes, lines.Bytes))
	fmt.Fprintf(p, "  Call sites  %s, with %s parameters\n", grouped(t.CallSites), grouped(t.CallSiteParameters))
	fmt.Fprintf(p, "  Sections    %s bytes", grouped(t.Size()))
	names := slices.SortedFunc(maps.Keys(t.Sections), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.Sections[b], t.Sections[a]), strings.Compare(a, b))
	})
	const largest = 3
	separator := ":"
	for _, name := range names[:min(largest, len(names))] {
		fmt.Fprintf(p, "%s %s %s", separator, escape.Plain(name), percent(t.Sections[name], t.Size()))
		separator = ","
	}
	fmt.Fprintln(p)
}

func (p printer) ranking(title string, rows []locstats.Row) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(p, "\n%s, by bytes without a value\n", p.styled(bold, title))
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "missing\tcovered\t")
	for _, row := range rows {
		name := shortened(row.Function)
		if row.Variable != "" {
			name = shortened(row.Variable) + " in " + name
		}
		if row.File != "" {
			name += fmt.Sprintf(" (%s:%d)", shortened(row.File), row.Line)
		}
		if row.Host != "" {
			name += ", inlined into " + shortened(row.Host)
		}
		fmt.Fprintf(table, "%s\t%s\t  %s\n", grouped(row.ScopeBytes-row.CoveredBytes), percent(row.CoveredBytes, row.ScopeBytes), name)
	}
	_ = table.Flush() // The printer keeps the error.
}

func shortened(name string) string { return phrase.Shorten(escape.Plain(name), maxName) }

// percent never rounds a part to nothing or to the whole.
func percent(part, whole uint64) string {
	if whole == 0 {
		return "n/a"
	}
	value := 100 * float64(part) / float64(whole)
	if part > 0 && part < whole {
		value = min(max(value, 0.1), 99.9)
	}
	return fmt.Sprintf("%.1f%%", value)
}

// grouped puts commas between thousands.
func grouped(number uint64) string { return humanize.BigComma(new(big.Int).SetUint64(number)) }
