package objfile

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"
)

// Symbol is an entry of a symbol table. Its name is spelled as in LLVM IR,
// without the underscore that some platforms put in front.
type Symbol struct {
	Name string
	// Addr is the address of a function.
	Addr  uint64
	Size  uint64
	Local bool

	kind symbolKind
	// section is -1 for a symbol that the file does not define.
	section int
	offset  uint64
	// nameHash is the same wherever the symbol was built.
	nameHash uint64
}

type symbolKind uint8

const (
	// label symbols have names that the compiler made up, or none.
	label symbolKind = iota
	functionSymbol
	dataSymbol
)

// kindIn is for containers whose symbols do not say what they are.
func kindIn(s *Section) symbolKind {
	switch s.Kind {
	case CodeSection:
		return functionSymbol
	case DataSection:
		return dataSymbol
	}
	return label
}

type symbolTable struct {
	all []Symbol
	// defined holds the functions and data by section, offset and name.
	defined []*Symbol
	// offsets repeats their offsets, to be searched without following pointers.
	// Those of a section are offsets[first[section]:first[section+1]].
	offsets []uint64
	first   []int32
}

func (f *File) indexSymbols() (*symbolTable, error) {
	all, err := f.format.readSymbols()
	if err != nil {
		return nil, err
	}
	table := &symbolTable{all: all}
	for index := range all {
		s := &all[index]
		if s.nameHash = xxh3.HashString(StableName(s.Name)); s.kind != label && s.Name != "" {
			s.Addr = f.Sections[s.section].Addr + s.offset
			table.defined = append(table.defined, s)
		}
	}
	slices.SortFunc(table.defined, func(a, b *Symbol) int {
		if order := cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.offset, b.offset)); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	table.offsets, table.first = make([]uint64, len(table.defined)), make([]int32, len(f.Sections)+1)
	for index, s := range table.defined {
		table.offsets[index], table.first[s.section+1] = s.offset, int32(index+1)
	}
	for section := range f.Sections {
		table.first[section+1] = max(table.first[section+1], table.first[section])
	}
	// A symbol without a size reaches to the next one.
	var end uint64
	for index, s := range slices.Backward(table.defined) {
		limit := max(f.Sections[s.section].Size, s.offset)
		if index+1 == len(table.defined) || table.defined[index+1].section != s.section {
			end = limit
		} else if next := table.defined[index+1]; next.offset > s.offset {
			end = min(next.offset, limit)
		}
		if s.Size == 0 || s.Size > limit-s.offset {
			s.Size = max(end, s.offset) - s.offset
		}
	}
	return table, nil
}

// containing finds the function or datum that holds an offset of a section.
func (t *symbolTable) containing(section int, offset uint64) *Symbol {
	first := int(t.first[section])
	offsets := t.offsets[first:t.first[section+1]]
	after := sort.Search(len(offsets), func(index int) bool { return offsets[index] > offset })
	if after > 0 && offset-offsets[after-1] < t.defined[first+after-1].Size {
		return t.defined[first+after-1]
	}
	return nil
}

// Functions lists the functions that f defines, by address and then name.
func (f *File) Functions() ([]*Symbol, error) {
	functions, err := f.definedSymbols(func(s *Symbol) bool {
		return s.kind == functionSymbol && s.Size > 0 && f.Sections[s.section].Kind == CodeSection
	})
	slices.SortStableFunc(functions, func(a, b *Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
	return functions, err
}

// Variables lists the data that f defines.
func (f *File) Variables() ([]*Symbol, error) {
	return f.definedSymbols(func(s *Symbol) bool { return s.kind == dataSymbol })
}

func (f *File) definedSymbols(wanted func(*Symbol) bool) ([]*Symbol, error) {
	table, err := f.symbols()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(table.defined), func(s *Symbol) bool { return !wanted(s) }), nil
}

// StableName drops the suffixes that make a local symbol unique in one build:
// ThinLTO's ".llvm.N" and -funique-internal-linkage-names' ".__uniq.N".
func StableName(symbol string) string {
	if strings.IndexByte(symbol, '.') < 0 {
		return symbol
	}
	for _, marker := range []string{".llvm.", ".__uniq."} {
		if before, after, found := strings.Cut(symbol, marker); found {
			if rest := strings.TrimLeft(after, "0123456789"); rest != after {
				symbol = before + rest
			}
		}
	}
	return symbol
}

// nameBudget is how many more bytes of names a table may yield. Entries can
// share one long name, which would make reading them quadratic.
type nameBudget int

func newNameBudget(tableSize int) nameBudget { return nameBudget(16*tableSize + MaxName) }

func (b *nameBudget) read(names []byte, offset uint64) (string, bool) {
	name, ok := CString(names, offset)
	*b -= nameBudget(len(name))
	return name, (ok || offset == 0) && *b >= 0
}
