package llvmir_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/llvmir"
)

const variableMetadata = `
!1 = distinct !DISubprogram(name: "f", line: 1)
!2 = !DILocalVariable(name: "x", scope: !1, line: 1, type: !3)
!3 = !DIDerivedType(tag: DW_TAG_typedef, name: "a, size: 1", baseType: !4)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocation(line: 2, scope: !1)
`

func TestParseRecordForms(t *testing.T) {
	for text, expected := range map[string]llvmir.Form{
		"#dbg_value(i32 %a, !2, !DIExpression(), !5)":                                                llvmir.InValue,
		"call void @llvm.dbg.value(metadata i32 %a, metadata !2, metadata !DIExpression()), !dbg !5": llvmir.InValue,
		"#dbg_value(i32 7, !2, !DIExpression(), !5)":                                                 llvmir.Constant,
		"#dbg_value(!DIArgList(), !2, !DIExpression(DW_OP_constu, 1, DW_OP_stack_value), !5)":        llvmir.Constant,
		"#dbg_value(!DIArgList(i32 %a, i32 poison), !2, !DIExpression(), !5)":                        llvmir.Killed,
		"#dbg_value(!{}, !2, !DIExpression(), !5)":                                                   llvmir.Killed,
		"#dbg_value(i32 %undef, !2, !DIExpression(), !5)":                                            llvmir.InValue,
		"#dbg_declare(ptr %a, !2, !DIExpression(), !5)":                                              llvmir.InMemory,
		"#dbg_assign(i1 undef, !2, !DIExpression(), !9, ptr %a, !DIExpression(), !5)":                llvmir.InMemory,
		"#dbg_assign(i32 %a, !2, !DIExpression(), !9, ptr poison, !DIExpression(), !5)":              llvmir.InValue,
	} {
		in := parseModule(t, "define void @f(i32 %a) {\n"+text+"\n}"+variableMetadata).Function("f").Blocks()[0].Instructions[0]
		if !in.IsRecord() || in.Record.Form != expected || in.Location.Line != 2 {
			t.Fatalf("%s: got %+v, expected form %d on line 2", text, in.Record, expected)
		}
		if variable := in.Record.Variable; variable.ID != (llvmir.VariableID{Symbol: "f", Name: "x", Line: 1}) || variable.SizeInBits != 32 {
			t.Errorf("%s: got the variable %+v", text, variable)
		}
	}
}

func TestParseExpression(t *testing.T) {
	expression := parseModule(t, "").Expression("!DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_stack_value, DW_OP_LLVM_fragment, 16, 8)")
	expected := []llvmir.Operation{
		{Name: "LLVM_convert", Arguments: []uint64{8}, Encoding: "DW_ATE_signed"}, {Name: "stack_value"}, {Name: "LLVM_fragment", Arguments: []uint64{16, 8}},
	}
	if diff := cmp.Diff(expected, expression.Operations); diff != "" {
		t.Error(diff)
	}
}

func TestCyclicMetadataTerminates(t *testing.T) {
	location := parseModule(t, "!1 = !DILocation(line: 1, scope: !2, inlinedAt: !1)\n!2 = !DILexicalBlock(scope: !2)").Location("!1")
	if location.InlinedAt != nil || location.Scope.Parent != nil {
		t.Errorf("the cycles were kept: %+v", location)
	}
}

const machineFunction = `--- |
  define void @f() !dbg !1 {
    ret void
  }
  !1 = distinct !DISubprogram(name: "f", line: 1)
  !2 = !DILocalVariable(name: "x", scope: !1, line: 1)
  !5 = !DILocation(line: 2, scope: !1)
...
---
name:            f
stack:
  - { id: 0, name: x, debug-info-variable: '!2',
      debug-info-expression: '!DIExpression()', debug-info-location: '!5' }
body:             |
  bb.0.entry:
    successors: %bb.1(0x80000000)
    liveins: $edi

    %0:gr32 = nsw ADD32ri $edi, 1, implicit-def dead $eflags, debug-instr-number 1, debug-location !5
    DBG_INSTR_REF !2, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(1, 0), debug-location !5
    DBG_INSTR_REF 2, 0, !2, !DIExpression(), debug-location !5
    frame-setup CFI_INSTRUCTION def_cfa_offset 16

  bb.1 (%ir-block.0):
    CALL64pcrel32 @DBG_x, csr_64, debug-location !DILocation(line: 0, scope: !1) :: (load (s32) from %ir.p)
    DBG_VALUE $noreg, $noreg, !2, !DIExpression(), debug-location !5
    RET 0
...
`

func TestParseMIR(t *testing.T) {
	module, err := llvmir.ParseMIR(machineFunction, false)
	if err != nil {
		t.Fatal(err)
	}
	function := module.Function("f")
	var actual []string
	for in := range function.Instructions() {
		if in.IsRecord() {
			actual = append(actual, fmt.Sprint(in.Block.Label, " record ", in.Record.Variable.ID.Name, " ", in.Record.Form))
		} else {
			actual = append(actual, fmt.Sprint(in.Block.Label, " ", in.Result, "=", in.Opcode, " ", len(in.Operands), llvmir.AnnotateLines(in)))
		}
	}
	expected := []string{
		"%bb.0 %0=ADD32ri 3 2",
		"%bb.0 record x " + fmt.Sprint(llvmir.InValue),
		"%bb.0 record x " + fmt.Sprint(llvmir.Killed),
		"%bb.0 record x " + fmt.Sprint(llvmir.InMemory),
		"%bb.1 =CALL64pcrel32 2 0",
		"%bb.1 record x " + fmt.Sprint(llvmir.Killed),
		"%bb.1 =RET 1 ",
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
	if blocks := function.Blocks(); !blocks[0].Dominates(blocks[1]) || blocks[1].Dominates(blocks[0]) || function.Body().OpaqueCount != 0 {
		t.Errorf("the control-flow graph is wrong, or %d instructions are opaque", function.Body().OpaqueCount)
	}
}

func TestIsMIRIgnoresBlockLabels(t *testing.T) {
	for text, expected := range map[string]bool{
		"define void @f() {\nbody: \n ret void\nname: \n ret void\n}": false,
		"# RUN: llc\n---\nname: f\n":                                  true,
		machineFunction:                                               true,
	} {
		if llvmir.IsMIR([]byte(text)) != expected {
			t.Errorf("%.30q: expected %t", text, expected)
		}
	}
}
