package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
)

// CSV writes a header and rows so that a spreadsheet runs none of it.
func CSV(w io.Writer, rows [][]string) error {
	writer := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if _, err := strconv.ParseFloat(cell, 64); err != nil || strings.Trim(cell, "-.0123456789") != "" {
				cell = escape.Cell(cell)
			}
			cells[i] = cell
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

// Number is a value in full for an export, and empty if it was not measured.
func Number(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

// FindingRows is a header and a row for each finding.
func FindingRows(result gate.Result) [][]string {
	nonZero := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	rows := [][]string{{"level", "rule", "group", "unit", "file", "line", "function", "variable", "pass", "origin", "same_code", "lost", "had", "lines", "message", "waived"}}
	for _, f := range result.Findings {
		lines := make([]string, len(f.Lines))
		for i, line := range f.Lines {
			lines[i] = strconv.Itoa(line)
		}
		rows = append(rows, []string{string(f.Level), f.Rule, f.Group, f.Unit, f.File, nonZero(f.Line), f.Function, f.Variable, f.Pass,
			string(f.Origin), strconv.FormatBool(f.SameCode), nonZero(f.Lost), nonZero(f.Had), strings.Join(lines, " "), f.Message, f.Waived})
	}
	return rows
}

// MetricRows is a header and a row for each metric of the whole corpus.
func MetricRows(result gate.Result) [][]string { return deltaRows(result.Deltas, false) }

// PassRows is a header and a row for each pass's share of each metric.
func PassRows(result gate.Result) [][]string { return deltaRows(result.Deltas, true) }

func deltaRows(deltas []gate.Delta, byPass bool) [][]string {
	rows := [][]string{{"pass", "metric", "base", "head", "change", "baseline", "pinned"}}
	for _, d := range deltas {
		if (d.Pass != "") == byPass {
			rows = append(rows, []string{d.Pass, d.Metric, Number(d.Base), Number(d.Head), Number(changeCell(d, d.Base).Value), Number(d.Baseline), Number(d.Pinned)})
		}
	}
	for i := 0; !byPass && i < len(rows); i++ {
		rows[i] = rows[i][1:]
	}
	return rows
}

// TrendRows is a header and a row for each metric at each stored commit.
func TrendRows(result gate.Result) [][]string {
	subjects := commitSubjects(result)
	rows := [][]string{{"metric", "commit", "value", "subject"}}
	for _, d := range result.Deltas {
		for _, point := range d.Trend {
			rows = append(rows, []string{d.Metric, point.Commit, Number(&point.Value), subjects[point.Commit]})
		}
	}
	return rows
}
