package interp

import "github.com/digate/digate/internal/debuginfo/dwarf/expr"

// binding is a record with the values that its operands had there.
type binding struct {
	*record
	values []value
}

// maxVariableBits bounds what is read from memory for one variable.
const maxVariableBits = 1024

func (b binding) newUnknown() assignment {
	return assignment{piece{offset: b.offset, bits: b.bits}, b.record}
}

// appendPieces appends what a debugger would show through a record.
func (r *run) appendPieces(pieces []assignment, b binding) []assignment {
	if len(b.values) == 0 || b.bits == 0 {
		return append(pieces, b.newUnknown())
	}
	t, ops := b.operands[0].typ, b.ops
	if b.isDeclaration() && len(ops) == 0 {
		return r.appendMemory(pieces, b, b.values[0])
	}
	if len(ops) == 0 {
		if t.kind == vectorType && r.program.layout.isBigEndian {
			return append(pieces, b.newUnknown())
		}
		if t.kind >= vectorType {
			return appendMembers(pieces, b, b.values[0], t, 0)
		}
		return append(pieces, assignment{piece{b.values[0], b.offset, min(b.bits, max(1, t.bits)), t.format}, b.record})
	}
	if !r.program.layout.hasPlainAddresses() {
		return append(pieces, b.newUnknown())
	}
	if last := len(ops) - 1; !b.isDeclaration() && ops[last].Code == expr.Deref {
		// The variable is at the address, whatever its size.
		ops = ops[:last]
	}
	frame := &recordFrame{run: r, binding: b, object: findObject(b.values)}
	location := expr.Evaluate(nil, ops, frame)[0]
	result := value{n: newNumber(location.Value.Extended()), object: frame.object}
	switch {
	case location.Kind == expr.Computed && t.kind != floatType:
		bits := min(b.bits, frame.AddressBits())
		if location.Value.Type.Bits > 0 {
			bits = min(b.bits, int(location.Value.Type.Bits))
		}
		result.n = truncate(result.n, bits)
		return append(pieces, assignment{piece{value: result, offset: b.offset, bits: bits}, b.record})
	case location.Kind == expr.Memory:
		return r.appendMemory(pieces, b, result)
	}
	return append(pieces, b.newUnknown())
}

// appendMembers appends a vector or an aggregate that starts at bit offset of the record's
// fragment. It is one piece if it can be, and otherwise one for each member.
func appendMembers(pieces []assignment, b binding, v value, t *irType, offset int) []assignment {
	if offset >= b.bits {
		return pieces
	}
	if whole := flatten(v, t); whole.n != nil || v.lanes == nil {
		bits := t.bits
		if bits == 0 {
			bits = b.bits
		}
		return append(pieces, assignment{piece{whole, b.offset + offset, min(b.bits-offset, bits), t.scalar().format}, b.record})
	}
	for i, lane := range v.lanes {
		member, byteOffset := t.member(int64(i))
		memberOffset := 8 * int(byteOffset)
		if t.kind == vectorType {
			memberOffset = i * member.bits
		}
		pieces = appendMembers(pieces, b, lane, member, offset+memberOffset)
	}
	return pieces
}

func (r *run) appendMemory(pieces []assignment, b binding, address value) []assignment {
	size := int64(min(b.bits, maxVariableBits) / 8)
	offset, isInside := address.findOffset(size)
	if !isInside || b.bits%8 != 0 {
		return append(pieces, b.newUnknown())
	}
	if b.bits > maxVariableBits {
		pieces = append(pieces, assignment{piece{offset: b.offset + maxVariableBits, bits: b.bits - maxVariableBits}, b.record})
	}
	var buffer [maxScalarSize]cell
	return r.appendCells(pieces, b.record, r.peek(buffer[:0], address.object, offset, size), b.offset)
}

// appendCells splits bytes, which start at bit offset of a variable, into ranges that are all
// known or all unknown.
func (r *run) appendCells(pieces []assignment, d *record, cells []cell, offset int) []assignment {
	for len(cells) > 0 {
		end, first := 1, cells[0]
		for end < len(cells) && cells[end].state == first.state && cells[end].object == first.object {
			end++
			// Adjacent pointers into one object are separate values.
			if first.state == knownCell && first.object != nil && 8*end == r.program.layout.pointerBits {
				break
			}
		}
		next := piece{offset: offset, bits: 8 * end, format: d.variable.format}
		if !r.program.layout.isBigEndian || offset == 0 && 8*end == d.variable.bits {
			next.value = r.program.layout.joinCells(cells[:end])
		}
		pieces, cells, offset = append(pieces, assignment{next, d}), cells[end:], offset+8*end
	}
	return pieces
}

// recordFrame gives an expression a record's operands as the back end would: a narrow value
// masked in its register, and a constant with its sign.
type recordFrame struct {
	run *run
	binding
	// object is the one that the latest address came from.
	object *object
}

func (f *recordFrame) AddressBits() int { return f.run.program.layout.pointerBits }

func (f *recordFrame) Fetch(op expr.Op) (uint64, bool) {
	if op.Code != expr.Argument || op.Number >= uint64(len(f.values)) {
		return 0, false
	}
	n, o := f.values[op.Number].n, &f.operands[op.Number]
	if n == nil || o.typ.bits > f.AddressBits() {
		return 0, false
	}
	if o.register == 0 && o.typ.bits > 1 {
		n = truncate(toSigned(n, o.typ.bits), 64)
	}
	return n.Uint64(), true
}

func (f *recordFrame) Load(address uint64, bits int) (uint64, bool) {
	offset, isInside := value{n: newNumber(address), object: f.object}.findOffset(int64(bits / 8))
	if !isInside || bits > 64 {
		return 0, false
	}
	loaded := f.run.program.layout.joinCells(f.run.peek(nil, f.object, offset, int64(bits/8)))
	f.object = loaded.object
	if loaded.n == nil {
		return 0, false
	}
	return loaded.n.Uint64(), true
}
