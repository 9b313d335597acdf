package executed

import (
	"math"
	"testing"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

func TestLibraryFileIsRecognizedByToolchainPath(t *testing.T) {
	for _, c := range []struct {
		path, sourceDir string
		expected        bool
	}{
		{"/src/clang/test/two.c", "/src/clang/test", false},
		{"/src/clang/include/util.h", "/src/clang/test", false},
		{"/home/rust/lib/util.rs", "/home/rust", false},
		{"/rust/lib/util.rs", "/rust", false},
		{"/clang/include/stdatomic.h", "/src", true},
		{"/rustc/59807616/library/core/src/option.rs", "/src", true},
		{"/usr/include/c++/12/bits/basic_string.h", "/src", true},
		{"/src/out/include/c++/v1/string", "/src", true},
	} {
		if actual := isLibraryFile(c.path, c.sourceDir); actual != c.expected {
			t.Errorf("%s with sources in %s: %t, expected %t", c.path, c.sourceDir, actual, c.expected)
		}
	}
}

func TestUninitializedValueIsUnknown(t *testing.T) {
	field := dwarf.Field{Type: expr.Type{Bits: 32, Encoding: expr.Signed}}
	for bits, expected := range map[uint64]bool{0xa5a5a5a5: true, 0xa5a50001: true, 0x000000a5: false, 7: false} {
		var observed values
		if observed.add(field, debugger.Reading{Bits: bits, Available: true}); observed.Anything != expected {
			t.Errorf("%#x is unknown: %t, expected %t", bits, observed.Anything, expected)
		}
	}
}

func TestFloatsMatchWithinTolerance(t *testing.T) {
	field := dwarf.Field{Type: expr.Type{Bits: 64, Encoding: expr.Float}}
	observed := values{Set: map[uint64]bool{math.Float64bits(1000): true}}
	if !observed.has(field, math.Float64bits(1000.01)) || observed.has(field, math.Float64bits(1001)) {
		t.Error("1000 must match 1000.01, and not 1001")
	}
}

func TestDiscardUnstableKeepsOnlyEqualValues(t *testing.T) {
	stable, unstable := cell{At: line{Number: 1}}, cell{At: line{Number: 2}}
	newRun := func(value uint64) *truth {
		return &truth{Reached: map[line]bool{stable.At: true}, Cells: map[cell][]values{
			stable:   {{Set: map[uint64]bool{7: true}}},
			unstable: {{Set: map[uint64]bool{value: true}}},
		}}
	}
	first, second := newRun(1), newRun(2)
	if err := first.discardUnstable(second); err != nil || first.Cells[stable][0].Anything || !first.Cells[unstable][0].Anything {
		t.Errorf("cells are %+v, with the error %v", first.Cells, err)
	}
	second.Reached[stable.At] = false
	if first.discardUnstable(second) == nil {
		t.Error("runs that reach different lines give no error")
	}
}
