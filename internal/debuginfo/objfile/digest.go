package objfile

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// reference is a place in code that refers to something outside its function.
type reference struct {
	// offset is from the start of the section.
	offset uint64
	// size is how many bytes there depend on where the target is.
	size uint64
	kind uint32
	// The target is addend bytes past symbol.
	symbol *Symbol
	addend uint64
}

// Code digests the machine code of a file. It is safe for concurrent use.
type Code struct {
	file    *File
	symbols *symbolTable
	// references holds each section's relocations, by offset.
	references [][]reference
	// ignoresStrings leaves the text of unnamed strings out of digests.
	ignoresStrings bool
}

// Code reads what digests need: the symbols and the relocations of code.
func (f *File) Code() (*Code, error) {
	symbols, err := f.symbols()
	if err != nil {
		return nil, err
	}
	c := &Code{file: f, symbols: symbols, references: make([][]reference, len(f.Sections))}
	total := 0
	for index := range f.Sections {
		if f.Sections[index].Kind != CodeSection || !f.Relocatable {
			continue
		}
		if c.references[index], err = f.format.references(index, symbols.all); err != nil {
			return nil, err
		}
		// Only tables that overlap can hold more entries than the file has bytes.
		if total += len(c.references[index]); total > f.size {
			return nil, f.Errorf(f.Sections[index].Name, 0, "more relocations than the file can hold")
		}
		slices.SortStableFunc(c.references[index], func(a, b reference) int { return cmp.Compare(a.offset, b.offset) })
	}
	return c, nil
}

// Digest summarises size bytes of code at addr. Calls and references count by
// what they name, so the digest stays the same when the function or its
// targets move. It reports false if the file does not hold those bytes.
func (c *Code) Digest(addr, size uint64) (uint64, bool) {
	section := c.file.sectionAt(addr)
	if section < 0 {
		return 0, false
	}
	start := addr - c.file.Sections[section].Addr
	original, ok := slice(c.file.Sections[section].data, start, size)
	if !ok {
		return 0, false
	}
	d := digesters.Get().(*digester)
	*d = digester{Code: c, section: section, start: start, original: original, code: append(d.code[:0], original...), targets: d.targets[:0]}
	defer func() {
		d.Code, d.original = nil, nil
		digesters.Put(d)
	}()
	relocated := c.references[section]
	relocated = relocated[sort.Search(len(relocated), func(i int) bool { return relocated[i].offset >= start }):]
	relocated = relocated[:sort.Search(len(relocated), func(i int) bool { return relocated[i].offset >= start+size })]
	for _, r := range relocated {
		at := r.offset - start
		clear(d.code[at:min(at+r.size, size)])
		d.numbers(at, uint64(r.kind))
		if r.symbol.section < 0 || !r.symbol.Local && r.symbol.kind != label {
			d.numbers(r.symbol.nameHash, r.addend)
		} else {
			offset := r.symbol.offset + r.addend
			d.target(int(at), r.symbol.section, offset, c.symbols.containing(r.symbol.section, offset))
		}
	}
	d.resolvedReferences(relocated)
	return xxh3.HashSeed(d.code, xxh3.Hash(d.targets)), true
}

// FunctionDigests maps the name of each function that the object at path
// defines to the digest of its code. The object needs no debug info.
func FunctionDigests(path string) (map[string]uint64, error) { return digestFunctions(path, false) }

// FunctionDigestsWithoutStrings is FunctionDigests, but ignores the text of the unnamed
// strings to which the code refers.
func FunctionDigestsWithoutStrings(path string) (map[string]uint64, error) {
	return digestFunctions(path, true)
}

func digestFunctions(path string, ignoresStrings bool) (map[string]uint64, error) {
	in, f, err := OpenOne(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	functions, err := f.Functions()
	if err != nil {
		return nil, err
	}
	code, err := f.Code()
	if err != nil {
		return nil, err
	}
	code.ignoresStrings = ignoresStrings
	digests := make(map[string]uint64, len(functions))
	const maxAliases = 64
	var total uint64
	for _, function := range functions {
		if total += function.Size; total > maxAliases*uint64(f.size) {
			return nil, f.Errorf(f.Sections[function.section].Name, function.offset, "too many functions overlap")
		}
		digest, ok := code.Digest(function.Addr, function.Size)
		if !ok {
			return nil, f.Errorf(f.Sections[function.section].Name, function.offset, "the file does not hold the code of %s", function.Name)
		}
		digests[strings.Clone(function.Name)] += digest // Local functions can share a name.
	}
	return digests, nil
}

// digester separates one function into position-independent bytes and a
// description of what the rest refers to.
type digester struct {
	*Code
	section        int
	start          uint64
	original, code []byte
	targets        []byte
}

var digesters = sync.Pool{New: func() any { return new(digester) }}

func (d *digester) numbers(a, b uint64) {
	d.targets = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(d.targets, a), b)
}

// maxTargetText bounds how much of a constant describes a target.
const maxTargetText = 4096

// target describes what the field at an offset of the function refers to: by
// the symbol there, if any, or else by its contents.
func (d *digester) target(at, section int, offset uint64, symbol *Symbol) {
	// A label may be at the very end of its function.
	if own, size := offset-d.start, uint64(len(d.code)); section == d.section && (own < size || own == size && symbol == nil) {
		d.numbers(0, own)
		return
	}
	if symbol != nil {
		d.numbers(symbol.nameHash, offset-symbol.offset)
		return
	}
	s := &d.file.Sections[section]
	var contents []byte
	if s.Kind == DataSection && offset < uint64(len(s.data)) && !s.holdsAddresses() {
		contents = s.data[offset:]
		contents = contents[:min(len(contents), maxTargetText)]
		const smallestConstant = 4
		switch {
		case s.constantSize > 0 && d.file.Relocatable:
			contents = contents[:min(uint64(len(contents)), s.constantSize)]
		case d.file.machine == amd64 && isX86Load(d.original[:at]):
			contents = contents[:min(len(contents), smallestConstant)]
		case d.ignoresStrings:
			contents = nil
		default:
			contents = leadingText(contents)
		}
	}
	d.numbers(xxh3.Hash(contents), 0)
}

// leadingText returns the C string that data starts with. Nothing says where
// other unnamed data ends, and it may hold addresses, so it gives nil.
func leadingText(data []byte) []byte {
	for index, b := range data {
		if b == 0 {
			return data[:index]
		}
		if b < '\t' || b >= 0xf8 {
			break
		}
	}
	return nil
}

func (s *Section) holdsAddresses() bool {
	return strings.HasPrefix(s.Name, ".got") || s.Name == "__got" || strings.HasPrefix(s.Name, ".data.rel")
}
