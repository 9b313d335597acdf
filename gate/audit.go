package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/snapshot"
)

// PassLoss is what one pass takes from the variables of the source, avoidably or not.
type PassLoss struct {
	Pass      string `json:"pass"`
	Variables int    `json:"variables"`
	// Lines counts the pairs of a variable and a line that still has code.
	Lines int `json:"lines"`
}

// The metrics of an audit, by pass.
const (
	metricLostLines     = "audit.lost_lines"
	metricLostVariables = "audit.variables"
)

// survey is Decide for one compiler. There is no change to blame, so what is wrong fails, what
// is lost avoidably warns, and the verdict is only whether anything was looked at.
func survey(evidence Evidence, policy Policy) Result {
	result := newResult(evidence, policy)
	result.Verdict = Audited
	policy.waive(result.Findings)
	for i, f := range result.Findings {
		l := loss{Finding: f, facts: *cmp.Or(f.Facts, &finding.Facts{})}
		l.rule, _ = policy.Catalog.Rule(f.Rule)
		f.Level, f.Why, f.Remedy = finding.Warn, fmt.Sprintf("%s loses it, though %s.", l.culprit(), avoidableBecause[l.facts.Recovery.Means]), l.remedy()
		if l.lies() {
			f.Level, f.Why = finding.Fail, whyWrong(l)
		}
		if f.Waived != "" {
			f.Level = finding.Note
		}
		result.Findings[i], result.Titles[f.Rule] = f, l.rule.Title
	}
	slices.SortStableFunc(result.Findings, WorstFirst)
	for _, pass := range evidence.Ranking {
		result.Deltas = append(result.Deltas, Delta{Metric: metricLostLines, Pass: pass.Pass, Better: Lower, Head: new(float64(pass.Lines))},
			Delta{Metric: metricLostVariables, Pass: pass.Pass, Better: Lower, Head: new(float64(pass.Variables))})
	}
	if result.Units == 0 && len(result.Unmet) == 0 {
		result.Unmet = []string{nothingMeasured("nothing could be audited", evidence)}
	}
	if len(result.Unmet) > 0 {
		result.Verdict = Error
	}
	return result
}

func whyWrong(l loss) string {
	switch {
	case l.facts.Utility != "":
		return fmt.Sprintf("%s, called by %s, writes an expression that a debugger evaluates at another width or sign.", l.facts.Utility, l.culprit())
	case l.Pass != "":
		return fmt.Sprintf("It first shows after %s.", l.Pass)
	}
	return "No pass is named, since " + cmp.Or(l.facts.IncompleteReason, "it was not traced") + "."
}

// nothingMeasured adds the reason of the first gap, or of the first file that was left out.
func nothingMeasured(text string, evidence Evidence) string {
	for _, gap := range evidence.Gaps {
		if gap.Status != snapshot.Skipped {
			return fmt.Sprintf("%s: %s: %s", text, gap.Unit, gap.Reason)
		}
	}
	for _, f := range evidence.Findings {
		if f.Unit != "" {
			return fmt.Sprintf("%s: %s: %s", text, f.Unit, cmp.Or(f.Summary, f.Message))
		}
	}
	return text
}
