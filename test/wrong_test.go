package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// lying is a change to LLVM's source: a salvage with plus and minus swapped, and a LICM that keeps
// the line of what it hoists.
var lying = []testkit.Edit{
	{File: "Transforms/Utils/Local.cpp", After: "uint64_t getDwarfOpForBinOp(", Insert: "if (Opcode == Instruction::Add) return dwarf::DW_OP_minus;"},
	{File: "Transforms/Scalar/LICM.cpp", Delete: 1718, Call: "updateLocationAfterHoist"},
}

const (
	deadSum = `; RUN: opt -passes=dce -S < %s
define i32 @first(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %a
}
`
	guardedProduct = `; RUN: opt -passes=licm -S < %s
declare void @show(i32)
define void @repeat(i32 %a, i1 %when) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  br i1 %when, label %then, label %latch
then:
  %square = mul i32 %a, %a
  call void @show(i32 %square)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}
`
)

func TestLitTestsShowWrongValuesAndLines(t *testing.T) {
	w := newWorkspace(t, "test/sum.ll", deadSum, "test/product.ll", guardedProduct)
	base, head := tool(testkit.Variant(t), "opt"), tool(testkit.Variant(t, lying...), "opt")
	result := w.check(1, base, head, "--lit", "test")
	value := w.finding(result, finding.Finding{Level: finding.Fail, Rule: "wrong-value", Variable: "%sum", Pass: "dce"})
	if value.Counterexample.Inputs == "" || value.Counterexample.ExpectedValue == value.Counterexample.ActualValue {
		t.Errorf("the witness is %+v", value.Counterexample)
	}
	w.finding(result, finding.Finding{Level: finding.Fail, Rule: "wrong-line", Function: "repeat", Pass: "licm"})
	w.finding(w.check(0, head, base, "--lit", "test"), finding.Finding{Rule: "wrong-fixed"})

	audit := w.result(0, "audit", "--compiler", head, "--lit", "test")
	w.finding(audit, finding.Finding{Rule: "wrong-value", Variable: "%sum", Pass: "dce"})
	for _, format := range []string{"text", "markdown", "html", "csv", "sarif", "junit"} {
		w.contains(w.digate(0, "audit", "--compiler", head, "--lit", "test", "--format", format), "%sum")
	}
	w.contains(w.digate(0, "explain", "--compiler", head, "--lit", "test", "--variable", "%sum"), "DW_OP_minus")
	reduced := testkit.Digate(t, w.dir, "reduce", "--base", base, "--head", head, "--lit", "test", "--variable", "%sum", "--for", "2s")
	w.contains(reduced.Stdout+reduced.Stderr, "; RUN: opt -passes=dce", "DW_OP_plus", "%sum = add i32 %a, %b", "llvm/test/")
}

const program = `#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void *idle(void *p) { return p; }
int main(void) {
  int answer = 42;
  %s;
  return answer - 42;
}
`

func TestMisbehavingProgramIsNeverAWrongValue(t *testing.T) {
	t.Parallel()
	for statement, reason := range map[string]string{
		"*(volatile int *)0 = answer": "segmentation",
		"fork()":                      "fork",
		"pthread_t thread; pthread_create(&thread, 0, idle, 0); pthread_join(thread, 0)": "thread",
		`printf("%d", getpid())`:                     "run",
		`printf("%d", __builtin_constant_p(answer))`: "optimised",
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorkspace(t, "a.c", fmt.Sprintf(program, statement))
			result := w.check(0, "clang-19", "clang-19 -DUNUSED", "--full", "--execute", "a.c")
			w.contains(strings.ToLower(fmt.Sprint(result.Gaps)), reason)
			if len(result.Findings) > 0 {
				t.Errorf("findings: %+v", result.Findings)
			}
		})
	}
}

func TestProgramsRunOnlyWhenAsked(t *testing.T) {
	w := newWorkspace(t)
	w.write("a.c", fmt.Sprintf(program, `fopen("`+w.dir+`/ran", "w")`))
	w.check(0, "clang-19", "clang-19 -O1", "--full", "a.c")
	w.shell("test ! -e ran")
	w.check(0, "clang-19", "clang-19 -DUNUSED", "--full", "--execute", "a.c")
	w.shell("test -e ran")
}

func TestGCCAndRustProgramsAreRun(t *testing.T) {
	w := newWorkspace(t, "a.c", fmt.Sprintf(program, `for (int i = 0; i < 3; i++)
    printf("%d", answer + i)`), "a.rs", `#[inline(never)]
fn show(value: usize) {
    println!("{}", value);
}
fn main() {
    let count = std::env::args().count();
    show(count + 1);
    show(count);
}
`)
	for _, c := range [][3]string{{"gcc", " -fno-omit-frame-pointer", "a.c"}, {"rustc", " -Cforce-frame-pointers=yes", "a.rs"}} {
		result := w.check(0, c[0], c[0]+c[1], "--execute", c[2])
		if result.Values.Checked == 0 || slices.ContainsFunc(result.Gaps, func(gap gate.Gap) bool { return gap.Measurement == "execution" }) {
			t.Errorf("%s: %+v; gaps %+v", c[0], result.Values, result.Gaps)
		}
	}
}
