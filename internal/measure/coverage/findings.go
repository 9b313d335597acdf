package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// wording says what happened to a variable, by kind of change.
var wording = [changeKinds]string{
	toEntryValue: "available only as an entry value",
	narrowed:     "only partly available",
	vanished:     "no longer available",
}

// reportVariable makes at most one finding: a loss if there is any, or else a
// fall back to an entry value.
func (c *comparison) reportVariable(function uint32, variable int, pooled stopChanges) {
	byAddress := &addressChanges{}
	if losses := c.inSameCode[function]; losses != nil && losses.variables[variable] != nil {
		byAddress = losses.variables[variable]
	}
	worst := vanished
	for worst > kept && len(pooled.stops[worst]) == 0 && byAddress.bytes[worst] == 0 {
		worst--
	}
	if worst == kept {
		return
	}
	rule, mildest := RuleVariableLost, narrowed
	if worst == toEntryValue {
		rule, mildest = RuleEntryValueOnly, toEntryValue
	}
	stops := sortedSet(slices.Concat(pooled.stops[mildest : worst+1]...))
	sameCodeHosts := slices.Concat(byAddress.hosts[mildest : worst+1]...)

	v, f := c.base.Functions[function].Variables[variable], c.finding(rule, function)
	f.Variable, f.SameCode = v.Name, len(sameCodeHosts) > 0
	if v.Line != 0 {
		f.Line = int(v.Line)
		// Head's path is the one to show, and its variable may be gone.
		if v.File != 0 && c.base.fileKeys[v.File] != c.base.fileKeys[c.base.Functions[function].File] {
			f.File = c.base.Files[v.File]
		}
	}
	if len(stops) > 0 {
		if len(pooled.stops[worst]) == 0 { // It vanished only between stops.
			worst = narrowed
		}
		f.Lost, f.Had, f.Hosts = len(stops), pooled.had, hostSymbols(sameCodeHosts, c.copiesWith(function, stops))
		f.DescribeVariable(fmt.Sprintf("%s on %s", wording[worst], share(f.Lost, f.Had, "line")))
	} else {
		for _, bytes := range byAddress.bytes[mildest : worst+1] {
			f.Lost += bytes
		}
		stops = slices.Concat(byAddress.stops[mildest : worst+1]...)
		f.Unobservable = len(stops) == 0 && !slices.Contains(byAddress.inCall[mildest:worst+1], true)
		f.Had, f.Hosts = byAddress.had, hostSymbols(sameCodeHosts, nil)
		f.DescribeVariable(fmt.Sprintf("%s at %s of unchanged code", wording[worst], share(f.Lost, f.Had, "byte")))
	}
	f.Lines = linesOf(stops)
	c.Findings = append(c.Findings, f)
}

// reportStops makes one finding of the stops that a function lost: those in
// identical code if there are any, or else those that no copy has any more.
func (c *comparison) reportStops(function uint32, gone []stopKey, had int) {
	var sameCodeHosts []*Body
	if losses := c.inSameCode[function]; losses != nil && len(losses.stops) > 0 {
		gone, had, sameCodeHosts = sortedSet(losses.stops), len(sortedSet(losses.stopsHad)), losses.stopHosts
	}
	if len(gone) == 0 {
		return
	}
	f := c.finding(RuleStopLost, function)
	f.Lines, f.Lost, f.Had = linesOf(gone), len(gone), had
	if f.SameCode = len(sameCodeHosts) > 0; f.SameCode {
		f.Hosts = hostSymbols(sameCodeHosts, nil)
	} else {
		f.Hosts = hostSymbols(nil, c.head.copies[c.partners[function]])
	}
	f.Message = "a debugger no longer stops on " + share(len(gone), had, "line")
	c.Findings = append(c.Findings, f)
}

// reportRows makes a finding of the same code with other line rows. An object cannot
// tell which side's are right, so it counts only if tracing finds a location lost.
func (c *comparison) reportRows(before, after *Body) {
	if before.Rows == after.Rows || before.Rows == 0 || after.Rows == 0 {
		return
	}
	f := c.finding(RuleLinesDiffer, before.Copies[0].Function)
	f.Hosts, f.SameCode, f.Unobservable, f.Subject = []string{after.Symbol}, true, true, after.Symbol
	f.Message = "the same instructions have other lines"
	c.Findings = append(c.Findings, f)
}

func linesOf(stops []stopKey) (lines []int) {
	for _, stop := range stops {
		lines = append(lines, stop.line())
	}
	return sortedSet(lines)
}

// share gives "2 of 3 lines".
func share(part, total int, unit string) string {
	if total != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d of %d %s", part, total, unit)
}

// copiesWith lists head's copies of a function that have any of the sorted stops.
func (c *comparison) copiesWith(function uint32, stops []stopKey) (copies []hostedCopy) {
	for _, hosted := range c.head.copies[c.partners[function]] {
		if slices.ContainsFunc(hosted.Stops, func(stop Stop) bool {
			_, found := slices.BinarySearch(stops, c.head.key(hosted.Function, stop))
			return found
		}) {
			copies = append(copies, hosted)
		}
	}
	return copies
}

// hostSymbols lists the bodies in first and then those that hold the copies,
// each group smallest first.
func hostSymbols(first []*Body, copies []hostedCopy) (symbols []string) {
	rest := make([]*Body, len(copies))
	for index, hosted := range copies {
		rest[index] = hosted.body
	}
	seen := map[string]bool{}
	for _, group := range [][]*Body{first, slices.Compact(rest)} {
		slices.SortFunc(group, func(a, b *Body) int { return cmp.Or(cmp.Compare(a.Size, b.Size), strings.Compare(a.Symbol, b.Symbol)) })
		for _, b := range group {
			if !seen[b.Symbol] {
				seen[b.Symbol], symbols = true, append(symbols, b.Symbol)
			}
		}
	}
	return symbols
}
