package locstats

import (
	"cmp"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// counter is the walk.Visitor that fills Totals.
type counter struct {
	totals   Totals
	code     *liveCode
	observer Observer
	// returnsTo is nil unless the observer is a ReturnObserver.
	returnsTo func(uint64)
	part      walk.Part

	scopes []scope
	// ranges and seen are stacks that the scopes have slices of.
	ranges []dwarf.Range
	seen   []bool
	// origins caches the variables of abstract functions, which live in slab.
	origins map[dwarf.Ref][]declared
	slab    []declared

	copy     Copy
	variable Variable
	covered  []dwarf.Range
}

// scope is a function or block being visited, or the unit around them.
type scope struct {
	state   state
	inBlock bool
	// ranges is a set of size bytes.
	ranges []dwarf.Range
	size   uint64
	// function is the innermost function's origin, and declared its variables
	// if it is abstract. The flags from seen on say which this copy has.
	function dwarf.Ref
	declared []declared
	seen     int
	// rangesMark is the height of counter.ranges outside the scope.
	rangesMark int
}

type state uint8

const (
	outsideFunctions state = iota
	withCode
	withoutCode
	discarded
)

func (c *counter) Begin(part walk.Part) error {
	c.part, c.scopes, c.slab = part, append(c.scopes[:0], scope{}), c.slab[:0]
	clear(c.origins)
	return nil
}

func (c *counter) End() error { return c.observer.End(c.part) }

func (c *counter) Lines(part walk.Part) error {
	if !c.code.ownsLines[part.Index] {
		return nil
	}
	table, err := part.Unit.Lines()
	if err != nil {
		return err
	}
	return c.totals.lines.Count(table, func(start uint64) bool { return c.code.has(part.Index, start) })
}

func (c *counter) CallSite(tag dwarf.Tag) func(uint64) {
	switch {
	case c.scopes[len(c.scopes)-1].state != withCode:
	case tag == dwarf.TagCallSite || tag == dwarf.TagGNUCallSite:
		c.totals.CallSites++
		return c.returnsTo
	default:
		c.totals.CallSiteParameters++
	}
	return nil
}

func (c *counter) Enter(e *dwarf.Entry, listed []dwarf.Range, _ walk.Place) error {
	c.scopes = append(c.scopes, c.scopes[len(c.scopes)-1])
	s := &c.scopes[len(c.scopes)-1]
	s.rangesMark, s.inBlock = len(c.ranges), e.Tag == dwarf.TagLexicalBlock
	var own []dwarf.Range
	var start uint64
	if e.Tag == dwarf.TagSubprogram || s.state == withCode {
		own, start = c.pushRanges(listed, e.Tag == dwarf.TagSubprogram)
	}
	// The variables of a block without code belong to the scope around it.
	if len(own) > 0 {
		s.ranges, s.size = own, span.Size(own)
	}
	if s.inBlock {
		return nil
	}
	origin, err := e.Ref(dwarf.AttrAbstractOrigin)
	if err != nil {
		return err
	}
	s.function, s.declared, s.seen = cmp.Or(origin, e.Self()), nil, len(c.seen)
	switch {
	case len(own) > 0:
		s.state = withCode
	case e.Tag == dwarf.TagSubprogram && (e.Has(dwarf.AttrLowPC) || e.Has(dwarf.AttrRanges)):
		s.state = discarded
	case s.state != discarded:
		s.state = withoutCode
	}
	if s.state != withCode {
		return nil
	}
	if e.Tag == dwarf.TagSubprogram {
		c.totals.Functions++
	} else {
		c.totals.Inlined++
	}
	if origin.Unit != nil {
		if s.declared, err = c.declaredBy(origin); err != nil {
			return err
		}
		c.seen = append(c.seen, make([]bool, len(s.declared))...)
		if err := e.Unit.Spend(e.Offset, len(s.declared)); err != nil {
			return err
		}
	}
	c.copy = Copy{Entry: e, Origin: s.function, Ranges: own, Start: start}
	return c.observer.Enter(&c.copy)
}

// pushRanges makes a set of the listed ranges, and returns the first's start.
func (c *counter) pushRanges(listed []dwarf.Range, mayBeDiscarded bool) (set []dwarf.Range, start uint64) {
	mark := len(c.ranges)
	for _, r := range listed {
		if r.Low < r.High && (!mayBeDiscarded || c.code.has(c.part.Index, r.Low)) {
			c.ranges = append(c.ranges, r)
		}
	}
	if set = c.ranges[mark:]; len(set) > 0 {
		start = set[0].Low
	}
	return span.Merge(set), start
}

func (c *counter) Leave() error {
	s := &c.scopes[len(c.scopes)-1]
	if !s.inBlock && s.state == withCode {
		for index, seen := range c.seen[s.seen:] {
			if !seen {
				if err := c.countMissing(s, &s.declared[index]); err != nil {
					return err
				}
			}
		}
		c.seen = c.seen[:s.seen]
		if err := c.observer.Leave(); err != nil {
			return err
		}
	}
	c.ranges, c.scopes = c.ranges[:s.rangesMark], c.scopes[:len(c.scopes)-1]
	return nil
}
