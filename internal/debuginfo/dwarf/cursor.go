package dwarf

import "encoding/binary"

// Cursor steps through the entries of a unit. After each call of Next, the
// caller either reads or skips the entry's attributes.
type Cursor struct {
	reader
	unit   *Unit
	table  *abbrevTable
	shape  *Shape
	offset uint32
	err    error
}

// Cursor returns a cursor before the unit's root entry.
func (u *Unit) Cursor() Cursor { return Ref{u, u.firstEntry}.Cursor() }

// Err is the fault that stopped the cursor, if any.
func (c *Cursor) Err() error {
	if c.err == nil && c.short {
		c.err = c.unit.Errorf(c.offset, "the entry runs past the end of its unit")
	}
	return c.err
}

// Offset is where in the unit the next entry starts, once the current one has
// been read or skipped.
func (c *Cursor) Offset() uint32 { return uint32(c.pos) }

// Next moves to the next entry and returns its shape, or nil at the end of the
// unit or after a fault. A shape whose Tag is 0 ends a list of siblings.
func (c *Cursor) Next() *Shape {
	pos := c.pos
	if uint(pos) >= uint(len(c.data)) {
		return nil
	}
	c.offset = uint32(pos)
	code := uint64(c.data[pos])
	if code < 0x80 {
		c.pos++
	} else {
		code = c.uleb()
	}
	if c.shape = c.table.find(code); c.shape == nil {
		c.err, c.pos = c.unit.Errorf(c.offset, "abbreviation %d is not defined", code), len(c.data)
	}
	return c.shape
}

// SkipTypeLeaves passes over some or all of the next entries that have no
// children and describe neither code nor a value. Most entries are such.
func (c *Cursor) SkipTypeLeaves() {
	data, pos := c.data, c.pos
	for uint(pos) < uint(len(data)) {
		size := int(c.table.leafSizes[data[pos]])
		if size == 0 || pos+size > len(data) {
			break
		}
		pos += size
	}
	c.pos = pos
}

// Skip passes over the current entry's attributes.
func (c *Cursor) Skip() {
	if size := int(c.shape.size); size >= 0 && c.pos+size <= len(c.data) {
		c.pos += size
	} else {
		c.skipVarying()
	}
}

func (c *Cursor) skipVarying() {
	pos := c.pos
	for index := range c.shape.steps {
		s := &c.shape.steps[index]
		pos += int(s.skip)
		if s.encoding <= maxFixed {
			pos += int(s.encoding)
		} else if s.encoding != encodedImplicit {
			_, _, pos = c.slowValue(s, pos)
		}
	}
	c.finish(pos)
}

// Read decodes the current entry's attributes into e.
func (c *Cursor) Read(e *Entry) {
	e.Shape, e.Unit, e.Offset = c.shape, c.unit, c.offset
	data, pos, steps := c.data, c.pos, c.shape.steps
	// Up to here, a value of fixed size is a masked little-endian word.
	wordLimit := len(data) - 8
	if c.order.Big {
		wordLimit = -1
	}
	for index := range steps {
		s := &steps[index]
		pos += int(s.skip)
		value, class := s.constant, s.class
		if s.encoding <= maxFixed && pos <= wordLimit {
			value &= binary.LittleEndian.Uint64(data[pos:])
			pos += int(s.encoding)
		} else if s.encoding != encodedImplicit {
			value, class, pos = c.slowValue(s, pos)
		}
		e.values[s.attr], e.classes[s.attr] = value, class
	}
	c.finish(pos)
}

func (c *Cursor) slowValue(s *step, pos int) (value uint64, what class, next int) {
	if pos > len(c.data) {
		return 0, classOther, pos
	}
	c.pos = pos
	how, what := s.encoding, s.class
	if how == encodedIndirect {
		how, what = c.unit.form(c.uleb())
	}
	value = c.value(how)
	return value, what, c.pos
}

func (c *Cursor) finish(pos int) {
	if c.pos = pos + int(c.shape.tail); c.pos > len(c.data) {
		c.pos, c.short = len(c.data), true
	}
}

// SkipTree passes over the current entry's attributes and its descendants.
// It may use scratch.
func (c *Cursor) SkipTree(scratch *Entry) {
	if c.shape.Has(attrSibling) {
		c.Read(scratch)
		c.SkipChildren(scratch)
	} else if c.Skip(); c.shape.Children {
		c.skipSiblings()
	}
}

// SkipChildren passes over the descendants of e, which was just read.
func (c *Cursor) SkipChildren(e *Entry) {
	if !e.Children {
		return
	}
	if e.Has(attrSibling) && e.classes[attrSibling] == classUnitRef {
		if sibling := e.values[attrSibling]; sibling > uint64(c.pos) && sibling <= uint64(len(c.data)) && c.data[sibling-1] == 0 {
			c.pos = int(sibling)
			return
		}
	}
	c.skipSiblings()
}

// skipSiblings passes over entries up to and including the end of their list.
func (c *Cursor) skipSiblings() {
	for depth := 1; depth > 0; {
		// Entries of fixed size with a one-byte code need no more than a lookup.
		data, pos := c.data, c.pos
		for depth > 0 && uint(pos) < uint(len(data)) {
			quick := c.table.quickSkips[data[pos]]
			if quick.size == 0 || pos+int(quick.size) > len(data) {
				break
			}
			pos, depth = pos+int(quick.size), depth+int(quick.depth)
		}
		if c.pos = pos; depth == 0 {
			return
		}
		shape := c.Next()
		switch {
		case shape == nil:
			return
		case shape.Tag == 0:
			depth--
			continue
		case shape.Children:
			depth++
		}
		c.Skip()
	}
}

// ShapeAt is the shape that an entry at an offset of .debug_info would have,
// or nil. It does not check that an entry does start there.
func (d *Data) ShapeAt(offset uint64) *Shape {
	if len(d.Units) == 0 {
		return nil
	}
	u := d.Units[0]
	if offset-u.Offset >= uint64(len(u.bytes)) {
		if u = d.unitAt(offset); u == nil {
			return nil
		}
	}
	table, err := u.abbrevTable()
	if err != nil {
		return nil
	}
	r := d.readerAt(u.bytes, offset-u.Offset)
	return table.find(r.uleb())
}

// Walk calls visit for every entry of every unit, split ones included, in
// order. The entry is valid only during the call; the root's depth is 0.
func (d *Data) Walk(visit func(e *Entry, depth int) error) error {
	var e Entry
	for _, skeleton := range d.Units {
		u, err := skeleton.Split()
		if err != nil {
			return err
		}
		c, depth := u.Cursor(), 0
		for shape := c.Next(); shape != nil; shape = c.Next() {
			if shape.Tag == 0 {
				depth--
				continue
			}
			if c.Read(&e); c.Err() != nil {
				break
			}
			if err := visit(&e, depth); err != nil {
				return err
			}
			if shape.Children {
				depth++
			}
		}
		if c.Err() != nil {
			return c.Err()
		}
	}
	return nil
}
