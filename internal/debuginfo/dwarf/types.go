package dwarf

// TypeSizes works out how many bits of data types hold, and remembers them.
type TypeSizes map[Ref]uint64

// maxTypeDepth bounds the nesting of types. Deeper ones have no known size.
const maxTypeDepth = 64

// DataBits is a type's size without its padding, or 0 if that is not known.
func (t TypeSizes) DataBits(typ Ref) (uint64, error) { return t.dataBits(typ, 0) }

func (t TypeSizes) dataBits(typ Ref, depth int) (bits uint64, err error) {
	if typ.Unit == nil || depth > maxTypeDepth {
		return 0, nil
	}
	if bits, known := t[typ]; known {
		return bits, nil
	}
	t[typ] = 0 // A type that contains itself ends here.
	var e Entry
	c, err := typ.Read(&e)
	if err != nil {
		return 0, err
	}
	switch size := 8 * e.constant(AttrByteSize); {
	case e.Tag == TagStructureType || e.Tag == TagClassType || e.Tag == TagUnionType:
		bits, err = t.memberBits(&c, &e, depth)
		bits = min(bits, size)
	case e.Tag == TagArrayType:
		bits, err = t.arrayBits(&c, &e, depth)
	case size > 0:
		bits = size
	case e.Tag == TagPointerType || e.Tag == TagReferenceType || e.Tag == TagRvalueReferenceType || e.Tag == TagPtrToMemberType:
		bits = 8 * uint64(typ.Unit.addressSize)
	default:
		bits, err = t.bitsOfType(&e, depth)
	}
	t[typ] = bits
	return bits, err
}

func (t TypeSizes) bitsOfType(e *Entry, depth int) (uint64, error) {
	typ, err := e.Ref(AttrType)
	if err != nil {
		return 0, err
	}
	return t.dataBits(typ, depth+1)
}

func (t TypeSizes) memberBits(c *Cursor, aggregate *Entry, depth int) (total uint64, err error) {
	hasVariants := false
	err = c.EachChild(aggregate, func(member *Entry) (err error) {
		hasVariants = hasVariants || member.Tag == TagVariantPart
		if member.Tag != TagMember && member.Tag != TagInheritance || member.Has(AttrDeclaration) {
			return nil
		}
		bits := member.constant(AttrBitSize)
		if bits == 0 {
			bits, err = t.bitsOfType(member, depth)
		}
		if aggregate.Tag == TagUnionType {
			total = max(total, bits)
		} else {
			total += bits
		}
		return err
	})
	if hasVariants { // How much it holds depends on its value.
		return 0, err
	}
	return total, err
}

func (t TypeSizes) arrayBits(c *Cursor, array *Entry, depth int) (uint64, error) {
	bits, err := t.bitsOfType(array, depth)
	if err != nil {
		return 0, err
	}
	err = c.EachChild(array, func(dimension *Entry) error {
		if dimension.Tag == TagSubrangeType {
			bits *= dimension.count()
		}
		return nil
	})
	return bits, err
}

// constant is an attribute's value, or 0 if it is absent or computed.
func (e *Entry) constant(attr Attr) uint64 {
	if e.classes[attr] != classConstant {
		return 0
	}
	return e.Number(attr)
}

// EachChild visits the children of parent, which was just read.
func (c *Cursor) EachChild(parent *Entry, visit func(*Entry) error) error {
	if !parent.Children {
		return nil
	}
	var child Entry
	for shape := c.Next(); shape != nil && shape.Tag != 0; shape = c.Next() {
		if c.Read(&child); c.Err() != nil {
			break
		}
		if err := visit(&child); err != nil {
			return err
		}
		c.SkipChildren(&child)
	}
	if c.Err() != nil {
		return c.Err()
	}
	return c.unit.Spend(parent.Offset, c.pos-int(parent.Offset))
}
