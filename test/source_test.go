package test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// careless is a change to LLVM's source. GVN gains two folds: one adds nuw to an
// instruction and forgets its location, and one widens an add and does not salvage it.
// Machine sinking leaves records behind, and instruction selection forgets a store's location.
var careless = []testkit.Edit{{
	File: "Transforms/Scalar/GVN.cpp", After: "bool GVNPass::processInstruction(", Insert: `
  if (I->getOpcode() == Instruction::Sub && !I->hasNoUnsignedWrap() && match(I->getOperand(1), m_UDiv(m_Specific(I->getOperand(0)), m_Value()))) {
    I->replaceAllUsesWith(BinaryOperator::CreateNUWSub(I->getOperand(0), I->getOperand(1), "rest", I->getIterator()));
    removeInstruction(I);
    return true;
  }
  if (Value *A, *B; match(I, m_SExt(m_OneUse(m_NSWAdd(m_Value(A), m_Value(B)))))) {
    auto *Add = cast<Instruction>(I->getOperand(0));
    IRBuilder<> Builder(I);
    Value *Left = Builder.CreateSExt(A, I->getType());
    I->replaceAllUsesWith(Builder.CreateNSWAdd(Left, Builder.CreateSExt(B, I->getType())));
    removeInstruction(I);
    removeInstruction(Add);
    return true;
  }`,
}, {
	File: "CodeGen/MachineSink.cpp", After: "SuccToSinkTo.insert(InsertPos, NewDbgMI);", Insert: "NewDbgMI->setDebugValueUndef();",
}, {
	File: "CodeGen/SelectionDAG/InstrEmitter.cpp", After: "const MCInstrDesc &II = TII->get(Opc);", Insert: `
  if (II.mayStore() && MF->getName() == "fill")
    Node->setDebugLoc(DebugLoc());`,
}}

// variants are LLVM 22 without and with the careless change.
func variants(t *testing.T) (base, head string) {
	return testkit.Variant(t), testkit.Variant(t, careless...)
}

const folded = `void show(long);
unsigned clear(unsigned bits, unsigned mask) {
  unsigned set = bits / mask;
  unsigned rest = bits - set;
  return rest;
}
void widen(int a, int b) {
  int sum = a + b;
  show(sum);
  show(0);
}
`

const sunk = `void show(long);
void mix(long a, long b, long when) {
  long product = a * b;
  if (when > 9) {
    show(product + when);
    show(product);
  }
}
`

func TestSourceChangeFailsWithItsPassAndRemedy(t *testing.T) {
	w := newWorkspace(t, "folded.c", folded)
	base, head := variants(t)
	result := w.check(1, base, head, "folded.c")
	lost := w.finding(result, finding.Finding{Level: finding.Fail, Function: "widen", Variable: "sum", Pass: "gvn", Origin: finding.Introduced})
	w.contains(lost.Remedy, "Call salvageDebugInfo on %add before erasing it.")
	w.finding(result, finding.Finding{Level: finding.Fail, Function: "clear", Pass: "gvn"})
	// Putting the statements back is a fix.
	if result := w.check(0, head, base, "folded.c"); result.Verdict != gate.Passed {
		t.Errorf("the reverse gives %s", result.Verdict)
	}
}

func TestBackEndLossIsChargedWhereTheSidesDiverge(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--target=riscv64-linux-gnu"}, {"--target=powerpc64le-linux-gnu"}} {
		t.Run(flags[0][len("--target="):], func(t *testing.T) {
			w := newWorkspace(t, "sunk.c", sunk)
			base, head := variants(t)
			// Otherwise the middle end sinks it first.
			flags = append(flags, "-mllvm", "-instcombine-code-sinking=false")
			w.finding(w.check(1, base, head, slices.Concat([]string{"sunk.c", "--"}, flags)...),
				finding.Finding{Level: finding.Fail, Variable: "product", Pass: "machine-sink"})
		})
	}
}

func TestBackEndLossIsReducedToOnePassOnMIR(t *testing.T) {
	w := newWorkspace(t, "sunk.c", sunk)
	base, head := variants(t)
	w.digate(0, "reduce", "--base", base, "--head", head, "--variable", "product", "--for", "2s", "-o", "test.mir",
		"sunk.c", "--", "--target=riscv64-linux-gnu", "-mllvm", "-instcombine-code-sinking=false")
	w.contains(w.read("test.mir"), "-run-pass=machine-sink", "# REQUIRES: riscv-registered-target")
	const lit = `PATH=%s:/usr/lib/llvm-22/bin:$PATH; eval "$(sed -n 's/^# RUN: //p' test.mir | sed 's/%%s/test.mir/g')"`
	w.shell(fmt.Sprintf(lit, filepath.Dir(base)))
	output, _ := w.try(fmt.Sprintf(lit, filepath.Dir(head)))
	w.contains(output, "error: CHECK")
}

func TestLossInInstructionSelectionNamesItsPass(t *testing.T) {
	t.Parallel()
	for pass, flags := range map[string][]string{
		"x86-isel":    {"--target=x86_64-linux-gnu"},
		"ppc-isel":    {"--target=powerpc64le-linux-gnu"},
		"amdgpu-isel": {"--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib"},
	} {
		t.Run(pass, func(t *testing.T) {
			w := newWorkspace(t, "a.c", "void fill(volatile int *p, int a) {\n  int b = *p;\n  p[1] = a;\n  p[2] = b;\n}\n")
			base, head := variants(t)
			w.finding(w.check(1, base, head, slices.Concat([]string{"a.c", "--"}, flags)...), finding.Finding{Level: finding.Fail, Function: "fill", Pass: pass})
		})
	}
}

const (
	widenTest = `; RUN: opt -passes=gvn -S < %s | FileCheck %s
; RUN: opt -passes='sroa,gvn,simplifycfg' -S < %s | FileCheck %s

define i64 @widen(i32 %a, i32 %b) {
  %sum = add nsw i32 %a, %b
  %wide = sext i32 %sum to i64
  ret i64 %wide
}

define i32 @clear(i32 %bits, i32 %mask) {
  %set = udiv i32 %bits, %mask
  %cleared = sub i32 %bits, %set
  ret i32 %cleared
}
`
	sinkTest = `; REQUIRES: riscv-registered-target
; RUN: llc -mtriple=riscv64 -mattr=+m < %s | FileCheck %s
; RUN: llc -mtriple=riscv64 -mattr=+m -stop-before=machine-sink %s -o %t.mir
; RUN: llc -mtriple=riscv64 -mattr=+m -run-pass=machine-sink %t.mir -o - | FileCheck %s
declare void @show(i64)
define void @mix(i64 %a, i64 %b, i1 %when) {
  %product = mul i64 %a, %b
  br i1 %when, label %then, label %done
then:
  call void @show(i64 %product)
  call void @show(i64 %product)
  br label %done
done:
  ret void
}
`
)

func tool(clang, name string) string { return filepath.Join(filepath.Dir(clang), name) }

func TestLitTestsShowACarelessTransformation(t *testing.T) {
	w := newWorkspace(t, "test/GVN/widen.ll", widenTest, "test/RISCV/sink.ll", sinkTest)
	base, head := variants(t)
	result := w.check(1, tool(base, "opt"), tool(head, "opt"), "--lit", "test")
	for _, unit := range []string{"test/GVN/widen.ll:1", "test/GVN/widen.ll:2"} {
		value := w.finding(result, finding.Finding{Level: finding.Fail, Unit: unit, Function: "widen", Variable: "%sum", Pass: "gvn"})
		location := w.finding(result, finding.Finding{Level: finding.Fail, Unit: unit, Function: "clear", Rule: "location-dropped", Pass: "gvn"})
		w.contains(value.Remedy+location.Remedy, "salvageDebugInfo on %sum", "setDebugLoc on %rest")
		if value.File != "test/GVN/widen.ll" || value.Line != 4 || location.Line != 10 {
			t.Errorf("found in %s at lines %d and %d", value.File, value.Line, location.Line)
		}
		command := value.Exhibits[len(value.Exhibits)-1].Text
		w.contains(w.shell("digate() { "+testkit.Binary(t)+` "$@"; }; PATH=`+filepath.Dir(head)+":$PATH; "+command), "#dbg_value(i32 poison")
	}
	w.finding(result, finding.Finding{Level: finding.Fail, Unit: "test/RISCV/sink.ll:2", Variable: "%product", Pass: "machine-sink"})
	if files := w.shell("find . -type f | sort"); files != "./test/GVN/widen.ll\n./test/RISCV/sink.ll\n" {
		t.Errorf("the tests' folder now has:\n%s", files)
	}
	if result := w.check(0, tool(head, "llc"), base, "--lit", "test"); result.Verdict != gate.Passed {
		t.Errorf("the fix gives %s", result.Verdict)
	}
}

func TestDeletingALitTestHidesNoLoss(t *testing.T) {
	base, head := variants(t)
	w := newWorkspace(t, "test/GVN/widen.ll", widenTest, "test/GVN/idle.ll", "; RUN: opt -passes=gvn %s\n", "test/DCE/idle.ll", "; RUN: opt -passes=dce %s\n",
		"lib/GVN.cpp", "#define DEBUG_TYPE \"gvn\"\n", "folder", filepath.Dir(filepath.Dir(base)),
		".digate.yml", "version: 1\nbuild: {run: 'rm -rf out; cp -a \"$(cat folder)\" out', cc: out/bin/opt}\ncorpus: [{lit: test}]")
	w.shell("git init -qb main; " + commitAll + "; echo // >> lib/GVN.cpp")
	w.write("folder", filepath.Dir(filepath.Dir(head)))
	outcome := testkit.Digate(t, w.dir, "check")
	w.contains(outcome.Stderr, "The changed passes' own tests, 3 runs, show 4 failures", "salvageDebugInfo on %sum")
	w.shell("git rm -q test/GVN/widen.ll")
	if report := w.digate(1, "check"); !strings.Contains(report, "test/GVN/widen.ll") || strings.Contains(report, "This change edits") {
		t.Error(report)
	}
}
