package objfile

import (
	"bytes"
	"debug/elf"
	"strings"
)

const elfMagic = elf.ELFMAG

// elfFile decodes ELF in place. Package debug/elf copies every header, name
// and symbol, which for C++ objects takes longer than reading their DWARF.
type elfFile struct {
	*File
	order   Order
	wide    bool
	arch    elf.Machine
	headers []elfSection
	// symtab and its companions are empty if the file has no symbols.
	symtab, symbolNames, extendedIndexes []byte
}

// elfSection is what Section leaves out of a section header.
type elfSection struct {
	kind       elf.SectionType
	link, info uint32
	// relocations is the section that relocates this one, or 0.
	relocations uint32
}

// word is the size of an address in bytes.
func (e *elfFile) word() int {
	if e.wide {
		return 8
	}
	return 4
}

func parseELF(f *File, data []byte) error {
	if len(data) < 52 || data[elf.EI_CLASS] == byte(elf.ELFCLASS64) && len(data) < 64 {
		return f.Errorf("", 0, "the ELF header is cut short")
	}
	class, encoding := elf.Class(data[elf.EI_CLASS]), elf.Data(data[elf.EI_DATA])
	if class != elf.ELFCLASS32 && class != elf.ELFCLASS64 || encoding != elf.ELFDATA2LSB && encoding != elf.ELFDATA2MSB {
		return f.Errorf("", elf.EI_CLASS, "unknown ELF class or byte order")
	}
	f.BigEndian = encoding == elf.ELFDATA2MSB
	e := &elfFile{File: f, order: Order{Big: f.BigEndian}, wide: class == elf.ELFCLASS64}
	e.arch = elf.Machine(e.order.Uint16(data[18:]))
	f.Relocatable = elf.Type(e.order.Uint16(data[16:])) == elf.ET_REL
	f.format, f.Format, f.machine = e, e.formatName(), elfMachines[e.arch]
	if err := e.readSections(data); err != nil {
		return err
	}
	e.linkSections()
	if f.Relocatable {
		f.placeCode()
	}
	return nil
}

func (e *elfFile) readSections(data []byte) error {
	w := e.word()
	tableOffset := e.order.Uint(data[24+2*w:][:w])
	count, namesIndex := uint64(e.order.Uint16(data[36+3*w:])), uint64(e.order.Uint16(data[38+3*w:]))
	if tableOffset == 0 {
		return nil
	}
	headerSize := uint64(16 + 6*w)
	field := func(header []byte, index int) uint64 { return e.order.Uint(header[8+index*w:][:w]) }
	const flags, addr, offset, size = 0, 1, 2, 3

	// Counts too large for the ELF header are kept in section 0.
	if first, ok := slice(data, tableOffset, headerSize); ok {
		if count == 0 {
			count = field(first, size)
		}
		if namesIndex == uint64(elf.SHN_XINDEX) {
			namesIndex = uint64(e.order.Uint32(first[8+4*w:]))
		}
	}
	table, ok := slice(data, tableOffset, count*headerSize)
	if !ok || count > uint64(len(data)) || namesIndex >= count {
		return e.Errorf("", tableOffset, "the table of %d section headers does not fit in the file", count)
	}
	namesHeader := table[namesIndex*headerSize:]
	names, _ := slice(data, field(namesHeader, offset), field(namesHeader, size))

	e.Sections, e.headers = make([]Section, count), make([]elfSection, count)
	budget := newNameBudget(len(data))
	for index := uint64(1); index < count; index++ {
		header, s := table[index*headerSize:], &e.Sections[index]
		if s.Name, ok = budget.read(names, uint64(e.order.Uint32(header))); !ok {
			return e.Errorf("", tableOffset+index*headerSize, "the name of section %d is out of range or too long", index)
		}
		kind, bits := elf.SectionType(e.order.Uint32(header[4:])), elf.SectionFlag(field(header, flags))
		e.headers[index] = elfSection{kind: kind, link: e.order.Uint32(header[8+4*w:]), info: e.order.Uint32(header[12+4*w:])}
		s.storedAddr, s.Size = field(header, addr), field(header, size)
		s.Addr, s.Kind, s.compressed = s.storedAddr, elfSectionKind(s.Name, kind, bits), bits&elf.SHF_COMPRESSED != 0
		if bits&(elf.SHF_MERGE|elf.SHF_STRINGS) == elf.SHF_MERGE {
			s.constantSize = e.order.Uint(header[16+5*w:][:w])
		}
		if kind == elf.SHT_NOBITS || kind == elf.SHT_NULL {
			continue
		}
		if s.data, ok = slice(data, field(header, offset), s.Size); !ok {
			return e.Errorf(s.Name, 0, "the section's %d bytes at offset %#x run past the end of the file", s.Size, field(header, offset))
		}
	}
	return nil
}

func elfSectionKind(name string, kind elf.SectionType, flags elf.SectionFlag) SectionKind {
	const threadLocalZeros = elf.SHF_TLS | elf.SHF_ALLOC
	switch {
	case flags&elf.SHF_EXECINSTR != 0:
		return CodeSection
	case strings.HasPrefix(name, ".debug") || strings.HasPrefix(name, ".zdebug") || name == ".gdb_index":
		return DebugSection
	case kind == elf.SHT_NOBITS && flags&threadLocalZeros == threadLocalZeros:
		return OtherSection // It shares its addresses with the next section.
	case flags&elf.SHF_ALLOC != 0 && (kind == elf.SHT_PROGBITS || kind == elf.SHT_NOBITS):
		return DataSection
	}
	return OtherSection
}

// linkSections finds the symbols, the build's identifier and each section's relocations.
func (e *elfFile) linkSections() {
	count := uint32(len(e.headers))
	for index, h := range e.headers {
		switch {
		case (h.kind == elf.SHT_SYMTAB || h.kind == elf.SHT_DYNSYM && e.symtab == nil) && h.link < count:
			e.symtab, e.symbolNames = e.Sections[index].data, e.Sections[h.link].data
		case h.kind == elf.SHT_NOTE && e.Sections[index].Name == ".note.gnu.build-id":
			const noteHeaderSize = 16
			note := e.Sections[index].data
			e.id = note[min(noteHeaderSize, len(note)):]
		case h.kind == elf.SHT_SYMTAB_SHNDX:
			e.extendedIndexes = e.Sections[index].data
		case isRelocations(h.kind) && e.Relocatable && h.info < count:
			e.headers[h.info].relocations = uint32(index)
		}
	}
}

func (e *elfFile) contents(section int, layout Layout) ([]byte, error) {
	s := &e.Sections[section]
	data, owned, err := e.plain(s)
	if s.compressed {
		w := e.word()
		if len(s.data) < 3*w {
			return nil, e.Errorf(s.Name, 0, "the compression header is cut short")
		}
		data, err = e.decompress(s, elf.CompressionType(e.order.Uint32(s.data)), s.data[3*w:], e.order.Uint(s.data[w:2*w]))
		owned = true
	}
	if err != nil || e.headers[section].relocations == 0 {
		return data, err
	}
	if !owned {
		data = bytes.Clone(data)
		e.Evict(s.data)
	}
	return data, e.relocate(section, data, layout)
}

// elfSymbol is an entry of the symbol table.
type elfSymbol struct {
	name        uint32
	info        byte
	value, size uint64
	// section is 0 for a symbol that is in none.
	section int
}

func (e *elfFile) symbolCount() int { return len(e.symtab) / (8 + 2*e.word()) }

func (e *elfFile) symbol(index int) elfSymbol {
	var s elfSymbol
	var section uint16
	if e.wide {
		b := e.symtab[index*24:][:24]
		s = elfSymbol{name: e.order.Uint32(b), info: b[4], value: e.order.Uint64(b[8:]), size: e.order.Uint64(b[16:])}
		section = e.order.Uint16(b[6:])
	} else {
		b := e.symtab[index*16:][:16]
		s = elfSymbol{name: e.order.Uint32(b), info: b[12], value: uint64(e.order.Uint32(b[4:])), size: uint64(e.order.Uint32(b[8:]))}
		section = e.order.Uint16(b[14:])
	}
	if section < uint16(elf.SHN_LORESERVE) {
		s.section = int(section)
	} else if section == uint16(elf.SHN_XINDEX) && 4*index+4 <= len(e.extendedIndexes) {
		s.section = int(e.order.Uint32(e.extendedIndexes[4*index:]))
	}
	if uint(s.section) >= uint(len(e.Sections)) {
		s.section = 0
	}
	if e.arch == elf.EM_ARM && elf.ST_TYPE(s.info) == elf.STT_FUNC {
		s.value &^= 1 // The bit marks Thumb code.
	}
	return s
}

func (e *elfFile) readSymbols() ([]Symbol, error) {
	symbols := make([]Symbol, e.symbolCount())
	budget := newNameBudget(len(e.symtab) + len(e.symbolNames))
	for index := range symbols {
		raw := e.symbol(index)
		name, ok := budget.read(e.symbolNames, uint64(raw.name))
		if !ok {
			return nil, e.Errorf(".symtab", uint64(index*(8+2*e.word())), "the symbol's name is out of range or too long")
		}
		s := Symbol{Name: name, Size: raw.size, Local: elf.ST_BIND(raw.info) == elf.STB_LOCAL, section: -1}
		if raw.section != 0 {
			s.section, s.offset = raw.section, raw.value
			if !e.Relocatable {
				s.offset -= e.Sections[raw.section].Addr
			}
			switch kind := elf.ST_TYPE(raw.info); {
			case strings.HasPrefix(name, ".L"):
			case kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC:
				s.kind = functionSymbol
			case kind == elf.STT_OBJECT || kind == elf.STT_TLS:
				s.kind = dataSymbol
			}
		}
		symbols[index] = s
	}
	return symbols, nil
}

var elfMachines = map[elf.Machine]machine{
	elf.EM_386: x86, elf.EM_X86_64: amd64, elf.EM_AARCH64: arm64, elf.EM_ARM: arm, elf.EM_PPC: powerPC, elf.EM_PPC64: powerPC,
}

// elfFormats holds LLVM's name of each machine, little-endian and big-endian.
var elfFormats = map[elf.Machine][2]string{
	elf.EM_386:         {"i386", "i386"},
	elf.EM_X86_64:      {"x86-64", "x86-64"},
	elf.EM_ARM:         {"littlearm", "bigarm"},
	elf.EM_AARCH64:     {"littleaarch64", "bigaarch64"},
	elf.EM_RISCV:       {"littleriscv", "bigriscv"},
	elf.EM_PPC:         {"powerpcle", "powerpc"},
	elf.EM_PPC64:       {"powerpcle", "powerpc"},
	elf.EM_S390:        {"s390", "s390"},
	elf.EM_AMDGPU:      {"amdgpu", "amdgpu"},
	elf.EM_MIPS:        {"mips", "mips"},
	elf.EM_LOONGARCH:   {"loongarch", "loongarch"},
	elf.EM_SPARC:       {"sparc", "sparc"},
	elf.EM_SPARC32PLUS: {"sparc", "sparc"},
	elf.EM_SPARCV9:     {"sparc", "sparc"},
	elf.EM_BPF:         {"bpf", "bpf"},
}

func (e *elfFile) formatName() string {
	class := "elf32-"
	if e.wide {
		class = "elf64-"
	}
	names, known := elfFormats[e.arch]
	switch {
	case !known:
		return class + "unknown"
	case e.BigEndian:
		return class + names[1]
	}
	return class + names[0]
}
