package llvmstats

import (
	"cmp"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/internal/sys/parallel"
)

// originLog is what one part says about abstract functions and their copies.
//
// For each copy, LLVM counts at 0% the variables of its origin that it gives no
// location. But it takes a reference for an offset in the section even when it
// is one in the unit, so past the first unit it finds the origin only by
// accident. References are kept as written here, to have the same accidents.
type originLog struct {
	part      walk.Part
	abstracts []abstract
	declared  []declared
	copies    []copyRecord
	located   []located
}

// abstract is a function with DW_AT_inline. Its variables end at an index of
// originLog.declared, and start where those of the one before it end.
type abstract struct{ offset, end uint32 }

type declared struct {
	offset uint32
	kind   kind
}

// copyRecord is a function with an abstract origin. It is to originLog.located
// as abstract is to originLog.declared.
type copyRecord struct {
	origin      uint64
	offset, end uint32
	isAbstract  bool
}

// located is the origin of a variable that has a location, shifted left. The
// low bit is set if only blocks lie between the variable and its copy.
type located uint64

func newLocated(origin uint64, direct bool) located { return located(origin<<1 | one(direct)) }

func (l *originLog) addAbstract(offset uint32) {
	l.abstracts = append(l.abstracts, abstract{offset, uint32(len(l.declared))})
}

func (l *originLog) addDeclared(offset uint32, k kind) {
	l.declared = append(l.declared, declared{offset, k})
	l.abstracts[len(l.abstracts)-1].end++
}

func (l *originLog) addCopy(c copyRecord, variables []located) {
	l.located = append(l.located, variables...)
	c.end = uint32(len(l.located))
	l.copies = append(l.copies, c)
}

// origin is an abstract function at an offset of its section.
type origin struct {
	offset    uint64
	part      *walk.Part
	variables []declared
}

// indexOrigins groups the origins by offset, in the order of their units.
// Offsets repeat only in split DWARF, where each file has a section of its own.
func indexOrigins(logs []*originLog) map[uint64][]origin {
	count := 0
	for _, log := range logs {
		count += len(log.abstracts)
	}
	slices.SortStableFunc(logs, func(a, b *originLog) int { return cmp.Compare(a.part.Index, b.part.Index) })
	byOffset := make(map[uint64][]origin, count)
	for _, log := range logs {
		var start uint32
		for _, a := range log.abstracts {
			offset := log.part.Unit.Offset + uint64(a.offset)
			byOffset[offset], start = append(byOffset[offset], origin{offset, &log.part, log.declared[start:a.end]}), a.end
		}
	}
	return byOffset
}

// unlocated counts variables by kind.
type unlocated [kinds]uint64

func (t *tally) countUnlocated(logs []*originLog) error {
	origins, counts := indexOrigins(logs), make([]unlocated, len(logs))
	err := parallel.For(len(logs), func(_, index int) error {
		var count unlocated
		log, start := logs[index], uint32(0)
		for _, c := range log.copies {
			if candidates := origins[c.origin]; len(candidates) > 0 {
				if err := count.addCopy(&log.part, c, log.located[start:c.end], candidates); err != nil {
					return err
				}
			}
			start = c.end
		}
		counts[index] = count
		return nil
	})
	for _, count := range counts {
		for k := range kinds {
			t.groups[k].Buckets[0] += count[k]
		}
	}
	return err
}

func (u *unlocated) addCopy(part *walk.Part, c copyRecord, variables []located, candidates []origin) error {
	// An origin that the same unit had earlier is settled during the walk, which
	// sees all descendants but skips a copy that is itself abstract.
	duringWalk := false
	if own := slices.IndexFunc(candidates, func(o origin) bool { return o.part.Index == part.Index && len(o.variables) > 0 }); own >= 0 {
		candidates = candidates[own : own+1]
		if duringWalk = c.origin < part.Unit.Offset+uint64(c.offset); duringWalk && c.isAbstract {
			return nil
		}
	}
	slices.Sort(variables)
	last := candidates[len(candidates)-1]
	for _, o := range candidates {
		if err := part.Unit.Spend(c.offset, len(candidates)+len(o.variables)); err != nil {
			return err
		}
		for _, d := range o.variables {
			offset := o.part.Unit.Offset + uint64(d.offset)
			_, isLocated := slices.BinarySearch(variables, newLocated(offset, true))
			if !isLocated && duringWalk {
				_, isLocated = slices.BinarySearch(variables, newLocated(offset, false))
			}
			if isLocated {
				continue
			}
			k := d.kind
			if o.part != last.part {
				var err error
				if k, err = last.kindAt(offset); err != nil {
					return err
				}
			}
			u[k]++
		}
	}
	return nil
}

// kindAt is the kind of whatever entry the origin's unit has at a later offset.
func (o origin) kindAt(offset uint64) (kind, error) {
	u := o.part.Unit
	start := uint32(o.offset - u.Offset)
	c := dwarf.Ref{Unit: u, Offset: start}.Cursor()
	for u.Offset+uint64(c.Offset()) < offset && c.Next() != nil {
		c.Skip()
	}
	k := otherKind
	if u.Offset+uint64(c.Offset()) == offset {
		if shape := c.Next(); shape != nil {
			k = kindOf(shape.Tag)
		}
	}
	return k, cmp.Or(c.Err(), u.Spend(start, int(c.Offset()-start)))
}
