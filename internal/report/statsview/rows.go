package statsview

import (
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/internal/report"
)

// Rows is one table for all the files, with its header: "metrics", "buckets", or
// the worst "functions" or "variables".
func Rows(files []File, table string) [][]string {
	header := []string{"input", "function", "variable", "inlined_into", "file", "line", "scope_bytes", "covered_bytes"}
	var rows [][]string
	for _, file := range files {
		f := describe(file)
		worst := f.WorstVariables
		switch table {
		case "metrics":
			header = []string{"input", "metric", "value"}
			for _, name := range slices.Sorted(maps.Keys(f.Metrics)) {
				rows = append(rows, []string{f.File, name, report.Number(new(f.Metrics[name]))})
			}
		case "buckets":
			header = []string{"input", "coverage", "variables"}
			for _, b := range f.Buckets {
				rows = append(rows, []string{f.File, b.Coverage, fmt.Sprint(b.Variables)})
			}
		case "functions":
			worst = f.WorstFunctions
			fallthrough
		default:
			for _, r := range worst {
				rows = append(rows, []string{f.File, r.Function, r.Variable, r.Host, r.File, fmt.Sprint(r.Line), fmt.Sprint(r.ScopeBytes), fmt.Sprint(r.CoveredBytes)})
			}
		}
	}
	return append([][]string{header}, rows...)
}
