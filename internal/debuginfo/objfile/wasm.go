package objfile

import (
	"encoding/binary"
	"slices"
	"strings"
)

const wasmMagic = "\x00asm"

// wasmFile decodes a WebAssembly module. An address is an offset in its code
// section, and the DWARF of an object is already right for that object.
type wasmFile struct {
	*File
	// code is the index of the code section, or -1.
	code int
}

// wasmReader reads fields, and yields zeros once it has failed.
type wasmReader struct {
	data   []byte
	failed bool
}

func (r *wasmReader) number() uint64 {
	value, size := binary.Uvarint(r.data)
	if size <= 0 {
		*r = wasmReader{failed: true}
		return 0
	}
	r.data = r.data[size:]
	return value
}

// block reads a length and that many bytes.
func (r *wasmReader) block() []byte {
	size := r.number()
	block, ok := slice(r.data, 0, size)
	if !ok {
		*r = wasmReader{failed: true}
	}
	r.data = r.data[len(block):]
	return block
}

// more reports whether a list with count items to go has another.
func (r *wasmReader) more(count uint64) bool { return count > 0 && !r.failed }

// Sections that have a number and no name.
const (
	wasmImports = "import"
	wasmCode    = "code"
)

func parseWasm(f *File, data []byte) error {
	const headerSize, custom, imports, code, initialData = 8, 0, 2, 10, 11
	w := &wasmFile{File: f, code: -1}
	f.format, f.Format = w, "WASM"
	for r := (wasmReader{data: data[min(headerSize, len(data)):]}); len(r.data) > 0; {
		offset := uint64(len(data) - len(r.data))
		id, payload := r.number(), wasmReader{data: r.block()}
		var s Section
		switch id {
		case custom:
			if s.Name = string(payload.block()); strings.HasPrefix(s.Name, ".debug") {
				s.Kind = DebugSection
			}
			f.Relocatable = f.Relocatable || s.Name == "linking"
		case imports:
			s.Name = wasmImports
		case code:
			s.Name, s.Kind, w.code = wasmCode, CodeSection, len(f.Sections)
		case initialData:
			s.Name, s.Kind, s.Addr = "data", DataSection, 1<<63 // It is in another address space.
		}
		if r.failed || payload.failed {
			return f.Errorf("", offset, "the section runs past the end of the file")
		}
		s.data, s.Size = payload.data, uint64(len(payload.data))
		f.Sections = append(f.Sections, s)
	}
	return nil
}

func (w *wasmFile) contents(section int, _ Layout) ([]byte, error) {
	return w.Sections[section].data, nil
}

func (w *wasmFile) reader(name string) wasmReader {
	if index := w.Section(name); index >= 0 {
		return wasmReader{data: w.Sections[index].data}
	}
	return wasmReader{}
}

// subsection finds the part with an identifier, in a section made of parts.
func (r wasmReader) subsection(id uint64) wasmReader {
	for len(r.data) > 0 {
		if found, data := r.number(), r.block(); found == id {
			return wasmReader{data: data}
		}
	}
	return wasmReader{}
}

// functions lists the imported functions and then the defined ones.
func (w *wasmFile) functions() (functions []Symbol) {
	const function, table, memory, hasMaximum = 0, 1, 2, 1
	r := w.reader(wasmImports)
	for count := r.number(); r.more(count); count-- {
		r.block()
		name, kind, first := r.block(), r.number(), r.number()
		switch kind {
		case function:
			functions = append(functions, Symbol{Name: string(name), section: -1})
		case table, memory:
			if kind == table {
				first = r.number()
			}
			if r.number(); first&hasMaximum != 0 {
				r.number()
			}
		default:
			r.number()
		}
	}
	if w.code < 0 {
		return functions
	}
	r = wasmReader{data: w.Sections[w.code].data}
	for count := r.number(); r.more(count); count-- {
		size := uint64(len(r.block()))
		functions = append(functions, Symbol{Size: size, kind: functionSymbol, section: w.code, offset: w.Sections[w.code].Size - uint64(len(r.data)) - size})
	}
	return functions
}

func (w *wasmFile) readSymbols() ([]Symbol, error) {
	functions := w.functions()
	if w.Relocatable {
		return w.linkingSymbols(functions)
	}
	const functionNames = 1
	r := w.reader("name").subsection(functionNames)
	for count := r.number(); r.more(count); count-- {
		if index, name := r.number(), r.block(); index < uint64(len(functions)) {
			functions[index].Name = string(name)
		}
	}
	return functions, nil
}

func (w *wasmFile) linkingSymbols(functions []Symbol) (symbols []Symbol, err error) {
	const (
		symbolTable                    = 8
		function, data, section        = 0, 1, 3
		local, undefined, explicitName = 0x02, 0x10, 0x40
	)
	r := w.reader("linking")
	r.number() // The version.
	if r = r.subsection(symbolTable); len(r.data) == 0 {
		return nil, nil
	}
	for count := r.number(); r.more(count); count-- {
		kind, flags, s := r.number(), r.number(), Symbol{section: -1}
		if kind != data {
			if index := r.number(); kind == function && index < uint64(len(functions)) {
				s = functions[index]
			}
		}
		if kind == data || kind != section && flags&(undefined|explicitName) != undefined {
			s.Name = string(r.block())
		}
		if kind == data && flags&undefined == 0 {
			r.number() // Its segment, offset and size.
			r.number()
			r.number()
		}
		s.Local = flags&local != 0
		symbols = append(symbols, s)
	}
	if r.failed {
		return nil, w.Errorf("linking", 0, "the symbol table is damaged")
	}
	return symbols, nil
}

func (w *wasmFile) references(section int, symbols []Symbol) (references []reference, err error) {
	const (
		typeIndex = 6
		// withAddend has a bit for each type of relocation that has one.
		withAddend = 1<<3 | 1<<4 | 1<<5 | 1<<8 | 1<<9 | 1<<11 | 1<<14 | 1<<15 | 1<<16 | 1<<17 | 1<<21 | 1<<22 | 1<<23 | 1<<25
	)
	r := w.reader("reloc.CODE")
	if len(r.data) == 0 {
		return nil, nil
	}
	r.number() // The section.
	code := w.Sections[section].data
	for count := r.number(); r.more(count); count-- {
		kind, offset, index := r.number(), r.number(), r.number()
		ref := reference{offset: offset, kind: uint32(kind), symbol: &Symbol{section: -1}}
		if uint64(withAddend)>>kind&1 != 0 {
			ref.addend = r.number()
		}
		if kind != typeIndex && index < uint64(len(symbols)) {
			ref.symbol = &symbols[index]
		}
		// The field is a number padded to its largest size.
		field := code[min(offset, uint64(len(code))):]
		ref.size = uint64(1 + slices.IndexFunc(field[:min(len(field), binary.MaxVarintLen64)], func(b byte) bool { return b < 0x80 }))
		references = append(references, ref)
	}
	if r.failed {
		return nil, w.Errorf("reloc.CODE", 0, "the relocations are damaged")
	}
	return references, nil
}
