package dataflow_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
)

const metadata = `
!1 = distinct !DISubprogram(name: "f", line: 1)
!2 = !DILocalVariable(name: "x", scope: !1, line: 1, type: !3)
!3 = !DIBasicType(name: "int", size: 32)
!11 = !DILocation(line: 1, scope: !1)
!12 = !DILocation(line: 2, scope: !1)
!13 = !DILocation(line: 3, scope: !1)
!14 = !DILocation(line: 4, scope: !1)
!15 = !DILocation(line: 5, scope: !1)
!16 = !DILocation(line: 6, scope: !1)
`

var (
	variableX  = llvmir.VariableID{Symbol: "f", Name: "x", Line: 1}
	inRegister = dataflow.Availability{Bits: dataflow.WholeVariable, Form: llvmir.InValue}
)

func checkAvailability(t *testing.T, module *llvmir.Module, err error, expected dataflow.LineAvailability) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(dataflow.ModuleAvailability{"f": expected}, dataflow.Follow(module, variableX)); diff != "" {
		t.Error(diff)
	}
}

func TestFollowMeetsPathsAndSumsFragments(t *testing.T) {
	module, err := llvmir.Parse(`define void @f(i1 %c, i32 %v, i16 %h) !dbg !1 {
  br i1 %c, label %left, label %right, !dbg !11
left:
    #dbg_value(i32 %v, !2, !DIExpression(), !11)
  call void @g(), !dbg !12
  br label %join
right:
  call void @g(), !dbg !13
  br label %join
join:
  call void @g(), !dbg !14
    #dbg_value(i16 7, !2, !DIExpression(DW_OP_LLVM_fragment, 16, 16), !11)
  call void @g(), !dbg !15
    #dbg_value(i16 %h, !2, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !11)
  ret void, !dbg !16
}` + metadata)
	checkAvailability(t, module, err, dataflow.LineAvailability{
		1: {}, 2: inRegister, 3: {}, 4: {}, 5: {Bits: 16, Form: llvmir.Constant}, 6: {Bits: dataflow.WholeVariable, Form: llvmir.Constant},
	})
}

func TestRecordOfValueFromLaterBlockIsNotAvailable(t *testing.T) {
	module, err := llvmir.Parse(`define i32 @f(i32 %a) !dbg !1 {
    #dbg_value(i32 %v, !2, !DIExpression(), !11)
  call void @g(), !dbg !12
  br label %next
next:
  %v = mul i32 %a, 3, !dbg !13
    #dbg_value(i32 %v, !2, !DIExpression(), !11)
  ret i32 %v, !dbg !14
}` + metadata)
	checkAvailability(t, module, err, dataflow.LineAvailability{2: {}, 3: {}, 4: inRegister})
}

func TestPropagatedDebugValueEndsWithItsBlock(t *testing.T) {
	mir := "--- |" + strings.ReplaceAll(metadata, "\n", "\n  ") + `
...
---
name: f
body: |
  bb.0:
    successors: %bb.1
    DBG_VALUE $edi, $noreg, !2, !DIExpression(), debug-location !11
    NOOP debug-location !12
  bb.1:
    RET 0, debug-location !13
...
`
	module, err := llvmir.ParseMIR(mir, false)
	checkAvailability(t, module, err, dataflow.LineAvailability{2: inRegister, 3: inRegister})
	module, err = llvmir.ParseMIR(mir, true)
	checkAvailability(t, module, err, dataflow.LineAvailability{2: inRegister, 3: {}})
}
