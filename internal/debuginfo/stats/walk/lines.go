package walk

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/debuginfo/dwarf"
)

// LineCounts describes line tables. Rows that end a sequence do not count.
type LineCounts struct {
	Bytes, LineZeroBytes uint64
	Rows, StatementRows  uint64
	// Unique counts distinct positions: a file, a line and a column.
	Unique, UniqueNonZero uint64
}

// page has a bit for each of 64 columns on each of a few lines of one file.
// Successive rows mostly fall on the same page, which spares a lookup.
type page [pageLines]uint64

const pageLines = 8

// LineCounter accumulates LineCounts.
type LineCounter struct {
	counts LineCounts
	// pages holds the positions seen, and zeroPages those on line 0.
	pages, zeroPages HashTable[*page]
	freePages        []page

	rows  []dwarf.Row
	path  []byte
	files []uint64
}

// Count adds the sequences of a table whose first address keep accepts.
func (l *LineCounter) Count(table *dwarf.LineTable, keep func(start uint64) bool) error {
	l.files = append(l.files[:0], make([]uint64, table.FileCount())...)
	type cached struct {
		key  uint64
		page *page
	}
	var recent [64]cached
	return table.Rows(&l.rows, func(start uint64, rows []dwarf.Row) {
		if !keep(start) {
			return
		}
		last := len(rows) - 1
		var statements, unique, uniqueZero uint64
		for index := range rows[:last] {
			row := &rows[index]
			statements += uint64(row.Flags & dwarf.IsStmt)
			key := uint64(row.File)<<40 | uint64(row.Column/64)<<30 | uint64(row.Line/pageLines+1)
			if row.Line == 0 {
				key--
			}
			slot := &recent[key*0x9e3779b97f4a7c15>>58]
			if slot.key != key || slot.page == nil {
				slot.key, slot.page = key, l.pageOf(table, row)
			}
			columns := &slot.page[row.Line%pageLines]
			isNew := ^*columns >> (row.Column % 64) & 1
			*columns |= 1 << (row.Column % 64)
			if unique += isNew; row.Line == 0 {
				l.counts.LineZeroBytes += rows[index+1].Address - row.Address
				uniqueZero += isNew
			}
		}
		l.counts.Bytes += rows[last].Address - rows[0].Address
		l.counts.Rows += uint64(last)
		l.counts.StatementRows += statements
		l.counts.Unique += unique
		l.counts.UniqueNonZero += unique - uniqueZero
	})
}

func (l *LineCounter) pageOf(table *dwarf.LineTable, row *dwarf.Row) *page {
	pages := &l.pages
	if row.Line == 0 {
		pages = &l.zeroPages
	}
	p := pages.At(Mix(l.file(table, row.File), uint64(row.Line/pageLines)<<16|uint64(row.Column/64)))
	if *p == nil {
		if len(l.freePages) == 0 {
			l.freePages = make([]page, 64)
			clear(l.freePages) // As in HashTable.reserve.
		}
		*p, l.freePages = &l.freePages[0], l.freePages[1:]
	}
	return *p
}

// file identifies a file across units.
func (l *LineCounter) file(table *dwarf.LineTable, index uint32) uint64 {
	if int(index) >= len(l.files) {
		return 0
	}
	if l.files[index] == 0 {
		l.path = table.AppendPath(l.path[:0], uint64(index))
		l.files[index] = xxh3.Hash(l.path)
	}
	return l.files[index]
}

// Merge adds what another counter has seen.
func (l *LineCounter) Merge(other *LineCounter) {
	l.counts.Bytes += other.counts.Bytes
	l.counts.LineZeroBytes += other.counts.LineZeroBytes
	l.counts.Rows += other.counts.Rows
	l.counts.StatementRows += other.counts.StatementRows
	l.counts.Unique += other.counts.Unique
	l.counts.UniqueNonZero += other.counts.UniqueNonZero
	shared := mergePages(&l.pages, &other.pages)
	l.counts.UniqueNonZero -= shared
	l.counts.Unique -= shared + mergePages(&l.zeroPages, &other.zeroPages)
}

// mergePages returns how many positions both had.
func mergePages(into, from *HashTable[*page]) (shared uint64) {
	into.Merge(from, func(into **page, from *page) {
		if *into == nil {
			*into = from
			return
		}
		for line, columns := range from {
			shared += uint64(bits.OnesCount64((*into)[line] & columns))
			(*into)[line] |= columns
		}
	})
	return shared
}

// Counts returns the totals.
func (l *LineCounter) Counts() LineCounts { return l.counts }
