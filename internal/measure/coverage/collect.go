package coverage

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// collector is the locstats.Observer that builds one processor's share of a
// Detail.
type collector struct {
	names
	types dwarf.TypeSizes
	// open are the copies being visited, and drafts the bodies of this part.
	open   []openCopy
	drafts []*draft
	// described are the addresses of the bodies.
	described []dwarf.Range

	// Scratch space, and slabs for the many small slices of the detail.
	places      []Place
	extents     Extents
	clipped     []dwarf.Range
	spans       Spans
	spareCopies []Copy
	copySlab    slab[Copy]
	placeSlab   slab[Place]
	extentSlab  slab[Extent]
	spanSlab    slab[Span]
	stopper
}

type openCopy struct {
	body  *draft
	index int
	// firstPlace is where its places start in collector.places.
	firstPlace int
}

// draft is a body that has no stops yet.
type draft struct {
	Body
	entry dwarf.Ref
	// ranges is a set, and offsets holds the offset of each of its ranges.
	ranges  []dwarf.Range
	offsets []uint32
	start   uint64
}

func (d *draft) digest(values ...uint64) {
	for _, value := range values {
		d.Debug = walk.Mix(d.Debug, value)
	}
}

func (d *draft) digestSpans(spans Spans) {
	for _, s := range spans {
		d.Debug = walk.Mix(d.Debug, uint64(s.Low)<<32|uint64(s.High))
	}
}

// appendOffsets appends the parts of the body that lie in r.
func (d *draft) appendOffsets(spans Spans, r dwarf.Range) Spans {
	for index := len(d.ranges) - len(span.From(d.ranges, r.Low)); index < len(d.ranges) && d.ranges[index].Low < r.High; index++ {
		part, offset := d.ranges[index], d.offsets[index]
		spans = append(spans, Span{Low: offset + uint32(max(r.Low, part.Low)-part.Low), High: offset + uint32(min(r.High, part.High)-part.Low)})
	}
	return spans
}

// offsetsOf converts a set of addresses. The result is scratch.
func (c *collector) offsetsOf(body *draft, set []dwarf.Range) Spans {
	spans := c.spans[:0]
	for _, r := range set {
		spans = body.appendOffsets(spans, r)
	}
	if c.spans = spans; len(body.ranges) > 1 {
		return span.Merge(spans)
	}
	return spans
}

func newCollector(s *source) *collector {
	return &collector{names: newNames(s), types: dwarf.TypeSizes{}}
}

func (c *collector) Enter(entered *locstats.Copy) error {
	c.unit = entered.Entry.Unit
	function, err := c.function(entered)
	if err != nil {
		return err
	}
	var body *draft
	if entered.Entry.Tag == dwarf.TagSubprogram {
		if body, err = c.newBody(entered, &c.detail.Functions[function.index]); err != nil {
			return err
		}
	} else {
		body = c.open[len(c.open)-1].body
	}
	spans := c.spanSlab.clone(c.offsetsOf(body, entered.Ranges))
	body.digest(function.hash, uint64(len(c.open)), entered.Entry.Number(dwarf.AttrCallLine))
	body.digestSpans(spans)
	c.open = append(c.open, openCopy{body, len(body.Copies), len(c.places)})
	body.Copies = append(body.Copies, Copy{Function: function.index, Spans: spans})
	return entered.Entry.Unit.Spend(entered.Entry.Offset, len(spans))
}

// newBody lays out a function's ranges, the one with its entry point first.
func (c *collector) newBody(entered *locstats.Copy, function *Function) (*draft, error) {
	e, size := entered.Entry, span.Size(entered.Ranges)
	if size > math.MaxUint32 {
		return nil, e.Unit.Errorf(e.Offset, "the function is over the limit of 4 GiB")
	}
	// Digesting code is far cheaper than decoding as many bytes.
	if err := e.Unit.Spend(e.Offset, int(size/16)); err != nil {
		return nil, err
	}
	body := &draft{
		Body:  Body{Symbol: function.Symbol, Unit: function.Unit, Size: uint32(size)},
		entry: e.Self(), ranges: slices.Clone(entered.Ranges), offsets: make([]uint32, len(entered.Ranges)), start: entered.Start,
	}
	if symbol, found := c.source.symbolAt(entered.Start, function.Symbol); found {
		body.Symbol = symbolName(symbol)
	}
	offset, hasCode := uint32(0), true
	for index, r := range body.inOrder() {
		body.offsets[index] = offset
		offset += uint32(r.High - r.Low)
		digest, ok := c.source.code.Digest(r.Low, r.High-r.Low)
		body.Code, hasCode = walk.Mix(body.Code, digest), hasCode && ok
	}
	if !hasCode {
		body.Code = 0
	}
	body.Copies, c.spareCopies = c.spareCopies, nil
	c.drafts, c.described = append(c.drafts, body), append(c.described, body.ranges...)
	return body, nil
}

// inOrder yields the ranges in the order of their offsets, with their indexes.
func (d *draft) inOrder() iter.Seq2[int, dwarf.Range] {
	return func(yield func(int, dwarf.Range) bool) {
		first := len(d.ranges) - len(span.From(d.ranges, d.start))
		for step := range d.ranges {
			if index := (first + step) % len(d.ranges); !yield(index, d.ranges[index]) {
				return
			}
		}
	}
}

// Return records the call's last byte, which is where a debugger looks up the
// variables of a caller's frame.
func (c *collector) Return(address uint64) {
	body := c.open[len(c.open)-1].body
	if c.spans = body.appendOffsets(c.spans[:0], dwarf.Range{Low: address - 1, High: address}); len(c.spans) > 0 {
		body.Calls = append(body.Calls, c.spans[0].Low)
	}
}

func (c *collector) Leave() error {
	left := c.open[len(c.open)-1]
	left.body.Copies[left.index].Places = c.placeSlab.clone(c.places[left.firstPlace:])
	if left.index == 0 {
		left.body.Copies, c.spareCopies = c.copySlab.clone(left.body.Copies), left.body.Copies[:0]
	}
	c.open, c.places = c.open[:len(c.open)-1], c.places[:left.firstPlace]
	return nil
}

func (c *collector) Variable(v *locstats.Variable) error {
	if v.Static {
		return nil
	}
	open := c.open[len(c.open)-1]
	body, current := open.body, &open.body.Copies[open.index]
	name, err := c.variable(current.Function, v)
	if err != nil || name.hash == 0 {
		return err
	}
	place := Place{Variable: name.index}
	if v.InBlock {
		c.detail.Functions[current.Function].Variables[name.index].InBlock = true
		if place.Block = c.spanSlab.clone(c.offsetsOf(body, v.Scope)); len(place.Block) == 0 {
			return nil
		}
	}
	if err := c.locate(body, v, name.typ); err != nil {
		return err
	}
	if place.Extents = c.extentSlab.clone(best(c.extents)); len(place.Extents) == 0 && !v.InBlock {
		return nil
	}
	body.digest(name.hash)
	body.digestSpans(place.Block)
	c.places = append(c.places, place)
	return nil
}

// locate fills c.extents with where v has a value.
func (c *collector) locate(body *draft, v *locstats.Variable, typ dwarf.Ref) error {
	c.extents = c.extents[:0]
	for index := range v.Locations {
		l := &v.Locations[index]
		c.clipped = span.AppendClipped(c.clipped[:0], v.Scope, l.Range)
		spans := c.offsetsOf(body, c.clipped)
		if len(spans) == 0 || !l.Value.Present {
			continue
		}
		grade, err := c.grade(&l.Value, typ)
		if err != nil {
			return err
		}
		if err := v.Origin.Unit.Spend(v.Origin.Offset, 16*(len(c.clipped)+len(spans))); err != nil {
			return err
		}
		for _, s := range spans {
			c.extents = append(c.extents, Extent{s, grade})
		}
		body.digestSpans(spans)
		if body.digest(uint64(grade)); !l.Value.Refers {
			body.digest(xxh3.Hash(l.Expression))
		}
	}
	if v.Entry != nil && v.Entry.Has(dwarf.AttrConstValue) {
		number, bytes := v.Entry.Constant()
		body.digest(number, xxh3.Hash(bytes))
	}
	return nil
}

func (c *collector) grade(value *dwarf.Value, typ dwarf.Ref) (Grade, error) {
	grade := whole
	if value.EntryValue {
		grade = entryValue
	}
	if value.Pieces == 0 {
		return grade, nil
	}
	bits, err := c.types.DataBits(typ)
	bits = cmp.Or(bits, value.Pieces)
	const maxMissing = 1 << 30
	return grade + 2*Grade(min(bits-min(bits, value.Bits), maxMissing)), err
}

func (c *collector) Global(e *dwarf.Entry, function dwarf.Ref) error {
	c.unit = e.Unit
	d, err := c.declare(e.Self(), e)
	if err != nil || d.Name == "" {
		return err
	}
	g := Global{Name: d.Name, Unit: c.unitOf(&d), Local: function.Unit != nil, File: d.file, Line: uint32(d.Line), Grade: unavailable}
	if d.LinkageName != d.Name {
		g.Symbol = d.LinkageName
	}
	if g.Local {
		owner, err := c.declare(function, nil)
		if err != nil {
			return err
		}
		g.Function, g.Unit = owner.Symbol(), ""
	}
	if _, ok := e.Expression(); ok {
		if value := e.Value(); value.Present {
			g.Grade, err = c.grade(&value, d.Type)
		}
	} else if d.Has(dwarf.AttrConstValue) || e.Has(dwarf.AttrLocation) {
		g.Grade = whole
	}
	c.detail.Globals = appendDoubling(c.detail.Globals, g)
	return err
}

func (c *collector) End(part walk.Part) error {
	if len(c.drafts) > 0 {
		if err := c.addStops(part); err != nil {
			return err
		}
	}
	for _, d := range c.drafts {
		c.detail.Bodies = appendDoubling(c.detail.Bodies, d.Body)
	}
	c.drafts = c.drafts[:0]
	clear(c.tableFiles)
	clear(c.types)
	return nil
}

// slab hands out small slices from large allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	if len(items) > len(s.free) {
		s.size = min(2*s.size+16, 8192)
		s.free = make([]T, max(len(items), s.size))
	}
	cloned := s.free[:len(items):len(items)]
	s.free = s.free[copy(cloned, items):]
	return cloned
}
