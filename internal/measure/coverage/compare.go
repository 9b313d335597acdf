package coverage

import (
	"slices"
	"sync"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
)

// comparison is the state of one call of Compare.
type comparison struct {
	base, head *index
	// partners holds head's index for each function of base, or -1.
	partners []int
	// inSameCode holds, by base's function, what identical code has lost.
	inSameCode map[uint32]*sameCodeLosses
	// lost marks base's functions that head no longer describes.
	lost map[uint32]bool
	// baseStatics and headStatics are the globals that functions declare.
	baseStatics, headStatics map[staticKey]Grade
	before, after            pool
	measure.Difference
}

// Compare finds what is worse and what is better in head.
func Compare(base, head *Detail) measure.Difference { return compareDetails(base, head, true) }

// CompareSameSources is Compare for two compilations of one input, whose line numbers must agree.
func CompareSameSources(base, head *Detail) measure.Difference {
	return compareDetails(base, head, false)
}

func compareDetails(base, head *Detail, mayBeEdited bool) measure.Difference {
	c := &comparison{inSameCode: map[uint32]*sameCodeLosses{}, lost: map[uint32]bool{}}
	var bodies, globals []int
	var matching sync.WaitGroup
	// Line numbers have no bearing on head's own index, or on which bodies are partners.
	original := base
	matching.Go(func() { c.head, c.headStatics, bodies = newIndex(head), staticsOf(head), matchBodies(original, head) })
	if mayBeEdited {
		var isGuess bool
		if base, isGuess = renumberLines(base, head); isGuess {
			c.Caveat = "Line numbers were not compared where they differ in a file with no checksum, which may have been edited"
		}
	}
	matching.Go(func() { globals = matchGlobals(base, head) })
	c.base, c.baseStatics, c.partners = newIndex(base), staticsOf(base), matchFunctions(base, head)
	matching.Wait()
	matchRenamed(base, head, bodies, c.partners)
	c.reportLostFunctions(bodies)
	unchanged := c.compareBodies(bodies)
	isChanged := func(hosted hostedCopy) bool { return !unchanged[hosted.body] }
	for function, partner := range c.partners {
		if partner >= 0 && (slices.ContainsFunc(c.base.copies[function], isChanged) || slices.ContainsFunc(c.head.copies[partner], isChanged)) {
			c.compareFunction(uint32(function), uint32(partner))
		} else if losses := c.inSameCode[uint32(function)]; losses != nil && !c.lost[uint32(function)] {
			c.reportStops(uint32(function), nil, 0)
		}
	}
	c.compareGlobals(globals)
	c.judgeOverlap(bodies)
	return c.Difference
}

// compareBodies looks at each emitted function that both sides have, and
// returns those that are alike in every way.
func (c *comparison) compareBodies(bodies []int) map[*Body]bool {
	unchanged := map[*Body]bool{}
	for index, partner := range bodies {
		if partner < 0 {
			continue
		}
		switch before, after := &c.base.Bodies[index], &c.head.Bodies[partner]; {
		case len(before.Copies) == 0 || len(after.Copies) == 0:
		case before.Debug == after.Debug:
			unchanged[before], unchanged[after] = true, true
		case sameCode(before, after) && before.rejoined() == after.rejoined():
			c.compareAddresses(before, after)
		}
	}
	return unchanged
}

// finding starts a finding about one of base's functions.
func (c *comparison) finding(rule string, function uint32) finding.Finding {
	f, files := &c.base.Functions[function], c.base.Files
	if partner := c.partners[function]; partner >= 0 {
		f, files = &c.head.Functions[partner], c.head.Files
	}
	return finding.Finding{Rule: rule, Function: objfile.Demangle(f.Symbol), Symbol: f.Symbol, File: files[f.File], Line: int(f.Line)}
}

// compareFunction compares all copies of a function on the stops both sides have.
func (c *comparison) compareFunction(function, partner uint32) {
	c.before.load(c.base, function)
	c.after.load(c.head, partner)
	inHead, inBase := counterparts(c.before.keys, c.after.keys), counterparts(c.after.keys, c.before.keys)
	before, after := &c.base.Functions[function], &c.head.Functions[partner]
	for variable, v := range before.Variables {
		counterpart, found := after.find(v)
		if !found {
			counterpart = -1
			if grade, isStatic := c.headStatics[c.base.staticKey(v)]; isStatic && grade != unavailable {
				continue
			}
		}
		c.before.grade(variable)
		c.after.grade(counterpart)
		c.reportVariable(function, variable, worsened(&c.before, &c.after, inHead))
		if found {
			c.reportGain(after, v, worsened(&c.after, &c.before, inBase))
		}
	}
	for variable, v := range after.Variables {
		_, wasLocal := before.find(v)
		if _, wasStatic := c.baseStatics[c.head.staticKey(v)]; !wasLocal && !wasStatic {
			c.before.grade(-1)
			c.after.grade(variable)
			c.reportGain(after, v, worsened(&c.after, &c.before, inBase))
		}
	}
	var gone []stopKey
	for stop, counterpart := range inHead {
		if counterpart < 0 {
			gone = append(gone, c.before.keys[stop])
		}
	}
	c.reportStops(function, gone, len(c.before.keys))
}

// counterparts finds each of the sorted keys among the others, or gives -1.
func counterparts(keys, others []stopKey) []int {
	indexes := make([]int, len(keys))
	for index, key := range keys {
		var found bool
		if indexes[index], found = slices.BinarySearch(others, key); !found {
			indexes[index] = -1
		}
	}
	return indexes
}

// stopChanges is what became of a variable on the common stops that had it.
type stopChanges struct {
	had   int
	stops [changeKinds][]stopKey
}

func worsened(from, to *pool, counterparts []int) (changes stopChanges) {
	for _, stop := range from.graded {
		if counterpart := counterparts[stop]; counterpart >= 0 {
			changes.had++
			if kind := changeOf(from.grades[stop], to.grades[counterpart]); kind != kept {
				changes.stops[kind] = append(changes.stops[kind], from.keys[stop])
			}
		}
	}
	return changes
}

func (c *comparison) reportGain(f *Function, v Variable, reversed stopChanges) {
	if gained := len(reversed.stops[vanished]) + len(reversed.stops[narrowed]); gained > 0 {
		c.Gains = append(c.Gains, gate.Gain{Function: objfile.Demangle(f.Symbol), Variable: v.Name, Lines: gained})
	}
}
