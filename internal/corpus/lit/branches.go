package lit

import (
	"regexp"
	"slices"
	"strings"
)

// Both sides of a comparison must have the same runs, whatever their features. So a script is
// interpreted once for each truth assignment of its %if expressions, and each run gets the
// condition under which lit would execute it.

// Limits on the expressions that are enumerated, and on the bytes of script that are interpreted in all.
const (
	maxExpressions      = 10
	maxInterpretedBytes = 8 << 20
)

// assignment has bit i set if expression i is true.
type assignment uint

func (a assignment) isTrue(index int) bool { return index >= 0 && a&(1<<index) != 0 }

var (
	ifPattern = regexp.MustCompile(`%if ([^%]*)%\{`)
	// branchToken matches an escaped percent sign, the start of a %if, and the end of a branch.
	branchToken = regexp.MustCompile(`%%|` + ifPattern.String() + `|%\}(\s*%else\s*%\{)?`)
)

// expandConditionals replaces each "%if EXPRESSION %{ ... %} %else %{ ... %}" in text by the
// branch that isTrue selects.
func expandConditionals(text string, isTrue func(expression string) bool) string {
	var expanded strings.Builder
	// selected says, for each enclosing branch, whether it is the one that applies.
	var selected []bool
	unselectedCount, offset := 0, 0
	enter := func(isSelected bool) {
		selected = append(selected, isSelected)
		if !isSelected {
			unselectedCount++
		}
	}
	for _, match := range branchToken.FindAllStringSubmatchIndex(text, -1) {
		isIf, isElse := match[2] >= 0, match[4] >= 0
		if !isIf && (text[match[0]:match[1]] == "%%" || len(selected) == 0) {
			continue
		}
		if unselectedCount == 0 {
			expanded.WriteString(text[offset:match[0]])
		}
		offset = match[1]
		if isIf {
			enter(isTrue(strings.TrimSpace(text[match[2]:match[3]])))
			continue
		}
		wasSelected := selected[len(selected)-1]
		selected = selected[:len(selected)-1]
		if !wasSelected {
			unselectedCount--
		}
		if isElse {
			enter(!wasSelected)
		}
	}
	return expanded.String() + text[offset:]
}

// listExpressions returns the distinct %if expressions of script that fit the limits, and the
// RUN lines that use another one.
func listExpressions(script []directive) (expressions []string, linesOverLimit []int) {
	byteCount := 0
	for _, d := range script {
		byteCount += len(d.text)
	}
	for _, d := range script {
		if d.keyword != keywordRun {
			continue
		}
		isOverLimit := false
		for _, match := range ifPattern.FindAllStringSubmatch(d.text, -1) {
			expression := strings.TrimSpace(match[1])
			switch {
			case slices.Contains(expressions, expression):
			case len(expressions) < maxExpressions && byteCount<<(len(expressions)+1) <= maxInterpretedBytes:
				expressions = append(expressions, expression)
			default:
				isOverLimit = true
			}
		}
		if isOverLimit {
			linesOverLimit = append(linesOverLimit, d.line)
		}
	}
	return expressions, linesOverLimit
}

// interpretAllBranches returns the runs of script under every assignment, each with its condition.
func interpretAllBranches(test testInfo, script []directive) []Run {
	expressions, linesOverLimit := listExpressions(script)
	if len(expressions)+len(linesOverLimit) == 0 {
		return interpretScript(test, script, func(string) bool { return false })
	}
	type identity struct {
		line     int
		key      string
		unusable Reason
	}
	assignmentCount := 1 << len(expressions)
	var runs []Run
	var truthTables []truthTable
	indexes := map[identity]int{}
	lineTables := map[int]truthTable{}
	for values := range assignment(assignmentCount) {
		isTrue := func(expression string) bool { return values.isTrue(slices.Index(expressions, expression)) }
		for _, run := range interpretScript(test, script, isTrue) {
			id := identity{run.Line, run.Key(), run.Unusable}
			if _, known := indexes[id]; !known {
				indexes[id] = len(runs)
				runs = append(runs, run)
				truthTables = append(truthTables, make(truthTable, assignmentCount))
			}
			if lineTables[run.Line] == nil {
				lineTables[run.Line] = make(truthTable, assignmentCount)
			}
			truthTables[indexes[id]][values] = true
			lineTables[run.Line][values] = true
		}
	}
	for i, table := range truthTables {
		if table.isTautology() {
			continue
		}
		keyword := If
		if lineTables[runs[i].Line].isTautology() {
			keyword = IfElse
		}
		runs[i].Conditions = []Condition{{keyword, table.format(expressions)}}
	}
	for _, line := range linesOverLimit {
		runs = append(runs, Run{Line: line, Unusable: TooManyConditions})
	}
	return runs
}

// truthTable is a boolean function, indexed by assignment.
type truthTable []bool

func (t truthTable) isTautology() bool { return !slices.Contains(t, false) }

func (t truthTable) dependsOn(index int) bool {
	for values := range t {
		if t[values] != t[values^(1<<index)] {
			return true
		}
	}
	return false
}

// format returns the function in disjunctive normal form, over the expressions that it depends on.
func (t truthTable) format(expressions []string) string {
	var relevant assignment
	for index := range expressions {
		if t.dependsOn(index) {
			relevant |= 1 << index
		}
	}
	var terms []string
	for values := range assignment(len(t)) {
		if !t[values] || values&^relevant != 0 {
			continue
		}
		var factors []string
		for index, expression := range expressions {
			if values.isTrue(index) {
				factors = append(factors, "("+expression+")")
			} else if relevant.isTrue(index) {
				factors = append(factors, "!("+expression+")")
			}
		}
		terms = append(terms, strings.Join(factors, " && "))
	}
	return strings.Join(terms, " || ")
}
