package objfile

import (
	"debug/elf"
	"encoding/binary"
)

// sectionCREL is the type of LLVM's compact relocation sections.
const sectionCREL elf.SectionType = 0x40000014

func isRelocations(kind elf.SectionType) bool {
	return kind == elf.SHT_REL || kind == elf.SHT_RELA || kind == sectionCREL //nolint:misspell // It is ELF's name.
}

// elfRelocation is an entry of a section of relocations.
type elfRelocation struct {
	offset       uint64
	symbol, kind uint32
	addend       uint64
}

// elfRelocations is such a section.
type elfRelocations struct {
	file       *elfFile
	name       string
	data       []byte
	entrySize  int
	hasAddends bool
}

func (e *elfFile) relocationsOf(section int) (elfRelocations, error) {
	index := e.headers[section].relocations
	s, kind := &e.Sections[index], e.headers[index].kind
	table := elfRelocations{file: e, name: s.Name, data: s.data, entrySize: 2 * e.word(), hasAddends: kind != elf.SHT_REL}
	if table.hasAddends {
		table.entrySize += e.word()
	}
	if kind == sectionCREL || s.compressed {
		return table, e.Errorf(s.Name, 0, "compact and compressed relocations are not supported")
	}
	return table, nil
}

// at decodes the entry at a byte offset.
func (t *elfRelocations) at(offset int) elfRelocation {
	b, order := t.data[offset:][:t.entrySize], t.file.order
	var r elfRelocation
	if !t.file.wide {
		info := order.Uint32(b[4:])
		r = elfRelocation{offset: uint64(order.Uint32(b)), symbol: info >> 8, kind: info & 0xff}
		if t.hasAddends {
			r.addend = uint64(int32(order.Uint32(b[8:])))
		}
		return r
	}
	info := order.Uint64(b[8:])
	r = elfRelocation{offset: order.Uint64(b), symbol: uint32(info >> 32), kind: uint32(info)}
	if t.file.arch == elf.EM_MIPS { // A symbol and then four bytes, in either byte order.
		r.symbol, r.kind = order.Uint32(b[8:]), uint32(b[15])
	}
	if t.hasAddends {
		r.addend = order.Uint64(b[16:])
	}
	return r
}

func (e *elfFile) relocate(section int, data []byte, layout Layout) error {
	table, err := e.relocationsOf(section)
	if err != nil {
		return err
	}
	defer e.Evict(table.data)
	// Runs of relocations share their type and their symbol.
	var (
		kind, symbol uint32
		action       = fixup{operation: leave}
		base         uint64
	)
	for offset := 0; offset+table.entrySize <= len(table.data); offset += table.entrySize {
		r := table.at(offset)
		if r.kind != kind {
			if kind, action = r.kind, elfFixup(e.arch, r.kind); action.operation == unknown {
				return e.Errorf(table.name, uint64(offset), "relocation type %d of %v is not supported in debug info", r.kind, e.arch)
			}
		}
		if r.symbol != symbol {
			if uint64(r.symbol) >= uint64(e.symbolCount()) {
				return e.Errorf(table.name, uint64(offset), "symbol %d is out of range", r.symbol)
			}
			s := e.symbol(int(r.symbol))
			symbol, base = r.symbol, s.value+e.Sections[s.section].address(layout)
		}
		field, ok := slice(data, r.offset, uint64(action.size))
		if !ok {
			return e.Errorf(table.name, uint64(offset), "relocation at %#x is outside its section", r.offset)
		}
		switch value := base + r.addend; {
		case action.operation == leave:
		case action.size == leb128:
			if layout != AsStored {
				relocateLEB128(data[r.offset:], action.operation, value)
			}
		case action.operation == set && table.hasAddends:
			e.order.put(field, value)
		case action.operation == subtract:
			e.order.put(field, e.order.Uint(field)-value)
		default:
			e.order.put(field, e.order.Uint(field)+value)
		}
	}
	return nil
}

// relocateLEB128 changes the number that data starts with, keeping its length.
func relocateLEB128(data []byte, op operation, value uint64) {
	old, size := binary.Uvarint(data)
	switch op {
	case add:
		value = old + value
	case subtract:
		value = old - value
	}
	for index := range size {
		data[index] = data[index]&0x80 | byte(value>>(7*index))&0x7f
	}
}

func (e *elfFile) references(section int, symbols []Symbol) ([]reference, error) {
	if e.headers[section].relocations == 0 {
		return nil, nil
	}
	table, err := e.relocationsOf(section)
	if err != nil {
		return nil, err
	}
	code := e.Sections[section].data
	references := make([]reference, 0, len(table.data)/table.entrySize)
	for offset := 0; offset+table.entrySize <= len(table.data); offset += table.entrySize {
		r := table.at(offset)
		if uint64(r.symbol) >= uint64(len(symbols)) || r.offset > uint64(len(code)) {
			return nil, e.Errorf(table.name, uint64(offset), "the relocation's symbol or offset is out of range")
		}
		ref := reference{offset: r.offset, kind: r.kind, symbol: &symbols[r.symbol], addend: r.addend}
		if field, ok := slice(code, r.offset, 4); ok && !table.hasAddends && e.holdsAddend(r.kind) {
			ref.size, ref.addend = 4, uint64(int32(e.order.Uint32(field)))
		}
		if e.countsFromNextInstruction(r.kind) {
			ref.addend += 4 + immediateSize(code[:r.offset])
		}
		references = append(references, ref)
	}
	return references, nil
}

// holdsAddend reports whether a REL relocation's field is a plain 32-bit word.
func (e *elfFile) holdsAddend(kind uint32) bool {
	return e.arch == elf.EM_386 || e.arch == elf.EM_ARM && (elf.R_ARM(kind) == elf.R_ARM_ABS32 || elf.R_ARM(kind) == elf.R_ARM_REL32)
}

func (e *elfFile) countsFromNextInstruction(kind uint32) bool {
	switch e.arch {
	case elf.EM_X86_64:
		return elf.R_X86_64(kind) == elf.R_X86_64_PC32 || elf.R_X86_64(kind) == elf.R_X86_64_PLT32
	case elf.EM_386:
		return elf.R_386(kind) == elf.R_386_PC32 || elf.R_386(kind) == elf.R_386_PLT32
	}
	return false
}
