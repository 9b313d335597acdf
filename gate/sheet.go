package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/snapshot"
)

// sheet computes any metric, stored or derived, over any part of the corpus.
type sheet struct {
	evidence Evidence
	policy   Policy
	formulas map[string]formula
	// names are the metrics that either side has or the policy defines, and
	// passes and groups are those that either side has.
	names, passes, groups []string
	// members are the names that the catalog declares only as a family.
	members []string
	// The columns. Baseline and pinned are empty where there is no such reference.
	base, head, baseline, pinned column
	history                      []column
}

// column is one commit's totals.
type column struct {
	totals snapshot.Totals
	// measured has the measurements of which a group has any metric.
	measured map[groupMeasurement]bool
}

type groupMeasurement struct{ group, measurement string }

func (s *sheet) column(reference *Reference) column {
	c := column{cmp.Or(reference, &Reference{}).Totals, map[groupMeasurement]bool{}}
	for group, metrics := range c.totals {
		for key := range metrics {
			name, _ := snapshot.SplitKey(key)
			c.measured[groupMeasurement{group, s.metric(name).Measurement}] = true
		}
	}
	return c
}

// maxCells bounds the work of a sheet, which is that of looking up every metric and
// pass of every group at every commit.
const maxCells = 50_000_000

func (s *sheet) checkSize() error {
	if float64(len(s.groups))*float64(len(s.names)+len(s.passes))*float64(len(s.history)+4) > maxCells {
		return fmt.Errorf("%d groups, %d metrics and %d passes are over the limit on a result's size", len(s.groups), len(s.names), len(s.passes))
	}
	return nil
}

// scope is a part of the corpus.
type scope struct {
	groups, passes []string
}

func newSheet(evidence Evidence, policy Policy) *sheet {
	s := &sheet{evidence: evidence, policy: policy, formulas: map[string]formula{}}
	names, passes, groups := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, totals := range []snapshot.Totals{evidence.Base.Totals, evidence.Head.Totals} {
		for group, metrics := range totals {
			groups[group] = true
			for key := range metrics {
				name, pass := snapshot.SplitKey(key)
				names[name], passes[pass] = true, true
			}
		}
	}
	for _, metric := range policy.Catalog.Metrics {
		if !metric.family() {
			s.names = append(s.names, metric.Name)
			delete(names, metric.Name)
		}
	}
	s.members = slices.Sorted(maps.Keys(names))
	s.names = append(s.names, s.members...)
	for _, derived := range policy.Derived {
		// A formula that does not compile leaves its metric without a value.
		if compiled, err := compileFormula(derived.Expression); err == nil {
			s.formulas[derived.Name] = compiled
		}
		s.names = append(s.names, derived.Name)
	}
	delete(passes, "")
	s.passes, s.groups = slices.Sorted(maps.Keys(passes)), slices.Sorted(maps.Keys(groups))
	s.base, s.head = s.column(&Reference{Totals: evidence.Base.Totals}), s.column(&Reference{Totals: evidence.Head.Totals})
	s.baseline, s.pinned = s.column(evidence.Baseline), s.column(evidence.Pinned)
	for _, reference := range evidence.History {
		s.history = append(s.history, s.column(&reference))
	}
	return s
}

func (s *sheet) metric(name string) Metric {
	metric, _ := s.policy.Catalog.Metric(name)
	metric.Name = name
	return metric
}

// operands are the metrics that a metric is computed from, at any depth, with
// the metric itself.
func (s *sheet) operands(name string) []Metric {
	found := []Metric{s.metric(name)}
	for i := 0; i < len(found); i++ {
		for _, operand := range append([]string{found[i].Of, found[i].Per}, s.formulas[found[i].Name].uses...) {
			if operand != "" && !slices.ContainsFunc(found, func(m Metric) bool { return m.Name == operand }) {
				found = append(found, s.metric(operand))
			}
		}
	}
	return found
}

// value is nil where the metric was not measured.
func (s *sheet) value(c column, name string, in scope) *float64 {
	if c.totals == nil {
		return nil
	}
	return s.compute(c, name, in, map[string]*float64{})
}

// compute remembers operands in known, where one that depends on itself stays nil.
func (s *sheet) compute(c column, name string, in scope, known map[string]*float64) *float64 {
	operand := func(operand string) *float64 {
		if _, seen := known[operand]; !seen {
			known[operand] = nil
			known[operand] = s.compute(c, operand, in, known)
		}
		return known[operand]
	}
	if compiled, derived := s.formulas[name]; derived {
		return compiled.evaluate(operand)
	}
	metric := s.metric(name)
	if metric.Percent() {
		of, per := operand(metric.Of), operand(metric.Per)
		if of == nil || per == nil || *per == 0 {
			return nil
		}
		return new(100 * *of / *per)
	}
	keys := []string{name}
	if metric.ByPass {
		keys = keys[:0]
		for _, pass := range in.passes {
			keys = append(keys, snapshot.PassKey(name, pass))
		}
	}
	sum := snapshot.Metrics{}
	for _, group := range in.groups {
		for _, key := range keys {
			if value, present := c.totals[group][key]; present {
				sum.Add(name, value)
			}
		}
	}
	if len(sum) == 0 && !slices.ContainsFunc(in.groups, func(group string) bool { return s.witnessed(metric, c, group) }) {
		return nil
	}
	return new(sum[name])
}

// witnessed reports whether an absent metric is 0 rather than unmeasured.
func (s *sheet) witnessed(metric Metric, c column, group string) bool {
	if metric.Witness == "" {
		return metric.Measurement != "" && c.measured[groupMeasurement{group, metric.Measurement}]
	}
	// A member of a family that either side has is known to be counted.
	_, member := slices.BinarySearch(s.members, metric.Name)
	return c.totals[group][metric.Witness] > 0 || member
}

// hole returns a gap that leaves the metric's totals short of the corpus. What
// is unsupported is missing from stored totals too, and so is no hole.
func (s *sheet) hole(name string) *Gap {
	for _, operand := range s.operands(name) {
		for i, gap := range s.evidence.Gaps {
			if gap.Measurement == operand.Measurement && gap.Status != snapshot.Unsupported {
				return &s.evidence.Gaps[i]
			}
		}
	}
	return nil
}

func (s *sheet) deltas() []Delta {
	var deltas []Delta
	add := func(name, pass string, in scope) {
		metric := s.metric(name)
		delta := Delta{Metric: name, Pass: pass, Percent: metric.Percent(), Better: metric.Better, Headline: metric.Headline && pass == "",
			Base: s.value(s.base, name, in), Head: s.value(s.head, name, in)}
		if delta.Base == nil && delta.Head == nil {
			return
		}
		if s.hole(name) == nil {
			s.addStored(&delta, in)
		}
		deltas = append(deltas, delta)
	}
	for _, name := range s.names {
		add(name, "", scope{s.groups, s.passes})
	}
	byPass := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return !s.metric(name).ByPass })
	for _, pass := range s.passes {
		for _, name := range byPass {
			add(name, pass, scope{s.groups, []string{pass}})
		}
	}
	return deltas
}

func (s *sheet) addStored(delta *Delta, in scope) {
	delta.Baseline, delta.Pinned = s.value(s.baseline, delta.Metric, in), s.value(s.pinned, delta.Metric, in)
	for i := 0; delta.Pass == "" && i < len(s.history); i++ {
		if value := s.value(s.history[i], delta.Metric, in); value != nil {
			delta.Trend = append(delta.Trend, TrendPoint{s.evidence.History[i].Commit, *value})
		}
	}
}

// Values computes every metric of one set of totals, as the Head of a Delta.
func (p Policy) Values(totals snapshot.Totals) []Delta {
	return newSheet(Evidence{Head: Side{Totals: totals}}, p).deltas()
}
