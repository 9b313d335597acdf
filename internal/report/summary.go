package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/snapshot"
)

// The sentences and tables that the text and Markdown reports share.

func shortCommit(commit string) string { return fmt.Sprintf("%.10s", commit) }

func sideName(side gate.Side) string {
	if side.Commit == "" || side.Compiler == "" {
		return side.Compiler + shortCommit(side.Commit)
	}
	return shortCommit(side.Commit) + " (" + side.Compiler + ")"
}

func countUnits(result gate.Result, n int) string {
	if result.HasLit {
		return phrase.Count(n, "run")
	}
	return phrase.Count(n, "file")
}

// scopeSentence says what was compared.
func scopeSentence(result gate.Result) string {
	if result.AllIdle {
		return "Nothing was built."
	}
	if result.Audit {
		return "The compiler is " + sideName(result.Head) + "."
	}
	if result.NoBase != "" {
		return "Head is " + sideName(result.Head) + "."
	}
	text := fmt.Sprintf("%s compared, %d changed", countUnits(result, result.Units), result.Changed)
	if result.LeftOut > 0 {
		text += fmt.Sprintf(", %d left out", result.LeftOut)
	}
	if base, head := sideName(result.Base), sideName(result.Head); base != "" && head != "" {
		text += "; base " + base + ", head " + head
	}
	return text + "."
}

// balanceSentence weighs losses against gains; it is empty if there are neither.
func balanceSentence(result gate.Result) string {
	balance := result.Balance
	if balance.Worse+result.Better == 0 {
		return ""
	}
	text := fmt.Sprintf("Variables: %d available on fewer lines, %d on more.", balance.Worse, result.Better)
	if balance.Unexamined > 0 {
		text += fmt.Sprintf(" %d not traced.", balance.Unexamined)
	}
	if balance.Harmless > 0 {
		text += fmt.Sprintf(" They lose %s through no fault of this change, and gain %d.", phrase.Count(balance.Harmless, "line"), result.Gained.Lines)
	}
	if balance.Unexplained > 0 {
		text += fmt.Sprintf(" Unexplained losses come to %s, where gains and chance allow %d.", phrase.Count(balance.Unexplained, "line"), balance.Allowed)
	}
	return text
}

func gainsSentence(result gate.Result, quote func(string) string) string {
	var gains []string
	for _, gain := range result.Gains[:min(len(result.Gains), 2)] {
		if !gain.Checked {
			continue
		}
		gains = append(gains, fmt.Sprintf("%s (+%s)",
			subject(finding.Finding{Variable: gain.Variable, Function: gain.Function}, quote), phrase.Count(max(1, gain.Lines), "line")))
	}
	if len(gains) == 0 {
		return ""
	}
	return "Most improved: " + strings.Join(gains, ", ") + "."
}

// footnotes say what the numbers leave out, and what they were compared with.
func footnotes(result gate.Result) []string {
	type cause struct {
		status snapshot.Status
		reason string
		units  int
	}
	var order []cause
	measurements := map[cause][]string{}
	var skipped []string
	for _, gap := range result.Gaps {
		if gap.Status == snapshot.Skipped && !gap.HeadOnly {
			skipped = append(skipped, gap.Measurement)
			continue
		}
		key := cause{gap.Status, gap.Reason, gap.Units}
		if gap.Status == snapshot.Failed {
			key.reason = gap.Unit + ": " + gap.Reason
		}
		if measurements[key] == nil {
			order = append(order, key)
		}
		measurements[key] = append(measurements[key], gap.Measurement)
	}
	var notes []string
	for _, key := range order {
		notes = append(notes, fmt.Sprintf("Not measured in %s: %s (%s).", countUnits(result, key.units), strings.Join(measurements[key], ", "), key.reason))
	}
	for _, functions := range result.Functions.NotCompared {
		notes = append(notes, fmt.Sprintf("Not compared: %s (%s).", phrase.Count(functions.Count, "function"), functions.Reason))
	}
	if slices.Sort(skipped); len(skipped) > 0 {
		notes = append(notes, "Skipped where the sides agree: "+strings.Join(slices.Compact(skipped), ", ")+". Add --full to measure everything.")
	}
	if values := result.Values; values != (gate.Values{}) {
		notes = append(notes, fmt.Sprintf("In what differs, the values of %s were checked; %d could not be.", phrase.Count(values.Checked, "variable"), values.Unchecked))
	}
	if len(result.Idle) > 0 && !result.AllIdle {
		notes = append(notes, "This change does not call for the groups "+strings.Join(result.Idle, ", ")+".")
	}
	if baseline := result.Baseline; baseline != nil && baseline.Substitute {
		notes = append(notes, "The baseline is "+shortCommit(baseline.Commit)+", a substitute: base itself has no record.")
	} else if baseline != nil {
		notes = append(notes, "The baseline is "+shortCommit(baseline.Commit)+".")
	}
	if pinned := result.Pinned; pinned != nil {
		notes = append(notes, strings.TrimSpace("Pinned: "+shortCommit(pinned.Commit)+" "+pinned.Label)+".")
	}
	return append(notes, result.Notices...)
}

func moved(delta gate.Delta) bool {
	return delta.Base != nil && delta.Head != nil && *delta.Base != *delta.Head
}

// chosenDeltas returns the headline metrics and the passes that moved most, then
// everything else that moved.
func chosenDeltas(result gate.Result) (main, rest []gate.Delta) {
	const passRows = 4
	var byPass []gate.Delta
	crossed := map[string]bool{}
	for _, f := range result.Findings {
		if f.Rule == gate.RuleThreshold {
			crossed[snapshot.PassKey(f.Subject, f.Pass)] = true
		}
	}
	for _, delta := range result.Deltas {
		switch {
		case delta.Headline || crossed[snapshot.PassKey(delta.Metric, delta.Pass)]:
			main = append(main, delta)
		case !moved(delta):
		case delta.Pass != "":
			byPass = append(byPass, delta)
		default:
			rest = append(rest, delta)
		}
	}
	// Suspect losses come before expected ones, and worse before better.
	harm := func(d gate.Delta) float64 { return -float64(d.Better) * (*d.Head - *d.Base) }
	slices.SortStableFunc(byPass, func(a, b gate.Delta) int { return int(math.Round(harm(b) - harm(a))) })
	shown := 0
	for shown < min(passRows, len(byPass)) && harm(byPass[shown]) > 0 {
		shown++
	}
	return append(main, byPass[:shown]...), append(rest, byPass[shown:]...)
}

// rankingTable has what each pass takes from the source's variables.
func rankingTable(ranking []gate.PassLoss, quote func(string) string) [][]string {
	rows := [][]string{{"pass", "variable-lines lost", "variables"}}
	for _, loss := range ranking {
		rows = append(rows, []string{quote(loss.Pass), strconv.Itoa(loss.Lines), strconv.Itoa(loss.Variables)})
	}
	return rows
}

// deltaTable lays deltas out as a header and rows, leaving out empty columns.
func deltaTable(deltas []gate.Delta, quote func(string) string) [][]string {
	rows := [][]string{{"metric", "pass", "base", "head", "change", "vs baseline", "vs pinned", "trend"}}
	for _, d := range deltas {
		value := func(v *float64) string {
			if v == nil {
				return "n/a"
			}
			return gate.FormatValue(*v, d.Percent)
		}
		row := []string{quote(d.Metric), "", value(d.Base), value(d.Head), change(d, d.Base), change(d, d.Baseline), change(d, d.Pinned), sparkline(d)}
		if d.Pass != "" {
			row[1] = quote(d.Pass)
		}
		rows = append(rows, row)
	}
	for column := len(rows[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return rows
}

// change is head's difference from an earlier value, in points for a percentage.
func change(delta gate.Delta, from *float64) string {
	if from == nil || delta.Head == nil {
		return ""
	}
	difference := *delta.Head - *from
	size := strings.TrimSuffix(gate.FormatValue(math.Abs(difference), delta.Percent), "%")
	switch {
	case difference == 0:
		return "0"
	case difference < 0:
		return "-" + size
	}
	return "+" + size
}

// sparkline draws a metric's recent history, ending with head.
func sparkline(delta gate.Delta) string {
	const points = 12
	if len(delta.Trend) < 2 || delta.Head == nil {
		return ""
	}
	var values []float64
	for _, point := range delta.Trend[max(0, len(delta.Trend)-points+1):] {
		values = append(values, point.Value)
	}
	values = append(values, *delta.Head)
	bars := []rune("▁▂▃▄▅▆▇█")
	low, span := slices.Min(values), slices.Max(values)-slices.Min(values)
	var line []rune
	for _, value := range values {
		height := len(bars) / 2
		if span > 0 && !math.IsInf(span, 0) {
			height = int(math.Round((value - low) / span * float64(len(bars)-1)))
		}
		line = append(line, bars[height])
	}
	return string(line)
}
