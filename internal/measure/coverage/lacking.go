package coverage

import (
	"cmp"
	"slices"
)

// judgeOverlap says if the two sides have too little in common for a lack of
// findings to mean much.
func (c *comparison) judgeOverlap(bodies []int) {
	base, head := c.base.Detail, c.head.Detail
	sharesFunction := slices.ContainsFunc(c.partners, func(partner int) bool { return partner >= 0 })
	hasVariables := func(f Function) bool { return len(f.Variables) > 0 }
	switch c.Lacking = lacking(base, head, bodies); {
	case c.Lacking != "" || len(c.Findings) > 0 && !sharesFunction:
	case sharesFunction:
		if !slices.ContainsFunc(base.Functions, hasVariables) {
			c.Caveat = "Only lines were compared where base describes no variable"
		}
	case !base.isEmpty() && head.isEmpty():
		c.Lacking = "it has no code and no data"
	case len(base.Bodies) == 0 && slices.ContainsFunc(matchGlobals(base, head), func(partner int) bool { return partner >= 0 }):
	case base.isEmpty() && head.isEmpty():
		c.Incomparable, c.Empty = "it has no code and no data", true
	case len(base.Functions) == 0 && len(base.Bodies) > 0:
		c.Incomparable = "base describes no function, as with -g0 or line tables only"
	default:
		c.Incomparable = "the two sides have no function in common"
	}
}

func (d *Detail) isEmpty() bool { return len(d.Bodies)+len(d.Globals)+len(d.Undescribed) == 0 }

// lacking names what head has lost from all the code that both sides emit. Only what
// both have is compared, so such a loss would otherwise leave nothing to find.
func lacking(base, head *Detail, bodies []int) string {
	var hadStops, hasStops, hadFile, hasFile, keepsName bool
	for index, partner := range bodies {
		if partner < 0 || len(base.Bodies[index].Copies) == 0 {
			continue
		}
		before, after := base.outline(index), head.outline(partner)
		hadStops, hasStops = hadStops || before.stops, hasStops || after.stops
		hadFile, hasFile = hadFile || before.file != "", hasFile || after.file != ""
		keepsName = keepsName || before.name == after.name
	}
	switch {
	case hadStops && !hasStops:
		return "no function has a line to stop on"
	case hadFile && !hasFile:
		return "no function has a source file"
	case hadStops && !keepsName:
		return "no function has the name that it had"
	}
	return ""
}

// outline is the least that a debugger needs of an emitted function.
type outline struct {
	name, file string
	stops      bool
}

func (d *Detail) outline(body int) outline {
	b := &d.Bodies[body]
	if len(b.Copies) == 0 {
		return outline{}
	}
	f := &d.Functions[b.Copies[0].Function]
	return outline{cmp.Or(f.Name, f.Symbol), baseName(d.Files[f.File]),
		len(b.PrologueStops) > 0 || slices.ContainsFunc(b.Copies, func(c Copy) bool { return len(c.Stops) > 0 })}
}
