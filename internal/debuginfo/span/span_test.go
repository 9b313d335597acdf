package span_test

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/debuginfo/span"
)

// anySpan may be empty or reversed.
var anySpan = rapid.Custom(func(t *rapid.T) span.Span[uint32] {
	return span.Span[uint32]{Low: rapid.Uint32Range(0, 32).Draw(t, "low"), High: rapid.Uint32Range(0, 32).Draw(t, "high")}
})

func mask(list ...span.Span[uint32]) (set uint32) {
	for _, s := range list {
		for addr := s.Low; addr < s.High; addr++ {
			set |= 1 << addr
		}
	}
	return set
}

func TestSetsAgreeWithBitmasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rawA, rawB := rapid.SliceOfN(anySpan, 0, 6).Draw(t, "a"), rapid.SliceOfN(anySpan, 0, 6).Draw(t, "b")
		one := anySpan.Draw(t, "one")
		a, b := span.Merge(slices.Clone(rawA)), span.Merge(slices.Clone(rawB))
		for index, s := range a {
			if s.Low >= s.High || index > 0 && s.Low <= a[index-1].High {
				t.Fatalf("%v is not a set", a)
			}
		}
		for name, c := range map[string][2]uint32{
			"Merge":         {mask(a...), mask(rawA...)},
			"Size":          {span.Size(a), uint32(bits.OnesCount32(mask(rawA...)))},
			"Intersect":     {mask(span.Intersect(a, b)...), mask(rawA...) & mask(rawB...)},
			"AppendClipped": {mask(span.AppendClipped(nil, a, one)...), mask(rawA...) & mask(one)},
			"Overlap":       {span.Overlap(a, one), uint32(bits.OnesCount32(mask(rawA...) & mask(one)))},
		} {
			if c[0] != c[1] {
				t.Fatalf("%s: got %#x, want %#x", name, c[0], c[1])
			}
		}
		if span.Contains(a, one.Low) != (mask(rawA...)>>one.Low&1 == 1) {
			t.Fatalf("Contains(%v, %d) is wrong", a, one.Low)
		}
	})
}
