package dwarf

import "github.com/digate/digate/internal/debuginfo/span"

// Range is a span of addresses.
type Range = span.Span[uint64]

// Range list entry kinds (7.25).
const (
	_DW_RLE_end_of_list = iota
	_DW_RLE_base_addressx
	_DW_RLE_startx_endx
	_DW_RLE_startx_length
	_DW_RLE_offset_pair
	_DW_RLE_base_address
	_DW_RLE_start_end
	_DW_RLE_start_length
)

// tombstone is the address that a linker gives to code it has discarded.
func (d dialect) tombstone() uint64 { return 1<<(8*d.addressSize) - 1 }

// AppendRanges appends the entry's addresses (2.17) as they are listed, without
// those that a linker has marked as discarded.
func (e *Entry) AppendRanges(ranges []Range) ([]Range, error) {
	u := e.Unit
	if e.Has(AttrLowPC) && e.Has(AttrHighPC) {
		low, err := e.address(AttrLowPC)
		if err != nil || low == u.tombstone() {
			return ranges, err
		}
		high, err := e.address(AttrHighPC)
		if e.classes[AttrHighPC] == classConstant {
			high += low
		}
		return append(ranges, Range{Low: low, High: high}), err
	}
	if !e.Has(AttrRanges) {
		return ranges, nil
	}
	if u.version < 5 {
		return u.appendOldRanges(ranges, u.rangesBase+e.values[AttrRanges])
	}
	offset, err := e.listOffset(AttrRanges, rnglistsSection, u.rnglistsBase)
	if err != nil {
		return ranges, err
	}
	l := u.list(rnglistsSection, offset)
	for {
		kind := l.byte()
		if kind == _DW_RLE_end_of_list {
			return ranges, l.close()
		}
		if r, ok := l.entry(kind); ok && r.Low != u.tombstone() && (kind != _DW_RLE_offset_pair || l.base != u.tombstone()) {
			ranges = append(ranges, r)
		}
	}
}

func (u *Unit) appendOldRanges(ranges []Range, offset uint64) ([]Range, error) {
	l := u.list(rangesSection, offset)
	// All ones selects a base here, so linkers mark with one less.
	discarded := u.tombstone() - 1
	for {
		r, ok := l.oldEntry()
		if !ok {
			return ranges, l.close()
		}
		if r.Low-l.base != discarded && l.base != discarded {
			ranges = append(ranges, r)
		}
	}
}

func (e *Entry) listOffset(attr Attr, id sectionID, base uint64) (uint64, error) {
	if e.classes[attr] != classListIndex {
		return e.values[attr], nil
	}
	offset, err := e.Unit.indexed(id, base, e.values[attr], e.Unit.offsetSize)
	return base + offset, err
}

// list decodes what range lists and location lists have in common. After a
// fault it reads as zeros, which end a list in every version.
type list struct {
	reader
	unit    *Unit
	section *section
	start   uint64
	base    uint64
	err     error
}

func (u *Unit) list(id sectionID, offset uint64) list {
	section := &u.sections[id]
	return list{reader: u.data.readerAt(section.data, offset), unit: u, section: section, start: offset, base: u.base}
}

func (l *list) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	l.pos = len(l.data)
}

func (l *list) close() error {
	switch {
	case l.err != nil:
		return l.err
	case l.short:
		return l.section.errorf(l.start, "the list runs past the end of the section")
	case !l.unit.data.spend(l.pos - int(l.start)):
		return l.section.errorf(l.start, overBudget)
	}
	return nil
}

func (l *list) indexedAddress() uint64 {
	addr, err := l.unit.indexedAddress(l.uleb())
	if err != nil {
		l.fail(err)
	}
	return addr
}

// entry reads the operands of a DW_RLE kind, and reports whether they are a
// range and not a new base.
func (l *list) entry(kind byte) (r Range, ok bool) {
	switch size := l.unit.addressSize; kind {
	case _DW_RLE_offset_pair:
		return Range{Low: l.base + l.uleb(), High: l.base + l.uleb()}, true
	case _DW_RLE_base_addressx:
		l.base = l.indexedAddress()
	case _DW_RLE_base_address:
		l.base = l.uint(size)
	case _DW_RLE_startx_endx:
		return Range{Low: l.indexedAddress(), High: l.indexedAddress()}, true
	case _DW_RLE_start_end:
		return Range{Low: l.uint(size), High: l.uint(size)}, true
	case _DW_RLE_startx_length:
		low := l.indexedAddress()
		if l.unit.version < 5 { // GNU's split DWARF
			return Range{Low: low, High: low + l.uint(4)}, true
		}
		return Range{Low: low, High: low + l.uleb()}, true
	case _DW_RLE_start_length:
		low := l.uint(size)
		return Range{Low: low, High: low + l.uleb()}, true
	default:
		l.fail(l.section.errorf(uint64(l.pos-1), "unknown kind of list entry"))
	}
	return Range{}, false
}

// oldEntry reads the next range of a list from before DWARF 5, and reports
// false at its end.
func (l *list) oldEntry() (Range, bool) {
	for {
		low, high := l.uint(l.unit.addressSize), l.uint(l.unit.addressSize)
		if low != l.unit.tombstone() {
			return Range{Low: l.base + low, High: l.base + high}, low != 0 || high != 0
		}
		l.base = high
	}
}
