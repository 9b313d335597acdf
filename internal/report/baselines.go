package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/glob"
	"github.com/digate/digate/internal/textutil/phrase"
)

// TableStyle is how a table of the store is printed.
type TableStyle string

// The styles. CSV has every value in full, and nothing but the table.
const (
	TextTable TableStyle = "text"
	CSVTable  TableStyle = "csv"
)

// choose picks between the form of a cell for people and its form for programs.
func (s TableStyle) choose(brief, full string) string {
	if s == CSVTable {
		return full
	}
	return brief
}

func (s TableStyle) write(w io.Writer, rows [][]string) error {
	if s == CSVTable {
		return CSV(w, rows)
	}
	_, err := fmt.Fprintln(w, strings.Join(Columns(rows), "\n"))
	return err
}

// History prints records by commit: the metrics that match the globs, or else the
// headline ones.
func History(w io.Writer, style TableStyle, records []baseline.Record, policy gate.Policy, globs []string) error {
	var columns []string
	rows := make([]map[string]string, len(records))
	for i, record := range records {
		rows[i] = map[string]string{}
		for _, delta := range chosenValues(record, policy, globs) {
			rows[i][delta.Metric] = style.choose(gate.FormatValue(*delta.Head, delta.Percent), Number(delta.Head))
			if !slices.Contains(columns, delta.Metric) {
				columns = append(columns, delta.Metric)
			}
		}
	}
	if len(columns) == 0 && len(records) > 0 {
		return project.Usagef("no recorded metric matches %s", strings.Join(globs, " or "))
	}
	table := [][]string{slices.Concat([]string{"commit", "date", "series"}, columns, []string{"subject"})}
	for i, record := range records {
		cells := []string{style.choose(git.Short(record.Commit), record.Commit), record.Time.Format(style.choose(time.DateOnly, time.RFC3339)), shortSeries(record)}
		for _, column := range columns {
			cells = append(cells, cmp.Or(rows[i][column], style.choose("-", "")))
		}
		table = append(table, append(cells, style.choose(phrase.Shorten(record.Subject, 60), record.Subject)))
	}
	return style.write(w, table)
}

// HistoryPage is History as charts.
func HistoryPage(w io.Writer, records []baseline.Record, policy gate.Policy, globs []string) error {
	trends, subjects := map[string]*gate.Delta{}, map[string]string{}
	var order []string
	for _, record := range records {
		subjects[record.Commit] = record.Subject
		for _, delta := range chosenValues(record, policy, globs) {
			if trends[delta.Metric] == nil {
				trends[delta.Metric], order = &delta, append(order, delta.Metric)
			}
			trends[delta.Metric].Trend = append(trends[delta.Metric].Trend, gate.TrendPoint{Commit: record.Commit, Value: *delta.Head})
		}
	}
	if len(order) == 0 {
		return project.Usagef("there is no recorded metric to draw")
	}
	p := page{Headline: "The history of " + phrase.Count(len(records), "recorded commit")}
	for _, metric := range order {
		p.Trends = append(p.Trends, newTrendChart(*trends[metric], trends[metric].Trend, subjects))
	}
	return p.write(w)
}

func chosenValues(record baseline.Record, policy gate.Policy, globs []string) []gate.Delta {
	return slices.DeleteFunc(policy.Values(record.Summary.Totals), func(delta gate.Delta) bool {
		matches := func(pattern string) bool { return glob.Match(pattern, delta.Metric) }
		return delta.Head == nil || delta.Pass != "" || !slices.ContainsFunc(globs, matches) && (len(globs) > 0 || !delta.Headline)
	})
}

// Listing prints what a store holds, given the newest record of each series.
func Listing(w io.Writer, style TableStyle, store *baseline.Store, described []baseline.Record) error {
	if len(described) == 0 && style == TextTable {
		_, err := fmt.Fprintf(w, "There are no baselines in %s.\n", store.Location)
		return err
	}
	records, snapshots := map[baseline.Series]int{}, map[baseline.Series]int{}
	for _, entry := range store.Entries() {
		records[entry.Series]++
		if entry.Whole {
			snapshots[entry.Series]++
		}
	}
	table := [][]string{{"series", "configuration", "target", "units", "commits", "snapshots", "newest"}}
	for _, newest := range described {
		manifest := newest.Summary.Manifest
		table = append(table, []string{shortSeries(newest), cmp.Or(newest.Configuration, style.choose("-", "")), manifest.Target, fmt.Sprint(manifest.Units),
			fmt.Sprint(records[newest.Series()]), fmt.Sprint(snapshots[newest.Series()]), git.Short(newest.Commit) + " " + newest.Time.Format(time.DateOnly)})
	}
	if style == CSVTable {
		return style.write(w, table)
	}
	fmt.Fprintf(w, "Baselines in %s\n\n", store.Location)
	err := style.write(w, table)
	for _, name := range slices.Sorted(maps.Keys(store.Pins())) {
		fmt.Fprintf(w, "Pinned as %s: %s\n", name, escape.Plain(git.Short(store.Pins()[name])))
	}
	return err
}

func shortSeries(record baseline.Record) string { return string(record.Series())[:8] }
