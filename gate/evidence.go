// Package gate turns the evidence of a comparison into a verdict.
//
// Decide is pure: a saved Result keeps its Evidence, so the verdict can be
// recomputed under another Policy with no compiler at hand.
package gate

import (
	"github.com/digate/digate/finding"
	"github.com/digate/digate/snapshot"
)

// Evidence is everything a comparison found, before any judgement.
type Evidence struct {
	// Findings come without levels; Decide gives them.
	Findings []finding.Finding `json:"findings"`
	// Unjudged are the findings that Decide left out, because their rule is off or unknown.
	// Deciding again under another policy restores them.
	Unjudged []finding.Finding `json:"unjudged_findings,omitempty"`
	Base     Side              `json:"base"`
	Head     Side              `json:"head"`
	// Audit means that head was looked at alone, and Ranking is then what each of its passes loses.
	Audit   bool       `json:"audit,omitempty"`
	Ranking []PassLoss `json:"ranking,omitempty"`
	// Configuration names this run among several that share one comment.
	Configuration string `json:"configuration,omitempty"`
	// Units counts the units that were compared, and Changed those among them
	// whose output differs.
	Units   int `json:"units"`
	Changed int `json:"changed_units"`
	// LeftOut counts the units that a side does not compile, and that are
	// therefore in neither side's totals.
	LeftOut int `json:"left_out_units,omitempty"`
	// HasLit means that some units are runs in lit tests, and not files.
	HasLit bool `json:"has_lit,omitempty"`
	// Functions accounts for the functions of those runs.
	Functions FunctionCounts `json:"lit_functions,omitzero"`
	// Idle names the corpus groups that the change does not call for. If that is all
	// of them, nothing was built.
	Idle    []string `json:"idle_groups,omitempty"`
	AllIdle bool     `json:"all_idle,omitempty"`
	// Unexercised lists the changed files that hold a pass, if no output differs.
	Unexercised []string `json:"unexercised,omitempty"`
	// Passes names every pass that was measured, even if it lost nothing.
	Passes []string `json:"passes_measured,omitempty"`
	// Better counts the variables that gained coverage. Gains lists them, though a
	// Result keeps only the largest, and Gained sums them all.
	Better int    `json:"better"`
	Gains  []Gain `json:"gains,omitempty"`
	Gained Tally  `json:"gained,omitzero"`
	Values Values `json:"values,omitzero"`
	// Baseline is the stored snapshot nearest to base, and Pinned the one that
	// drift is measured from.
	Baseline *Reference `json:"baseline,omitempty"`
	Pinned   *Reference `json:"pinned,omitempty"`
	// History has recent stored commits, oldest first, for trends.
	History []Reference `json:"history,omitempty"`
	Gaps    []Gap       `json:"not_measured,omitempty"`
	// Errors are reasons why the sides could not be compared, such as a failed
	// build. Any of them makes the verdict Error.
	Errors []string `json:"errors,omitempty"`
	// NoBase says why head was measured alone, as when a change first brings the
	// means of building a compiler.
	NoBase string `json:"no_base,omitempty"`
	// Alerts go at the top of a report, such as a change to the thresholds, and
	// Notices at its foot, such as there being no baseline yet.
	Alerts  []string `json:"alerts,omitempty"`
	Notices []string `json:"notices,omitempty"`
	// Caveats become Notices in a Result.
	Caveats []Caveat `json:"-"`
	// Reproduce is the command that repeats the comparison at the desk.
	Reproduce []string `json:"reproduce,omitempty"`
}

// Caveat is a way in which the comparison of some units was incomplete.
type Caveat struct {
	Text string
	// Unit is the first unit to which it applies.
	Unit string
}

// Side is one of the two compilers, with its totals over the units that both
// sides measured.
type Side struct {
	Commit   string          `json:"commit,omitempty"`
	Compiler string          `json:"compiler,omitempty"`
	Totals   snapshot.Totals `json:"totals,omitempty"`
}

// Reference is the stored metrics of one commit.
type Reference struct {
	Commit string `json:"commit"`
	// Label is a pin's name or a commit's subject.
	Label string `json:"label,omitempty"`
	// Substitute marks an ancestor that stands in for a base with no record.
	Substitute bool            `json:"substitute,omitempty"`
	Totals     snapshot.Totals `json:"totals"`
}

// Gain is a variable that became available on more lines.
type Gain struct {
	Unit     string `json:"unit"`
	Function string `json:"function,omitempty"`
	Variable string `json:"variable"`
	Lines    int    `json:"lines"`
	// Checked means that its values were compared with the truth.
	Checked bool `json:"checked,omitempty"`
}

// Values counts the variables, in what differs, whose values could and could not be compared
// with the truth.
type Values struct {
	Checked   int `json:"checked"`
	Unchecked int `json:"unchecked"`
}

// Gap is a measurement that is missing from the totals, wholly or in part.
type Gap struct {
	Measurement string          `json:"measurement"`
	Status      snapshot.Status `json:"status"`
	Reason      string          `json:"reason"`
	// Units is how many units lack it, and Unit is the first of them.
	Units int    `json:"units"`
	Unit  string `json:"unit,omitempty"`
	// HeadOnly means that head lacks the measurement, and base has no such excuse.
	HeadOnly bool `json:"head_only,omitempty"`
}
