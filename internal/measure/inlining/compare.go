package inlining

import (
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
)

func compare(base, head *Detail) measure.Difference {
	sides := map[Site][2]Decision{}
	for i, detail := range []*Detail{base, head} {
		for _, decision := range detail.Decisions {
			pair := sides[decision.Site]
			pair[i] = decision
			sides[decision.Site] = pair
		}
	}
	var difference measure.Difference
	for _, site := range slices.SortedFunc(maps.Keys(sides), compareSites) {
		if f, changed := describeChange(site, sides[site][0], sides[site][1]); changed {
			difference.Findings = append(difference.Findings, f)
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(base.Samples)) {
		if had, has := base.Samples[symbol], head.Samples[symbol]; has < had {
			difference.Findings = append(difference.Findings, finding.Finding{Rule: RuleSamplesLost, Symbol: symbol, Function: objfile.Demangle(symbol),
				Lost: had - has, Had: had, Message: fmt.Sprintf("%d samples are applied, where base applies %d", has, had)})
		}
	}
	return difference
}

// describeChange passes over an ordinary call that only one side saw: that follows
// from another decision, which is reported.
func describeChange(site Site, before, after Decision) (finding.Finding, bool) {
	wasHot, isHot := before.Taken && before.Pass == hotInliner, after.Taken && after.Pass == hotInliner
	caller, callee := objfile.Demangle(site.Caller), objfile.Demangle(site.Callee)
	f := finding.Finding{Rule: RuleChanged, Symbol: site.Callee, Function: callee, Hosts: []string{site.Caller},
		Subject: fmt.Sprintf("%s:%d", site.Caller, site.Column), File: site.File, Line: site.Line, Pass: before.Pass}
	if after.Taken && !wasHot {
		f.Pass = after.Pass
	}
	switch {
	case site.Indirect && after.Taken && !before.Taken:
		f.Message = "the indirect call in " + caller + " is now promoted to " + callee
	case site.Indirect && before.Taken && !after.Taken:
		f.Message = "the indirect call in " + caller + " is no longer promoted to " + callee
	case wasHot && !isHot:
		f.Message = "the hot call from " + caller + " to " + callee + " is no longer inlined by the profile"
	case before.Taken == after.Taken || !isHot && (before.Pass == "" || after.Pass == ""):
		return f, false
	case after.Taken:
		f.Message = callee + " is now inlined into " + caller
	default:
		f.Message = callee + " is no longer inlined into " + caller
	}
	if before.Grounds != "" && after.Grounds != "" {
		f.Message += fmt.Sprintf(" (%s; base had %s)", after.Grounds, before.Grounds)
	}
	return f, true
}
