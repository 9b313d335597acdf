package interp

import (
	"math/big"
	"slices"
)

type cellState uint8

const (
	unsetCell cellState = iota
	unknownCell
	knownCell
	// deferredCell is a copy of an input that has not been generated. The load that first reads it
	// determines its type.
	deferredCell
)

// cell is a byte of memory.
type cell struct {
	byte  byte
	state cellState
	// object is the one that a pointer's byte points into. For a deferredCell, it and offset
	// locate the input.
	offset int32
	object *object
	origin *input
}

const (
	pageSize = 16
	// maxScalarSize is the size of the buffers that avoid an allocation for most accesses.
	maxScalarSize = 16
)

type pageKey struct {
	object *object
	number int64
}

type memory map[pageKey]*[pageSize]cell

func (m memory) get(o *object, offset int64) cell {
	if page := m[pageKey{o, offset >> 4}]; page != nil {
		return page[offset&(pageSize-1)]
	}
	return cell{}
}

// fillUnset copies to each unset element of cells the byte that m has for it.
func (m memory) fillUnset(cells []cell, o *object, offset int64) {
	for len(cells) > 0 {
		start := offset & (pageSize - 1)
		count := min(int64(len(cells)), pageSize-start)
		if page := m[pageKey{o, offset >> 4}]; page != nil {
			for i := range count {
				if cells[i].state == unsetCell {
					cells[i] = page[start+i]
				}
			}
		}
		cells, offset = cells[count:], offset+count
	}
}

func (m memory) put(o *object, offset int64, cells []cell) {
	for len(cells) > 0 {
		key := pageKey{o, offset >> 4}
		page := m[key]
		if page == nil {
			page = new([pageSize]cell)
			m[key] = page
		}
		copied := copy(page[offset&(pageSize-1):], cells)
		cells, offset = cells[copied:], offset+int64(copied)
	}
}

// storeSize is the number of bytes that a store of the type writes.
func (t *irType) storeSize() int64 {
	if t.kind == arrayType || t.kind == structType {
		return t.size
	}
	return int64(t.bits+7) / 8
}

// isStoredByMember is false for a scalar, and for a vector whose lanes are packed.
func (t *irType) isStoredByMember() bool {
	return t.kind > vectorType || t.kind == vectorType && int64(t.element.bits) == 8*t.element.size
}

// encode writes v, which has type t, to cells.
func (l *layout) encode(cells []cell, v value, t *irType) {
	for i := range cells {
		cells[i] = cell{state: unknownCell}
	}
	if t.isStoredByMember() {
		for i, lane := range v.lanes[:min(len(v.lanes), t.count)] {
			member, offset := t.member(int64(i))
			l.encode(cells[offset:offset+member.storeSize()], lane, member)
		}
		return
	}
	v = flatten(v, t)
	if v.n == nil || v.n.BitLen() > 8*len(cells) || t.kind == vectorType && l.isBigEndian {
		return
	}
	var buffer [maxScalarSize]byte
	bytes := v.n.FillBytes(slices.Grow(buffer[:0], len(cells))[:len(cells)])
	if !l.isBigEndian {
		slices.Reverse(bytes)
	}
	for i, b := range bytes {
		cells[i] = cell{byte: b, state: knownCell, object: v.object, origin: v.origin}
	}
}

func (l *layout) decode(cells []cell, t *irType) value {
	if t.isStoredByMember() {
		return l.decodeMembers(slices.Clone(cells), t)
	}
	v := l.joinCells(cells)
	if v.n == nil || v.n.BitLen() > t.bits || t.kind == vectorType && l.isBigEndian {
		return value{}
	}
	return unflatten(v, t)
}

func (l *layout) decodeMembers(cells []cell, t *irType) value {
	return buildAggregate(t, func(i int) value {
		member, offset := t.member(int64(i))
		return l.decode(cells[offset:offset+member.storeSize()], member)
	})
}

// joinCells returns the integer that cells hold.
func (l *layout) joinCells(cells []cell) (v value) {
	var buffer [maxScalarSize]byte
	bytes := buffer[:0]
	for i := range cells {
		c := &cells[i]
		if c.state != knownCell {
			return value{}
		}
		// An integer that spans two objects' addresses depends on both, so it is tied to a movable one.
		if c.object != nil && (v.object == nil || c.object.kind > v.object.kind) {
			v.object = c.object
		}
		bytes, v.origin = append(bytes, c.byte), selectLatest(v.origin, c.origin)
	}
	if !l.isBigEndian {
		slices.Reverse(bytes)
	}
	if len(bytes) > 8 {
		v.n = new(big.Int).SetBytes(bytes)
		return v
	}
	var n uint64
	for _, b := range bytes {
		n = n<<8 | uint64(b)
	}
	v.n = newNumber(n)
	return v
}
