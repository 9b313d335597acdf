package coverage

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/toolchain/llvm/remarks"
)

// inlinedBare lists the callees that had no debug info when they were inlined into
// code that has. Remarks that cannot be read are their own measurement's to report.
func inlinedBare(path string, doubtLast bool) (symbols []string) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	seen := map[string]bool{}
	_ = remarks.Read(file, func(remark *remarks.Remark) {
		for _, arg := range remark.Args {
			if remark.Kind == "Passed" && remark.Location.File != "" && arg.Key == "Callee" && !arg.Located {
				if seen[arg.Value] || !doubtLast {
					symbols = append(symbols, validText(objfile.StableName(arg.Value)))
				}
				seen[arg.Value] = true
			}
		}
	})
	return sortedSet(symbols)
}

// reportLostFunctions finds the functions that head no longer describes, although
// it still has their code.
func (c *comparison) reportLostFunctions(bodies []int) {
	c.reportEmitted(bodies)
	for index, partner := range bodies {
		if partner >= 0 && slices.ContainsFunc(c.base.Bodies[index].Copies, c.isGone) {
			c.reportAbsorbed(&c.base.Bodies[index], &c.head.Bodies[partner])
		}
	}
	for _, symbol := range c.head.InlinedBare {
		if function := c.base.find(symbol); function >= 0 && c.partners[function] < 0 {
			c.reportLost(uint32(function), nil, 1, false)
		}
	}
}

func (c *comparison) isGone(inBase Copy) bool { return c.partners[inBase.Function] < 0 }

func (c *comparison) reportLost(function uint32, host *Body, bytes uint32, inSameCode bool) {
	if c.lost[function] {
		return
	}
	c.lost[function] = true
	f := c.finding(RuleFunctionLost, function)
	f.Message, f.SameCode, f.Lost, f.Had = "the function no longer has debug info", inSameCode, int(bytes), int(bytes)
	if host != nil {
		f.Hosts = []string{host.Symbol}
	}
	c.Findings = append(c.Findings, f)
}

// reportEmitted looks at head's bodies that have no debug info. Base may have had
// such a function only inlined, or under the name of another clone.
func (c *comparison) reportEmitted(bodies []int) {
	paired := make([]bool, len(c.head.Bodies))
	for index, partner := range bodies {
		if partner < 0 {
			continue
		}
		paired[partner] = true
		if before, after := &c.base.Bodies[index], &c.head.Bodies[partner]; len(before.Copies) > 0 && len(after.Copies) == 0 {
			c.reportLost(before.Copies[0].Function, after, after.Size, sameCode(before, after))
		}
	}
	for index := range c.head.Bodies {
		if after := &c.head.Bodies[index]; !paired[index] && len(after.Copies) == 0 {
			original, _, _ := strings.Cut(after.Symbol, ".")
			if function := max(c.base.find(after.Symbol), c.base.find(original)); function >= 0 && c.partners[function] < 0 {
				c.reportLost(uint32(function), after, after.Size, false)
			}
		}
	}
}

// A smaller function than this often goes because its instructions were folded into
// its caller's, which an object alone cannot tell from a loss.
const (
	leastAbsorbedBytes = 12
	leastAbsorbedStops = 2
)

// frameBytes is what another way to set up the frame may add to a body.
const frameBytes = 16

// reportAbsorbed finds inlined functions whose bytes have passed to their caller, in
// a body that is otherwise much as it was. Had they been optimised away, the caller
// would not have grown by them.
func (c *comparison) reportAbsorbed(before, after *Body) {
	owned, gone := ownBytes(before, c.isGone)
	growth, _ := ownBytes(after, func(Copy) bool { return false })
	for function, bytes := range owned {
		growth[uint32(c.partners[function])] -= bytes
	}
	for caller, lost := range gone {
		growth[uint32(c.partners[caller])] -= lost.bytes
	}
	unexplained := 0
	for _, bytes := range growth {
		unexplained += max(bytes, -bytes)
	}
	for _, caller := range slices.Sorted(maps.Keys(gone)) {
		lost := gone[caller]
		if shortfall := -growth[uint32(c.partners[caller])]; shortfall > lost.bytes/4 || unexplained > lost.bytes/2+frameBytes {
			continue
		}
		for _, inlined := range lost.copies {
			if size := span.Size(inlined.Spans); size >= leastAbsorbedBytes && len(inlined.Stops) >= leastAbsorbedStops {
				c.reportLost(inlined.Function, after, size, sameCode(before, after))
			}
		}
	}
}

// goneCode is what was inlined into one function and is no longer described.
type goneCode struct {
	bytes  int
	copies []Copy
}

// ownBytes sizes each function's own code in a body. That of a copy which is gone
// is listed under the nearest function around it that is not.
func ownBytes(b *Body, isGone func(Copy) bool) (owned map[uint32]int, gone map[uint32]goneCode) {
	owned, gone = map[uint32]int{}, map[uint32]goneCode{}
	type frame struct {
		Copy
		// heir is the function itself, unless it is gone.
		heir uint32
	}
	add := func(f frame, bytes int) {
		if f.heir == f.Function {
			owned[f.heir] += bytes
		} else {
			gone[f.heir] = goneCode{gone[f.heir].bytes + bytes, gone[f.heir].copies}
		}
	}
	var callers []frame
	for _, inlined := range b.Copies {
		if len(inlined.Spans) == 0 {
			continue
		}
		for len(callers) > 0 && !span.Contains(callers[len(callers)-1].Spans, inlined.Spans[0].Low) {
			callers = callers[:len(callers)-1]
		}
		current, size := frame{inlined, inlined.Function}, int(span.Size(inlined.Spans))
		if len(callers) > 0 {
			caller := callers[len(callers)-1]
			add(caller, -size)
			if isGone(inlined) {
				current.heir = caller.heir
				gone[caller.heir] = goneCode{gone[caller.heir].bytes, append(gone[caller.heir].copies, inlined)}
			}
		}
		add(current, size)
		callers = append(callers, current)
	}
	return owned, gone
}
