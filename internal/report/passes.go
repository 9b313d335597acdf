package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Passes writes one build's per-pass table for the terminal, worst first.
func Passes(w io.Writer, table *passloss.Table, options TextOptions) error {
	const sitesShown = 10
	t := &textWriter{TextOptions: options}
	rows := slices.Clone(table.Rows)
	slices.SortStableFunc(rows, func(a, b passloss.Row) int {
		machine := func(r passloss.Row) int { return slices.Index([]llvm.Scope{llvm.MachineScope}, r.Scope) }
		return cmp.Or(machine(a)-machine(b), b.Empty-a.Empty, b.Dropped-a.Dropped, b.MissingLines-a.MissingLines)
	})
	cells := [][]string{{"pass", "runs on", "no location", "dropped vars", "missing lines", "%", "missing values", "%"}}
	var clean []string
	deliberate := 0
	for _, row := range rows {
		if deliberate += row.Deliberate; row.Empty+row.Dropped+row.MissingLines+row.MissingValues == 0 && !options.All {
			clean = append(clean, row.Pass)
			continue
		}
		dropped, values := "n/a", "n/a"
		if row.Scope != llvm.MachineScope {
			if values = strconv.Itoa(row.MissingValues); table.CountsDrops {
				dropped = strconv.Itoa(row.Dropped)
			}
		}
		cells = append(cells, []string{row.Pass, string(row.Scope), strconv.Itoa(row.Empty), dropped,
			strconv.Itoa(row.MissingLines), share(row.MissingLines, row.Instructions), values, share(row.MissingValues, row.Values)})
	}
	for i, line := range Columns(cells) {
		t.line(map[int]string{0: "1"}[i], line)
	}

	sites := slices.Clone(table.Sites)
	slices.SortStableFunc(sites, func(a, b passloss.Site) int { return b.Count - a.Count })
	if !options.All {
		sites = sites[:min(len(sites), sitesShown)]
	}
	cells = [][]string{{"no location", "pass", "function", "such as"}}
	for _, site := range sites {
		cells = append(cells, []string{strconv.Itoa(site.Count), site.Pass, phrase.Shorten(objfile.Demangle(site.Function), 40), phrase.Shorten(site.Example, 60)})
	}
	if len(sites) > 0 {
		t.paragraph("", Columns(cells)...)
	}

	notes := []string{"The first two counts are suspect; missing lines and values are mostly code that was rightly deleted or merged.",
		"To rank passes by what the source's own variables lose, and to tell deliberate drops from faults, run digate audit."}
	if left := len(table.Sites) - len(sites); left > 0 {
		notes = append(notes, fmt.Sprintf("%s not shown (see --all).", phrase.Count(left, "more site")))
	}
	if deliberate > 0 {
		notes = append(notes, fmt.Sprintf("This LLVM marks %s as deliberate; they are not counted.", phrase.Count(deliberate, "empty location")))
	}
	if slices.Sort(clean); len(clean) > 0 {
		notes = append(notes, "Lost nothing: "+strings.Join(slices.Compact(clean), ", ")+".")
	}
	for _, unmeasured := range table.Unmeasured {
		notes = append(notes, fmt.Sprintf("Not measured (%s): %s.", unmeasured.Reason, strings.Join(unmeasured.Passes, ", ")))
	}
	t.paragraph("2", notes...)
	_, err := io.WriteString(w, t.String())
	return err
}

func share(part, whole int) string {
	if whole == 0 {
		return ""
	}
	return strconv.FormatFloat(100*float64(part)/float64(whole), 'f', 2, 64)
}
