//go:build unix

package workflow_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/textutil/escape"
)

const (
	passSource = "llvm/lib/Transforms/Scalar/DivRemPairs.cpp"
	newTest    = "llvm/test/Transforms/DivRemPairs/recompose.ll"
	// The pass turns this back into a remainder.
	recomposed = `; REQUIRES: x86-registered-target
; RUN: opt < %s -passes=div-rem-pairs -mtriple=x86_64-- -S | FileCheck %s
define i32 @column(i32 %total, i32 %width, ptr %row) {
  %rows = udiv i32 %total, %width
  store i32 %rows, ptr %row
  %whole = mul i32 %rows, %width
  %rest = sub i32 %total, %whole
  ret i32 %rest
}
`
)

// llvmProject is laid out like llvm-project. Its build compiles whatever its one source
// file differs by from Debian's. Careless is that file with one line deleted.
func llvmProject(t *testing.T) (sound files, careless string) {
	original := filepath.Join(testkit.LLVMSource(t), passSource)
	source, err := os.ReadFile(original)
	if err != nil {
		t.Fatal(err)
	}
	return files{
		passSource: string(source), "docs/index.md": "", ".gitignore": "out\nchange.patch\n",
		"llvm/test/Transforms/DCE/dead.ll": "; RUN: opt -passes=dce %s\ndefine void @f() {\n  %unused = add i32 1, 2\n  ret void\n}\n",
		".digate.yml": `version: 1
build:
  run: |
    test "$DIGATE_GROUPS" = Transforms
    diff -u --label a/` + passSource + ` --label b/` + passSource + ` ` + escape.Shell([]string{original, passSource}) + ` > change.patch || true
    export LLVM_LAB=` + escape.Shell([]string{filepath.Dir(testkit.LLVMSource(t))}) + `
    cp -a "$(` + escape.Shell([]string{testkit.Path("scripts", "llvm-variant")}) + ` "gitea-$(cksum < change.patch | tr ' ' -)" change.patch)" out
  cc: out/bin/opt
corpus:
  - {name: Transforms, lit: llvm/test/Transforms, when: "llvm/{lib,test}/**"}
  - {name: RISCV, lit: llvm/test/CodeGen/RISCV, when: "llvm/lib/Target/RISCV/**"}
thresholds:
  - {metric: lit.runs, group: RISCV, min: 1}
`}, strings.Replace(string(source), "RealRem->setDebugLoc(OrigRemInst->getDebugLoc());", "", 1)
}

// patchLLVM takes a pull request from a change to the docs, through a bug with and
// without a test that reaches it, to its fix.
func patchLLVM(t *testing.T, f giteaForge) {
	sound, careless := llvmProject(t)
	f.commit("main", sound)
	f.commit("topic", files{"docs/index.md": "Read on.\n"})
	f.gitea.AwaitPushes()
	f.call("ci", "POST", "pulls", `{"title":"t","head":"topic","base":"main"}`, nil)
	f.pullJob(1, f.repository, "topic").run().expect(0, "pass", "Not checked", "!Building")

	f.commit("topic", files{passSource: careless})
	f.pullJob(1, f.repository, "topic").run().expect(0, "pass", "Nothing exercised the change to DivRemPairs.cpp")

	broken := f.commit("topic", files{newTest: recomposed})
	f.gitea.AwaitPushes()
	f.pullJob(1, f.repository, "topic").run().expect(1, "fail", "!::warning")
	f.expectOnPull(broken, "failure", "`div-rem-pairs`", "`column`", "setDebugLoc", newTest, "!This change edits")
	var reviews []struct{ ID int }
	f.call("ci", "GET", "pulls/1/reviews", "", &reviews)
	if len(reviews) != 1 {
		t.Fatalf("%d reviews", len(reviews))
	}
	var remarks []struct{ Path, Body string }
	f.call("ci", "GET", "pulls/1/reviews/"+strconv.Itoa(reviews[0].ID)+"/comments", "", &remarks)
	if len(remarks) != 1 || remarks[0].Path != passSource {
		t.Errorf("the review has %+v", remarks)
	}

	fixed := f.commit("topic", files{passSource: sound[passSource]})
	f.pullJob(1, f.repository, "topic").run().expect(0, "pass")
	f.expectOnPull(fixed, "success", "No debug-info regression in 2 runs")
	if f.call("ci", "GET", "pulls/1/reviews", "", &reviews); len(reviews) > 0 {
		t.Error("the review outlives the bug")
	}
}
