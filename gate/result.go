package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
)

// ResultVersion is the version of the result's JSON form.
const ResultVersion = 1

// Verdict is the gate's answer.
type Verdict string

// The verdicts.
const (
	Passed    Verdict = "pass"
	Warned    Verdict = "warn"
	Regressed Verdict = "fail"
	// Audited is for the findings of one compiler, which neither passes nor fails.
	Audited Verdict = "audit"
	// Error means that the two sides could not be compared.
	Error Verdict = "error"
)

// Result is judged evidence: the one model behind every report.
type Result struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Evidence has its findings levelled and sorted, worst first.
	Evidence
	// Unmet says why the verdict is Error.
	Unmet []string `json:"could_not_compare,omitempty"`
	// Accepted means that a maintainer let failing findings through.
	Accepted bool    `json:"accepted,omitempty"`
	Balance  Balance `json:"balance"`
	// Titles has the title of each rule that has findings.
	Titles map[string]string `json:"titles,omitempty"`
	// Deltas has every metric over the whole corpus, then each pass's share.
	Deltas []Delta `json:"deltas,omitempty"`
}

// newResult copies evidence without the effects of any earlier decision, and moves the
// findings that policy does not judge to Unjudged.
func newResult(evidence Evidence, policy Policy) Result {
	result := Result{Version: ResultVersion, Evidence: evidence, Unmet: slices.Clone(evidence.Errors), Titles: map[string]string{}}
	result.Findings, result.Unjudged = []finding.Finding{}, nil
	for _, f := range slices.Concat(evidence.Findings, evidence.Unjudged) {
		if _, isFromPolicy := (Catalog{Rules: PolicyRules}).Rule(f.Rule); isFromPolicy {
			continue
		}
		f.Level, f.Origin, f.Why, f.Remedy, f.Waived = "", "", "", "", ""
		_, isKnown := policy.Catalog.Rule(f.Rule)
		switch {
		case policy.Rules[f.Rule] == finding.Off:
			f.Level = finding.Off
			result.Unjudged = append(result.Unjudged, f)
		case !isKnown:
			result.Unjudged = append(result.Unjudged, f)
			result.Unmet = append(result.Unmet, fmt.Sprintf("the rule %q is unknown to this version of digate", f.Rule))
		default:
			result.Findings = append(result.Findings, f)
		}
	}
	result.Gains = selectLargestGains(evidence.Gains)
	var caveats []string
	for _, caveat := range evidence.Caveats {
		caveats = append(caveats, fmt.Sprintf("%s, as in %s.", caveat.Text, caveat.Unit))
	}
	result.Caveats, result.Notices = nil, slices.Concat(caveats, evidence.Notices)
	return result
}

// maxListedGains is the length limit of Result.Gains.
const maxListedGains = 10

// selectLargestGains returns up to maxListedGains of gains: the checked ones first, and
// then in descending order of lines.
func selectLargestGains(gains []Gain) []Gain {
	sorted := slices.SortedStableFunc(slices.Values(gains), func(a, b Gain) int {
		switch {
		case a.Checked == b.Checked:
			return cmp.Compare(b.Lines, a.Lines)
		case a.Checked:
			return -1
		}
		return 1
	})
	return sorted[:min(len(sorted), maxListedGains)]
}

// Delta is one metric on each side. A value that was not measured is nil.
type Delta struct {
	Metric   string    `json:"metric"`
	Pass     string    `json:"pass,omitempty"`
	Percent  bool      `json:"percent,omitempty"`
	Better   Direction `json:"better,omitempty"`
	Headline bool      `json:"headline,omitempty"`
	Base     *float64  `json:"base,omitempty"`
	Head     *float64  `json:"head,omitempty"`
	Baseline *float64  `json:"baseline,omitempty"`
	Pinned   *float64  `json:"pinned,omitempty"`
	// Trend is the metric at each commit of the history that has it.
	Trend []TrendPoint `json:"trend,omitempty"`
}

// TrendPoint is a metric's value at one stored commit.
type TrendPoint struct {
	Commit string  `json:"commit"`
	Value  float64 `json:"value"`
}
