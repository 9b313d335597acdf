// Package lit parses LLVM's lit tests, and finds the runs of opt and llc in them. It starts no
// process: it emulates the shell and the text utilities that prepare a run's input.
package lit

import (
	"reflect"
	"slices"
	"sync"
)

// Run is one run of opt or llc by a test. A RUN line that runs neither tool has one Run with
// no Command, so that every RUN line is accounted for.
type Run struct {
	// Line is the line number of the RUN directive. Index counts the earlier runs of that line.
	Line, Index int
	Command
	// Input is the module that the command reads.
	Input Content
	// Conditions must all be met for lit to execute the run and to expect success.
	Conditions []Condition
	// Unusable is why no build of LLVM can measure the run. It is empty if one can.
	Unusable Reason
}

// Limits on one test.
const (
	maxFileBytes    = 64 << 20
	maxCommandBytes = 1 << 20
)

// Parse returns the runs in text, in order of line. fileName is the test's base name.
func Parse(fileName, text string) ([]Run, error) {
	directives, err := parseDirectives(text)
	if err != nil {
		return nil, err
	}
	var testConditions []Condition
	var script []directive
	for _, d := range directives {
		if d.isCondition() {
			testConditions = append(testConditions, parseConditions(d.keyword, d.text)...)
		} else {
			script = append(script, d)
		}
	}
	test := testInfo{fileName, sync.OnceValue(func() []string { return listParts(text) })}
	runs := addLinesWithoutRuns(interpretAllBranches(test, script), script)
	for i := range runs {
		run := &runs[i]
		run.Conditions = slices.Concat(testConditions, run.Conditions)
		if i > 0 && runs[i-1].Line == run.Line {
			run.Index = runs[i-1].Index + 1
		}
	}
	markDuplicates(runs)
	return runs, nil
}

// addLinesWithoutRuns adds a Run for each RUN line of script that has none, and sorts runs by line.
func addLinesWithoutRuns(runs []Run, script []directive) []Run {
	hasRun := map[int]bool{}
	for _, run := range runs {
		hasRun[run.Line] = true
	}
	for _, d := range script {
		if d.keyword == keywordRun && !hasRun[d.line] {
			runs = append(runs, Run{Line: d.line, Unusable: NoTool})
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Line - b.Line })
	return runs
}

// markDuplicates marks each run that differs from an earlier one only in what it checks.
func markDuplicates(runs []Run) {
	conditionsByKey := map[string][][]Condition{}
	for i, run := range runs {
		if run.Unusable != "" {
			continue
		}
		key := run.Key()
		isSame := func(earlier []Condition) bool { return reflect.DeepEqual(earlier, run.Conditions) }
		if slices.ContainsFunc(conditionsByKey[key], isSame) {
			runs[i].Unusable = Duplicate
		} else {
			conditionsByKey[key] = append(conditionsByKey[key], run.Conditions)
		}
	}
}
