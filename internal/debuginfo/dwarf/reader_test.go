package dwarf

import (
	"encoding/binary"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestUnsignedLEB128(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Uint64().Draw(t, "value")
		encoded := binary.AppendUvarint(nil, want)
		padded := slices.Concat(encoded, rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "rest"))
		if r := (reader{data: padded}); r.uleb() != want || r.pos != len(encoded) || r.short {
			t.Fatalf("uleb misread %x", padded)
		}
		if got, size := shortULEB(padded); size != min(len(encoded), 5) || size < 5 && got != want {
			t.Fatalf("shortULEB read %x as %d in %d bytes", padded, got, size)
		}
		if r := (reader{data: encoded[:len(encoded)-1]}); r.uleb() != 0 || !r.short {
			t.Fatalf("uleb accepted the start of %x", encoded)
		}
	})
}

func TestSignedLEB128(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64().Draw(t, "value")
		var encoded []byte
		rest := want
		for ; rest < -64 || rest > 63; rest >>= 7 {
			encoded = append(encoded, byte(rest)|0x80)
		}
		r := reader{data: append(encoded, byte(rest)&0x7f)}
		if got := r.sleb(); got != want || !r.done() || r.short {
			t.Fatalf("read %x as %d", r.data, got)
		}
	})
}
