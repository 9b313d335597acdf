package objfile

import (
	"bytes"
	"cmp"
	"debug/macho"
	"strings"
)

// machoFile decodes Mach-O. The DWARF of an object needs no relocating, since
// its sections have addresses of their own.
type machoFile struct {
	*File
	order Order
	wide  bool
	cpu   macho.Cpu
	// relocations holds each section's table.
	relocations         [][]byte
	symtab, symbolNames []byte
}

// machoOrder recognises a Mach-O file and its byte order.
func machoOrder(data []byte) (Order, bool) {
	for _, order := range []Order{{}, {Big: true}} {
		if len(data) >= 32 && order.Uint32(data)|1 == macho.Magic64 {
			return order, true
		}
	}
	return Order{}, false
}

func isMachO(data []byte) bool {
	_, ok := machoOrder(data)
	return ok
}

// machoCPUs holds the name of each processor, alone and in LLVM's format name.
var machoCPUs = map[macho.Cpu]struct {
	name, format string
	machine      machine
}{
	macho.Cpu386:   {"i386", "Mach-O 32-bit i386", x86},
	macho.CpuAmd64: {"x86_64", "Mach-O 64-bit x86-64", amd64},
	macho.CpuArm:   {"armv7", "Mach-O arm", arm},
	macho.CpuArm64: {"arm64", "Mach-O arm64", arm64},
	macho.CpuPpc:   {"ppc", "Mach-O 32-bit ppc", powerPC},
	macho.CpuPpc64: {"ppc64", "Mach-O 64-bit ppc64", powerPC},
	0x0200000c:     {"arm64_32", "Mach-O arm64 (ILP32)", arm64},
}

func parseMachO(f *File, data []byte) error {
	order, _ := machoOrder(data)
	m := &machoFile{File: f, order: order, wide: order.Uint32(data) == macho.Magic64, cpu: macho.Cpu(order.Uint32(data[4:]))}
	f.format, f.BigEndian, f.Relocatable = m, order.Big, macho.Type(order.Uint32(data[12:])) == macho.TypeObj
	f.Format, f.machine = cmp.Or(machoCPUs[m.cpu].format, "Mach-O unknown"), machoCPUs[m.cpu].machine
	offset := uint64(28)
	if m.wide {
		offset = 32
	}
	for range order.Uint32(data[16:]) {
		command, ok := slice(data, offset, 8)
		if ok {
			command, ok = slice(data, offset, uint64(order.Uint32(command[4:])))
		}
		if !ok || len(command) < 8 || !m.readCommand(data, command) {
			return f.Errorf("", offset, "the load command, or what it describes, does not fit in the file")
		}
		offset += uint64(len(command))
	}
	return nil
}

func (m *machoFile) word() int {
	if m.wide {
		return 8
	}
	return 4
}

func (m *machoFile) readCommand(data, command []byte) (ok bool) {
	const loadUUID = 0x1b
	number := func(offset int) uint64 { return uint64(m.order.Uint32(command[offset:])) }
	switch w := m.word(); macho.LoadCmd(number(0)) {
	case macho.LoadCmdSegment, macho.LoadCmdSegment64:
		headerSize, sectionSize := 40+4*w, 56+3*w
		if len(command) < headerSize {
			return false
		}
		table, ok := slice(command, uint64(headerSize), number(32+4*w)*uint64(sectionSize))
		for ; ok && len(table) > 0; table = table[sectionSize:] {
			ok = m.readSection(data, table)
		}
		return ok
	case macho.LoadCmdSymtab:
		if len(command) < 24 {
			return false
		}
		if m.symtab, ok = slice(data, number(8), number(12)*uint64(8+w)); ok {
			m.symbolNames, ok = slice(data, number(16), number(20))
		}
		return ok
	case loadUUID:
		m.id = command[8:]
	}
	return true
}

func (m *machoFile) readSection(data, header []byte) (ok bool) {
	const (
		zeroFill, literals4, literals8, largeZeroFill, literals16, threadZeroFill = 0x1, 0x3, 0x4, 0xc, 0xe, 0x12
		hasInstructions                                                           = 0x80000400
	)
	w := m.word()
	number := func(index int) uint64 { return uint64(m.order.Uint32(header[32+2*w+4*index:])) }
	offset, relocationsOffset, relocationCount, flags := number(0), number(2), number(3), number(4)
	s := Section{Name: paddedName(header[:16]), storedAddr: m.order.Uint(header[32:][:w]), Size: m.order.Uint(header[32+w:][:w]), Kind: DataSection}
	s.Addr = s.storedAddr
	switch segment := paddedName(header[16:32]); {
	case flags&hasInstructions != 0:
		s.Kind = CodeSection
	case segment == "__DWARF":
		s.Kind = DebugSection
	case segment == "__LD" || segment == "__LLVM":
		s.Kind = OtherSection
	}
	switch flags & 0xff {
	case zeroFill, largeZeroFill, threadZeroFill:
		offset = 0
	case literals4:
		s.constantSize = 4
	case literals8:
		s.constantSize = 8
	case literals16:
		s.constantSize = 16
	}
	// A dSYM lists the program's sections without their contents.
	if offset != 0 {
		if s.data, ok = slice(data, offset, s.Size); !ok {
			return false
		}
	}
	relocations, ok := slice(data, relocationsOffset, 8*relocationCount)
	m.Sections, m.relocations = append(m.Sections, s), append(m.relocations, relocations)
	return ok
}

func paddedName(field []byte) string {
	name, _, _ := bytes.Cut(field, []byte{0})
	return string(name)
}

func (m *machoFile) contents(section int, _ Layout) ([]byte, error) {
	data, _, err := m.plain(&m.Sections[section])
	return data, err
}

func (m *machoFile) readSymbols() ([]Symbol, error) {
	const stab, typeMask, inSection, external = 0xe0, 0x0e, 0x0e, 0x01
	size := 8 + m.word()
	symbols := make([]Symbol, len(m.symtab)/size)
	budget := newNameBudget(len(m.symtab) + len(m.symbolNames))
	for index := range symbols {
		entry := m.symtab[index*size:][:size]
		name, ok := budget.read(m.symbolNames, uint64(m.order.Uint32(entry)))
		if !ok {
			return nil, m.Errorf("symbol table", uint64(index*size), "the symbol's name is out of range or too long")
		}
		kind, section := entry[4], int(entry[5])-1
		s := Symbol{Name: strings.TrimPrefix(name, "_"), Local: kind&external == 0, section: -1}
		if kind&stab == 0 && kind&typeMask == inSection && section >= 0 && section < len(m.Sections) {
			s.section, s.offset = section, m.order.Uint(entry[8:])-m.Sections[section].Addr
			// The assembler's own labels start with a letter, and not an underscore.
			if isLabel := m.Relocatable && (strings.HasPrefix(name, "l") || strings.HasPrefix(name, "L")); !isLabel {
				s.kind = kindIn(&m.Sections[section])
			}
		}
		symbols[index] = s
	}
	return symbols, nil
}

func (m *machoFile) references(section int, symbols []Symbol) ([]reference, error) {
	const scattered, arm64Addend = 1 << 31, 10
	s := &m.Sections[section]
	var references []reference
	for table := m.relocations[section]; len(table) > 0; table = table[8:] {
		offset, info := uint64(m.order.Uint32(table)), m.order.Uint32(table[4:])
		target, isRelative, size, isExternal := int(info&0xffffff), info>>24&1 != 0, uint64(1)<<(info>>25&3), info>>27&1 != 0
		if offset&scattered != 0 || m.order.Big || m.machine == arm {
			continue // The bytes stay as they are, which errs towards "different".
		}
		field, ok := slice(s.data, offset, size)
		ref := reference{offset: offset, kind: info >> 28}
		switch {
		case ok && m.machine == arm64 && ref.kind == arm64Addend:
			ref.symbol, ref.addend = &Symbol{section: -1}, uint64(target)
		case ok && isExternal && target < len(symbols):
			ref.symbol = &symbols[target]
		case ok && !isExternal && target >= 1 && target <= len(m.Sections):
			ref.symbol, ref.size = &Symbol{section: target - 1}, size
			if ref.addend = signExtend(m.order.Uint(field), size) - m.Sections[target-1].Addr; isRelative {
				ref.addend += s.Addr + offset + size + immediateSize(s.data[:offset])
			}
		default:
			return nil, m.Errorf(s.Name, offset, "the relocation's target or offset is out of range")
		}
		references = append(references, ref)
	}
	return references, nil
}

// addUniversal adds each architecture of a universal binary.
func (in *Input) addUniversal(whole Member) error {
	order, entrySize, w := Order{Big: true}, uint64(20), 4
	if order.Uint32(whole.data) != macho.MagicFat {
		entrySize, w = 32, 8
	}
	for index := range uint64(order.Uint32(whole.data[4:])) {
		entry, ok := slice(whole.data, 8+index*entrySize, entrySize)
		member := whole
		if ok {
			member.data, ok = slice(whole.data, order.Uint(entry[8:][:w]), order.Uint(entry[8+w:][:w]))
		}
		if !ok {
			return &Error{File: whole.Name, Offset: 8 + index*entrySize, Problem: "the architecture does not fit in the file"}
		}
		member.Name += "(" + cmp.Or(machoCPUs[macho.Cpu(order.Uint32(entry))].name, "unknown") + ")"
		if err := in.addThin(member); err != nil {
			return err
		}
	}
	return nil
}

func isUniversal(data []byte) bool {
	// Java classes have the same magic number, and then a version of 45 or more.
	const maxArchitectures = 32
	order := Order{Big: true}
	return len(data) >= 8 && order.Uint32(data)&^1 == macho.MagicFat && order.Uint32(data[4:]) <= maxArchitectures
}
