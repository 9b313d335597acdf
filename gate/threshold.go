package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/digate/digate/finding"
)

// tolerance absorbs rounding in sums and ratios, so that a change of exactly
// the allowed amount passes.
const tolerance = 1e-9

// NeedsFullRun reports whether a threshold names a metric whose totals a run
// that skips unchanged code would not have.
func (p Policy) NeedsFullRun() bool {
	s := newSheet(Evidence{}, p)
	for _, threshold := range slices.Concat(p.Thresholds, p.Proposed) {
		for _, name := range s.named(threshold) {
			if threshold.Level != finding.Off && slices.ContainsFunc(s.operands(name), func(m Metric) bool { return m.Selective }) {
				return true
			}
		}
	}
	return false
}

// named lists the metrics that a threshold applies to. A glob takes only the
// metrics that can have a pass if the threshold has one.
func (s *sheet) named(threshold Threshold) []string {
	if !isGlob(threshold.Metric) {
		return []string{threshold.Metric}
	}
	return slices.DeleteFunc(slices.Clone(s.names), func(name string) bool {
		return !selects(threshold.Metric, name) || threshold.Pass != "" && !s.metric(name).ByPass
	})
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// check applies the thresholds. It returns those that were crossed, and why
// others could not be applied.
func (s *sheet) check() (crossed []finding.Finding, unmet []string) {
	for _, threshold := range s.policy.Thresholds {
		selected := func(group string) bool { return selects(threshold.Group, group) }
		measured := slices.ContainsFunc(s.groups, selected)
		if threshold.Level == finding.Off || threshold.Group != "" && !measured && slices.ContainsFunc(s.evidence.Idle, selected) {
			continue
		}
		names := s.named(threshold)
		if len(names) == 0 && !s.familyMeasured(threshold.Metric) {
			unmet = append(unmet, s.whyMissing(threshold.Metric))
		}
		if threshold.Group != "" && !measured {
			unmet = append(unmet, fmt.Sprintf("a threshold names the group %q, of which nothing was measured", threshold.Group))
			continue
		}
		for _, name := range names {
			for _, part := range s.parts(threshold, name) {
				head := s.value(s.head, name, part.scope)
				if head == nil || s.hole(name) != nil {
					unmet = append(unmet, s.whyMissing(name))
					continue
				}
				findings, applied := s.apply(threshold, name, part, *head)
				if !applied {
					unmet = append(unmet, s.whyMissing(name))
				}
				crossed = append(crossed, findings...)
				unmet = append(unmet, s.listMissingReferences(threshold, name, part.scope)...)
			}
		}
	}
	unmet = append(unmet, s.unknownPasses()...)
	slices.Sort(unmet)
	return crossed, slices.Compact(unmet)
}

// unknownPasses reports the thresholds that select no pass, and so could never be
// crossed. It reads head's, so that a change can mend a mistake but not add one.
func (s *sheet) unknownPasses() (unmet []string) {
	known := slices.Concat(s.evidence.Passes, s.passes)
	if len(known) == 0 || s.evidence.NoBase != "" {
		return nil
	}
	for _, threshold := range s.policy.Proposed {
		if threshold.Pass == "" || threshold.Level == finding.Off || slices.ContainsFunc(known, func(pass string) bool { return selects(threshold.Pass, pass) }) {
			continue
		}
		distance := func(pass string) int {
			return levenshtein.ComputeDistance(fmt.Sprintf("%.80s", threshold.Pass), fmt.Sprintf("%.80s", pass))
		}
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
		unmet = append(unmet, fmt.Sprintf("a threshold names the pass %q, which ran on neither side; did you mean %q?", threshold.Pass, nearest))
	}
	return unmet
}

// familyMeasured reports whether a glob matches nothing only because all its
// metrics are 0.
func (s *sheet) familyMeasured(glob string) bool {
	return s.value(s.head, glob, scope{s.groups, s.passes}) != nil
}

func (s *sheet) whyMissing(name string) string {
	message := fmt.Sprintf("a threshold names %s, which was not measured", name)
	for _, operand := range s.operands(name) {
		for _, gap := range s.evidence.Gaps {
			if gap.Measurement == operand.Measurement {
				return message + ": " + gap.Reason
			}
		}
		if operand.Remedy != "" {
			return message + ": " + operand.Remedy
		}
	}
	return message
}

// part is a scope with the group and pass that name it, if it has just one.
type part struct {
	scope
	group, pass string
}

// parts lists the scopes in which a threshold applies to a metric, leaving out
// whatever a more specific threshold has taken over.
func (s *sheet) parts(threshold Threshold, name string) []part {
	var rivals []*Threshold
	for i, rival := range s.policy.Thresholds {
		if (rival.Group != threshold.Group || rival.Pass != threshold.Pass) && selects(rival.Metric, name) {
			rivals = append(rivals, &s.policy.Thresholds[i])
		}
	}
	groupTaken := func(group string) bool {
		return slices.ContainsFunc(rivals, func(t *Threshold) bool {
			return t.Pass == threshold.Pass && narrower(t.Group, threshold.Group, group)
		})
	}
	var parts []part
	for _, groups := range split(threshold.Group, s.groups, groupTaken) {
		passTaken := func(pass string) bool {
			return slices.ContainsFunc(rivals, func(t *Threshold) bool {
				coversGroups := !slices.ContainsFunc(groups, func(group string) bool { return !selects(t.Group, group) })
				return coversGroups && narrower(t.Pass, threshold.Pass, pass)
			})
		}
		passSets := [][]string{s.passes}
		if s.metric(name).ByPass && len(s.passes) > 0 {
			passSets = split(threshold.Pass, s.passes, passTaken)
		}
		for _, passes := range passSets {
			found := part{scope: scope{groups, passes}}
			if threshold.Group != "" {
				found.group = groups[0]
			}
			if threshold.Pass != "" && len(passes) > 0 {
				found.pass = passes[0]
			}
			parts = append(parts, found)
		}
	}
	return parts
}

// narrower reports whether rival selects name more specifically than own does:
// a name beats a glob, and a glob beats nothing.
func narrower(rival, own, name string) bool {
	return rival != "" && selects(rival, name) && (own == "" || isGlob(own) && !isGlob(rival))
}

// split returns the free names as one set if there is no selector, and each
// selected one as a set of its own otherwise.
func split(selector string, names []string, taken func(string) bool) [][]string {
	if selector != "" && !isGlob(selector) {
		return [][]string{{selector}}
	}
	free := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !selects(selector, name) || taken(name) })
	size := 1
	if selector == "" {
		size = max(1, len(free))
	}
	return slices.Collect(slices.Chunk(free, size))
}

// apply checks head's value against one threshold in one part. It cannot be
// applied if a change is limited and base has no value.
func (s *sheet) apply(threshold Threshold, name string, in part, head float64) (crossed []finding.Finding, applied bool) {
	percent := s.metric(name).Percent()
	show := func(value float64) string { return FormatValue(value, percent) }
	level := cmp.Or(threshold.Level, finding.Fail)
	report := func(level finding.Level, format string, args ...any) {
		subject := name
		if in.group != "" {
			subject += " in group " + in.group
		}
		crossed = append(crossed, finding.Finding{Rule: RuleThreshold, Level: level, Group: in.group, Pass: in.pass, Subject: name,
			Message: subject + " " + fmt.Sprintf(format, args...)})
	}
	if threshold.Min != nil && head < *threshold.Min-tolerance {
		report(level, "is %s, below the floor of %s", show(head), show(*threshold.Min))
	}
	if threshold.Max != nil && head > *threshold.Max+tolerance {
		report(level, "is %s, above the ceiling of %s", show(head), show(*threshold.Max))
	}
	if threshold.MaxDrop == nil && threshold.MaxRise == nil {
		return crossed, true
	}
	base := s.value(s.base, name, in.scope)
	if base == nil {
		return crossed, s.evidence.NoBase != ""
	}
	against := threshold.Against
	if len(against) == 0 {
		against = []Comparand{AgainstBase, AgainstBaseline}
	}
	for _, comparand := range against {
		earlier := s.earlier(comparand, name, in.scope)
		if earlier == nil || comparand == AgainstBaseline && *earlier == *base && slices.Contains(against, AgainstBase) {
			continue
		}
		limit, verb, sign := threshold.MaxRise, "rose", 1.0
		if head < *earlier {
			limit, verb, sign = threshold.MaxDrop, "fell", -1
		}
		if limit == nil || sign*(head-*earlier) <= limit.allows(*earlier, percent)+tolerance {
			continue
		}
		change := fmt.Sprintf("%s from %s (%s) to %s; the limit is %s", verb, show(*earlier), comparand, show(head), limit.describe(percent))
		if sign*(head-*base) > tolerance {
			report(level, "%s", change)
		} else {
			report(finding.Note, "%s, but this change inherited that", change)
		}
	}
	return crossed, true
}

// listMissingReferences describes each stored reference that threshold requires and that has
// no value for the metric name. The baseline is optional if base is a comparand too, since
// it is only a record of base or of a near ancestor.
func (s *sheet) listMissingReferences(threshold Threshold, name string, in scope) (unmet []string) {
	if threshold.MaxDrop == nil && threshold.MaxRise == nil || s.evidence.NoBase != "" {
		return nil
	}
	for _, comparand := range threshold.Against {
		if s.earlier(comparand, name, in) != nil {
			continue
		}
		switch {
		case comparand == AgainstPinned:
			unmet = append(unmet, fmt.Sprintf("a threshold compares %s with the pinned commit, but no pinned record has it for this corpus and target", name))
		case comparand == AgainstBaseline && !slices.Contains(threshold.Against, AgainstBase):
			unmet = append(unmet, fmt.Sprintf("a threshold compares %s with the baseline, but no stored record has it for this corpus and target", name))
		}
	}
	return unmet
}

// earlier is nil where there is no such reference yet, or it lacks the metric.
func (s *sheet) earlier(comparand Comparand, name string, in scope) *float64 {
	return s.value(map[Comparand]column{AgainstBase: s.base, AgainstBaseline: s.baseline, AgainstPinned: s.pinned}[comparand], name, in)
}

func (a Amount) allows(earlier float64, percentMetric bool) float64 {
	if a.Percent && !percentMetric {
		return math.Abs(earlier) * a.Value / 100
	}
	return a.Value
}

func (a Amount) describe(percentMetric bool) string {
	number := strconv.FormatFloat(a.Value, 'f', -1, 64)
	switch {
	case percentMetric:
		return number + " points"
	case a.Percent:
		return number + "%"
	}
	return number
}

// FormatValue writes a metric's value as every report shows it.
func FormatValue(value float64, percent bool) string {
	switch {
	case percent:
		return strconv.FormatFloat(value, 'f', 2, 64) + "%"
	case value == math.Trunc(value):
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}
