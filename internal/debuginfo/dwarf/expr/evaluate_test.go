package expr

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// fakeFrame has 0x100 in every register, and 42 at that address alone.
type fakeFrame struct{}

func (fakeFrame) Fetch(op Op) (uint64, bool)                { return 0x100, op.Code == FromRegister }
func (fakeFrame) Load(address uint64, _ int) (uint64, bool) { return 42, address == 0x100 }
func (fakeFrame) AddressBits() int                          { return 32 }

func TestEvaluate(t *testing.T) {
	constant := func(number uint64) Op { return Op{Code: Constant, Number: number} }
	computed := func(bits uint64) []Place { return []Place{{Kind: Computed, Value: Value{Bits: bits}}} }
	load, result := Op{Code: Deref, Number: 32}, Op{Code: StackValue}
	for name, c := range map[string]struct {
		ops      []Op
		expected []Place
	}{
		"address":              {[]Op{{Code: FromRegister, Offset: 8}}, []Place{{Kind: Memory, Value: Value{Bits: 0x108}}}},
		"load":                 {[]Op{{Code: FromRegister}, load, result}, computed(42)},
		"unmapped load":        {[]Op{constant(4), load, result}, []Place{{LoadFailed: true}}},
		"load of unknown base": {[]Op{{Code: FrameBase}, load, result}, []Place{{}}},
		"wraparound":           {[]Op{constant(0), constant(1), {Code: Minus}, result}, computed(0xffffffff)},
		"signed division":      {[]Op{constant(0xfffffff8), constant(2), {Code: Div}, result}, computed(0xfffffffc)},
		"stack underflow":      {[]Op{constant(1), {Code: Plus}, result}, []Place{{}}},
		"endless loop":         {[]Op{{Code: Skip, Number: 0}}, []Place{{}}},
		"pieces": {
			[]Op{{Code: Piece, Number: 16}, {Code: InRegister, Number: 3}, {Code: Piece, Number: 8}},
			[]Place{{Bits: 16}, {Kind: Register, Value: Value{Bits: 3}, Bits: 8}},
		},
	} {
		if diff := cmp.Diff(c.expected, Evaluate(nil, c.ops, fakeFrame{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
