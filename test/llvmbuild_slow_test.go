//go:build slow

package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

const (
	dceSource   = "llvm/lib/Transforms/Scalar/DCE.cpp"
	dceFunction = "static bool eliminateDeadCode(Function &F, TargetLibraryInfo *TLI) {\n"
	// subtractionFold is a new transformation. Its placeholder is the statement that sets the location.
	subtractionFold = `  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *C = I.getOpcode() == Instruction::Sub ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    if (!C || C->getValue() != 123457)
      continue;
    auto *Sum = BinaryOperator::CreateAdd(I.getOperand(0), ConstantExpr::getNeg(C), "sum", I.getIterator());
    %s
    I.replaceAllUsesWith(Sum);
    I.eraseFromParent();
    return true;
  }
`
	subtractionTestPath = "llvm/test/Transforms/DCE/fold-subtraction.ll"
	subtractionTest     = `; RUN: opt -passes=dce -S %s | FileCheck %s
; CHECK: add i32 %x, -123457
define i32 @subtract(i32 %x) {
  %difference = sub i32 %x, 123457
  ret i32 %difference
}
`
)

// TestRealLLVM is run by scripts/test-llvm, which provides the built repository.
func TestRealLLVM(t *testing.T) {
	repository := os.Getenv("DIGATE_LLVM_REPOSITORY")
	if repository == "" {
		t.Fatal("DIGATE_LLVM_REPOSITORY is not set; run scripts/test-llvm")
	}
	w := workspace{t, repository}
	args := []string{"--base-rev", "main"}
	for path := range strings.FieldsSeq(os.Getenv("DIGATE_LLVM_TESTS")) {
		args = append(args, "--lit", path)
	}
	const returnToMain = "git checkout -q main && git branch -q -D change"
	checkChange := func(expectedStatus int, addedCode, addedTest string) gate.Result {
		w.shell("git checkout -q -B change main")
		defer w.shell(returnToMain)
		w.write(dceSource, `#include "llvm/IR/Constants.h"`+"\n"+strings.Replace(w.read(dceSource), dceFunction, dceFunction+addedCode, 1))
		if addedTest != "" {
			w.write(subtractionTestPath, addedTest)
		}
		w.shell("git add llvm && git -c user.name=digate -c user.email=digate@example.invalid commit -q -m 'Change DCE'")
		result := w.result(expectedStatus, "check", args...)
		t.Logf("%s: %d runs compared, %d changed", result.Verdict, result.Units, result.Changed)
		return result
	}

	if result := checkChange(0, "  if (F.empty())\n    return false;\n", ""); result.Verdict != gate.Passed || result.Changed != 0 {
		t.Errorf("an unrelated change got %s, with %d changed runs", result.Verdict, result.Changed)
	}
	if result := checkChange(0, fmt.Sprintf(subtractionFold, "Sum->setDebugLoc(DebugLoc::getDropped());"), subtractionTest); result.Verdict != gate.Passed || result.Changed != 1 {
		t.Errorf("a deliberate drop got %s, with %d changed runs", result.Verdict, result.Changed)
	}
	result := checkChange(1, fmt.Sprintf(subtractionFold, ""), subtractionTest)
	w.finding(result, finding.Finding{Level: finding.Fail, Rule: "location-dropped", Unit: subtractionTestPath + ":1", Pass: "dce"})
}
