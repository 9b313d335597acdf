package dwarf

import (
	"math"
	"sync"
)

// Shape is an abbreviation (7.5.3) compiled into a plan for reading entries.
type Shape struct {
	Tag      Tag
	Children bool
	// TypeFirst means that DW_AT_type comes before DW_AT_decl_line.
	TypeFirst bool
	// size is that of the attributes, or -1 if it varies.
	size  int32
	attrs uint64
	steps []step
	// tail is the size of the ignored attributes after the last step.
	tail int32
}

// Has reports whether entries of this shape have an attribute themselves.
func (s *Shape) Has(attr Attr) bool { return s.attrs&(1<<attr) != 0 }

// isTypeLeaf is for a shape without children.
func (s *Shape) isTypeLeaf() bool {
	switch s.Tag {
	case TagFormalParameter, TagLexicalBlock, TagInlinedSubroutine, TagCallSite, TagCallSiteParameter, TagGNUCallSite, TagGNUCallSiteParameter, TagVariable:
		return false
	case TagSubprogram:
		return s.Has(AttrDeclaration)
	case TagMember:
		return !s.Has(AttrConstValue)
	}
	return true
}

// step reads one attribute.
type step struct {
	// constant is an implicit value, or the mask for one of fixed size.
	constant uint64
	// skip is the size of the ignored attributes before it.
	skip     int32
	encoding encoding
	class    class
	attr     Attr
}

// maxAttributes is the most that one abbreviation may have.
const maxAttributes = 1024

// endOfSiblings is the shape of a null entry.
var endOfSiblings = &Shape{}

type abbrevTable struct {
	// dense holds codes 1, 2, 3 and so on for as long as they come in order.
	dense  []Shape
	sparse map[uint64]*Shape
	// quickSkips and leafSizes go by an entry's first byte. A size is that of the
	// whole entry, or 0 if the byte does not settle it.
	quickSkips [256]quickSkip
	leafSizes  [256]uint8
}

type quickSkip struct {
	size  uint8
	depth int8
}

func (t *abbrevTable) find(code uint64) *Shape {
	switch {
	case code-1 < uint64(len(t.dense)):
		return &t.dense[code-1]
	case code == 0:
		return endOfSiblings
	}
	return t.sparse[code]
}

type abbrevKey struct {
	offset  uint64
	dialect dialect
}

// sharedAbbrevs is a table that is parsed when first needed, and dropped when
// all the units that use it have been released.
type sharedAbbrevs struct {
	mutex sync.Mutex
	table *abbrevTable
	users int
}

func (u *Unit) abbrevTable() (*abbrevTable, error) {
	if table := u.table.Load(); table != nil {
		return table, nil
	}
	u.abbrevs.mutex.Lock()
	defer u.abbrevs.mutex.Unlock()
	if u.abbrevs.table == nil {
		table, err := u.parseAbbrevs(0)
		if err != nil {
			return nil, err
		}
		u.abbrevs.table = table
	}
	u.table.Store(u.abbrevs.table)
	return u.abbrevs.table, nil
}

// abbrevScratch is where a table grows before it is copied to its final size.
type abbrevScratch struct {
	shapes []Shape
	codes  []uint64
	steps  []step
}

var abbrevScratches = sync.Pool{New: func() any { return new(abbrevScratch) }}

// parseAbbrevs compiles the unit's table or, if only is not 0, that one code.
func (u *Unit) parseAbbrevs(only uint64) (*abbrevTable, error) {
	section := &u.sections[abbrevSection]
	r := u.data.readerAt(section.data, u.abbrevOffset)
	scratch := abbrevScratches.Get().(*abbrevScratch)
	defer abbrevScratches.Put(scratch)
	scratch.shapes, scratch.codes, scratch.steps = scratch.shapes[:0], scratch.codes[:0], scratch.steps[:0]
	for !r.done() && (only == 0 || len(scratch.codes) == 0) {
		start := uint64(r.pos)
		code := r.uleb()
		if code == 0 {
			break
		}
		if only != 0 && code != only {
			skipAbbrev(&r)
		} else if problem := scratch.compile(&r, code, u.dialect); problem != "" {
			return nil, section.errorf(start, "abbreviation %d %s", code, problem)
		}
	}
	if r.short {
		return nil, section.errorf(u.abbrevOffset, "the abbreviation table runs past the end of the section")
	}
	if !u.data.spend(r.pos - int(u.abbrevOffset)) {
		return nil, section.errorf(u.abbrevOffset, overBudget)
	}
	return scratch.table(), nil
}

func skipAbbrev(r *reader) {
	r.uleb()
	r.byte()
	for {
		attr, form := r.uleb(), r.uleb()
		if form == _DW_FORM_implicit_const {
			r.uleb()
		} else if attr == 0 && form == 0 {
			return
		}
	}
}

// compile adds one abbreviation, or says what is wrong with it.
func (s *abbrevScratch) compile(r *reader, code uint64, d dialect) (problem string) {
	tag := r.uleb()
	if tag == 0 || tag > math.MaxUint16 {
		return "has an invalid tag"
	}
	shape, first := Shape{Tag: Tag(tag), Children: r.byte() != 0}, len(s.steps)
	for count := 0; ; count++ {
		attrCode, formCode := r.uleb(), r.uleb()
		if attrCode == 0 && formCode == 0 {
			break
		}
		next := step{attr: attrOf(attrCode), skip: shape.tail}
		switch next.encoding, next.class = d.form(formCode); {
		case count == maxAttributes:
			return "has too many attributes"
		case next.encoding == encodedUnknown:
			return "has an unknown form"
		case next.encoding == encodedImplicit:
			next.constant = uint64(r.sleb())
		case next.encoding > maxFixed:
			shape.size = -1
		default:
			next.constant = 1<<(8*next.encoding) - 1
			if shape.size >= 0 {
				shape.size += int32(next.encoding)
			}
		}
		if shape.Has(next.attr) {
			next.attr = attrIgnored
		}
		switch {
		case next.attr != attrIgnored:
			shape.attrs |= 1 << next.attr
			shape.TypeFirst = shape.TypeFirst || next.attr == AttrDeclLine && shape.Has(AttrType)
		case next.encoding <= maxFixed:
			shape.tail += int32(next.encoding)
			continue
		case next.encoding == encodedImplicit:
			continue
		}
		s.steps, shape.tail = append(s.steps, next), 0
	}
	shape.steps = s.steps[first:]
	s.shapes, s.codes = append(s.shapes, shape), append(s.codes, code)
	return ""
}

func (s *abbrevScratch) table() *abbrevTable {
	shapes, steps := append([]Shape(nil), s.shapes...), append([]step(nil), s.steps...)
	table := &abbrevTable{}
	for index := range shapes {
		count := len(shapes[index].steps)
		shapes[index].steps, steps = steps[:count], steps[count:]
		if code := s.codes[index]; code == uint64(index+1) && len(table.dense) == index {
			table.dense = shapes[:index+1]
		} else {
			if table.sparse == nil {
				table.sparse = map[uint64]*Shape{}
			}
			table.sparse[code] = &shapes[index]
		}
	}
	table.quickSkips[0] = quickSkip{1, -1}
	for index := range table.dense[:min(len(table.dense), 0x7f)] {
		if shape, quick := &table.dense[index], &table.quickSkips[index+1]; shape.size >= 0 && shape.size < math.MaxUint8 {
			if quick.size = 1 + uint8(shape.size); shape.Children {
				quick.depth = 1
			} else if shape.isTypeLeaf() {
				table.leafSizes[index+1] = quick.size
			}
		}
	}
	return table
}
