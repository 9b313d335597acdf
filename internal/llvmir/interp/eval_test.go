package interp_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/interp"
	"github.com/digate/digate/internal/testkit"
)

// module is a function of %a and %b with one variable of some width.
func module(bits int, body string) string {
	return strings.ReplaceAll(`define void @f(iN %a, iN %b) !dbg !3 {
`+body+`
  call void @stop(), !dbg !6
  ret void, !dbg !6
}

declare void @stop()

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3, file: !1, line: 2, type: !5)
!5 = !DIBasicType(name: "t", size: `+fmt.Sprint(bits)+`, encoding: DW_ATE_unsigned)
!6 = !DILocation(line: 3, scope: !3)
`, "iN", fmt.Sprint("i", bits))
}

func computed(instruction string) string {
	return "  %v = " + instruction + ", !dbg !6\n    #dbg_value(iN %v, !4, !DIExpression(), !6)"
}

func salvaged(operation string) string {
	return "    #dbg_value(!DIArgList(iN %a, iN %b), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, " + operation + ", DW_OP_stack_value), !6)"
}

type outcome struct {
	Witnesses []interp.Claim
	Checked   []llvmir.VariableID
}

func check(before, after string) (outcome, error) {
	was, err := llvmir.Parse(before)
	if err != nil {
		return outcome{}, err
	}
	now, err := llvmir.Parse(after)
	if err != nil {
		return outcome{}, err
	}
	evaluator := interp.NewEvaluator(was, now, interp.Effort{Samples: 24, Steps: 2000})
	claims := evaluator.Check("f")
	checked, _ := evaluator.Coverage("f")
	return outcome{claims, checked}, nil
}

func TestASalvageIsWrongOnlyWithAnotherOperation(t *testing.T) {
	operations := map[string]string{"add": "plus", "sub": "minus", "mul": "mul", "and": "and", "or": "or", "xor": "xor"}
	for _, bits := range []int{8, 32, 64} {
		for opcode, right := range operations {
			for _, used := range operations {
				outcome, err := check(module(bits, computed(opcode+" iN %a, %b")), module(bits, salvaged("DW_OP_"+used)))
				if err != nil || len(outcome.Checked) != 1 || (len(outcome.Witnesses) == 0) != (used == right) {
					t.Errorf("%s i%d as %s: %+v, %v", opcode, bits, used, outcome, err)
				}
			}
		}
	}
}

func TestDebuggersDivideWithASign(t *testing.T) {
	for opcode, wrong := range map[string]bool{"sdiv": false, "udiv": true} {
		if outcome, err := check(module(64, computed(opcode+" iN %a, %b")), module(64, salvaged("DW_OP_div"))); err != nil || len(outcome.Witnesses) > 0 != wrong {
			t.Errorf("%s: %+v, %v", opcode, outcome, err)
		}
	}
}

func TestARecordThatItsValueDoesNotDominateShowsNothing(t *testing.T) {
	const loop = `entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = add i32 %i, 1
    #dbg_value(i32 VALUE, !4, !DIExpression(), !6)
  br label %latch, !dbg !6
latch:
  %next = add i32 %i, 1
  %late = mul i32 %i, 100
  %more = icmp ult i32 %next, 3
  br i1 %more, label %head, label %done
done:`
	with := func(value string) string { return module(32, strings.Replace(loop, "VALUE", value, 1)) }
	for value, wrong := range map[string]bool{"%late": false, "%i": true} {
		if outcome, err := check(with("%v"), with(value)); err != nil || len(outcome.Witnesses) > 0 != wrong {
			t.Errorf("%s: %+v, %v", value, outcome, err)
		}
	}
}

func TestAMergedFunctionMayRunInAnothersStead(t *testing.T) {
	calling := func(callee string) string {
		return module(32, "  call void @"+callee+"(), !dbg !6") + `
define void @one() !dbg !10 {
  ret void, !dbg !11
}
define void @other() !dbg !12 {
  ret void, !dbg !13
}
!10 = distinct !DISubprogram(name: "one", file: !1, line: 10, unit: !0)
!11 = !DILocation(line: 11, scope: !10)
!12 = distinct !DISubprogram(name: "other", file: !1, line: 20, unit: !0)
!13 = !DILocation(line: 21, scope: !12)
`
	}
	if outcome, err := check(calling("one"), calling("other")); err != nil || len(outcome.Witnesses) > 0 {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestAnIntrinsicMayGiveFewerLanesThanItTakes(t *testing.T) {
	text := module(32, `  %p = alloca <2 x i32>, align 8
  %w = call <2 x i32> @llvm.x86.pairs(<4 x i16> zeroinitializer)
  store <2 x i32> %w, ptr %p, align 8
`+computed("add iN %a, %b"))
	if outcome, err := check(text, text); err != nil || len(outcome.Checked) != 1 {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	operations := map[string]func(z, a, b *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul, "udiv": (*big.Int).Div, "urem": (*big.Int).Mod}
	rapid.Check(t, func(t *rapid.T) {
		bits := 8 * rapid.IntRange(1, 16).Draw(t, "bytes")
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
		number := func() *big.Int {
			return new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), bits/8, bits/8).Draw(t, "number"))
		}
		opcode := rapid.SampledFrom([]string{"add", "sub", "mul", "udiv", "urem"}).Draw(t, "opcode")
		a, b, off := number(), number(), rapid.Int64Range(0, 1).Draw(t, "off")
		b.SetBit(b, 0, 1)
		result := operations[opcode](new(big.Int), a, b)
		result.Add(result, big.NewInt(off)).Mod(result, modulus)
		outcome, err := check(module(bits, computed(fmt.Sprintf("%s iN %v, %v", opcode, a, b))), module(bits, fmt.Sprintf("    #dbg_value(iN %v, !4, !DIExpression(), !6)", result)))
		if err != nil || len(outcome.Checked) != 1 || int64(len(outcome.Witnesses)) != off {
			t.Fatalf("%+v, %v", outcome, err)
		}
	})
}

func FuzzEvaluator(f *testing.F) {
	const varied = `entry:
  %p = alloca { i32, [2 x double] }, align 8
    #dbg_declare(ptr %p, !4, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !6)
  store i32 %a, ptr %p, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr inbounds { i32, [2 x double] }, ptr %p, i64 0, i32 1, i32 %i
  %d = sitofp i32 %i to double
  store double %d, ptr %q, align 8
  %w = insertelement <2 x i32> <i32 1, i32 poison>, i32 %b, i64 1
  %s = shufflevector <2 x i32> %w, <2 x i32> zeroinitializer, <2 x i32> <i32 1, i32 2>
  %m = call i32 @llvm.smax.i32(i32 %a, i32 %i)
  %next = add nsw i32 %i, 1
    #dbg_value(i32 %m, !4, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_constu, 3, DW_OP_shra, DW_OP_stack_value), !6)
  switch i32 %next, label %loop [
    i32 2, label %done
  ]
done:`
	seed := module(32, varied)
	testkit.FuzzText(f, func(_ *testing.T, text string) {
		// Only a panic or a hang is a fault here.
		_, _ = check(seed, text)
		_, _ = check(text, text)
	}, seed, module(8, salvaged("DW_OP_plus")))
}
