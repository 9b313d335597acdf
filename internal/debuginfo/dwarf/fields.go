package dwarf

import (
	"fmt"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// Field is a scalar within a variable of a little-endian program.
type Field struct {
	// Path is what follows the variable's name in the source, such as ".corners[2].x".
	Path string
	// Offset is in bits.
	Offset int
	expr.Type
	Pointer bool
}

// Fields lists a type's first scalars of up to 64 bits. It leaves out unions and variants,
// whose bytes need not mean anything.
func Fields(typ Ref, most int) ([]Field, error) {
	l := fieldLister{most: most}
	_, err := l.add(typ, Field{}, 0)
	return l.fields, err
}

type fieldLister struct {
	fields []Field
	most   int
}

// add returns the type's size in bits. At has the path, the offset and any bit-field's width.
func (l *fieldLister) add(typ Ref, at Field, depth int) (size int, err error) {
	if typ.Unit == nil || depth > maxTypeDepth {
		return 0, nil
	}
	var e Entry
	c, err := typ.Read(&e)
	if err != nil {
		return 0, err
	}
	size = 8 * int(e.constant(AttrByteSize))
	inner, err := e.Ref(AttrType)
	switch {
	case err != nil || e.Tag == TagUnionType || e.Tag == TagPtrToMemberType:
	case e.Tag == TagStructureType || e.Tag == TagClassType:
		err = c.EachChild(&e, func(member *Entry) error { return l.addMember(member, at, depth) })
	case e.Tag == TagArrayType:
		return l.addArray(&c, &e, inner, at, depth)
	case e.Tag == TagPointerType || e.Tag == TagReferenceType || e.Tag == TagRvalueReferenceType:
		size, at.Pointer = 8*int(typ.Unit.addressSize), true
		l.addScalar(at, size, expr.Unsigned)
	case inner.Unit != nil:
		return l.add(inner, at, depth+1)
	default:
		l.addScalar(at, size, e.encoding())
	}
	return size, err
}

func (l *fieldLister) addScalar(at Field, size int, encoding expr.Encoding) {
	if size == 0 || size > 64 || len(l.fields) >= l.most {
		return
	}
	if at.Encoding = encoding; at.Bits == 0 {
		at.Bits = uint8(size)
	}
	l.fields = append(l.fields, at)
}

func (l *fieldLister) addMember(member *Entry, at Field, depth int) error {
	if member.Tag != TagMember && member.Tag != TagInheritance || member.Has(AttrDeclaration) || len(l.fields) >= l.most ||
		member.Has(attrMemberLocation) && member.classes[attrMemberLocation] != classConstant {
		return nil
	}
	name, err := member.String(AttrName)
	if err != nil {
		return err
	}
	if name != "" {
		at.Path += "." + name
	}
	at.Offset, at.Bits = at.Offset+member.BitOffset(), uint8(member.constant(AttrBitSize))
	typ, err := member.Ref(AttrType)
	if err == nil {
		_, err = l.add(typ, at, depth+1)
	}
	return err
}

// BitOffset is where a member starts (5.7.6). Before DWARF 4, a bit-field counts from the top
// of its storage unit.
func (e *Entry) BitOffset() int {
	offset := 8*e.constant(attrMemberLocation) + e.constant(attrDataBitOffset)
	if e.Has(attrBitOffset) {
		offset += 8*e.constant(AttrByteSize) - e.constant(attrBitOffset) - e.constant(AttrBitSize)
	}
	return int(offset)
}

func (l *fieldLister) addArray(c *Cursor, array *Entry, element Ref, at Field, depth int) (size int, err error) {
	var counts []int
	if err = c.EachChild(array, func(dimension *Entry) error { counts = append(counts, int(dimension.count())); return nil }); err != nil {
		return 0, err
	}
	inner := fieldLister{most: l.most - len(l.fields)}
	size, err = inner.add(element, Field{}, depth+1)
	for _, count := range slices.Backward(counts) {
		var repeated []Field
		for i := 0; i < count && len(inner.fields) > 0 && len(repeated) < inner.most; i++ {
			for _, f := range inner.fields {
				f.Path, f.Offset = fmt.Sprintf("[%d]%s", i, f.Path), f.Offset+i*size
				repeated = append(repeated, f)
			}
		}
		inner.fields, size = repeated, size*count
	}
	for _, f := range inner.fields[:min(len(inner.fields), inner.most)] {
		f.Path, f.Offset = at.Path+f.Path, at.Offset+f.Offset
		l.fields = append(l.fields, f)
	}
	return size, err
}

// count is the length of an array's dimension, or 0 if that is not constant.
func (e *Entry) count() uint64 {
	if e.Has(attrUpperBound) && e.classes[attrUpperBound] == classConstant {
		return e.values[attrUpperBound] + 1
	}
	return e.constant(attrCount)
}
