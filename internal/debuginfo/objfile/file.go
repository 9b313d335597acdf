// Package objfile reads the containers that hold code and debug info: ELF,
// Mach-O, COFF and WebAssembly files, and archives and bundles of them.
//
// Open maps a path into memory. Names and section contents point into that
// mapping, so a caller copies what it keeps past Close.
package objfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unsafe"

	"github.com/digate/digate/internal/textutil/escape"
)

// File is one object, executable or library.
type File struct {
	// Name is the path, or "lib.a(member.o)" for a member of an archive.
	Name string
	// Path is the file on disk that holds it.
	Path string
	// Format is LLVM's name for it, such as "elf64-x86-64".
	Format    string
	BigEndian bool
	// Relocatable files have not been linked.
	Relocatable bool
	Sections    []Section

	size int
	// mapping is nil if the file is on the heap.
	mapping []byte
	// id is the identifier that a linker gave the file.
	id      []byte
	machine machine
	format  format
	// loaded lists the sections that have addresses, in their order.
	loaded  []int
	symbols func() (*symbolTable, error)
}

// Section is a named part of a file.
type Section struct {
	Name string
	// Addr is the section's address. The sections of code in a relocatable
	// file are given addresses that keep them apart.
	Addr uint64
	// Size is the size as stored, so after any compression.
	Size uint64
	Kind SectionKind

	// data is nil where the file holds no contents.
	data []byte
	// storedAddr is the address that the file itself gives.
	storedAddr uint64
	// constantSize is the size of each element of a pool of constants.
	constantSize uint64
	compressed   bool
}

// SectionKind says what a section is for.
type SectionKind uint8

// The kinds of section.
const (
	OtherSection SectionKind = iota
	CodeSection
	DataSection
	DebugSection
)

// Layout says where a relocatable file's sections are taken to be.
type Layout bool

const (
	// Apart uses Section.Addr.
	Apart Layout = false
	// AsStored does as LLVM's reader does. It uses the file's own addresses,
	// which in ELF and COFF objects are all zero, and does not relocate LEB128
	// numbers.
	AsStored Layout = true
)

// machine groups the processors whose branches this package can follow.
type machine uint8

const (
	otherMachine machine = iota
	x86
	amd64
	arm64
	arm
	powerPC
)

// format is what differs between the kinds of container.
type format interface {
	// readSymbols lists the symbols, indexed as relocations name them.
	readSymbols() ([]Symbol, error)
	// contents decompresses and relocates a section.
	contents(section int, layout Layout) ([]byte, error)
	// references lists the relocations of a section of code.
	references(section int, symbols []Symbol) ([]reference, error)
}

// Error is a fault at a position in a file.
type Error struct {
	File string
	// Section is empty when Offset counts from the start of the file.
	Section string
	Offset  uint64
	Problem string
}

func (e *Error) Error() string {
	if e.Section == "" {
		return fmt.Sprintf("%s: offset %#x: %s", escape.Plain(e.File), e.Offset, escape.Plain(e.Problem))
	}
	return fmt.Sprintf("%s: %s+%#x: %s", escape.Plain(e.File), escape.Plain(e.Section), e.Offset, escape.Plain(e.Problem))
}

// Errorf reports a fault at an offset in a section of f.
func (f *File) Errorf(section string, offset uint64, format string, args ...any) error {
	return &Error{File: f.Name, Section: strings.Clone(section), Offset: offset, Problem: fmt.Sprintf(format, args...)}
}

// ErrNotObject is the error for a file in none of the known formats.
var ErrNotObject = errors.New("not an ELF, Mach-O, COFF or WebAssembly file")

// Parse reads the headers of the single object in data.
func Parse(name string, data []byte) (*File, error) {
	f := &File{Name: name, Path: name, size: len(data)}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte(elfMagic)):
		err = parseELF(f, data)
	case isMachO(data):
		err = parseMachO(f, data)
	case bytes.HasPrefix(data, []byte(wasmMagic)):
		err = parseWasm(f, data)
	case isCOFF(data):
		err = parseCOFF(f, data)
	case bytes.HasPrefix(data, []byte("BC\xc0\xde")):
		err = fmt.Errorf("%s: %w: it is LLVM bitcode, which has no DWARF until it is linked", escape.Plain(name), ErrNotObject)
	default:
		err = fmt.Errorf("%s: %w", escape.Plain(name), ErrNotObject)
	}
	if err != nil {
		return nil, err
	}
	stored := 0
	for index := range f.Sections {
		s := &f.Sections[index]
		if stored += len(s.data); stored > 2*len(data) {
			return nil, f.Errorf(s.Name, 0, "the sections overlap")
		}
		if s.Size > 0 && (s.Kind == CodeSection || s.Kind == DataSection && !f.Relocatable) {
			f.loaded = append(f.loaded, index)
		}
	}
	sort.SliceStable(f.loaded, func(a, b int) bool { return f.Sections[f.loaded[a]].Addr < f.Sections[f.loaded[b]].Addr })
	f.symbols = sync.OnceValues(f.indexSymbols)
	return f, nil
}

// placeCode gives each section of code its own addresses, none of them zero.
func (f *File) placeCode() {
	const gap = 16
	next := uint64(0x1000)
	for index := range f.Sections {
		if s := &f.Sections[index]; s.Kind == CodeSection {
			s.Addr = next
			next = (next + s.Size + 2*gap) &^ (gap - 1)
		}
	}
}

func (s *Section) address(layout Layout) uint64 {
	if layout == AsStored {
		return s.storedAddr
	}
	return s.Addr
}

// Evict says that some contents will hardly be read again. It leaves alone what is only in memory,
// as a section is once it has been decompressed or relocated.
func (f *File) Evict(part []byte) {
	if offset := address(part) - address(f.mapping); offset < uintptr(len(f.mapping)) {
		evict(part)
	}
}

func address(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// Contents returns a section decompressed and relocated.
func (f *File) Contents(section int, layout Layout) ([]byte, error) {
	return f.format.contents(section, layout)
}

// DWARFName is the section's name in the DWARF standard, whatever the
// container's spelling, or empty if it holds no debug info.
func (s *Section) DWARFName() string {
	if s.Kind != DebugSection {
		return ""
	}
	if strings.HasPrefix(s.Name, ".debug_") {
		return s.Name
	}
	name := strings.TrimPrefix(strings.TrimLeft(s.Name, "._"), "z")
	if name == "debug_str_offs" { // Mach-O names end at 16 bytes.
		name = "debug_str_offsets"
	}
	return "." + name
}

// HasDWARF reports whether the section with a DWARF name has any contents.
func (f *File) HasDWARF(name string) bool {
	for index := range f.Sections {
		if s := &f.Sections[index]; s.Size > 0 && s.DWARFName() == name {
			return true
		}
	}
	return false
}

// Section finds the first section with a name, or returns -1.
func (f *File) Section(name string) int {
	return slices.IndexFunc(f.Sections, func(s Section) bool { return s.Name == name })
}

// sectionAt finds the section that holds an address, or returns -1.
func (f *File) sectionAt(addr uint64) int {
	after := sort.Search(len(f.loaded), func(i int) bool { return f.Sections[f.loaded[i]].Addr > addr })
	if after == 0 {
		return -1
	}
	index := f.loaded[after-1]
	if s := &f.Sections[index]; addr-s.Addr >= s.Size {
		return -1
	}
	return index
}

// HasCodeAt reports whether addr lies in a section of code. The debug info of
// a function that the linker discarded points elsewhere.
func (f *File) HasCodeAt(addr uint64) bool {
	index := f.sectionAt(addr)
	return index >= 0 && f.Sections[index].Kind == CodeSection
}

// IsEmpty reports whether the file is an object with no code and no data, and
// is not the half of one that split DWARF makes.
func (f *File) IsEmpty() bool {
	return f.Relocatable && !slices.ContainsFunc(f.Sections, func(s Section) bool {
		return s.Size > 0 && (s.Kind == CodeSection || s.Kind == DataSection || s.DWARFName() == ".debug_info.dwo")
	})
}

// slice returns data[offset:offset+size] if data has it.
func slice(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

// MaxName is the length of the longest name that is read. Without a limit, a
// table with no terminators would cost its whole length at every use.
const MaxName = 1 << 20

// CString returns the NUL-terminated string at an offset, without copying it.
func CString(data []byte, offset uint64) (string, bool) {
	if offset >= uint64(len(data)) {
		return "", false
	}
	data = data[offset:]
	length := bytes.IndexByte(data[:min(len(data), MaxName+1)], 0)
	if length <= 0 {
		return "", length == 0
	}
	return unsafe.String(&data[0], length), true
}
