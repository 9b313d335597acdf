package test

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// linkTimeOnly is a change to LLVM's source in a pass that runs only at link time.
var linkTimeOnly = testkit.Edit{
	File: "Transforms/IPO/LowerTypeTests.cpp", After: "LowerTypeTestsPass::run(Module &M,\n", Insert: `
    for (Function &F : M)
      for (BasicBlock &Block : F) for (Instruction &I : Block)
        for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
          if (Record.getVariable()->getName() == "factor")
            Record.setKillLocation();`,
}

func TestLossAtLinkTimeNamesItsPass(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "next.c", "int next(int i) {\n  static volatile int seed;\n  return seed + i;\n}\n")
	base, head := testkit.Variant(t), testkit.Variant(t, linkTimeOnly)
	if result := w.check(0, base, head, "loops.c", "next.c"); result.Changed > 0 {
		t.Fatal("the change shows without link-time optimisation")
	}
	for _, mode := range []string{"-flto=thin", "-flto=full"} {
		w.finding(w.check(1, base, head, "loops.c", "next.c", "--", mode), finding.Finding{Level: finding.Fail, Variable: "factor", Pass: "lowertypetests"})
	}
	if result := w.check(0, base, base+" -DUNUSED", "loops.c", "next.c", "--", "-flto=thin"); result.Verdict != gate.Passed || result.Units != 1 {
		t.Errorf("against itself: %s in %d units", result.Verdict, result.Units)
	}
}
