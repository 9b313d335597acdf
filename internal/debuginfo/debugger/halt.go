package debugger

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// Halt is a program stopped at a breakpoint. It is valid until the program goes on.
type Halt struct {
	*Stop
	frame  stackFrame
	places []expr.Place
	// data has a variable's bytes, and known a set bit for each of its bits that is available.
	data, known [mostBytes + 16]byte
	// unreadable are the ranges of its bits that depend on memory that is not mapped.
	unreadable []bitRange
}

// bitRange is the half-open range of bit offsets from start to end.
type bitRange struct{ start, end int }

// Reading is the value of one field.
type Reading struct {
	Bits      uint64
	Available bool
	// InMemory means that some of the variable is read from memory.
	InMemory bool
	// Unreadable means that the field has a location, at an address that is not mapped.
	Unreadable bool
}

// CallFrame tells one activation of a function from another.
func (h *Halt) CallFrame() uint64 {
	address, _ := h.frame.callFrame()
	return address
}

// Read appends a reading for each of a variable's fields, or none if it has no location here.
func (h *Halt) Read(readings []Reading, v *Variable) []Reading {
	var ops []expr.Op
	for _, at := range v.locations {
		if at.Low <= h.Address && h.Address < at.High {
			ops = at.ops
			break
		}
	}
	if len(ops) == 0 {
		return readings
	}
	clear(h.known[:v.size])
	offset, inMemory := 0, false
	h.unreadable = h.unreadable[:0]
	h.places = expr.Evaluate(h.places[:0], ops, &h.frame)
	for _, place := range h.places {
		bits := min(place.Bits, 8*v.size-offset)
		if place.Bits == 0 {
			bits = 8 * v.size
		}
		source := h.bytesAt(place, (place.Skip+bits+7)/8)
		h.assemble(offset, source, place.Skip, bits)
		if place.LoadFailed || place.Kind == expr.Memory && len(source) == 0 {
			h.unreadable = append(h.unreadable, bitRange{offset, offset + bits})
		}
		offset, inMemory = offset+bits, inMemory || place.Kind == expr.Memory
	}
	for _, f := range v.Fields {
		mask := uint64(1)<<f.Bits - 1
		reading := Reading{InMemory: inMemory, Available: bitsAt(h.known[:], f.Offset)&mask == mask}
		if reading.Available {
			reading.Bits = bitsAt(h.data[:], f.Offset) & mask
		}
		reading.Unreadable = slices.ContainsFunc(h.unreadable, func(r bitRange) bool { return r.start <= f.Offset && f.Offset < r.end })
		readings = append(readings, reading)
	}
	return readings
}

// ReadWithoutAddresses is Read, except that a field is not available if it is only a part
// of 8 bytes that hold a mapped address, as when a pointer is stored in an array of char.
func (h *Halt) ReadWithoutAddresses(readings []Reading, v *Variable) []Reading {
	// Smaller numbers are addresses only in a program that is not position-independent.
	const minAddress, maxAddress = 1 << 40, 1 << 48
	start := len(readings)
	readings = h.Read(readings, v)
	for offset := 0; len(readings) > start && len(v.Fields) > 1 && offset+64 <= 8*v.size; offset += 8 {
		address := bitsAt(h.data[:], offset)
		if address < minAddress || address >= maxAddress || bitsAt(h.known[:], offset) != math.MaxUint64 || len(h.frame.target.read(address, 1)) == 0 {
			continue
		}
		for i, f := range v.Fields {
			if f.Bits < 64 && f.Offset >= offset && f.Offset < offset+64 {
				readings[start+i] = Reading{InMemory: readings[start+i].InMemory}
			}
		}
	}
	return readings
}

func bitsAt(data []byte, offset int) uint64 {
	return binary.LittleEndian.Uint64(data[offset/8:])>>(offset%8) | uint64(data[offset/8+8])<<(64-offset%8)
}

func (h *Halt) bytesAt(place expr.Place, size int) []byte {
	switch place.Kind {
	case expr.Memory:
		return h.frame.target.read(place.Value.Bits, max(0, min(size, mostBytes)))
	case expr.Register:
		return h.frame.target.register(place.Value.Bits)
	case expr.Computed:
		return binary.LittleEndian.AppendUint64(nil, place.Value.Extended())
	}
	return place.Bytes
}

var allKnown = bytes.Repeat([]byte{0xff}, mostBytes)

func (h *Halt) assemble(offset int, source []byte, skip, bits int) {
	if bits = min(bits, 8*len(source)-skip); bits <= 0 || skip < 0 {
		return
	}
	if (offset|skip|bits)%8 == 0 {
		copy(h.data[offset/8:], source[skip/8:][:bits/8])
		copy(h.known[offset/8:], allKnown[:bits/8])
		return
	}
	for i := range bits {
		from, to := skip+i, offset+i
		h.data[to/8] = h.data[to/8]&^(1<<(to%8)) | source[from/8]>>(from%8)&1<<(to%8)
		h.known[to/8] |= 1 << (to % 8)
	}
}

// PaintStack fills the unused stack with a byte, by which a local that has not been set can be
// told. It is for the entry of a function.
func (h *Halt) PaintStack(paint byte) {
	const redZone, most = 256, 1 << 16
	depth := int64(0)
	var measure func(*Scope)
	measure = func(s *Scope) {
		for _, v := range s.Variables {
			for _, at := range v.locations {
				if len(at.ops) > 0 && (at.ops[0].Code == expr.FrameBase || at.ops[0].Code == expr.FromRegister) {
					// The frame's base may be its top or its bottom.
					depth = max(depth, -int64(at.ops[0].Offset), 2*int64(at.ops[0].Offset)+int64(v.size))
				}
			}
		}
		for _, child := range s.children {
			measure(child)
		}
	}
	measure(h.Body.Scope)
	top, _ := h.frame.register(stackPointer)
	size := min(depth+redZone, most)
	h.frame.target.write(top-uint64(size), bytes.Repeat([]byte{paint}, int(size)))
}

// Misbehaviour is something that a program does, and that makes its variables impossible to check.
type Misbehaviour string

func (m Misbehaviour) Error() string { return "the program " + string(m) }
