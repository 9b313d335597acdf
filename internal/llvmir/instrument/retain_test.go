package instrument_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/llvmir/instrument"
)

func TestMetadataThatOnlyMachineCodeUsesIsRetained(t *testing.T) {
	const mir = `--- |
  target triple = "x86_64"
  define void @f() {
    ret void
  }
  !0 = distinct !DISubprogram(name: "f")
  !1 = !DILocation(line: 1, scope: !0)
  !2 = !DILocation(line: 2, scope: !0)
...
---
# CHECK: debug-location !2
name: f
body: |
  bb.0:
    RET 0, debug-location !1
...
`
	result := addDebugInfo(t, mir, instrument.Options{IsMIR: true})
	if expected := strings.Replace(mir, "  !0 =", "  !digate.retained = !{!1}\n  !0 =", 1); result.Text != expected {
		t.Errorf("Text =\n%s\nexpected\n%s", result.Text, expected)
	}
}

func TestArrayLengthMayBeHexadecimal(t *testing.T) {
	result := addDebugInfo(t, "define void @f() {\n  %buffer = alloca [u0x200000000 x i8]\n  ret void\n}\n", instrument.Options{})
	if !slices.Equal(result.Functions, []string{"f"}) {
		t.Errorf("Functions = %q and Skipped = %v, expected f to be instrumented", result.Functions, result.Skipped)
	}
}
