package objfile

import "encoding/binary"

// Order is a byte order. Unlike binary.ByteOrder, its methods are inlined.
type Order struct{ Big bool }

// Uint16 decodes two bytes.
func (o Order) Uint16(b []byte) uint16 {
	if o.Big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

// Uint32 decodes four bytes.
func (o Order) Uint32(b []byte) uint32 {
	if o.Big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

// Uint64 decodes eight bytes.
func (o Order) Uint64(b []byte) uint64 {
	if o.Big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// Uint decodes all of b, which holds at most eight bytes.
func (o Order) Uint(b []byte) uint64 {
	switch len(b) {
	case 8:
		return o.Uint64(b)
	case 4:
		return uint64(o.Uint32(b))
	}
	var value uint64
	for index, next := range b {
		if o.Big {
			value = value<<8 | uint64(next)
		} else {
			value |= uint64(next) << (8 * index)
		}
	}
	return value
}

// put encodes value into all of b.
func (o Order) put(b []byte, value uint64) {
	if len(b) == 4 && !o.Big {
		binary.LittleEndian.PutUint32(b, uint32(value))
		return
	}
	for index := range b {
		if o.Big {
			index = len(b) - 1 - index
		}
		b[index] = byte(value)
		value >>= 8
	}
}

func signExtend(value, size uint64) uint64 { return uint64(int64(value<<(64-8*size)) >> (64 - 8*size)) }
