package objfile

import (
	"encoding/binary"
	"math/bits"
)

// resolvedReferences finds the references that have no relocation, because
// the assembler or the linker has filled them in. It goes by bit patterns and
// does not disassemble. A false match only puts a description of the apparent
// target in place of the bytes, so at worst equal code is taken to differ.
func (d *digester) resolvedReferences(relocated []reference) {
	isRelocated := func(at int) bool {
		for len(relocated) > 0 && relocated[0].offset < d.start+uint64(at) {
			relocated = relocated[1:]
		}
		return len(relocated) > 0 && relocated[0].offset == d.start+uint64(at)
	}
	switch d.file.machine {
	case x86, amd64:
		d.x86References(isRelocated)
	case arm64:
		d.arm64References(isRelocated)
	case arm:
		d.armReferences(isRelocated)
	case powerPC:
		d.powerPCReferences(isRelocated)
	}
}

// follow describes the target of the field at an offset in the function, if
// distance bytes from the function's start is a plausible one outside it.
func (d *digester) follow(at int, distance int64, isBranch bool) bool {
	if uint64(distance) < uint64(len(d.code)) {
		return false
	}
	section, offset := d.section, d.start+uint64(distance)
	if !d.file.Relocatable || offset >= d.file.Sections[section].Size {
		addr := d.file.Sections[section].Addr + offset
		if section = d.file.sectionAt(addr); section < 0 || d.file.Relocatable {
			return false
		}
		offset = addr - d.file.Sections[section].Addr
	}
	s := d.symbols.containing(section, offset)
	switch isCode := d.file.Sections[section].Kind == CodeSection; {
	case isCode && s == nil && d.file.Relocatable, isCode && s != nil && s.offset != offset && !isBranch, !isCode && isBranch:
		return false
	case isCode && s != nil && s.offset != offset && d.file.Relocatable:
		return false
	}
	d.numbers(uint64(at), 0)
	d.target(at, section, offset, s)
	return true
}

var mayPrecedeDisplacement = func() (table [256]bool) {
	for b := range table {
		table[b] = b == 0xeb || b&0xfe == 0xe8 || b&0xf0 == 0x80 || b&0xc7 == 0x05
	}
	return table
}()

func (d *digester) x86References(isRelocated func(int) bool) {
	code := d.original
	for at := 1; at < len(code); at++ {
		before := code[at-1]
		if !mayPrecedeDisplacement[before] {
			continue
		}
		if before == 0xeb && at == len(code)-1 { // A short jump at the very end is a tail call.
			if d.follow(at, int64(at+1)+int64(int8(code[at])), true) {
				d.code[at] = 0
			}
			continue
		}
		isBranch := before&0xfe == 0xe8 || before&0xf0 == 0x80 && at > 1 && code[at-2] == 0x0f
		isOperand := before&0xc7 == 0x05 && d.file.machine == amd64
		if !isBranch && !isOperand || at+4 > len(code) {
			continue
		}
		if isRelocated(at) {
			at += 4
			continue
		}
		distance := int64(at+4) + int64(int32(binary.LittleEndian.Uint32(code[at:]))) + int64(immediateSize(code[:at]))
		if d.follow(at, distance, isBranch) {
			clear(d.code[at : at+4])
			at += 4
		}
	}
}

// isX86Load reports whether code ends with an instruction that reads memory at
// a RIP-relative address, and does not merely take that address.
func isX86Load(code []byte) bool {
	const lea = 0x8d
	n := len(code)
	return n >= 2 && code[n-1]&0xc7 == 0x05 && code[n-2] != lea
}

// immediateSize is the size of the immediate that follows an x86 instruction's
// RIP-relative displacement, given the code before that displacement.
func immediateSize(code []byte) uint64 {
	n := len(code)
	if n < 2 || code[n-1]&0xc7 != 0x05 {
		return 0
	}
	opcode, isTest := code[n-2], code[n-1]&0x38 == 0
	var prefix byte
	if n > 2 {
		prefix = code[n-3]
	}
	switch {
	case prefix == 0x0f:
		if opcode == 0x70 || opcode == 0xba || opcode == 0xc2 || opcode == 0xc4 || opcode == 0xc6 {
			return 1
		}
	case opcode == 0x80, opcode == 0x83, opcode == 0xc6, opcode == 0x6b, opcode == 0xc0, opcode == 0xc1, opcode == 0xf6 && isTest:
		return 1
	case opcode == 0x81, opcode == 0xc7, opcode == 0x69, opcode == 0xf7 && isTest:
		if prefix == 0x66 {
			return 2
		}
		return 4
	}
	return 0
}

// wordBranches follows the branches of an instruction set of 32-bit words, in
// which the bits under mask count words from bias bytes past the instruction.
func (d *digester) wordBranches(order Order, isBranch func(uint32) bool, mask uint32, bias int64, isRelocated func(int) bool) {
	unused, scale := bits.LeadingZeros32(mask), 2-bits.TrailingZeros32(mask)
	for at := 0; at+4 <= len(d.original); at += 4 {
		word := order.Uint32(d.original[at:])
		if !isBranch(word) || isRelocated(at) {
			continue
		}
		if displacement := int64(int32(word&mask<<unused)>>unused) << scale; d.follow(at, int64(at)+bias+displacement, true) {
			order.put(d.code[at:at+4], uint64(word&^mask))
		}
	}
}

func (d *digester) arm64References(isRelocated func(int) bool) {
	d.wordBranches(Order{}, func(word uint32) bool { return word&0x7c000000 == 0x14000000 }, 0x03ffffff, 0, isRelocated)
}

func (d *digester) armReferences(isRelocated func(int) bool) {
	d.wordBranches(Order{Big: d.file.BigEndian}, func(word uint32) bool { return word&0x0e000000 == 0x0a000000 }, 0x00ffffff, 8, isRelocated)
}

func (d *digester) powerPCReferences(isRelocated func(int) bool) {
	d.wordBranches(Order{Big: d.file.BigEndian}, func(word uint32) bool { return word&0xfc000002 == 0x48000000 }, 0x03fffffc, 0, isRelocated)
}
