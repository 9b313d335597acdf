package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ianlancetaylor/demangle"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/textutil/glob"
)

// waive marks the findings that a waiver accepts, and returns findings for the
// waivers that have expired or match nothing.
func (p Policy) waive(findings []finding.Finding) []finding.Finding {
	var stale []finding.Finding
	for _, waiver := range p.Waivers {
		if waiver.IsExpired(p.Today) {
			stale = append(stale, finding.Finding{Rule: RuleWaiverExpired,
				Message: fmt.Sprintf("the waiver for %s expired on %s", waiver, waiver.Expires.Format(time.DateOnly))})
			continue
		}
		used := false
		for i := range findings {
			// A change cannot lift the thresholds that it is held to.
			if waiver.Matches(findings[i]) && (!waiver.Added || findings[i].Rule != RuleThreshold) {
				findings[i].Waived, used = waiver.Reason, true
			}
		}
		if !used {
			stale = append(stale, finding.Finding{Rule: RuleWaiverUnused, Message: fmt.Sprintf("the waiver for %s matches nothing", waiver)})
		}
	}
	return stale
}

// IsExpired reports whether today is after the last day on which the waiver applies.
func (w Waiver) IsExpired(today time.Time) bool {
	return !w.Expires.IsZero() && today.Format(time.DateOnly) > w.Expires.Format(time.DateOnly)
}

// Matches reports whether the waiver's globs select a finding. A function can be
// given with or without its parameters, or by its linkage name.
func (w Waiver) Matches(f finding.Finding) bool {
	if !selects(w.Rule, f.Rule) || !selects(w.File, f.File, f.Unit) || !selectsName(w.Pass, f.Pass) || !selectsName(w.Variable, f.Variable) {
		return false
	}
	return w.Function == "" || selectsName(w.Function, listFunctionNames(f)...)
}

// listFunctionNames returns the spellings of f's function: its symbol, its full name, and
// that name up to each parameter list, which for a lambda includes its enclosing function.
func listFunctionNames(f finding.Finding) []string {
	names := []string{f.Symbol, f.Function}
	depth := 0
	for index, character := range f.Function {
		switch character {
		case '(':
			// After a separator, as in "(anonymous namespace)" or Go's "p.(*T).M", it starts a scope.
			if depth == 0 && index > 0 && !strings.ContainsRune(":. ", rune(f.Function[index-1])) {
				names = append(names, f.Function[:index])
			}
			depth++
		case ')':
			depth--
		}
	}
	// The full name of a template instance starts with its return type.
	const maxSymbolLength, log2MaxLength = 16 << 10, 12
	if len(f.Symbol) <= maxSymbolLength {
		names = append(names, demangle.Filter(f.Symbol, demangle.NoParams, demangle.MaxLength(log2MaxLength)))
	}
	return names
}

// selectsName is selects for names that are not paths.
func selectsName(pattern string, names ...string) bool {
	return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return name != "" && glob.MatchName(pattern, name) })
}

// selects reports whether a pattern, if there is one, matches any of the names.
func selects(pattern string, names ...string) bool {
	return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return name != "" && glob.Match(pattern, name) })
}

// String lists what the waiver selects.
func (w Waiver) String() string {
	var parts []string
	for _, field := range [][2]string{{"rule", w.Rule}, {"pass", w.Pass}, {"function", w.Function}, {"variable", w.Variable}, {"file", w.File}} {
		if field[1] != "" {
			parts = append(parts, field[0]+" "+field[1])
		}
	}
	return strings.Join(parts, ", ")
}
