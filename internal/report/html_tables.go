package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/gate"
)

// sortableTable has a name and then numbers in each row.
type sortableTable struct {
	Header []string
	Rows   []numberRow
}

type numberRow struct {
	Name  string
	Cells []numberCell
}

// numberCell sorts by Value, and last if it has none.
type numberCell struct {
	Text  string
	Value *float64
	// Tone is "better", "worse" or empty.
	Tone string
}

func valueCell(value *float64, percent bool) numberCell {
	if value == nil {
		return numberCell{Text: "n/a"}
	}
	return numberCell{Text: gate.FormatValue(*value, percent), Value: value}
}

func changeCell(delta gate.Delta, from *float64) numberCell {
	if from == nil || delta.Head == nil {
		return numberCell{Text: "n/a"}
	}
	cell := numberCell{Text: change(delta, from), Value: new(*delta.Head - *from)}
	if gain := *cell.Value * float64(delta.Better); gain > 0 {
		cell.Tone = "better"
	} else if gain < 0 {
		cell.Tone = "worse"
	}
	return cell
}

func metricTable(deltas []gate.Delta) sortableTable {
	table := sortableTable{Header: []string{"metric", "base", "head", "change"}}
	stored := slices.ContainsFunc(deltas, func(d gate.Delta) bool { return d.Baseline != nil })
	if stored {
		table.Header = append(table.Header, "vs baseline")
	}
	pinned := slices.ContainsFunc(deltas, func(d gate.Delta) bool { return d.Pinned != nil })
	if pinned {
		table.Header = append(table.Header, "vs pinned")
	}
	for _, d := range deltas {
		if d.Pass != "" {
			continue
		}
		cells := []numberCell{valueCell(d.Base, d.Percent), valueCell(d.Head, d.Percent), changeCell(d, d.Base)}
		if stored {
			cells = append(cells, changeCell(d, d.Baseline))
		}
		if pinned {
			cells = append(cells, changeCell(d, d.Pinned))
		}
		table.Rows = append(table.Rows, numberRow{d.Metric, cells})
	}
	return table
}

// passTable has a row for each pass that lost something, worst first.
func passTable(result gate.Result) sortableTable {
	type key struct{ pass, metric string }
	var metrics []string
	deltas, blamed, harm := map[key]gate.Delta{}, map[string]int{}, map[string]float64{}
	for _, d := range result.Deltas {
		if d.Pass == "" {
			continue
		}
		if deltas[key{d.Pass, d.Metric}] = d; !slices.Contains(metrics, d.Metric) {
			metrics = append(metrics, d.Metric)
		}
		if blamed[d.Pass] += 0; moved(d) {
			harm[d.Pass] -= float64(d.Better) * (*d.Head - *d.Base)
		}
	}
	for _, f := range listFindings(result) {
		if f.Pass != "" {
			blamed[f.Pass]++
		}
	}
	table := sortableTable{Header: []string{"pass", "findings"}}
	for _, metric := range metrics {
		table.Header = append(table.Header, strings.ReplaceAll(metric[strings.Index(metric, ".")+1:], "_", " "), "change")
	}
	for pass, count := range blamed {
		row := numberRow{pass, []numberCell{valueCell(new(float64(count)), false)}}
		for _, metric := range metrics {
			d := deltas[key{pass, metric}]
			row.Cells = append(row.Cells, valueCell(d.Head, d.Percent), changeCell(d, d.Base))
		}
		table.Rows = append(table.Rows, row)
	}
	slices.SortFunc(table.Rows, func(a, b numberRow) int {
		return cmp.Or(blamed[b.Name]-blamed[a.Name], cmp.Compare(harm[b.Name], harm[a.Name]), strings.Compare(a.Name, b.Name))
	})
	return table
}

func rankedPasses(ranking []gate.PassLoss) sortableTable {
	table := sortableTable{Header: rankingTable(nil, unquoted)[0]}
	for _, loss := range ranking {
		table.Rows = append(table.Rows, numberRow{loss.Pass, []numberCell{valueCell(new(float64(loss.Lines)), false), valueCell(new(float64(loss.Variables)), false)}})
	}
	return table
}

// bucketRow is one range of coverage, with the variables in it on each side.
type bucketRow struct {
	Label      string
	Base, Head bar
	Change     numberCell
}

type bar struct {
	Count string
	// Width is a percentage of the longest bar on either side.
	Width string
}

func histogram(deltas []gate.Delta) []bucketRow {
	const prefix = "coverage.bucket."
	buckets := slices.DeleteFunc(slices.Clone(deltas), func(d gate.Delta) bool { return !strings.HasPrefix(d.Metric, prefix) })
	longest := 1.0
	for _, d := range buckets {
		longest = max(longest, *cmp.Or(d.Base, new(0.0)), *cmp.Or(d.Head, new(0.0)))
	}
	newBar := func(count *float64) bar {
		return bar{valueCell(count, false).Text, strconv.FormatFloat(100*max(0, *cmp.Or(count, new(0.0)))/longest, 'f', 2, 64)}
	}
	var rows []bucketRow
	for _, d := range buckets {
		label := strings.ReplaceAll(strings.TrimPrefix(d.Metric, prefix), "_", "–") + "%"
		rows = append(rows, bucketRow{label, newBar(d.Base), newBar(d.Head), changeCell(d, d.Base)})
	}
	return rows
}
