package dwarf

import (
	"cmp"
	"unsafe"

	"github.com/digate/digate/internal/debuginfo/objfile"
)

// Entry is a debugging information entry.
type Entry struct {
	*Shape
	Unit *Unit
	// Offset counts from the start of the unit.
	Offset uint32

	// Only the slots of attributes that the shape has are meaningful.
	classes [attrSlots]class
	values  [attrSlots]uint64
}

// Ref is the position of an entry. The zero Ref is none.
type Ref struct {
	Unit   *Unit
	Offset uint32
}

// Self is the entry's own position.
func (e *Entry) Self() Ref { return Ref{e.Unit, e.Offset} }

// Cursor returns a cursor before the entry.
func (r Ref) Cursor() Cursor {
	c := Cursor{unit: r.Unit}
	if c.table, c.err = r.Unit.abbrevTable(); c.err == nil {
		c.reader = reader{data: r.Unit.bytes, pos: int(r.Offset), order: r.Unit.data.order}
	}
	return c
}

// Read decodes the entry into e, and returns a cursor before its children.
func (r Ref) Read(e *Entry) (Cursor, error) {
	c := r.Cursor()
	if shape := c.Next(); shape == nil || shape.Tag == 0 {
		return c, cmp.Or(c.Err(), r.Unit.Errorf(r.Offset, "a reference leads here, but no entry starts here"))
	}
	if c.Read(e); c.Err() != nil {
		return c, c.Err()
	}
	return c, r.Unit.Spend(r.Offset, c.pos-int(r.Offset))
}

// Number is an attribute's value as stored, or 0 if the entry lacks it.
func (e *Entry) Number(attr Attr) uint64 {
	if !e.Has(attr) {
		return 0
	}
	return e.values[attr]
}

// Ref follows a reference. The result is zero if the entry lacks the
// attribute, or if it leads to a type unit or to a dwz file that is not loaded.
func (e *Entry) Ref(attr Attr) (Ref, error) {
	if !e.Has(attr) {
		return Ref{}, nil
	}
	u, offset := e.Unit, e.values[attr]
	switch class := e.classes[attr]; {
	case class == classUnitRef:
	case class == classInfoRef && offset-u.Offset < uint64(len(u.bytes)):
		offset -= u.Offset
	case class == classInfoRef && u.Skeleton != nil:
		return Ref{}, nil // Split units are read one at a time.
	case class == classInfoRef, class == classSupplementRef && u.data.supplement != nil:
		data := u.data
		if class == classSupplementRef {
			data = data.supplement
		}
		if u = data.unitAt(offset); u != nil {
			offset -= u.Offset
		}
	default:
		return Ref{}, nil
	}
	if u == nil || offset < uint64(u.firstEntry) || offset >= uint64(len(u.bytes)) {
		return Ref{}, e.Unit.Errorf(e.Offset, "the reference %#x is out of range", e.values[attr])
	}
	return Ref{u, uint32(offset)}, nil
}

// RefKey tells apart the targets of a unit's references without following them.
// Its low bits are the target's offset.
func (e *Entry) RefKey(attr Attr) uint64 { return uint64(e.classes[attr])<<56 ^ e.values[attr] }

// String is an attribute's text, or empty if the entry lacks it.
func (e *Entry) String(attr Attr) (string, error) {
	if !e.Has(attr) {
		return "", nil
	}
	text, err := e.Unit.text(e.classes[attr], e.values[attr], e.Unit.bytes)
	if err != nil {
		return "", err
	}
	return text, e.Unit.Spend(e.Offset, len(text)/4) // Scanning text is that much cheaper.
}

// text resolves a value of a string class. An inline one lies in holder.
func (u *Unit) text(what class, value uint64, holder []byte) (string, error) {
	strings := &u.sections[strSection]
	switch what {
	case classString:
		inline := block(holder, value)
		return unsafe.String(unsafe.SliceData(inline), len(inline)), nil
	case classStrOffset:
	case classLineStrOffset:
		strings = &u.sections[lineStrSection]
	case classSupplementStrOffset:
		if u.data.supplement == nil {
			return "", nil
		}
		strings = &u.data.supplement.sections[strSection]
	case classStrIndex:
		var err error
		if value, err = u.indexed(strOffsetsSection, u.strOffsetsBase, value, u.offsetSize); err != nil {
			return "", err
		}
	default:
		return "", nil
	}
	text, ok := objfile.CString(strings.data, value)
	if !ok {
		return "", strings.errorf(value, "the string is out of range, unterminated or too long")
	}
	return text, nil
}

// block unpacks a value of classBlock or classString.
func block(holder []byte, value uint64) []byte { return holder[value>>32:][:uint32(value)] }

// indexed reads an element of a table of offsets or addresses.
func (u *Unit) indexed(id sectionID, base, index uint64, size uint8) (uint64, error) {
	table := &u.sections[id]
	length, start := uint64(len(table.data)), base+index*uint64(size)
	if base > length || index > length || start+uint64(size) > length {
		return 0, table.errorf(base, "index %d is out of range", index)
	}
	return u.data.order.Uint(table.data[start : start+uint64(size)]), nil
}

func (u *Unit) indexedAddress(index uint64) (uint64, error) {
	return u.indexed(addrSection, u.addrBase, index, u.addressSize)
}

func (e *Entry) address(attr Attr) (uint64, error) {
	value := e.values[attr]
	if e.classes[attr] != classAddressIndex {
		return value, nil
	}
	addr, err := e.Unit.indexedAddress(uint64(uint32(value)))
	return addr + value>>32, err
}

// ReturnAddress is where a call site's call returns to, if it says.
func (e *Entry) ReturnAddress() (address uint64, found bool, err error) {
	for _, attr := range []Attr{attrCallReturnPC, AttrLowPC} {
		if e.Has(attr) {
			address, err = e.address(attr)
			return address, err == nil, err
		}
	}
	return 0, false, nil
}

// Constant returns the entry's DW_AT_const_value as a number or as bytes.
func (e *Entry) Constant() (number uint64, bytes []byte) {
	switch {
	case !e.Has(AttrConstValue):
	case e.classes[AttrConstValue] == classConstant:
		number = e.values[AttrConstValue]
	case e.classes[AttrConstValue] == classBlock:
		bytes = block(e.Unit.bytes, e.values[AttrConstValue])
	}
	return number, bytes
}
