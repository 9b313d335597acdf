package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
)

// Decide judges evidence. Levels already on the findings are ignored, so the
// evidence of a saved result can be judged again.
func Decide(evidence Evidence, policy Policy) Result {
	if evidence.Audit {
		return survey(evidence, policy)
	}
	result := newResult(evidence, policy)
	if evidence.NoBase != "" {
		result.Findings = append(result.Findings, finding.Finding{Rule: RuleNoBase, Message: evidence.NoBase})
	}
	var crossed []finding.Finding
	sheet := newSheet(evidence, policy)
	if err := sheet.checkSize(); err != nil {
		result.Unmet = append(result.Unmet, err.Error())
	} else if len(evidence.Errors) == 0 {
		result.Deltas = sheet.deltas()
		var unmet []string
		crossed, unmet = sheet.check()
		result.Unmet = slices.Concat(result.Unmet, unmet, missingInHead(evidence))
	}
	result.Findings = append(result.Findings, crossed...)
	waiverFindings := policy.waive(result.Findings)
	result.Balance = policy.Judge(result.Findings, evidence.Gained)
	result.Findings = append(result.Findings, result.Balance.netLoss(evidence.Gained)...)
	if len(evidence.Errors) == 0 && !evidence.AllIdle {
		result.Findings = append(result.Findings, waiverFindings...)
	}
	for i, f := range result.Findings {
		rule, _ := policy.Catalog.Rule(f.Rule)
		result.Titles[f.Rule] = rule.Title
		result.Findings[i].Level = policy.level(f, rule)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Level == finding.Off })
	slices.SortStableFunc(result.Findings, WorstFirst)
	result.conclude(policy.Accepted)
	return result
}

func missingInHead(evidence Evidence) []string {
	var reasons []string
	for _, gap := range evidence.Gaps {
		if gap.HeadOnly {
			reasons = append(reasons, fmt.Sprintf("%s was not measured in head for %s: %s", gap.Measurement, gap.Unit, gap.Reason))
		}
	}
	return reasons
}

// conclude sets the verdict. A proven regression outranks a gap elsewhere.
func (r *Result) conclude(accepted bool) {
	has := func(level finding.Level) bool {
		return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Level == level })
	}
	if r.Units == 0 && !r.AllIdle && len(r.Unmet) == 0 && !has(finding.Fail) {
		r.Unmet = append(r.Unmet, nothingMeasured("nothing was measured on both sides", r.Evidence))
	}
	switch {
	case has(finding.Fail) && !accepted && len(r.Errors) == 0:
		r.Verdict = Regressed
	case len(r.Unmet) > 0:
		r.Verdict = Error
	case has(finding.Fail):
		r.Verdict, r.Accepted = Warned, true
	case has(finding.Warn):
		r.Verdict = Warned
	default:
		r.Verdict = Passed
	}
}

// Judge gives each finding the level, origin and reason that its rule and the table
// do, before the configuration has its say.
func (p Policy) Judge(findings []finding.Finding, gained Tally) Balance {
	losses := make([]loss, len(findings))
	// examined says whether all of each stratum's sample is harmless.
	examined := map[stratum]bool{}
	for i, f := range findings {
		losses[i] = loss{Finding: f, facts: *cmp.Or(f.Facts, &finding.Facts{})}
		losses[i].rule, _ = p.Catalog.Rule(f.Rule)
		if allHarmless, seen := examined[getStratum(f)]; losses[i].facts.Sampled {
			examined[getStratum(f)] = losses[i].standing() == harmless && (allHarmless || !seen)
		}
	}
	for i, l := range losses {
		losses[i].clearedBySample = l.Facts == nil && examined[getStratum(l.Finding)]
	}
	balance := weigh(losses, gained)
	for i, l := range losses {
		if l.Rule == RuleThreshold {
			continue
		}
		l.outweighs = balance.Unexplained > balance.Allowed
		row, f := l.row(), &findings[i]
		f.Level, f.Origin, f.Why, f.Remedy = finding.Note, row.origin, cmp.Or(l.facts.Account, row.why(l), l.rule.Why), ""
		if row.blames {
			f.Level, f.Remedy = l.rule.Level, cmp.Or(l.remedy(), l.rule.Remedy, lookCloser)
		}
		if l.Facts == nil && f.Origin == finding.Unknown {
			f.Origin = ""
		}
	}
	return balance
}

// level applies waivers and the configured level. That caps what the table or a
// threshold gave, and replaces a fixed one.
func (p Policy) level(f finding.Finding, rule Rule) finding.Level {
	chosen, overridden := p.Rules[f.Rule]
	switch {
	case f.Waived != "":
		return finding.Note
	case rule.Basis == Fixed && f.Rule != RuleThreshold && f.Origin != finding.Exposed:
		return cmp.Or(chosen, rule.Level)
	case overridden && chosen.Rank() > f.Level.Rank():
		return chosen
	}
	return f.Level
}

// WorstFirst orders findings by level, then certainty, then size, and is total
// over distinct findings.
func WorstFirst(a, b finding.Finding) int {
	doubt := func(f finding.Finding) int {
		return slices.Index([]finding.Origin{finding.Introduced, finding.Unknown, "", finding.Unavoidable, finding.Exposed, finding.ByPolicy, finding.Fix}, f.Origin)
	}
	return cmp.Or(
		cmp.Compare(a.Level.Rank(), b.Level.Rank()),
		cmp.Compare(doubt(a), doubt(b)),
		cmp.Compare(b.Severity(), a.Severity()),
		cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Symbol, b.Symbol),
		cmp.Compare(a.Line, b.Line), cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message),
	)
}
