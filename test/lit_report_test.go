package test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
)

func TestLitFindingIsListedOnceAndItsWaiverSurvivesEdits(t *testing.T) {
	const twoRuns = "; RUN: opt -passes=dce -mtriple=x86_64 %s\n" + dceTest
	w := newWorkspace(t, "a.ll", twoRuns)
	args := []string{"-c", "c.yml", "--lit", "a.ll"}
	head := w.writeFaultyOpt("head", dropSalvaged)
	w.write("c.yml", "version: 1")
	report := w.digate(1, append([]string{"check", "--base", stableOpt, "--head", head, "--format", "markdown"}, args...)...)
	if strings.Count(report, "no longer described") != 1 || strings.Count(report, "- rule:") != 1 {
		t.Fatalf("expected one finding and one waiver in:\n%s", report)
	}

	waivers := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(report)[1]
	waivers = "version: 1\n" + strings.ReplaceAll(waivers, `reason: ""`, `reason: "intended"`)
	w.write("c.yml", waivers)
	w.write("a.ll", "; A new first line.\n"+twoRuns)
	w.finding(w.check(0, stableOpt, head, args...), finding.Finding{Level: finding.Note, Variable: "%dead", Unit: "a.ll:3"})

	// A waiver may also name one RUN line.
	w.write("c.yml", strings.Replace(waivers, `"a.ll"`, `"a.ll:2"`, 1))
	result := w.check(1, stableOpt, head, args...)
	w.finding(result, finding.Finding{Level: finding.Note, Variable: "%dead", Unit: "a.ll:2"})
	w.finding(result, finding.Finding{Level: finding.Fail, Variable: "%dead", Unit: "a.ll:3"})
}
