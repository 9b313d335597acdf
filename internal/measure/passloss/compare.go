package passloss

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

func compare(before, after *Table) measure.Difference {
	if before.Imported || after.Imported {
		if !slices.ContainsFunc(before.Rows, after.hasClass) {
			return measure.Difference{Incomparable: "the two sides have no pass in common"}
		}
		return measure.Difference{Findings: compareRows(before, after)}
	}
	if !before.Partial && !after.Partial && !before.sawCode() && !after.sawCode() {
		return measure.Difference{Incomparable: "there is no function to run passes on", Empty: true}
	}
	var difference measure.Difference
	if before.Partial || after.Partial {
		before, after = before.sharedWith(after), after.sharedWith(before)
		difference.Base, difference.Head = before.siteMetrics(), after.siteMetrics()
	}
	difference.Findings = compareSites(before, after)
	if before.CountsDrops && after.CountsDrops {
		difference.Findings = append(difference.Findings, compareDrops(before, after)...)
	}
	return difference
}

func (t *Table) hasClass(row Row) bool {
	return slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Class == row.Class })
}

func (t *Table) sawCode() bool {
	return slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Instructions > 0 })
}

// sharedWith keeps the sites and drops in functions that the other table has too.
func (t *Table) sharedWith(other *Table) *Table {
	if !other.Partial {
		return t
	}
	measured := map[string]bool{}
	for _, function := range other.Functions {
		measured[function] = true
	}
	shared := *t
	shared.Sites, shared.Drops = nil, nil
	for _, site := range t.Sites {
		if measured[site.Function] {
			shared.Sites = append(shared.Sites, site)
		}
	}
	for _, drop := range t.Drops {
		if measured[drop.Function] {
			shared.Drops = append(shared.Drops, drop)
		}
	}
	return &shared
}

func (t *Table) siteMetrics() snapshot.Metrics {
	metrics := snapshot.Metrics{}
	for _, site := range t.Sites {
		metrics.Add(snapshot.PassKey(metricEmpty, site.Pass), float64(site.Count))
	}
	return metrics
}

type passFunction struct{ pass, function string }

// compareSites gives one finding for each pass and function with more empty
// locations in head. Counting by opcode would take a changed opcode for a loss.
func compareSites(before, after *Table) []finding.Finding {
	growth, had := map[passFunction]int{}, map[Site]int{}
	for _, site := range before.Sites {
		growth[passFunction{site.Pass, site.Function}] -= site.Count
		had[Site{Pass: site.Pass, Function: site.Function, Opcode: site.Opcode}] += site.Count
	}
	for _, site := range after.Sites {
		growth[passFunction{site.Pass, site.Function}] += site.Count
	}
	var findings []finding.Finding
	for _, site := range after.Sites {
		key := passFunction{site.Pass, site.Function}
		if added := growth[key]; added > 0 && site.Count > had[Site{Pass: site.Pass, Function: site.Function, Opcode: site.Opcode}] {
			delete(growth, key)
			dropped := finding.Finding{
				Rule: RuleLocationDropped, Pass: site.Pass, Symbol: site.Function, Function: objfile.Demangle(site.Function),
				Subject: site.Opcode, Lost: added, Hosts: []string{site.Function},
			}
			dropped.Message = describeDroppedLocations(dropped, site.Example)
			findings = append(findings, dropped)
		}
	}
	return findings
}

func compareDrops(before, after *Table) []finding.Finding {
	growth := map[passFunction]int{}
	for _, drop := range before.Drops {
		growth[passFunction{drop.Pass, drop.Function}] -= drop.Count
	}
	for _, drop := range after.Drops {
		growth[passFunction{drop.Pass, drop.Function}] += drop.Count
	}
	var findings []finding.Finding
	for _, drop := range after.Drops {
		key := passFunction{drop.Pass, drop.Function}
		if added := growth[key]; added > 0 {
			delete(growth, key)
			findings = append(findings, finding.Finding{
				Rule: RuleVariableDropped, Pass: drop.Pass, Symbol: drop.Function, Function: objfile.Demangle(drop.Function), Lost: added,
				Message: fmt.Sprintf("%s drops %s whose scope still has code", drop.Pass, phrase.Count(added, "more variable")),
			})
		}
	}
	return findings
}

// compareRows is all that can be done with a CSV file, which names no functions.
func compareRows(before, after *Table) []finding.Finding {
	var findings []finding.Finding
	type class struct {
		name    string
		machine bool
	}
	inBase := map[class]Row{}
	for _, row := range before.Rows {
		inBase[class{row.Class, row.Scope == llvm.MachineScope}] = row
	}
	for _, row := range after.Rows {
		earlier := inBase[class{row.Class, row.Scope == llvm.MachineScope}]
		for _, count := range []struct {
			what     string
			was, now int
		}{
			{"empty locations", earlier.Empty, row.Empty},
			{"missing locations", earlier.MissingLines, row.MissingLines},
			{"missing values", earlier.MissingValues, row.MissingValues},
		} {
			if count.now > count.was {
				findings = append(findings, finding.Finding{Rule: RuleLosesMore, Pass: cmp.Or(row.Pass, row.Class), Subject: count.what, Lost: count.now - count.was,
					Message: fmt.Sprintf("%s rose from %d to %d", count.what, count.was, count.now)})
			}
		}
	}
	return findings
}

func describeDroppedLocations(f finding.Finding, example string) string {
	return fmt.Sprintf("%s leaves %s without a location, such as %s", f.Pass, phrase.Count(f.Lost, "more instruction"), example)
}
