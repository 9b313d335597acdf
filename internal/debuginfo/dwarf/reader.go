package dwarf

import "github.com/digate/digate/internal/debuginfo/objfile"

// reader decodes a sequence of fields. Past the end it yields zeros and sets
// short, so that a caller checks once for each record.
type reader struct {
	data  []byte
	pos   int
	order objfile.Order
	short bool
}

func (d *Data) readerAt(data []byte, offset uint64) reader {
	if offset > uint64(len(data)) {
		return reader{data: data, pos: len(data), order: d.order, short: true}
	}
	return reader{data: data, pos: int(offset), order: d.order}
}

func (r *reader) done() bool { return r.pos >= len(r.data) }

func (r *reader) byte() byte {
	if r.pos >= len(r.data) {
		r.short = true
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) bytes(size uint64) []byte {
	if size > uint64(len(r.data)-r.pos) {
		r.pos, r.short = len(r.data), true
		return nil
	}
	start := r.pos
	r.pos += int(size)
	return r.data[start:r.pos]
}

// uint reads an integer of up to eight bytes.
func (r *reader) uint(size uint8) uint64 { return r.order.Uint(r.bytes(uint64(size))) }

// maxLEB is the most bytes that a LEB128 number may have, padding included.
const maxLEB = 20

// uleb reads an unsigned LEB128 number (7.6).
func (r *reader) uleb() uint64 {
	data, pos := r.data, r.pos
	var value uint64
	for shift := uint(0); uint(pos) < uint(len(data)) && shift < 7*maxLEB; shift += 7 {
		b := data[pos]
		pos++
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			r.pos = pos
			return value
		}
	}
	r.pos, r.short = len(data), true
	return 0
}

// sleb reads a signed LEB128 number.
func (r *reader) sleb() int64 {
	start := r.pos
	value := int64(r.uleb())
	if unused := 64 - 7*(r.pos-start); unused > 0 {
		return value << unused >> unused
	}
	return value
}

func (r *reader) string() string {
	text, ok := objfile.CString(r.data, uint64(r.pos))
	if !ok {
		r.pos, r.short = len(r.data), true
		return ""
	}
	r.pos += len(text) + 1
	return text
}

// initialLength reads the length that opens a unit or table (7.4), and ends
// the reader where that does. It returns the size of an offset there.
func (r *reader) initialLength() (offsetSize uint8) {
	length, offsetSize := r.uint(4), uint8(4)
	if length == 0xffffffff {
		length, offsetSize = r.uint(8), 8
	}
	if length > uint64(len(r.data)-r.pos) {
		r.short = true
	} else {
		r.data = r.data[:r.pos+int(length)]
	}
	return offsetSize
}
