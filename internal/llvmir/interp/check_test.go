package interp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/llvmir/interp"
)

// report is the result of checking every function of a module.
type report struct {
	claims       []interp.Claim
	checkedNames []string
}

func addDebugInfo(t *testing.T, text string) *llvmir.Module {
	t.Helper()
	instrumented, err := instrument.AddDebugInfo(text, instrument.Options{LLVMMajor: 22})
	if err != nil || len(instrumented.Skipped) > 0 {
		t.Fatalf("AddDebugInfo: %v, skipped %v", err, instrumented.Skipped)
	}
	module, err := llvmir.Parse(instrumented.Text)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// checkEdit compares two texts in which corresponding instructions are on the same lines.
func checkEdit(t *testing.T, before, after string) (result report) {
	t.Helper()
	transformed := addDebugInfo(t, after)
	evaluator := interp.NewEvaluator(addDebugInfo(t, before), transformed, interp.Effort{Samples: 24, Steps: 16000})
	for _, function := range transformed.DefinedFunctions() {
		result.claims = append(result.claims, evaluator.Check(function.Name)...)
		checked, _ := evaluator.Coverage(function.Name)
		for _, id := range checked {
			result.checkedNames = append(result.checkedNames, id.Name)
		}
	}
	return result
}

// checkReplacements is checkEdit after replacing each old string by the new one that follows it.
func checkReplacements(t *testing.T, text string, oldNew ...string) report {
	t.Helper()
	after := strings.NewReplacer(oldNew...).Replace(text)
	if after == text {
		t.Fatalf("%q does not occur in the text", oldNew[0])
	}
	return checkEdit(t, text, after)
}

func (r report) isOnlyWrongValue(name string) bool {
	return len(r.claims) == 1 && r.claims[0].Kind == interp.WrongValue && r.claims[0].Name == name
}

func (r report) isCorrect(name string) bool {
	return len(r.claims) == 0 && slices.Contains(r.checkedNames, name)
}

var deadAddition = regexp.MustCompile(`(%dead = add \w+ %\w+), \d+`)

func checkWrongOffset(t *testing.T, text string) {
	t.Helper()
	if result := checkEdit(t, text, text); !result.isCorrect("%dead") {
		t.Errorf("with the correct offset: %+v", result.claims)
	}
	if result := checkEdit(t, text, deadAddition.ReplaceAllString(text, "$1, 8")); !result.isOnlyWrongValue("%dead") {
		t.Errorf("with a wrong offset: %+v", result.claims)
	}
}

func TestWrongOffsetIsFoundNextToUnusualCode(t *testing.T) {
	paths, err := filepath.Glob("testdata/offset/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no inputs: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkWrongOffset(t, string(text))
		})
	}
}

func TestEndOfLongFunctionIsChecked(t *testing.T) {
	const length = 6000
	var text strings.Builder
	text.WriteString("define void @f(i32 %v0) {\n")
	for i := range length {
		fmt.Fprintf(&text, "  %%v%d = mul i32 %%v%d, 3\n", i+1, i)
	}
	fmt.Fprintf(&text, "  %%dead = add i32 %%v%d, 1\n  ret void\n}\n", length)
	checkWrongOffset(t, text.String())
}

func TestValuesBeforeUndefinedBehaviorAreNotCompared(t *testing.T) {
	const text = `define void @f(i32 %x) {
  %dead = add i32 %x, 1
  unreachable
}`
	if result := checkReplacements(t, text, "%x, 1", "%x, 2"); len(result.claims) > 0 || len(result.checkedNames) > 0 {
		t.Errorf("result is %+v", result)
	}
}

func TestOnlyValuesBeforeFoldedCallAreCompared(t *testing.T) {
	const text = `declare i32 @atoi(ptr)
define void @f(i32 %x, ptr %p) {
  %early = add i32 %x, 1
  %late = call i32 @atoi(ptr %p)
  ret void
}`
	result := checkReplacements(t, text, "%x, 1", "%x, 2", "call i32 @atoi(ptr %p)", "add i32 1000, 0")
	if !result.isOnlyWrongValue("%early") || slices.Contains(result.checkedNames, "%late") {
		t.Errorf("result is %+v", result)
	}
}

func TestPoisonAfterPassesShowsRegisterValue(t *testing.T) {
	const text = `define i64 @f(i32 %x) {
  %wide = sext i32 %x to i64
  %is_positive = icmp sge i32 %x, 0
  %clamped = select i1 %is_positive, i64 %wide, i64 100
  ret i64 %clamped
}`
	for _, extension := range []string{"zext", "zext nneg"} {
		if result := checkReplacements(t, text, "sext", extension); !result.isOnlyWrongValue("%wide") {
			t.Errorf("%s: claims are %+v", extension, result.claims)
		}
	}
}

func TestPoisonBeforePassesAllowsAnyValue(t *testing.T) {
	const text = `define void @f(i8 %x) {
  %sum = add nsw i8 %x, 127
  %is_greater = icmp sgt i8 %sum, %x
  ret void
}`
	if result := checkReplacements(t, text, "icmp sgt i8 %sum, %x", "icmp eq i8 0, 0"); !result.isCorrect("%is_greater") {
		t.Errorf("result is %+v", result)
	}
}

func TestAllocatedMemoryIsNotAnInput(t *testing.T) {
	const template = `declare ptr @%s(i64, i64) %s
define void @f() {
  %%p = call ptr @%[1]s(i64 1, i64 4)
  %%v = load i32, ptr %%p
  ret void
}`
	for name, attributes := range map[string]string{"calloc": "", "allocate": `allockind("alloc,zeroed")`} {
		text := fmt.Sprintf(template, name, attributes)
		if result := checkReplacements(t, text, "load i32, ptr %p", "add i32 0, 0"); !result.isCorrect("%v") {
			t.Errorf("%s folded to 0: %+v", name, result)
		}
		if result := checkReplacements(t, text, "load i32, ptr %p", "add i32 1, 0"); !result.isOnlyWrongValue("%v") {
			t.Errorf("%s folded to 1: %+v", name, result)
		}
	}
	text := fmt.Sprintf(template, "allocate", `allockind("alloc,uninitialized")`)
	if result := checkReplacements(t, text, "load i32, ptr %p", "add i32 77, 0"); len(result.claims) > 0 {
		t.Errorf("uninitialized memory: %+v", result.claims)
	}
}

func TestFloatLiteralsOfAllVersionsAreEqual(t *testing.T) {
	for _, c := range []struct{ typeName, old, same, different string }{
		{"float", "0x3FB99999A0000000", "f0x3DCCCCCD", "f0x3DCCCCCC"},
		{"float", "0x3FB99999A0000000", "1.000000e-01", "1.000001e-01"},
		{"float", "0xFFF0000000000000", "-inf", "+inf"},
		{"float", "0x7FF8000000000000", "+qnan", "+inf"},
		{"double", "1.500000e+00", "f0x3FF8000000000000", "0x1.9p+0"},
		{"half", "0xH3E00", "1.500000e+00", "f0x3E01"},
		{"bfloat", "0xR3FC0", "1.500000e+00", "f0x3FC1"},
		{"x86_fp80", "0xK3FFFC000000000000000", "1.500000e+00", "f0x3FFFC000000000000001"},
		{"fp128", "0xL00000000000000003FFF800000000000", "f0x3FFF8000000000000000000000000000", "2.500000e+00"},
	} {
		text := fmt.Sprintf("define void @f() {\n  %%v = freeze %s %s\n  ret void\n}", c.typeName, c.old)
		if result := checkReplacements(t, text, c.old, c.same); !result.isCorrect("%v") {
			t.Errorf("%s %s as %s: %+v", c.typeName, c.old, c.same, result)
		}
		if result := checkReplacements(t, text, c.old, c.different); !result.isOnlyWrongValue("%v") {
			t.Errorf("%s %s as %s: %+v", c.typeName, c.old, c.different, result)
		}
	}
}

func TestByteTypeCarriesIntegersAndPointers(t *testing.T) {
	checkWrongOffset(t, `define void @f(ptr %p) {
  %slot = alloca b64
  store ptr %p, ptr %slot
  %raw_pointer = load b64, ptr %slot
  %copy = bitcast b64 %raw_pointer to ptr
  store b32 5, ptr %copy
  %raw = load b32, ptr %p
  %v = bitcast b32 %raw to i32
  %dead = add i32 %v, 1
  ret void
}`)
}

func TestStackAddressesArePairedByCalls(t *testing.T) {
	const text = `declare void @use(ptr)
define void @f() {
  %padding = alloca [1 x i8]
  %array = alloca [16 x i8]
  %dead = getelementptr i8, ptr %array, i64 4
  call void @use(ptr %array)
  ret void
}`
	if result := checkReplacements(t, text, "[1 x i8]", "[9000 x i8]"); !result.isCorrect("%dead") {
		t.Errorf("with a moved local: %+v", result)
	}
	if result := checkReplacements(t, text, "i64 4", "i64 5"); !result.isOnlyWrongValue("%dead") {
		t.Errorf("with a wrong offset: %+v", result)
	}
}

func TestIntegerSizeFollowsDataLayout(t *testing.T) {
	for layout, size := range map[string]string{"e": "4", "i24:8:8": "3", "i32:64": "8"} {
		text := fmt.Sprintf("target datalayout = %q\ndefine ptr @f(ptr %%p) {\n  %%q = getelementptr i24, ptr %%p, i64 1\n  ret ptr %%q\n}", layout)
		if result := checkReplacements(t, text, "i24, ptr %p, i64 1", "i8, ptr %p, i64 "+size); !result.isCorrect("%q") {
			t.Errorf("%s: %+v", layout, result)
		}
	}
}

func TestInlinedMutualRecursionIsNoWrongValue(t *testing.T) {
	// With fewer frames, the transformed run gets further before the limit on depth stops it.
	const text = `define void @f(i32 %depth) {
  %next = add i32 %depth, 1
  call void @g(i32 %next)
  ret void
}
define internal void @g(i32 %forwarded) {
  call void @f(i32 %forwarded)
  ret void
}`
	if result := checkReplacements(t, text, "call void @g", "call void @f"); len(result.claims) > 0 {
		t.Errorf("claims are %+v", result.claims)
	}
}

func TestAddressThatIsNeverCorrectIsWrongNextToOtherObjects(t *testing.T) {
	// The constant argument keeps @helper from being checked on its own, and %private is never paired.
	const text = `declare void @use(ptr)
define void @f() {
  %private = alloca [16 x i8]
  %escaped = alloca [16 x i8]
  call void @helper(ptr %private, i1 true)
  call void @helper(ptr %escaped, i1 true)
  call void @use(ptr %escaped)
  ret void
}
define internal void @helper(ptr %this, i1 %unused) {
  %field = getelementptr i8, ptr %this, i64 4
  ret void
}`
	for offset, isWrong := range map[string]bool{"i64 4": false, "i64 5": true} {
		// The return moves to another column, so that only assignments are compared, and no snapshot.
		result := checkReplacements(t, text, "i64 4\n", offset+"\n ")
		if result.isOnlyWrongValue("%field") != isWrong || !slices.Contains(result.checkedNames, "%field") {
			t.Errorf("with %q: %+v", offset, result)
		}
	}
}
