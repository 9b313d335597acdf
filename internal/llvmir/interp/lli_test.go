package interp_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// functionGenerator writes a random function that has no undefined behaviour, poison or NaN.
type functionGenerator struct {
	random *rand.Rand
	text   strings.Builder
	// values are the names of the i64 values so far.
	values    []string
	nameCount int
}

func (g *functionGenerator) choose(options string) string {
	fields := strings.Fields(options)
	return fields[g.random.IntN(len(fields))]
}

func (g *functionGenerator) newName() string {
	g.nameCount++
	return "%v" + strconv.Itoa(g.nameCount)
}

func (g *functionGenerator) emit(format string, args ...any) string {
	name := g.newName()
	fmt.Fprintf(&g.text, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// convert changes the width of an integer.
func (g *functionGenerator) convert(name string, from, to int) string {
	switch {
	case from > to:
		return g.emit("trunc i%d %s to i%d", from, name, to)
	case from < to:
		return g.emit("%s i%d %s to i%d", g.choose("zext sext"), from, name, to)
	}
	return name
}

func (g *functionGenerator) chooseOperand(bits int) string {
	return g.convert(g.values[g.random.IntN(len(g.values))], 64, bits)
}

func (g *functionGenerator) emitIntegerOperation() string {
	bits := []int{7, 16, 32, 48, 64, 128}[g.random.IntN(6)]
	t, a, b := "i"+strconv.Itoa(bits), g.chooseOperand(bits), g.chooseOperand(bits)
	var result string
	switch g.random.IntN(9) {
	case 0:
		result = g.emit("%s %s %s, %s", g.choose("add sub mul and or xor"), t, a, b)
	case 1:
		result = g.emit("%s %s %s, %s", g.choose("shl lshr ashr"), t, a, g.emit("urem %s %s, %d", t, b, bits))
	case 2:
		divisor := g.emit("and %s %s, -2", t, g.emit("or %s %s, 2", t, b))
		result = g.emit("%s %s %s, %s", g.choose("udiv sdiv urem srem"), t, a, divisor)
	case 3:
		condition := g.emit("icmp %s %s %s, %s", g.choose("eq ne ult ule ugt uge slt sle sgt sge"), t, a, b)
		result = g.emit("select i1 %s, %s %s, %[2]s %[4]s", condition, t, a, g.chooseOperand(bits))
	case 4:
		result = g.emit("call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s)", t, g.choose("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat"), a, b)
	case 5:
		result = g.emit("call %s @llvm.%s.%[1]s(%[1]s %[3]s, i1 false)", t, g.choose("abs ctlz cttz"), a)
	case 6:
		result = g.emit("call %s @llvm.%s.%[1]s(%[1]s %[3]s)", t, g.choose("ctpop bitreverse"), a)
	case 7:
		result = g.emit("call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s, %[1]s %[5]s)", t, g.choose("fshl fshr"), a, b, g.chooseOperand(bits))
	default:
		pair := g.emit("call { %s, i1 } @llvm.%s.with.overflow.%[1]s(%[1]s %[3]s, %[1]s %[4]s)", t, g.choose("sadd uadd ssub usub umul"), a, b)
		overflow := g.emit("sext i1 %s to %s", g.emit("extractvalue { %s, i1 } %s, 1", t, pair), t)
		result = g.emit("xor %s %s, %s", t, overflow, g.emit("extractvalue { %s, i1 } %s, 0", t, pair))
	}
	return g.convert(result, bits, 64)
}

func (g *functionGenerator) emitFloatOperation() string {
	bits := []int{16, 32, 64}[g.random.IntN(3)]
	t := map[int]string{16: "half", 32: "float", 64: "double"}[bits]
	operandBits := bits / 2
	a := g.emit("%s i%d %s to %s", g.choose("sitofp uitofp"), operandBits, g.chooseOperand(operandBits), t)
	b := g.emit("sitofp i%d %s to %s", operandBits, g.emit("or i%d %s, 1", operandBits, g.chooseOperand(operandBits)), t)
	result := g.emit("%s %s %s, %s", g.choose("fadd fsub fmul fdiv"), t, a, b)
	condition := g.emit("fcmp %s %s %s, %s", g.choose("oeq one olt oge ult uge ord uno"), t, a, b)
	result = g.emit("select i1 %s, %s %s, %[2]s %[4]s", condition, t, result, g.emit("fneg %s %s", t, result))
	return g.convert(g.emit("bitcast %s %s to i%d", t, result, bits), bits, 64)
}

func (g *functionGenerator) emitVectorOperation() string {
	const t = "<4 x i16>"
	a, b := g.emit("bitcast i64 %s to %s", g.chooseOperand(64), t), g.emit("bitcast i64 %s to %s", g.chooseOperand(64), t)
	mask := fmt.Sprintf("<i32 %d, i32 %d, i32 %d, i32 %d>", g.random.IntN(8), g.random.IntN(8), g.random.IntN(8), g.random.IntN(8))
	result := g.emit("%s %s %s, %s", g.choose("add sub mul xor"), t, a, g.emit("shufflevector %s %s, %[1]s %[3]s, <4 x i32> %[4]s", t, a, b, mask))
	reduced := g.emit("call i16 @llvm.vector.reduce.%s.v4i16(%s %s)", g.choose("add mul and or xor smax smin umax umin"), t, result)
	return g.emit("bitcast %s %s to i64", t, g.emit("insertelement %s %s, i16 %s, i32 %d", t, result, reduced, g.random.IntN(4)))
}

func (g *functionGenerator) emitMemoryOperation() string {
	emitAddress := func() string {
		return g.emit("getelementptr i8, ptr %%buffer, i64 %s", g.emit("and i64 %s, 15", g.chooseOperand(64)))
	}
	fmt.Fprintf(&g.text, "  store i48 %s, ptr %s, align 1\n", g.chooseOperand(48), emitAddress())
	fmt.Fprintf(&g.text, "  call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 5, i1 false)\n", emitAddress(), emitAddress())
	g.emit("atomicrmw %s ptr %%buffer, i32 %s seq_cst, align 4", g.choose("xchg add sub and or xor nand max min umax umin"), g.chooseOperand(32))
	return g.emit("load i64, ptr %s, align 1", emitAddress())
}

// generateFunction returns a loop whose result depends on every operation in it.
func generateFunction(name string, seed uint64) string {
	const operationCount = 8
	g := &functionGenerator{random: rand.New(rand.NewPCG(seed, 0)), values: []string{"%hash", "%a", "%b"}}
	hash := "%hash"
	for range operationCount {
		emitters := []func() string{g.emitIntegerOperation, g.emitIntegerOperation, g.emitIntegerOperation, g.emitFloatOperation, g.emitVectorOperation, g.emitMemoryOperation}
		result := emitters[g.random.IntN(len(emitters))]()
		g.values = append(g.values, result)
		hash = g.emit("add i64 %s, %s", result, g.emit("mul i64 %s, 1099511628211", hash))
	}
	return fmt.Sprintf(`define internal i64 @%s(i64 %%a, i64 %%b) {
entry:
  %%buffer = alloca [24 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %%buffer, i8 90, i64 24, i1 false)
  br label %%loop
loop:
  %%i = phi i32 [ 0, %%entry ], [ %%next, %%loop ]
  %%hash = phi i64 [ %d, %%entry ], [ %s, %%loop ]
%s  %%next = add i32 %%i, 1
  %%is_done = icmp eq i32 %%next, 3
  br i1 %%is_done, label %%exit, label %%loop
exit:
  ret i64 %[3]s
}
`, name, g.random.Int64(), hash, g.text.String())
}

func TestEvaluatorAgreesWithLLI(t *testing.T) {
	if testing.Short() {
		t.Skip("needs lli-22")
	}
	const functionCount = 150
	random := rand.New(rand.NewPCG(1, 0))
	var functions, calls []string
	var main strings.Builder
	for i := range functionCount {
		name := "f" + strconv.Itoa(i)
		functions = append(functions, generateFunction(name, uint64(i)))
		calls = append(calls, fmt.Sprintf("call i64 @%s(i64 %d, i64 %d)", name, int64(random.Uint64()), random.Int64N(9)-4))
		fmt.Fprintf(&main, "  %%r%d = %s\n  call i32 (ptr, ...) @printf(ptr @format, i64 %%r%[1]d)\n", i, calls[i])
	}
	command := exec.CommandContext(t.Context(), "lli-22", "-O0")
	command.Stdin = strings.NewReader(strings.Join(functions, "") + `@format = constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
` + main.String() + "  ret i32 0\n}\n")
	output, err := command.CombinedOutput()
	results := strings.Fields(string(output))
	if err != nil || len(results) != functionCount {
		t.Fatalf("lli-22: %v\n%.2000s", err, output)
	}
	for i, expected := range results {
		text := "define void @caller() {\n  %result = " + calls[i] + "\n  ret void\n}\n" + functions[i]
		result := checkReplacements(t, text, calls[i], "add i64 0, "+expected)
		if len(result.claims) > 0 || !slices.Contains(result.checkedNames, "%result") {
			t.Errorf("lli-22 computes %s, and the claims are %+v, for\n%s", expected, result.claims, text)
		}
	}
}
