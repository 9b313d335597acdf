package llvmstats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// visitor is the walk.Visitor that counts as LLVM does.
type visitor struct {
	tally
	data       *dwarf.Data
	identities identities
	seen       sightings
	// logs has an entry for each finished part, and log is the current one.
	logs []*originLog
	log  originLog

	scopes []scope
	// ranges and located are stacks that the scopes have slices of.
	ranges    []dwarf.Range
	located   []located
	locations []dwarf.Location
}

// scope is a function or block being visited, or the unit around them.
type scope struct {
	// function is the identity of the function, or 0. Path stands for the
	// blocks between that and this scope.
	function, path uint64
	// size is that of the innermost scope that has any.
	size uint64
	// ranges are the scope's own, sorted, from rangesMark on in visitor.ranges.
	ranges     []dwarf.Range
	rangesMark int
	overlap    bool
	inInlined  bool
	// isAbstract marks a function with DW_AT_inline, and all that is inside it.
	isAbstract bool
	// declares is whether the variables here are the abstract function's own.
	declares bool

	// copy is set on a function whose origin LLVM may find. The variables that
	// it has a location for are in visitor.located from locatedMark on.
	copy        copyRecord
	isCopy      bool
	locatedMark int
	// inCopy means that this is a copy or inside one, and direct that there are
	// only blocks in between.
	inCopy, direct bool
}

func (v *visitor) Begin(part walk.Part) error {
	v.scopes = append(v.scopes[:0], scope{})
	v.log = originLog{part, v.log.abstracts[:0], v.log.declared[:0], v.log.copies[:0], v.log.located[:0]}
	v.identities.reset(part.Unit)
	return nil
}

func (v *visitor) End() error {
	v.census.take(&v.seen)
	l := &v.log
	v.logs = append(v.logs, &originLog{l.part, slices.Clone(l.abstracts), slices.Clone(l.declared), slices.Clone(l.copies), slices.Clone(l.located)})
	return nil
}

func (v *visitor) Lines(part walk.Part) error {
	table, err := part.Unit.Lines()
	if table == nil {
		return err
	}
	return v.lines.Count(table, func(uint64) bool { return true })
}

func (v *visitor) CallSite(tag dwarf.Tag) func(uint64) {
	switch {
	case v.scopes[len(v.scopes)-1].isAbstract:
	case tag == dwarf.TagCallSite || tag == dwarf.TagGNUCallSite:
		v.sums[callSites]++
	default:
		v.sums[callSiteParameters]++
	}
	return nil
}

// step extends a path. LLVM keeps only the low byte of an index.
func step(path uint64, tag dwarf.Tag, place walk.Place) uint64 {
	return walk.Mix(path, uint64(tag)<<8|uint64(uint8(place.Index)))
}

func (v *visitor) Enter(e *dwarf.Entry, ranges []dwarf.Range, place walk.Place) error {
	v.scopes = append(v.scopes, v.scopes[len(v.scopes)-1])
	s, isBlock := &v.scopes[len(v.scopes)-1], e.Tag == dwarf.TagLexicalBlock
	s.rangesMark, s.isCopy = len(v.ranges), false
	s.direct, s.declares = s.direct && isBlock && place.InScope, s.declares && isBlock && place.InScope
	if s.isAbstract {
		return nil
	}
	if e.Has(dwarf.AttrCallFile) && e.Has(dwarf.AttrCallLine) {
		v.sums[callSiteEntries]++
	}
	size := v.setRanges(s, ranges)
	if isBlock {
		s.path = step(s.path, e.Tag, place)
		return nil
	}
	if e.Has(dwarf.AttrAbstractOrigin) {
		s.copy = copyRecord{origin: e.Number(dwarf.AttrAbstractOrigin), offset: e.Offset, isAbstract: e.Has(dwarf.AttrInline)}
		s.isCopy = v.mayFind(e.Unit, s.copy.origin)
		s.inCopy, s.direct, s.locatedMark = s.isCopy, s.isCopy, len(v.located)
	}
	if e.Has(dwarf.AttrInline) {
		s.isAbstract, s.declares = true, true
		v.log.addAbstract(e.Offset)
		return nil
	}
	id, err := v.identities.of(e)
	if err != nil {
		return err
	}
	s.function, s.path = id.hash, inFunction
	if v.seen.copies = append(v.seen.copies, copySighting{id.hash, id.hasSource}); len(v.seen.copies)+len(v.seen.variables) >= batchSize {
		v.census.take(&v.seen)
	}
	if e.Tag == dwarf.TagSubprogram {
		v.sums[outOfLineFunctions]++
		v.add(functionBytes, size)
	} else {
		v.sums[inlinedFunctions]++
		if v.sums[inlinedWithOrigin] += one(e.Has(dwarf.AttrAbstractOrigin)); !s.inInlined {
			v.add(inlinedBytes, size)
		}
	}
	s.inInlined = e.Tag == dwarf.TagInlinedSubroutine
	return nil
}

// mayFind rules out most of the references that LLVM misreads in later units,
// which saves logging nearly every copy in a linked program.
func (v *visitor) mayFind(u *dwarf.Unit, offset uint64) bool {
	if u.Offset == 0 || u.Skeleton != nil || offset >= uint64(u.Size()) {
		return true
	}
	shape := v.data.ShapeAt(offset)
	return shape != nil && shape.Has(dwarf.AttrInline)
}

// inFunction is the path of a function's own scope, and 0 that of the unit.
const inFunction = 1

func one(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// setRanges returns the sum of the ranges' sizes, overlaps and all.
func (v *visitor) setRanges(s *scope, ranges []dwarf.Range) (size uint64) {
	for _, r := range ranges {
		if size += r.High - r.Low; r.Low < r.High {
			v.ranges = append(v.ranges, r)
		}
	}
	s.ranges, s.size, s.overlap = v.ranges[s.rangesMark:], cmp.Or(size, s.size), false
	if len(s.ranges) > 1 {
		slices.SortFunc(s.ranges, func(a, b dwarf.Range) int { return cmp.Compare(a.Low, b.Low) })
		for index, r := range s.ranges[1:] {
			s.overlap = s.overlap || r.Low < s.ranges[index].High
		}
	}
	return size
}

func (v *visitor) Leave() error {
	s := &v.scopes[len(v.scopes)-1]
	if s.isCopy {
		v.log.addCopy(s.copy, v.located[s.locatedMark:])
		v.located = v.located[:s.locatedMark]
	}
	v.ranges, v.scopes = v.ranges[:s.rangesMark], v.scopes[:len(v.scopes)-1]
	return nil
}

func (v *visitor) Variable(e *dwarf.Entry, place walk.Place) error {
	s, k := &v.scopes[len(v.scopes)-1], kindOf(e.Tag)
	hasOrigin, hasLocation := e.Has(dwarf.AttrAbstractOrigin), e.Has(dwarf.AttrLocation) || e.Has(dwarf.AttrConstValue)
	if direct := s.direct && place.InScope; hasOrigin && hasLocation && (direct || s.inCopy && !s.isAbstract) {
		v.located = append(v.located, newLocated(e.Number(dwarf.AttrAbstractOrigin), direct))
	}
	if s.isAbstract {
		if s.declares && place.InScope && k != otherKind {
			v.log.addDeclared(e.Offset, k)
		}
		return nil
	}
	if e.Has(dwarf.AttrDeclaration) && k == local {
		return nil
	}
	covered, entryValue, err := v.coveredBytes(e, s, place)
	if err != nil {
		return err
	}
	g := &v.groups[k]
	switch {
	case s.size == 0:
	case hasOrigin && !hasLocation: // countUnlocated puts it in a bucket, or fails to.
		g.CountBytes(s.size, 0, 0)
	default:
		g.Count(s.size, covered, entryValue)
	}

	path := s.path
	if k == param {
		path = step(path, e.Tag, place)
	}
	id, err := v.identities.ofVariable(e, path == 0)
	if err != nil {
		return err
	}
	if key := walk.Mix(s.function+path, id.hash); key != id.lastKey {
		v.seen.variables, id.lastKey = append(v.seen.variables, variableSighting{s.function, key}), key
	}
	v.sums[variablesWithLocation] += one(hasLocation)
	v.sums[unitVariables] += one(s.function == 0 && (k != param || id.artificial))
	if !id.artificial {
		g.entries++
		g.withSource += one(id.hasSource)
		g.withType += one(id.hasType)
		g.withLocation += one(hasLocation)
	}
	return nil
}

// coveredBytes adds up the overlap of each location with each range of the
// variable's parent, whether or not the location is empty.
func (v *visitor) coveredBytes(e *dwarf.Entry, s *scope, place walk.Place) (covered, entryValue uint64, err error) {
	if _, isSingle := e.Expression(); isSingle || e.Has(dwarf.AttrConstValue) {
		v.add(anyScopeBytes, s.size)
		return s.size, 0, nil
	}
	if v.locations, err = e.AppendLocations(v.locations[:0]); err != nil {
		return 0, 0, err
	}
	if err := e.Unit.Spend(e.Offset, len(v.locations)*len(s.ranges)/16); err != nil {
		return 0, 0, err
	}
	var anywhere uint64
	for index := range v.locations {
		l := &v.locations[index]
		if l.Range == dwarf.Everywhere {
			anywhere, covered, entryValue = s.size, s.size, 0
			break
		}
		if anywhere += l.Range.High - l.Range.Low; !place.InScope {
			continue
		}
		var size uint64
		if s.overlap {
			for index := range s.ranges {
				size += span.Overlap(s.ranges[index:index+1], l.Range)
			}
		} else {
			size = span.Overlap(s.ranges, l.Range)
		}
		if seesEntryValue(e.Unit, l.Expression) {
			entryValue += size
		}
		covered += size
	}
	v.add(anyScopeBytes, anywhere)
	return covered, entryValue, nil
}

// unknownToLLVM are the operations at which LLVM stops reading an expression:
// most of those for typed values, and most of GNU's.
const unknownToLLVM = "\xa4\xa6\xa7\xa9\xf0\xf4\xf5\xf6\xf7\xf9\xfa\xfd"

func seesEntryValue(u *dwarf.Unit, expression []byte) bool {
	// Few expressions have the byte at all, and looking is cheaper than decoding.
	if !slices.ContainsFunc(expression, dwarf.IsEntryValue) {
		return false
	}
	for op := range u.Operations(expression) {
		if dwarf.IsEntryValue(op) || strings.IndexByte(unknownToLLVM, op) >= 0 {
			return dwarf.IsEntryValue(op)
		}
	}
	return false
}
