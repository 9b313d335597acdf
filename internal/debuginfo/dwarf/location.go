package dwarf

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Location says where a variable is during a range of addresses.
type Location struct {
	Range      Range
	Expression []byte
	// Value is left for Unit.Evaluate to fill in.
	Value Value
}

// Everywhere is the range of a location that is not limited to any addresses.
var Everywhere = Range{Low: 0, High: math.MaxUint64}

// Location list entry kinds (7.7.3) that differ from those of range lists.
// The ones between these two are numbered one higher than there.
const (
	_DW_LLE_default_location = 5
	_DW_LLE_GNU_view_pair    = 9
)

// Expression returns the entry's location if that is a single expression.
func (e *Entry) Expression() ([]byte, bool) {
	if !e.Has(AttrLocation) || e.classes[AttrLocation] != classBlock {
		return nil, false
	}
	return block(e.Unit.bytes, e.values[AttrLocation]), true
}

// AppendLocations appends the entry's DW_AT_location (2.6) as it is listed.
func (e *Entry) AppendLocations(locations []Location) ([]Location, error) {
	if !e.Has(AttrLocation) {
		return locations, nil
	}
	if expression, ok := e.Expression(); ok {
		return appendLocation(locations, Everywhere, expression), nil
	}
	u := e.Unit
	if class := e.classes[AttrLocation]; class != classSectionOffset && class != classListIndex && (class != classConstant || u.version > 3) {
		return locations, u.Errorf(e.Offset, "the location is neither an expression nor a list")
	}
	id := loclistsSection
	if u.version < 5 {
		id = locSection
	}
	offset, err := e.listOffset(AttrLocation, id, u.loclistsBase)
	if err != nil {
		return locations, err
	}
	l := u.list(id, offset)
	if u.version < 5 && u.Skeleton == nil {
		for r, ok := l.oldEntry(); ok; r, ok = l.oldEntry() {
			locations = appendLocation(locations, r, l.bytes(l.uint(2)))
		}
		return locations, l.close()
	}
	for {
		if u.version >= 5 {
			locations = l.appendOffsetPairs(locations)
		}
		r, ok := Everywhere, true
		switch kind := l.byte(); {
		case kind == _DW_RLE_end_of_list:
			return locations, l.close()
		case kind == _DW_LLE_GNU_view_pair:
			l.uleb()
			l.uleb()
			continue
		case kind < _DW_LLE_default_location:
			r, ok = l.entry(kind)
		case kind > _DW_LLE_default_location:
			r, ok = l.entry(kind - 1)
		}
		if ok && u.version < 5 {
			locations = appendLocation(locations, r, l.bytes(l.uint(2)))
		} else if ok {
			locations = appendLocation(locations, r, l.bytes(l.uleb()))
		}
	}
}

// appendOffsetPairs reads a run of the commonest kind of entry without a branch
// on the length of each number. It leaves anything unusual to its caller.
func (l *list) appendOffsetPairs(locations []Location) []Location {
	const lookahead = 20
	data, pos := l.data, l.pos
	for pos+lookahead <= len(data) && data[pos] == _DW_RLE_offset_pair {
		low, lowSize := shortULEB(data[pos+1:])
		high, highSize := shortULEB(data[pos+1+lowSize:])
		start := pos + 2 + lowSize + highSize
		length := int(data[start-1])
		if lowSize > 4 || highSize > 4 || length >= 0x80 || start+length > len(data) {
			break
		}
		pos = start + length
		locations = appendLocation(locations, Range{Low: l.base + low, High: l.base + high}, data[start:pos])
	}
	l.pos = pos
	return locations
}

// shortULEB decodes a number of up to four bytes. A longer one has size 5.
func shortULEB(data []byte) (value uint64, size int) {
	word := uint64(binary.LittleEndian.Uint32(data))
	ends := ^word&0x80808080 | 1<<39
	word &= ends ^ (ends - 1)
	return word&0x7f | word>>1&(0x7f<<7) | word>>2&(0x7f<<14) | word>>3&(0x7f<<21), bits.TrailingZeros64(ends)/8 + 1
}

// appendLocation writes each field in place. Building the struct first and then
// copying it stalls the processor on the way.
func appendLocation(locations []Location, r Range, expression []byte) []Location {
	locations = append(locations, Location{})
	l := &locations[len(locations)-1]
	l.Range, l.Expression = r, expression
	return locations
}
