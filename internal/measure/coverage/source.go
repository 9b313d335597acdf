package coverage

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
)

// source is what the collectors of one file share.
type source struct {
	code *objfile.Code
	// functions are the file's symbols of code, by address.
	functions []*objfile.Symbol
	// infoSize is the size of all the units.
	infoSize int
	// qualify is whether static names need their unit to be told apart.
	qualify bool
	// sequences holds each unit's line rows, if the unit is read in parts.
	mutex     sync.Mutex
	sequences map[*dwarf.Unit]func() (*sequences, error)
}

// unitName identifies a unit wherever it was compiled.
func (s *source) unitName(u *dwarf.Unit) string {
	if !s.qualify || u.Name == "" {
		return ""
	}
	name, _, _ := strings.Cut(u.Name, "/@/") // rustc appends a hash.
	return path.Base(strings.ReplaceAll(name, `\`, "/"))
}

// symbolAt picks the symbol at an address, preferring the one named wanted.
func (s *source) symbolAt(addr uint64, wanted string) (*objfile.Symbol, bool) {
	first, found := slices.BinarySearchFunc(s.functions, addr, func(f *objfile.Symbol, addr uint64) int { return cmp.Compare(f.Addr, addr) })
	if !found {
		return nil, false
	}
	const maxAliases = 64
	for _, f := range s.functions[first:min(first+maxAliases, len(s.functions))] {
		if f.Addr == addr && objfile.StableName(f.Name) == wanted {
			return f, true
		}
	}
	return s.functions[first], true
}

// sourcePath cleans a path, and makes it relative to dir if it is inside, or to
// the compiler's installation if it is one of the compiler's own headers.
func sourcePath(full, dir string) string {
	if full == "" {
		return ""
	}
	full, dir = path.Clean(strings.ReplaceAll(full, `\`, "/")), path.Clean(strings.ReplaceAll(dir, `\`, "/"))
	for _, headers := range []string{"/lib/clang/", "/lib/gcc/"} {
		if start := strings.LastIndex(full, headers); start >= 0 && strings.Contains(full[start:], "/include/") {
			return full[start+1:]
		}
	}
	return strings.TrimPrefix(full, dir+"/")
}

// sequences is a unit's line table, decoded.
type sequences struct {
	rows []dwarf.Row
	// spans are the sequences' rows, by their first address.
	spans [][]dwarf.Row
}

// read decodes a unit's line table, reusing the memory that s has.
func (s *sequences) read(u *dwarf.Unit, buffer *[]dwarf.Row) error {
	s.rows, s.spans = s.rows[:0], s.spans[:0]
	table, err := u.Lines()
	if table == nil {
		return err
	}
	// A row seldom takes less than two bytes of the program.
	s.rows = slices.Grow(s.rows, table.Size()/2)
	first := 0
	err = table.Rows(buffer, func(_ uint64, rows []dwarf.Row) {
		if rows[len(rows)-1].Flags&dwarf.EndSequence == 0 {
			s.rows = append(s.rows, rows[:len(rows)-1]...)
			return
		}
		s.rows = append(s.rows, rows...)
		s.spans, first = append(s.spans, s.rows[first:]), len(s.rows)
	})
	slices.SortStableFunc(s.spans, func(a, b []dwarf.Row) int { return cmp.Compare(a[0].Address, b[0].Address) })
	return err
}

// within returns the rows in a range, of the sequence that holds its start.
func (s *sequences) within(r dwarf.Range) []dwarf.Row {
	after := sort.Search(len(s.spans), func(index int) bool { return s.spans[index][0].Address > r.Low })
	if after == 0 || s.spans[after-1][len(s.spans[after-1])-1].Address <= r.Low {
		// The first instructions may have no row.
		if after++; after > len(s.spans) {
			return nil
		}
	}
	rows := s.spans[after-1]
	rows = rows[:len(rows)-1]
	rows = rows[sort.Search(len(rows), func(index int) bool { return rows[index].Address >= r.Low }):]
	return rows[:sort.Search(len(rows), func(index int) bool { return rows[index].Address >= r.High })]
}

// sequencesOf decodes a unit's line table once, however many parts need it.
func (s *source) sequencesOf(u *dwarf.Unit) (*sequences, error) {
	s.mutex.Lock()
	read := s.sequences[u]
	if read == nil {
		read = sync.OnceValues(func() (*sequences, error) {
			decoded := &sequences{}
			return decoded, decoded.read(u, new([]dwarf.Row))
		})
		s.sequences[u] = read
	}
	s.mutex.Unlock()
	return read()
}
