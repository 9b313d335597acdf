package report

import (
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

// getInputFile returns the name of f's unit, or for a run of a lit test the test's path. That does
// not change when an edit moves the RUN line.
func getInputFile(f finding.Finding) string {
	if f.File != "" && strings.HasPrefix(f.Unit, f.File+":") {
		return f.File
	}
	return f.Unit
}

// listFindings returns the findings of result, without those that repeat an earlier one from
// another RUN line of the same test.
func listFindings(result gate.Result) []finding.Finding {
	type identity struct {
		finding.Key
		level                         finding.Level
		file, pass, standing, message string
	}
	var findings []finding.Finding
	firstUnits := map[identity]string{}
	for _, f := range result.Findings {
		id := identity{f.Key(), f.Level, getInputFile(f), f.Pass, standing(f), f.Message}
		if _, known := firstUnits[id]; !known {
			firstUnits[id] = f.Unit
		}
		if firstUnits[id] == f.Unit {
			findings = append(findings, f)
		}
	}
	return findings
}
