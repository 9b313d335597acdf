package instrument_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/testkit"
)

const handwrittenIR = `; A comment, so that lines differ from those that LLVM prints.
@table = constant i8* blockaddress(@jump, %3)

define linkonce_odr <vscale x 4 x i32> @scalable(<vscale x 4 x i32> %v) {
  %twice = add <vscale x 4 x i32> %v, %v
  ret <vscale x 4 x i32> %twice
}

define weak i32 @jump(i32) { add i32 %0, 1
  br label %3
  %a = phi i32 [ %2, %1 ]
  %b = phi i32 [ %0, %1 ]
  %slot = alloca { i8, i32 }
  %r = musttail call i32 @jump(i32 %a)
  ret i32 %r
}
`

func addDebugInfo(t *testing.T, text string, options instrument.Options) instrument.Result {
	t.Helper()
	result, err := instrument.AddDebugInfo(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// listVariables returns each record's variable with its line, and fails if code lacks a location.
func listVariables(t *testing.T, text string) (variables []string) {
	t.Helper()
	module, err := llvmir.ParseEither(text)
	if err != nil {
		t.Fatal(err)
	}
	for in := range module.AllFunctions().Instructions() {
		if in.Location == nil {
			t.Errorf("%s has no location", in)
		} else if in.IsRecord() {
			variables = append(variables, fmt.Sprint(in.Record.Variable.ID.Name, "@", in.Record.Variable.ID.Line))
		}
	}
	return variables
}

var expectedVariables = []string{"%v@4", "%twice@5", "%0@9", "%2@9", "%a@11", "%b@12", "%slot@13"}

func TestVariablesHaveTheLinesOfTheSource(t *testing.T) {
	for _, text := range []string{handwrittenIR, strings.ReplaceAll(handwrittenIR, "\n", "\r\n")} {
		result := addDebugInfo(t, text, instrument.Options{LLVMMajor: 22})
		if diff := cmp.Diff(expectedVariables, listVariables(t, result.Text)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEveryVersionOfLLVMKeepsTheDebugInfo(t *testing.T) {
	for _, major := range []int{14, 16, 19, 22} {
		result := addDebugInfo(t, handwrittenIR, instrument.Options{FileName: `a"b.ll`, LLVMMajor: major})
		printed := testkit.RunFilter(t, result.Text, fmt.Sprint("opt-", major), "-S")
		if diff := cmp.Diff(expectedVariables, listVariables(t, printed)); diff != "" {
			t.Errorf("LLVM %d: %s", major, diff)
		}
	}
}

const ownDebugInfo = `define void @own() !dbg !1 {
  call void @callee(), !dbg !4
  ret void, !dbg !4
}
define void @callee() {
  ret void
}
define void @added(i32 %x) {
  ret void
}
define void @future() {
  frobnicate
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!1 = distinct !DISubprogram(name: "own", unit: !0)
!2 = !DIFile(filename: "a.c", directory: "")
!4 = !DILocation(line: 70, scope: !1)
`

func TestEveryFunctionIsInstrumentedOrSkipped(t *testing.T) {
	result := addDebugInfo(t, ownDebugInfo+"!llvm.module.flags = !{!3}\n!3 = !{i32 2, !\"Debug Info Version\", i32 3}\n", instrument.Options{LLVMMajor: 22})
	if diff := cmp.Diff([]string{"own", "added"}, result.Functions); diff != "" || !strings.Contains(result.Text, "line: 70") {
		t.Errorf("the module's own debug info was not kept beside the added function's: %s", diff)
	}
	if len(result.Skipped) != 2 || result.Skipped[0].Name != "callee" || result.Skipped[1].Name != "future" || result.Skipped[0].Reason == result.Skipped[1].Reason {
		t.Errorf("got the skipped functions %q", result.Skipped)
	}
}

func TestDebugInfoWithoutVersionFlagIsReplaced(t *testing.T) {
	result := addDebugInfo(t, ownDebugInfo, instrument.Options{LLVMMajor: 22})
	if diff := cmp.Diff([]string{"own", "callee", "added"}, result.Functions); diff != "" || strings.Contains(result.Text, "line: 70") {
		t.Errorf("the debug info that LLVM would discard was kept: %s", diff)
	}
}

func TestMIRWithoutModuleIsAcceptedByLLC(t *testing.T) {
	const mir = `# RUN: llc
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $rdi
    %0:gr64 = COPY $rdi
  bb.1:
    %1:gr64 = PHI %0, %bb.0
    %2:gr64 = PHI %0, %bb.0
    $eax = MOV32rm %1, 1, $noreg, 0, $noreg :: (load (s32))
    RET64
...
`
	result := addDebugInfo(t, mir, instrument.Options{LLVMMajor: 22, IsMIR: true})
	printed := testkit.RunFilter(t, result.Text, "llc-22", "-mtriple=x86_64", "-x=mir", "-run-pass=none", "-o", "-")
	if diff := cmp.Diff([]string{"%0@8", "%1@10", "%2@11", "$eax@12"}, listVariables(t, printed)); diff != "" {
		t.Error(diff)
	}
}

func TestNewNamesAvoidExistingOnes(t *testing.T) {
	result := addDebugInfo(t, "define i32 @f(i32, i32 %\"0\") {\n  br label %\"2\"\n\"2\":\n  %2 = add i32 %0, %\"0\"\n  ret i32 %2\n}\n", instrument.Options{LLVMMajor: 22})
	if expected := `%"2." = add i32 %"0.", %"0"`; !strings.Contains(result.Text, expected) {
		t.Errorf("expected %s in\n%s", expected, result.Text)
	}
}
