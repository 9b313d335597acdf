package test

import (
	"fmt"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

const foldedSums = `define i32 @add_twice(i32 %value) {
  %first = add i32 %value, 1
  %second = add i32 %first, 2
  ret i32 %second
}
`

func TestAuditSeesTheRecordsAfterTheLastPass(t *testing.T) {
	w := newWorkspace(t, "sums.ll", foldedSums)
	if result := w.result(0, "audit", "--compiler", "clang-22", "--passes", "instcombine", "sums.ll"); len(result.Findings) > 0 || result.Units != 1 {
		t.Errorf("%d units have the findings %+v", result.Units, result.Findings)
	}
}

// sunkProduct has a product that only one branch uses. The pass sink moves it below its record.
const sunkProduct = `define i32 @scale%d(i1 %%c, i32 %%x) {
  %%a = mul i32 %%x, 3
  br i1 %%c, label %%used, label %%unused
used:
  ret i32 %%a
unused:
  ret i32 0
}
`

func TestAuditFindsARecordBeforeItsDefinitionInEveryFunction(t *testing.T) {
	const functionCount = 8
	test := "; RUN: opt -passes=internalize,sink -S %s\n"
	for index := range functionCount {
		test += fmt.Sprintf(sunkProduct, index)
	}
	w := newWorkspace(t, "sunk.ll", test)
	result := w.result(0, "audit", "--compiler", stableOpt, "--lit", "sunk.ll")
	for index := range functionCount {
		w.finding(result, finding.Finding{Function: fmt.Sprint("scale", index), Variable: "%a", Pass: "sink"})
	}
}

// unsalvaged plants a fault in dce, in the promotion of integers, in the builder of GlobalISel and in
// codegenprepare.
var unsalvaged = []testkit.Edit{
	{File: "Transforms/Scalar/DCE.cpp", After: "if (!DebugCounter::shouldExecute(DCECounter))", Insert: "return false; else { I->eraseFromParent(); return true; } if (false)"},
	{File: "CodeGen/SelectionDAG/LegalizeTypes.cpp", Delete: 720, Call: "transferDbgValues"},
	{File: "CodeGen/GlobalISel/MachineIRBuilder.cpp", After: "MachineIRBuilder::buildInstrNoInsert(unsigned Opcode) {", Insert: "setDebugLoc(DebugLoc());"},
	{File: "CodeGen/CodeGenPrepare.cpp", After: "bool CodeGenPrepare::_run(Function &F) {", Insert: "F.getEntryBlock().front().setDebugLoc(DebugLoc());"},
}

func TestLitFindingsNameThePassAsUsersKnowIt(t *testing.T) {
	const narrowSum = "define i8 @f(i8 %x, i8 %y) {\n  %sum = add i8 %x, %y\n  %product = mul i8 %sum, %y\n  ret i8 %product\n}\n"
	const deadSum = "define i32 @main(i32 %x) {\n  %dead = add i32 %x, 5\n  ret i32 %x\n}\n"
	w := newWorkspace(t,
		"test/internalized.ll", "; RUN: opt -passes=internalize,globaldce,dce -internalize-public-api-list=main -S %s\n"+deadSum,
		"test/legacy.ll", "; RUN: opt -mtriple=x86_64 -codegenprepare -S %s\n"+narrowSum,
		"test/class-only.ll", "; RUN: opt -mtriple=x86_64 -passes='require<profile-summary>,function(codegenprepare)' -S %s\n"+narrowSum,
		"test/promoted.ll", "; RUN: llc -mtriple=riscv32 -verify-machineinstrs < %s\n"+narrowSum,
		"test/global-isel.ll", "; RUN: llc -mtriple=aarch64 -O0 -global-isel < %s\n"+narrowSum)
	result := w.check(1, testkit.Variant(t), testkit.Variant(t, unsalvaged...), "--lit", "test")
	expectedPasses := map[string]string{
		"test/internalized.ll:1": "dce", "test/legacy.ll:1": "codegenprepare", "test/class-only.ll:1": "codegenprepare",
		"test/promoted.ll:1": "riscv-isel", "test/global-isel.ll:1": "irtranslator",
	}
	for unit, pass := range expectedPasses {
		w.finding(result, finding.Finding{Level: finding.Fail, Unit: unit, Pass: pass})
	}
}
