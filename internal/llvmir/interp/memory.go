package interp

import (
	"math/big"
	"slices"
)

// maxAccessSize bounds the bytes that one instruction may move.
const maxAccessSize = 1 << 14

// peek appends the contents of memory to cells, and generates no input.
func (r *run) peek(cells []cell, o *object, offset, size int64) []cell {
	if o.cells != nil {
		cells = append(cells, o.cells[offset:offset+size]...)
	} else {
		cells = append(cells, make([]cell, size)...)
		r.memory.fillUnset(cells, o, offset)
		if o.hasInputs() {
			r.inputs.memory.fillUnset(cells, o, offset)
		}
	}
	for i := range cells {
		switch c := &cells[i]; {
		case c.state == unsetCell && o.isZeroed:
			c.state = knownCell
		case c.state == deferredCell:
			if generated := r.inputs.memory.get(c.object, int64(c.offset)); generated.state != unsetCell {
				*c = generated
			}
		}
	}
	return cells
}

func (r *run) peekCell(o *object, offset int64) cell {
	var buffer [1]cell
	return r.peek(buffer[:0], o, offset, 1)[0]
}

// generateMissing replaces the inputs in cells that have not been generated, as a value of type t.
// cells are the contents of o at offset.
func (r *run) generateMissing(cells []cell, o *object, offset int64, t *irType, allowed constraints) {
	var generated []cell
	for i := range cells {
		source, sourceOffset := o, offset+int64(i)
		if cells[i].state == deferredCell {
			source, sourceOffset = cells[i].object, int64(cells[i].offset)
		} else if cells[i].state != unsetCell || !o.hasInputs() {
			continue
		}
		if generated == nil {
			generated = make([]cell, len(cells))
			r.program.layout.encode(generated, r.inputs.generateField(source, sourceOffset-int64(i), t, allowed), t)
		}
		if cells[i] = r.inputs.memory.get(source, sourceOffset); cells[i].state == unsetCell {
			cells[i] = generated[i]
			r.inputs.memory.put(source, sourceOffset, generated[i:i+1])
		}
	}
}

// checkAccess returns the offset of address in its object, or stops the run.
func (r *run) checkAccess(address value, size, alignment int64) (offset int64, isAllowed bool) {
	offset, isInside := address.findOffset(size)
	if !isInside || offset%max(1, alignment) != 0 || r.freed[address.object] {
		r.stop(undefinedBehavior)
		return 0, false
	}
	if size > maxAccessSize {
		r.stop(unmodeled)
		return 0, false
	}
	r.remainingSteps -= int(size / 16)
	return offset, true
}

func (r *run) load(address value, t *irType, alignment int64, allowed constraints) value {
	offset, isAllowed := r.checkAccess(address, t.storeSize(), alignment)
	if !isAllowed || t.kind == otherType {
		return value{}
	}
	var buffer [maxScalarSize]cell
	cells := r.peek(buffer[:0], address.object, offset, t.storeSize())
	r.generateMissing(cells, address.object, offset, t, allowed)
	return r.constrain(r.program.layout.decode(cells, t), t, allowed)
}

func (r *run) store(address, v value, t *irType, alignment int64) {
	if t.kind == otherType {
		r.stop(unmodeled)
		return
	}
	if offset, isAllowed := r.checkAccess(address, t.storeSize(), alignment); isAllowed {
		var buffer [maxScalarSize]cell
		cells := append(buffer[:0], make([]cell, t.storeSize())...)
		r.program.layout.encode(cells, v, t)
		r.write(address.object, offset, cells)
	}
}

func (r *run) write(o *object, offset int64, cells []cell) {
	switch {
	case o.isConstant:
		r.stop(undefinedBehavior)
	case o.cells != nil:
		copy(o.cells[offset:], cells)
	default:
		r.memory.put(o, offset, cells)
	}
	r.observeWrite(o, offset, cells)
}

// writeOutput makes a range, relative to pointer, a copy of the same range of source.
func (r *run) writeOutput(pointer value, output outputRange, source *object) {
	start, isInside := pointer.findOffset(0)
	if !isInside {
		r.stop(undefinedBehavior)
		return
	}
	if offset, isAllowed := r.checkAccess(pointer.object.pointerAt(start+output.offset), output.size, 1); isAllowed {
		cells := make([]cell, output.size)
		for i := range cells {
			cells[i] = cell{state: deferredCell, object: source, offset: int32(output.offset) + int32(i)}
		}
		r.write(pointer.object, offset, cells)
	}
}

func (r *run) copyMemory(destination, source value, size int64) {
	if size == 0 {
		return
	}
	offset, isWritable := r.checkAccess(destination, size, 1)
	sourceOffset, isReadable := r.checkAccess(source, size, 1)
	if !isWritable || !isReadable {
		return
	}
	cells := r.peek(nil, source.object, sourceOffset, size)
	for i := range cells {
		if cells[i].state != unsetCell {
			continue
		}
		cells[i].state = unknownCell
		if source.object.hasInputs() {
			cells[i] = cell{state: deferredCell, object: source.object, offset: int32(sourceOffset) + int32(i)}
		}
	}
	r.write(destination.object, offset, cells)
}

func (r *run) fillMemory(destination, filler value, size int64) {
	if size == 0 {
		return
	}
	if offset, isAllowed := r.checkAccess(destination, size, 1); isAllowed {
		cells := make([]cell, 1)
		r.program.layout.encode(cells, filler, byteType)
		r.write(destination.object, offset, slices.Repeat(cells, int(size)))
	}
}

func (r *run) executeAlloca(in *instruction, args []value) value {
	switch {
	case in.typ.kind == otherType:
	case len(args) == 0:
		return r.allocate(in.typ.size)
	case args[0].n != nil && args[0].n.BitLen() < 16:
		return r.allocate(in.typ.size * args[0].n.Int64())
	}
	return value{}
}

func (r *run) allocate(size int64) value {
	const stackStart, stackSize, stackAlignment, maxInlineSize = 1 << 31, 1 << 30, 4096, 64
	o := &object{kind: stackObject, address: stackStart + r.stackTop%stackSize, size: size}
	r.stackTop += uint64(alignUp(size+1, stackAlignment))
	if size > 0 && size <= maxInlineSize {
		o.cells = make([]cell, size)
	}
	return o.pointerAt(0)
}

// resetContents makes a stack object uninitialized, as it is when its lifetime starts.
func (r *run) resetContents(o *object) {
	if o == nil || o.kind != stackObject {
		return
	}
	if o.cells != nil {
		clear(o.cells)
		return
	}
	for page := range min(o.size, 4*maxAccessSize)/pageSize + 1 {
		delete(r.memory, pageKey{o, page})
	}
}

func (r *run) executeAtomicUpdate(in *instruction, args []value) value {
	t := in.operands[1].typ
	old := r.load(args[0], t, in.alignment, constraints{})
	updated := args[1]
	if in.Predicate != "xchg" {
		updated = r.computeAtomicUpdate(in.Predicate, old, args[1], t)
	}
	r.store(args[0], updated, t, in.alignment)
	return old
}

func (r *run) computeAtomicUpdate(operator string, old, operand value, t *irType) value {
	if old.n == nil || operand.n == nil || old.object != nil || operand.object != nil || t.kind != integerType {
		return value{}
	}
	switch operator {
	case "add", "sub", "and", "or", "xor":
		return value{n: truncate(computeExact(operator, old.n, operand.n), t.bits)}
	case "nand":
		return value{n: truncate(new(big.Int).Not(computeExact("and", old.n, operand.n)), t.bits)}
	case "max", "min":
		return value{n: selectExtreme("s"+operator, old.n, operand.n, t.bits)}
	case "umax", "umin":
		return value{n: selectExtreme(operator, old.n, operand.n, t.bits)}
	}
	return value{}
}

func (r *run) executeCompareExchange(in *instruction, args []value) value {
	t := in.operands[1].typ
	old := r.load(args[0], t, in.alignment, constraints{})
	if !canCompare(old, args[1]) {
		r.store(args[0], value{}, t, in.alignment)
		return value{lanes: []value{old, {}}}
	}
	isEqual := old.n.Cmp(args[1].n) == 0
	if isEqual {
		r.store(args[0], args[2], t, in.alignment)
	}
	return value{lanes: []value{old, newBoolean(isEqual)}}
}
