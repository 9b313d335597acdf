package locstats

import (
	"sort"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

var constant = dwarf.Location{Range: dwarf.Everywhere, Value: dwarf.Value{Present: true}}

func (c *counter) Variable(e *dwarf.Entry, _ walk.Place) error {
	s := &c.scopes[len(c.scopes)-1]
	if e.Tag == dwarf.TagMember || e.Has(dwarf.AttrDeclaration) || s.state == discarded {
		return nil
	}
	static := isStatic(e)
	if static || s.state == outsideFunctions && e.Tag == dwarf.TagVariable {
		if err := c.observer.Global(e, s.function); err != nil {
			return err
		}
	}
	if s.state != withCode {
		return nil
	}
	origin, err := e.Ref(dwarf.AttrAbstractOrigin)
	if err != nil {
		return err
	}
	v := &c.variable
	v.Entry, v.Origin, v.IsParam, v.InBlock, v.Static = e, origin, e.Tag == dwarf.TagFormalParameter, s.inBlock, static
	v.Scope, v.ScopeBytes, v.Locations = s.ranges, s.size, v.Locations[:0]
	if origin.Unit == nil {
		v.Origin = e.Self()
	}
	hasConstant := e.Has(dwarf.AttrConstValue)
	if origin.Unit == s.function.Unit {
		if index, found := findDeclared(s.declared, origin.Offset); found {
			c.seen[s.seen+index] = true
			v.Static = v.Static || s.declared[index].static
			hasConstant = hasConstant || s.declared[index].valued && !e.Has(dwarf.AttrLocation)
		}
	}
	if hasConstant {
		v.Locations = append(v.Locations, constant)
	} else if e.Has(dwarf.AttrLocation) {
		if v.Locations, err = e.AppendLocations(v.Locations); err != nil {
			return err
		}
		e.Unit.Evaluate(v.Locations)
	}
	if err := e.Unit.Spend(e.Offset, len(v.Scope)); err != nil {
		return err
	}
	covered, direct := c.coveredBytes(v)
	v.CoveredBytes, v.EntryValueBytes = covered, covered-direct
	c.group(v.IsParam).Count(s.size, covered, v.EntryValueBytes)
	return c.observer.Variable(v)
}

func (c *counter) group(isParam bool) *walk.Coverage {
	if isParam {
		return &c.totals.Params
	}
	return &c.totals.Locals
}

// coveredBytes counts the bytes of v's scope at which it has a location, and
// those at which it has one that needs no entry value.
func (c *counter) coveredBytes(v *Variable) (covered, direct uint64) {
	var end uint64
	for index := range v.Locations {
		l := &v.Locations[index]
		if !l.Value.Present || l.Range.Low >= l.Range.High {
			continue
		}
		if l.Range.Low < end {
			return c.coveredByUnion(v, true), c.coveredByUnion(v, false)
		}
		end = l.Range.High
		size := span.Overlap(v.Scope, l.Range)
		if covered += size; !l.Value.EntryValue {
			direct += size
		}
	}
	return covered, direct
}

// coveredByUnion is for locations that overlap or are out of order.
func (c *counter) coveredByUnion(v *Variable, withEntryValues bool) (covered uint64) {
	c.covered = c.covered[:0]
	for _, l := range v.Locations {
		if l.Value.Present && (withEntryValues || !l.Value.EntryValue) {
			c.covered = append(c.covered, l.Range)
		}
	}
	for _, r := range span.Merge(c.covered) {
		covered += span.Overlap(v.Scope, r)
	}
	return covered
}

// countMissing counts a variable that a copy of its function has no entry for.
// It adds no bytes, since the extent of its block is not recorded.
func (c *counter) countMissing(s *scope, d *declared) error {
	if d.static {
		return nil
	}
	v := &c.variable
	*v = Variable{Origin: dwarf.Ref{Unit: s.function.Unit, Offset: d.offset}, IsParam: d.isParam, InBlock: d.inBlock, Locations: v.Locations[:0]}
	if !d.inBlock {
		v.Scope, v.ScopeBytes = s.ranges, s.size
	}
	bucket := walk.Bucket(0, 1)
	if d.valued {
		bucket, v.CoveredBytes, v.Locations = walk.Bucket(1, 1), v.ScopeBytes, append(v.Locations, constant)
		if err := v.Origin.Unit.Spend(d.offset, len(v.Scope)); err != nil {
			return err
		}
	}
	group := c.group(d.isParam)
	group.Buckets[bucket]++
	group.WithoutEntryValues[bucket]++
	return c.observer.Variable(v)
}

// isStatic recognises a variable of static storage inside a function. One that
// is optimised into a constant, or away, looks like a local, except that LLVM
// writes a global's type before its line and a local's after.
func isStatic(e *dwarf.Entry) bool {
	return e.Tag == dwarf.TagVariable && (e.TypeFirst || e.Value().Static)
}

// declared is a variable or parameter of an abstract function.
type declared struct {
	offset           uint32
	isParam, inBlock bool
	// valued means that it has the same constant or address in every copy.
	valued, static bool
}

func findDeclared(list []declared, offset uint32) (int, bool) {
	index := sort.Search(len(list), func(index int) bool { return list[index].offset >= offset })
	return index, index < len(list) && list[index].offset == offset
}

// declaredBy lists the variables of an abstract function, in order.
func (c *counter) declaredBy(function dwarf.Ref) ([]declared, error) {
	if list, known := c.origins[function]; known {
		return list, nil
	}
	var e dwarf.Entry
	cursor, err := function.Read(&e)
	if err != nil {
		return nil, err
	}
	start := len(c.slab)
	for depth, more := 0, e.Children; more; more = depth >= 0 {
		shape := cursor.Next()
		switch {
		case shape == nil:
			depth = -1
		case shape.Tag == 0:
			depth--
		case shape.Tag == dwarf.TagLexicalBlock && shape.Children:
			cursor.Skip()
			depth++
		case shape.Tag == dwarf.TagFormalParameter || shape.Tag == dwarf.TagVariable && !shape.Has(dwarf.AttrDeclaration):
			cursor.Read(&e)
			c.slab = append(c.slab, declared{
				offset: e.Offset, isParam: e.Tag == dwarf.TagFormalParameter, inBlock: depth > 0, static: isStatic(&e),
				valued: e.Has(dwarf.AttrConstValue) || e.Value().Static,
			})
			cursor.SkipChildren(&e)
		default:
			cursor.SkipTree(&e)
		}
	}
	if cursor.Err() != nil {
		return nil, cursor.Err()
	}
	c.origins[function] = c.slab[start:]
	return c.slab[start:], function.Unit.Spend(function.Offset, int(cursor.Offset()-function.Offset))
}
