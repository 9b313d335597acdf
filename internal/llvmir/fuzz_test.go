package llvmir_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/testkit"
)

const describedFunction = `define i32 @f(i32 %a, i1 %c) !dbg !1 {
  %v = add i32 %a, 1, !dbg !5
    #dbg_value(i32 %v, !2, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !5)
  br i1 %c, label %left, label %"the right", !dbg !5
left:
  call void @llvm.dbg.value(metadata i32 poison, metadata !2, metadata !DIExpression()), !dbg !5
  br label %"the right"
"the right":
  ret i32 %v, !dbg !5
}` + variableMetadata

// analyzeModule runs every analysis of the model, none of which may panic on any input.
func analyzeModule(module, other *llvmir.Module) {
	id := llvmir.VariableID{Symbol: "f", Name: "x", Line: 1}
	dataflow.Follow(module, id)
	dataflow.Footprint(module.AllFunctions(), llvmir.Exact, id, 2)
	dataflow.FindGlobalVariable(module, id).HasValue()
	module.Excerpt(id, "f")
	module.AllFunctions().Listing()
	preserve.FindAvoidableLosses(module.AllFunctions(), other)
	preserve.Summarize(other, module.AllFunctions())
	for in := range module.AllFunctions().Instructions() {
		in.ResultType()
	}
}

func FuzzParse(f *testing.F) {
	seeds := []string{describedFunction, machineFunction, "define void @f() {\n  «br label %a\n»}\n", "define void @f() {\n  ret «[1 x »i8\n}\n",
		"@0 = internal global [1 x ptr] [ptr blockaddress(@f, %0)], comdat, !dbg !2\n@a = alias void (), ptr @f\n%t = type { %t }\nattributes #0 = { noinline }\n" +
			"define void @f(%t) #0 {\n  call void @a(ptr @0)\n}\n!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit(file: !1, globals: !1)\n!1 = !{!2}\n!2 = !DIGlobalVariableExpression(var: !1)\n"}
	var instructions strings.Builder
	for _, text := range slices.Sorted(maps.Keys(instructionExamples)) {
		instructions.WriteString(text + "\n")
	}
	testkit.FuzzText(f, func(t *testing.T, text string) {
		other := parseModule(t, describedFunction)
		llvmir.ReadMachineDump(text)
		llvmir.ParseOpcode(text)
		_, _ = instrument.AddDebugInfo(text, instrument.Options{LLVMMajor: 18 + len(text)%2, IsMIR: llvmir.IsMIR([]byte(text))})
		if module, err := llvmir.ParseMIR(text, len(text)%2 == 0); err == nil {
			analyzeModule(module, other)
		}
		module, err := llvmir.Parse(text)
		if err != nil {
			return
		}
		analyzeModule(module, other)
		if stripped := extract.StripDebugInfo(module); strings.Count(stripped, "\n") > strings.Count(text, "\n") {
			t.Errorf("stripping added lines: %q", stripped)
		}
		predictor, source := extract.NewInlinePredictor(module), extract.Source{Module: module, Optimized: other}
		for i, global := range module.Globals[:min(len(module.Globals), 8)] {
			global.ParseInitializer()
			predictor.WillInline(llvmir.Use{Global: global, Calls: 1})
			source.Slice(map[*llvmir.Global]extract.Role{global: extract.Role(1 + (i+len(text))%4)})
		}
	}, append(seeds, "define void @f() {\n"+instructions.String()+"}\n")...)
}
