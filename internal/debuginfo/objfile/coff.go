package objfile

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"strconv"
	"strings"
)

const (
	coffHeaderSize     = 20
	coffSectionSize    = 40
	coffRelocationSize = 10
	// bigCOFFClass marks an object with more than 65,535 sections (/bigobj).
	bigCOFFClass = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

// coffFile decodes COFF objects and PE images.
type coffFile struct {
	*File
	arch coffArch
	// relocations holds each section's table.
	relocations         [][]byte
	symtab, symbolNames []byte
	symbolSize          int
}

// coffArch holds a machine's name and its types of relocation.
type coffArch struct {
	format  string
	machine machine
	// The types for an address, for an offset in a section, and for a distance.
	addr32, addr64, sectionRelative, relative uint16
}

var coffArchs = map[uint16]coffArch{
	pe.IMAGE_FILE_MACHINE_I386:  {"COFF-i386", x86, 0x6, 0, 0xb, 0x14},
	pe.IMAGE_FILE_MACHINE_AMD64: {"COFF-x86-64", amd64, 0x2, 0x1, 0xb, 0x4},
	pe.IMAGE_FILE_MACHINE_ARMNT: {"COFF-ARM", otherMachine, 0x1, 0, 0xf, 0},
	pe.IMAGE_FILE_MACHINE_ARM64: {"COFF-ARM64", arm64, 0x1, 0xe, 0x8, 0},
}

var little = binary.LittleEndian

func isBigCOFF(data []byte) bool { return len(data) >= 56 && string(data[12:28]) == bigCOFFClass }

func isCOFF(data []byte) bool {
	return len(data) >= coffHeaderSize && (string(data[:2]) == "MZ" || coffArchs[little.Uint16(data)].format != "" || isBigCOFF(data))
}

func parseCOFF(f *File, data []byte) error {
	c := &coffFile{File: f, symbolSize: 18}
	f.format, f.Relocatable = c, string(data[:2]) != "MZ"
	var start uint64
	if !f.Relocatable {
		pointer, _ := slice(data, 0x3c, 4)
		start = Order{}.Uint(pointer) + 4
		if signature, _ := slice(data, start-4, 4+coffHeaderSize); !bytes.HasPrefix(signature, []byte("PE\x00\x00")) {
			return f.Errorf("", start-4, "the PE header is missing")
		}
	}
	header := data[start:]
	machine, count, tableOffset := little.Uint16(header), uint64(little.Uint16(header[2:])), start+coffHeaderSize+uint64(little.Uint16(header[16:]))
	symbols := header[8:]
	if isBigCOFF(data) {
		machine, count, tableOffset, symbols, c.symbolSize = little.Uint16(data[6:]), uint64(little.Uint32(data[44:])), 56, data[48:], 20
	}
	c.arch = coffArchs[machine]
	f.Format, f.machine = cmp.Or(c.arch.format, "COFF-<unknown arch>"), c.arch.machine
	if offset, size := uint64(little.Uint32(symbols)), uint64(little.Uint32(symbols[4:]))*uint64(c.symbolSize); offset != 0 {
		var ok bool
		if c.symtab, ok = slice(data, offset, size); !ok {
			return f.Errorf("", offset, "the symbol table runs past the end of the file")
		}
		c.symbolNames = data[offset+size:]
	}
	table, ok := slice(data, tableOffset, count*coffSectionSize)
	if !ok {
		return f.Errorf("", tableOffset, "the table of %d section headers does not fit in the file", count)
	}
	base, budget := imageBase(data[min(start+coffHeaderSize, tableOffset):tableOffset]), newNameBudget(len(data))
	for index := range count {
		if !c.readSection(data, table[index*coffSectionSize:], base, &budget) {
			return f.Errorf("", tableOffset+index*coffSectionSize, "the section's name, contents or relocations are out of range")
		}
	}
	if f.Relocatable {
		f.placeCode()
	}
	return nil
}

func imageBase(optionalHeader []byte) uint64 {
	const pe32Plus = 0x20b
	switch {
	case len(optionalHeader) < 32:
		return 0
	case little.Uint16(optionalHeader) == pe32Plus:
		return little.Uint64(optionalHeader[24:])
	}
	return uint64(little.Uint32(optionalHeader[28:]))
}

func (c *coffFile) readSection(data, header []byte, base uint64, budget *nameBudget) (ok bool) {
	const manyRelocations, notLoaded = 0x01000000, 0x02000a00
	number := func(offset int) uint64 { return uint64(little.Uint32(header[offset:])) }
	s, flags := Section{Name: paddedName(header[:8]), storedAddr: base + number(12), Size: number(16)}, number(36)
	if digits, isLong := strings.CutPrefix(s.Name, "/"); isLong {
		if s.Name, ok = budget.read(c.symbolNames, longNameOffset(digits)); !ok {
			return false
		}
	}
	if s.Addr = s.storedAddr; !c.Relocatable {
		s.Size = min(s.Size, number(8)) // The rest is padding.
	}
	switch {
	case flags&pe.IMAGE_SCN_CNT_CODE != 0:
		s.Kind = CodeSection
	case strings.HasPrefix(s.Name, ".debug") || strings.HasPrefix(s.Name, ".zdebug"):
		s.Kind = DebugSection
	case flags&notLoaded == 0 && s.Name != ".rdata$zzz": // That one names the compiler.
		s.Kind = DataSection
	}
	if number(20) != 0 {
		if s.data, ok = slice(data, number(20), s.Size); !ok {
			return false
		}
	}
	offset, count := number(24), uint64(little.Uint16(header[32:]))
	if first, ok := slice(data, offset, 4); ok && flags&manyRelocations != 0 {
		offset, count = offset+coffRelocationSize, uint64(little.Uint32(first)-1)
	}
	relocations, ok := slice(data, offset, count*coffRelocationSize)
	c.Sections, c.relocations = append(c.Sections, s), append(c.relocations, relocations)
	return ok
}

// longNameOffset reads a decimal number, or after a slash one in base 64.
func longNameOffset(digits string) (offset uint64) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	rest, isBase64 := strings.CutPrefix(digits, "/")
	if !isBase64 {
		offset, _ = strconv.ParseUint(digits, 10, 32) // A bad one gives no name.
		return offset
	}
	for _, digit := range rest {
		offset = offset*64 + uint64(strings.IndexRune(alphabet, digit))
	}
	return offset
}

// symbol returns an entry's value and its section, or -1.
func (c *coffFile) symbol(index int) (entry []byte, value uint64, section int) {
	entry = c.symtab[index*c.symbolSize:][:c.symbolSize]
	if section = int(Order{}.Uint(entry[12:c.symbolSize-4])) - 1; section < 0 || section >= len(c.Sections) {
		section = -1
	}
	return entry, uint64(little.Uint32(entry[8:])), section
}

func (c *coffFile) readSymbols() ([]Symbol, error) {
	const external = 2
	symbols := make([]Symbol, len(c.symtab)/c.symbolSize)
	budget := newNameBudget(len(c.symtab) + len(c.symbolNames))
	auxiliary := 0
	for index := range symbols {
		if symbols[index].section = -1; auxiliary > 0 {
			auxiliary--
			continue
		}
		entry, value, section := c.symbol(index)
		name, ok := paddedName(entry[:8]), true
		if name == "" {
			name, ok = budget.read(c.symbolNames, uint64(little.Uint32(entry[4:])))
		}
		if !ok {
			return nil, c.Errorf("symbol table", uint64(index*c.symbolSize), "the symbol's name is out of range or too long")
		}
		s := Symbol{Name: name, Local: entry[c.symbolSize-2] != external, section: section, offset: value}
		if auxiliary = int(entry[c.symbolSize-1]); c.machine == x86 {
			s.Name = strings.TrimPrefix(name, "_")
		}
		if isLabel := s.Local && strings.IndexAny(name, ".$") == 0; section >= 0 && !isLabel {
			s.kind = kindIn(&c.Sections[section])
		}
		symbols[index] = s
	}
	return symbols, nil
}

// eachRelocation calls visit with the field of each relocation of a section.
func (c *coffFile) eachRelocation(section int, data []byte, visit func(offset uint64, field []byte, symbol int, kind uint16)) error {
	for table := c.relocations[section]; len(table) > 0; table = table[coffRelocationSize:] {
		offset, symbol, kind := uint64(little.Uint32(table)), uint64(little.Uint32(table[4:])), little.Uint16(table[8:])
		size := uint64(4)
		if kind == c.arch.addr64 {
			size = 8
		}
		if kind == 0 {
			continue
		}
		field, ok := slice(data, offset, size)
		if !ok || symbol >= uint64(len(c.symtab)/c.symbolSize) {
			return c.Errorf(c.Sections[section].Name, offset, "the relocation's symbol or offset is out of range")
		}
		visit(offset, field, int(symbol), kind)
	}
	return nil
}

func (c *coffFile) contents(section int, layout Layout) ([]byte, error) {
	data, owned, err := c.plain(&c.Sections[section])
	if err != nil || len(c.relocations[section]) == 0 {
		return data, err
	}
	if !owned {
		data = bytes.Clone(data)
	}
	return data, c.eachRelocation(section, data, func(_ uint64, field []byte, symbol int, kind uint16) {
		_, value, target := c.symbol(symbol)
		if kind != c.arch.sectionRelative && target >= 0 {
			value += c.Sections[target].address(layout)
		}
		Order{}.put(field, Order{}.Uint(field)+value)
	})
}

func (c *coffFile) references(section int, symbols []Symbol) (references []reference, err error) {
	code := c.Sections[section].data
	err = c.eachRelocation(section, code, func(offset uint64, field []byte, symbol int, kind uint16) {
		ref := reference{offset: offset, kind: uint32(kind), symbol: &symbols[symbol]}
		if c.machine == x86 || c.machine == amd64 {
			ref.size = uint64(len(field))
			if ref.addend = signExtend(Order{}.Uint(field), ref.size); kind == c.arch.relative {
				ref.addend += immediateSize(code[:offset])
			}
		}
		references = append(references, ref)
	})
	return references, err
}
