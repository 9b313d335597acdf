package llvmir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/llvmir"
)

func parseModule(t rapid.TB, text string) *llvmir.Module {
	t.Helper()
	module, err := llvmir.ParseSource(text)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func parseInstruction(t *testing.T, text string) *llvmir.Instruction {
	t.Helper()
	function := parseModule(t, "%pair = type { i8, [2 x <2 x float>] }\ndefine void @f() {\n"+text+"\n}").Function("f")
	if count := function.Body().InstructionCount; count != 1 {
		t.Fatalf("%q was read as %d instructions", text, count)
	}
	return function.Blocks()[0].Instructions[0]
}

func describeInstruction(in *llvmir.Instruction) string {
	description := fmt.Sprint(in.Opcode, " -> ", in.ResultType().Text, ":")
	for _, operand := range in.Operands {
		description += " " + operand.Text
	}
	for _, target := range in.Targets {
		description += " ^" + target.Label
	}
	return description
}

var instructionExamples = map[string]string{
	`%r = add nuw nsw i32 %a, -1, !dbg !3`:                                                                                       "add -> i32: %a -1",
	`%r = fmul fast double %a, 1.500000e+00`:                                                                                     "fmul -> double: %a 1.500000e+00",
	`%r = fadd half f0x3C00, -inf`:                                                                                               "fadd -> half: f0x3C00 -inf",
	`%r = bitcast b8 %a to i8`:                                                                                                   "bitcast -> i8: %a",
	`%r = icmp samesign ult <vscale x 2 x i8> %a, splat (i8 1)`:                                                                  "icmp -> <vscale x 2 x i1>: %a splat (i8 1)",
	`%r = xor <2x i16> %a, < i16 -1, i16-1 >`:                                                                                    "xor -> <2x i16>: %a < i16 -1, i16-1 >",
	`%r = shufflevector <2 x i8> %a, <2 x i8> poison, <4 x i32> zeroinitializer`:                                                 "shufflevector -> <4 x i8>: %a poison zeroinitializer",
	`%r = extractvalue %pair %a, 1, 0, !dbg !3`:                                                                                  "extractvalue -> <2 x float>: %a",
	`%r = getelementptr inbounds i8, ptr addrspace(1) %p, <2 x i64> %i`:                                                          "getelementptr -> <2 x ptr addrspace(1)>: %p %i",
	`%r = getelementptr %pair, %pair* %p, i64 0, i32 1, i64 %i`:                                                                  "getelementptr -> <2 x float>*: %p 0 1 %i",
	`%r = alloca i32, i64 %n, align 4, addrspace(5)`:                                                                             "alloca -> ptr addrspace(5): %n",
	`%r = load atomic volatile i32, ptr @g syncscope("agent") acquire, align 4`:                                                  "load -> i32: @g",
	`store i64 ptrtoint (ptr getelementptr inrange(0, 8) (i8, ptr @g, i64 8) to i64), ptr %p`:                                    "store -> void: ptrtoint (ptr getelementptr inrange(0, 8) (i8, ptr @g, i64 8) to i64) %p",
	`%r = cmpxchg weak ptr %p, i8 0, i8 %v acq_rel monotonic`:                                                                    "cmpxchg -> { i8, i1 }: %p 0 %v",
	`%r = atomicrmw volatile add ptr %p, i16 1 seq_cst`:                                                                          "atomicrmw -> i16: %p 1",
	`%"a = b" = tail call fastcc range(i32 0, 4) i32 (ptr, ...) @g(ptr byval(%pair) align 8 %p, i1 true) #2 [ "deopt"(i32 %x) ]`: "call -> i32: %p true",
	`call void asm sideeffect "nop; }", "~{memory}"()`:                                                                           "call -> void:",
	"%r = invoke i8 @g()\n to label %a unwind label %\"b c\"":                                                                    `invoke -> i8: ^%a ^%"b c"`,
	"switch i8 %x, label %d [ ; comment\n i8 1, label %a\n i8 2, label %b\n ]":                                                   "switch -> void: %x 1 2 ^%d ^%a ^%b",
	`%r = phi i1 [ true, %0 ], [ %"x", %b ], !dbg !3`:                                                                            "phi -> i1: true %x ^%0 ^%b",
	"%r = landingpad { ptr, i32 }\n cleanup\n catch ptr null":                                                                    "landingpad -> { ptr, i32 }: null",
	`%r = catchswitch within none [label %h] unwind to caller`:                                                                   "catchswitch -> token: none ^%h",
	`ret void`: "ret -> void:",
}

func TestParseInstruction(t *testing.T) {
	for text, expected := range instructionExamples {
		if in := parseInstruction(t, text); in.IsOpaque || describeInstruction(in) != expected {
			t.Errorf("%s: got %q (opaque: %t), expected %q", text, describeInstruction(in), in.IsOpaque, expected)
		}
	}
}

func TestUnknownInstructionIsOpaqueAndCounted(t *testing.T) {
	function := parseModule(t, `define i32 @f(i32 %a) {
  call void @g()
  frobnicate i32 %a, [ 1,
    2 ], !dbg !1
  %b = add i32 %a, 1 unheard_of
  ret i32 %b
}
!1 = !DILocation(line: 7, scope: !2)`).Function("f")
	var actual []string
	for in := range function.Instructions() {
		actual = append(actual, fmt.Sprint(in.Result, " ", in.Opcode, " ", in.IsOpaque, " ", len(in.Operands), " ", in.Location != nil))
	}
	expected := []string{" call false 0 false", " frobnicate true 0 true", "%b add true 0 false", " ret false 1 false"}
	if diff := cmp.Diff(expected, actual); diff != "" || function.Body().OpaqueCount != 2 {
		t.Errorf("%d opaque instructions; %s", function.Body().OpaqueCount, diff)
	}
}

func TestUnnamedValuesGetImplicitNumbers(t *testing.T) {
	function := parseModule(t, "define i32 @f(i32, i32 %x) { add i32 %0, 1\n call void @g()\n br label %3\n call i32 @h()\n ret i32 %4 }").Function("f")
	blocks := function.Blocks()
	actual := []string{function.Body().Parameters[0].Text, blocks[0].Label, blocks[0].Instructions[0].Result, blocks[0].Successors[0].Label, blocks[1].Instructions[0].Result}
	if diff := cmp.Diff([]string{"%0", "%1", "%2", "%3", "%4"}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestParseErrorHasItsLine(t *testing.T) {
	_, err := llvmir.Parse("@g = global i8 0\n\ndefine void @f() {\n  ret void\n")
	if err == nil || !strings.HasPrefix(err.Error(), "IR line 3: ") {
		t.Errorf("got %v, expected an error at line 3", err)
	}
}

// Line breaks, comments and CRLF between tokens must not change how an instruction is read.
func TestLayoutDoesNotChangeInstructions(t *testing.T) {
	const source = `define i32 @f ( i32 %a , ptr %p ) #0 { entry: %b = add nsw i32 %a , 1 store i32 %b , ptr %p , align 4 ` +
		`switch i32 %b , label %end [ i32 0 , label %end ] end: %c = phi i32 [ %b , %entry ] ret i32 %c }`
	describe := func(text string) (descriptions []string) {
		for in := range parseModule(t, text).AllFunctions().Instructions() {
			descriptions = append(descriptions, in.Result+describeInstruction(in))
		}
		return descriptions
	}
	expected := describe(source)
	if len(expected) != 5 {
		t.Fatalf("got %q, expected five instructions", expected)
	}
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for token := range strings.FieldsSeq(source) {
			text.WriteString(token + rapid.SampledFrom([]string{" ", "\t", "\n", "\r\n  ", " ; } \"\n", " /* ( */ "}).Draw(t, "separator"))
		}
		if diff := cmp.Diff(expected, describe(text.String())); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestQuoteRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")); llvmir.Unquote(llvmir.Quote(text)) != text {
			t.Fatalf("%q became %s", text, llvmir.Quote(text))
		}
	})
}

func TestParseOpcode(t *testing.T) {
	for text, expected := range map[string]llvmir.Opcode{
		`  %"a = b" = tail call i32 @f()`:         "call",
		"store i8 0, ptr <badref>":                "store",
		"unreachable, !dbg !1":                    "unreachable",
		"%1:gr32 = nsw ADD32rr %0, implicit $eax": "ADD32rr",
		"%value": "",
	} {
		if actual := llvmir.ParseOpcode(text); actual != expected {
			t.Errorf("%s: got %q, expected %q", text, actual, expected)
		}
	}
}

func TestCodeIgnoresNamesAndFlagsButNotOperands(t *testing.T) {
	getCode := func(body string) string {
		return parseModule(t, "define i32 @f(i32 %a) {\n"+body+"\n}").AllFunctions().Code(llvmir.Dataflow)
	}
	original := getCode("%u = add i32 %a, 1, !dbg !1\n %v = sub i32 %u, %a\n #dbg_value(i32 %v, !2, !DIExpression(), !1)\n ret i32 %v")
	if original != getCode("%m = add nuw i32 %a, 1\n %n = sub i32 %m, %a\n ret i32 %n") {
		t.Error("names, flags or debug info changed the fingerprint")
	}
	if original == getCode("%u = add i32 %a, 1\n %v = sub i32 %a, %u\n ret i32 %v") {
		t.Error("swapping operands did not change the fingerprint")
	}
	const dispatch = "br label %x\nx:\n br label %y\ny:\n switch i32 %a, label %x [\n i32 1, label "
	if getCode(dispatch+"%x\n ]") == getCode(dispatch+"%y\n ]") {
		t.Error("the target of a case did not change the fingerprint")
	}
}

// A block dominates another exactly if removing it makes the other unreachable.
func TestDominatorsMatchReachability(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		blockCount := rapid.IntRange(2, 9).Draw(t, "blockCount")
		var text strings.Builder
		for index := range blockCount {
			target := rapid.IntRange(1, blockCount-1)
			fmt.Fprintf(&text, "b%d:\n br i1 true, label %%b%d, label %%b%d\n", index, target.Draw(t, "then"), target.Draw(t, "else"))
		}
		blocks := parseModule(t, "define void @f() {\n"+text.String()+"}").Function("f").Blocks()
		for _, removed := range blocks {
			isReached := map[*llvmir.Block]bool{}
			for worklist := blocks[:1:1]; len(worklist) > 0; worklist = worklist[1:] {
				if block := worklist[0]; block != removed && !isReached[block] {
					isReached[block], worklist = true, append(worklist, block.Successors...)
				}
			}
			for _, block := range blocks {
				if removed.Dominates(block) == isReached[block] {
					t.Fatalf("%s dominates %s: got %t", removed.Label, block.Label, removed.Dominates(block))
				}
			}
		}
	})
}
