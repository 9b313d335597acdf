package coverage

import (
	"math"
	"slices"

	"github.com/digate/digate/internal/debuginfo/span"
)

// sameCodeLosses is what one function lost in emitted functions whose machine
// code is identical on both sides.
type sameCodeLosses struct {
	// variables is by base's index.
	variables map[int]*addressChanges
	// stops are those that a body had and no longer has, of stopsHad.
	stops     []stopKey
	stopsHad  []stopKey
	stopHosts []*Body
}

// addressChanges is what became of a variable at the addresses that had it.
type addressChanges struct {
	had   int
	bytes [changeKinds]int
	stops [changeKinds][]stopKey
	hosts [changeKinds][]*Body
	// inCall means that a change covers a call.
	inCall [changeKinds]bool
}

func (c *comparison) sameCodeLossesOf(function uint32) *sameCodeLosses {
	if c.inSameCode[function] == nil {
		c.inSameCode[function] = &sameCodeLosses{variables: map[int]*addressChanges{}}
	}
	return c.inSameCode[function]
}

// presence is all that one body says of one function.
type presence struct {
	copies  []*Copy
	extents map[int]Extents
}

func presences(b *Body) map[int]*presence {
	byFunction := map[int]*presence{}
	for index := range b.Copies {
		c := &b.Copies[index]
		p := byFunction[int(c.Function)]
		if p == nil {
			p = &presence{extents: map[int]Extents{}}
			byFunction[int(c.Function)] = p
		}
		p.copies = append(p.copies, c)
		for _, place := range c.Places {
			p.extents[int(place.Variable)] = append(p.extents[int(place.Variable)], place.Extents...)
		}
	}
	return byFunction
}

// owed is where a variable should have a value: its scope in each copy or, in
// a copy that has no trace of it, all of that copy's code.
func (p *presence) owed(variable int) (spans Spans) {
	for _, c := range p.copies {
		before := len(spans)
		for index := range c.Places {
			if place := &c.Places[index]; int(place.Variable) == variable {
				spans = append(spans, place.scope(c)...)
			}
		}
		if len(spans) == before {
			spans = append(spans, c.Spans...)
		}
	}
	return span.Merge(spans)
}

// compareAddresses compares two bodies that have the same code.
func (c *comparison) compareAddresses(before, after *Body) {
	inHead, calls := presences(after), slices.Concat(before.Calls, after.Calls)
	c.reportRows(before, after)
	for function, was := range presences(before) {
		is := inHead[c.partners[function]]
		c.compareStopsOfCopies(uint32(function), was, is, after)
		if is == nil {
			continue
		}
		for variable, extents := range was.extents {
			counterpart, found := c.head.Functions[c.partners[function]].find(c.base.Functions[function].Variables[variable])
			if !found {
				counterpart = -1
			}
			now := best(is.extents[counterpart])
			is.extents[counterpart] = now
			spans := changes(best(extents), now)
			if len(spans[toEntryValue])+len(spans[narrowed])+len(spans[vanished]) > 0 {
				owed := span.AppendClipped(nil, is.owed(counterpart), Span{Low: max(before.Prologue, after.Prologue), High: math.MaxUint32})
				c.recordAddresses(uint32(function), variable, spans, owed, is, after, calls)
			}
		}
	}
}

func (c *comparison) recordAddresses(function uint32, variable int, spans [changeKinds]Spans, owed Spans, is *presence, host *Body, calls []uint32) {
	losses := c.sameCodeLossesOf(function)
	if losses.variables[variable] == nil {
		losses.variables[variable] = &addressChanges{}
	}
	record := losses.variables[variable]
	for kind := range changeKinds {
		changed := span.Intersect(spans[kind], owed)
		size := int(span.Size(changed))
		if record.had += size; kind == kept || size == 0 {
			continue
		}
		record.bytes[kind] += size
		record.hosts[kind] = append(record.hosts[kind], host)
		record.inCall[kind] = record.inCall[kind] || slices.ContainsFunc(calls, func(offset uint32) bool { return span.Contains(changed, offset) })
		for _, hosted := range is.copies {
			for _, stop := range hosted.Stops {
				if span.Contains(changed, stop.Offset) {
					record.stops[kind] = append(record.stops[kind], c.head.key(hosted.Function, stop))
				}
			}
		}
	}
}

// compareStopsOfCopies records the stops that a function no longer has in a
// body. One that only moved into the prologue is still there.
func (c *comparison) compareStopsOfCopies(function uint32, was, is *presence, host *Body) {
	var had, has []stopKey
	for _, hosted := range was.copies {
		for _, stop := range hosted.Stops {
			had = append(had, c.base.key(function, stop))
		}
	}
	if is != nil {
		partner := is.copies[0].Function
		// GCC gives a statement with no code the address of what follows it, which
		// may belong to another copy.
		for _, hosted := range host.Copies {
			for _, stop := range hosted.Stops {
				has = append(has, c.head.key(partner, stop))
			}
		}
		for _, stop := range host.PrologueStops {
			has = append(has, c.head.key(partner, stop))
		}
		// It also marks the heading each time it inlines a part of the function.
		if len(is.copies) < len(was.copies) {
			heading := c.head.Functions[partner]
			has = append(has, c.head.key(partner, Stop{File: heading.File, Line: heading.Line}))
		}
	}
	had, has = sortedSet(had), sortedSet(has)
	gone := slices.DeleteFunc(slices.Clone(had), func(key stopKey) bool {
		_, found := slices.BinarySearch(has, key)
		return found
	})
	if len(gone) > 0 {
		losses := c.sameCodeLossesOf(function)
		losses.stops, losses.stopsHad = append(losses.stops, gone...), append(losses.stopsHad, had...)
		losses.stopHosts = append(losses.stopHosts, host)
	}
}

// rejoined reports whether a part of the function is inlined into itself. GCC splits
// functions in the hope of inlining their start, and may then put them together again,
// which reaches the same code by way of other code.
func (b *Body) rejoined() bool {
	return slices.ContainsFunc(b.Copies[1:], func(c Copy) bool { return c.Function == b.Copies[0].Function })
}
