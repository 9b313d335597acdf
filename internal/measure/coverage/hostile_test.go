package coverage_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/measure/coverage"
)

// assemble builds a DWARF 5 unit around some entries, for what no compiler
// emits. The function f has 100 bytes of code.
func assemble(t *testing.T, entries, lists string) objtest.Dir {
	t.Helper()
	dir := objtest.New(t, map[string]string{"a.s": `
	.text
	.type f, @function
f:	.fill 100, 1, 0x90
	.size f, 100
	.section .debug_abbrev
	.byte 1, 0x11, 1, 0x11,0x01, 0,0                         # unit: low_pc
	.byte 2, 0x2e, 1, 0x03,0x08, 0x11,0x01, 0x12,0x0b, 0,0   # function: name, low_pc, high_pc
	.byte 3, 0x34, 0, 0x03,0x08, 0x02,0x17, 0,0              # variable: name, location list
	.byte 4, 0x34, 0, 0x31,0x13, 0,0                         # variable: abstract_origin
	.byte 5, 0x0b, 1, 0,0                                    # block
	.byte 6, 0x34, 0, 0x03,0x0e, 0,0                         # variable: name in .debug_str
	.byte 0
	.section .debug_loclists
list:	` + lists + `
	.section .debug_info
unit:	.long end - . - 4
	.short 5
	.byte 1, 8
	.long 0
	.byte 1; .quad f
	.byte 2; .asciz "f"; .quad f; .byte 100
	` + entries + `
	.byte 0, 0
end:
`})
	dir.Run("as a.s -o a.o")
	return dir
}

const listed = `.byte 3; .asciz "v"; .long list`

func TestCoveredBytes(t *testing.T) {
	t.Parallel()
	// An entry is 4, a start, an end, the expression's length and the expression.
	for name, c := range map[string]struct {
		list                string
		covered, entryValue float64
		bucket              string
	}{
		"one byte":         {".byte 4,0,1,1,0x50, 0", 1, 0, "0_10"},
		"overlap":          {".byte 4,30,60,1,0x51, 4,0,50,1,0x50, 0", 60, 0, "60_70"},
		"beyond the scope": {".byte 4,90,120,1,0x50, 0", 10, 0, "10_20"},
		"empty expression": {".byte 4,0,100,0, 0", 0, 0, "0"},
		"empty pieces":     {".byte 4,0,100,2,0x93,4, 0", 0, 0, "0"},
		"entry value":      {".byte 4,0,40,1,0x55, 4,20,100,4,0xa3,1,0x55,0x9f, 0", 100, 60, "100"},
		"0xa3 as operand":  {".byte 4,0,99,3,0x08,0xa3,0x9f, 0", 99, 0, "90_100"},
		"typed operation":  {".byte 4,0,50,9,0x70,0,0xa6,4,0,0xa3,1,0x55,0x9f, 0", 50, 50, "50_60"},
		"default":          {".byte 4,0,10,1,0x50, 5,1,0x51, 0", 100, 0, "100"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := assemble(t, listed, c.list)
			got := counts(t, dir, "coverage.", "a.o")
			if got["coverage.scope_bytes"] != 100 || got["coverage.covered_bytes"] != c.covered ||
				got["coverage.entry_value_bytes"] != c.entryValue || got["coverage.bucket."+c.bucket] != 1 {
				t.Errorf("got %v", got)
			}
			checkAgainstLLVM(t, dir, dir.Path("a.o"))
		})
	}
}

func TestHostileDWARF(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ entries, lists, want string }{
		"origin cycle":   {"1: .byte 4; .long 2f - unit\n2: .byte 4; .long 1b - unit", "", ".debug_info+0x26: the entry's origins form a cycle"},
		"wild reference": {".byte 4; .long 0x7fffffff", "", ".debug_info+0x21: the reference 0x7fffffff is out of range"},
		"unknown code":   {".byte 99", "", ".debug_info+0x21: abbreviation 99 is not defined"},
		"wild string":    {".byte 6; .long 77", "", ".debug_str+0x4d: the string is out of range"},
		"deep nesting":   {".fill 100000, 1, 5\n.fill 100000, 1, 0", "", "nest deeper than the limit of 4096"},
		"open children":  {".fill 9, 1, 5", "", "the unit ends inside"},
		"endless list":   {listed, ".byte 4,0,1,1,0x50", ".debug_loclists+0x0: the list runs past the end"},
		"absurd length":  {listed, ".byte 4,0,1,0xff,0xff,0xff,0xff,0xff,0x7f", ".debug_loclists+0x0: the list runs past the end"},
		"one list for all": {
			".rept 50000\n" + listed + "\n.endr", ".rept 50000\n.byte 4,0,1,1,0x50\n.endr\n.byte 0",
			"refers to the same data too many times",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := assemble(t, c.entries, c.lists)
			_, _, err := coverage.Read(dir.Path("a.o"))
			var fault *objfile.Error
			if !errors.As(err, &fault) || fault.File != dir.Path("a.o") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestCompressionBomb(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	dir.Run("gcc -O2 -g -gz=zlib-gnu -c first.c")
	object := dir.Read("first.o")
	binary.BigEndian.PutUint64(object[bytes.Index(object, []byte("ZLIB"))+4:], 1<<40)
	dir.Write("first.o", object)
	if _, _, err := coverage.Read(dir.Path("first.o")); err == nil || !strings.Contains(err.Error(), ".zdebug_info+0x0") || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}
