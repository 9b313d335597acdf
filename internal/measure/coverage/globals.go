package coverage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
)

// staticKey identifies a variable that a function declares, without naming the
// function: clang does not say which it is once every copy has been inlined.
type staticKey struct {
	name, file string
	line       uint32
}

func (d *Detail) staticKey(v Variable) staticKey {
	return staticKey{v.Name, baseName(d.Files[v.File]), v.Line}
}

func (g *Global) variable() Variable { return Variable{Name: g.Name, File: g.File, Line: g.Line} }

// staticsOf holds the best grade of each static that a function declares.
func staticsOf(d *Detail) map[staticKey]Grade {
	statics := map[staticKey]Grade{}
	for _, g := range d.Globals {
		if key := d.staticKey(g.variable()); g.Local {
			if grade, seen := statics[key]; !seen || g.Grade < grade {
				statics[key] = g.Grade
			}
		}
	}
	return statics
}

func matchGlobals(base, head *Detail) []int {
	return match(base.Globals, head.Globals,
		func(g *Global) identity {
			return identity{g.linkageName(), g.Unit + "\x00" + g.Function, uint64(g.Line)}
		},
		func(g *Global) identity { return identity{g.Name, g.Unit, uint64(g.Line)} })
}

func (c *comparison) compareGlobals(partners []int) {
	for index, partner := range partners {
		before := &c.base.Globals[index]
		after := *before
		if partner >= 0 {
			after = c.head.Globals[partner]
			after.Function = cmp.Or(after.Function, before.Function)
		} else if before.Grade != unavailable {
			after.Grade = c.gradeOfMissing(before)
		}
		if changeOf(after.Grade, before.Grade) >= narrowed {
			c.Gains = append(c.Gains, gate.Gain{Function: objfile.Demangle(after.Function), Variable: after.Name})
		}
		kind := changeOf(before.Grade, after.Grade)
		if kind < narrowed {
			continue
		}
		f := finding.Finding{
			Rule: RuleGlobalLost, Function: objfile.Demangle(after.Function), Symbol: after.Function, Variable: after.Name,
			File: c.base.Files[before.File], Line: int(before.Line), Lost: 1, Had: 1,
			Message: after.Name + " is " + wording[kind], Summary: wording[kind],
		}
		if partner >= 0 {
			f.File = c.head.Files[after.File]
		}
		if function := c.head.find(after.Function); function >= 0 {
			f.Hosts = hostSymbols(nil, c.head.copies[function])
		}
		c.Findings = append(c.Findings, f)
	}
}

// gradeOfMissing judges a global that head does not describe. It is lost if its
// data or its function is still there, and otherwise it was merely deleted.
func (c *comparison) gradeOfMissing(g *Global) Grade {
	if !g.Local {
		if _, remains := slices.BinarySearch(c.head.Undescribed, g.linkageName()); remains {
			return unavailable
		}
		return g.Grade
	}
	if grade, isStatic := c.headStatics[c.base.staticKey(g.variable())]; isStatic {
		return max(grade, g.Grade)
	}
	function := c.head.find(g.Function)
	if function < 0 {
		return g.Grade
	}
	// A static that became a constant looks like a local.
	if variable, isLocal := c.head.Functions[function].find(g.variable()); isLocal {
		for _, hosted := range c.head.copies[function] {
			if slices.ContainsFunc(hosted.Places, func(p Place) bool { return int(p.Variable) == variable && len(p.Extents) > 0 }) {
				return g.Grade
			}
		}
	}
	return unavailable
}

// find is the index of the first function with a symbol, or -1.
func (d *Detail) find(symbol string) int {
	index, found := slices.BinarySearchFunc(d.Functions, symbol, func(f Function, symbol string) int { return strings.Compare(f.Symbol, symbol) })
	if !found || symbol == "" {
		return -1
	}
	return index
}
