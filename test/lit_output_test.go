package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

func TestLitMeasuresWhatDebugifyCannot(t *testing.T) {
	const scalable = "define <vscale x 4 x i32> @pass(<vscale x 4 x i32> %v) {\n  %twice = add <vscale x 4 x i32> %v, %v\n  ret <vscale x 4 x i32> %twice\n}\n"
	tests := map[string]string{
		"test/scalable.ll": dceTest + scalable,
		"test/linkonce.ll": strings.Replace(dceTest, "define", "define linkonce_odr", 1),
		"test/weak.ll":     strings.Replace(dceTest, "define", "define weak", 1),
		"test/body.ll":     strings.Replace(dceTest, "{\n", "{\nbody: ; not MIR\n", 1),
	}
	w := newWorkspace(t)
	for name, text := range tests {
		w.write(name, text)
	}
	result := w.check(1, stableOpt, w.writeFaultyOpt("head", dropSalvaged), "--lit", "test")
	for name := range tests {
		w.finding(result, finding.Finding{Level: finding.Fail, Unit: name + ":1", Variable: "%dead"})
	}
}

// writeFaultyLLC returns an llc that is a shell script, in which "llc" is the real one.
func (w workspace) writeFaultyLLC(directory, script string) string {
	w.Helper()
	w.write(directory+"/llc", "#!/bin/bash\nPATH="+llvmBin+":$PATH\n[ \"$1\" != --version ] || exec llc \"$@\"\n"+script+"\n")
	if err := os.Symlink(stableOpt, filepath.Join(w.dir, directory, "opt")); err != nil {
		w.Fatal(err)
	}
	return filepath.Join(w.dir, directory, "llc")
}

const callingCode = `declare void @show(i32)
define void @scale(i32 %x) {
  %product = mul i32 %x, 7
  call void @show(i32 %product)
  ret void
}
`

func TestLitJudgesEveryKindOfLLCOutput(t *testing.T) {
	const codeViewFlag = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"CodeView\", i32 1}\n"
	const invalidAssembly = "module asm \"not an instruction\"\n"
	tests := map[string]string{
		"test/elf.ll":      "; RUN: llc -mtriple=x86_64 %s\n" + callingCode,
		"test/split.ll":    "; RUN: llc -mtriple=x86_64 -split-dwarf-file=absent.dwo %s\n" + callingCode,
		"test/codeview.ll": "; RUN: llc -mtriple=x86_64-windows-msvc %s\n" + callingCode + codeViewFlag,
		"test/stop.ll":     "; RUN: llc -mtriple=x86_64 -stop-after=finalize-isel %s\n" + callingCode,
		"test/nvptx.ll":    "; RUN: llc -mtriple=nvptx64 %s\n" + callingCode,
		"test/xcoff.ll":    "; RUN: llc -mtriple=powerpc64-ibm-aix %s\n" + callingCode,
		"test/assembly.ll": "; RUN: llc -mtriple=x86_64 -no-integrated-as %s\n" + invalidAssembly + callingCode,
	}
	w := newWorkspace(t)
	for name, text := range tests {
		w.write(name, text)
	}
	// Comparing snapshots does not trace the losses, which is not what this test is about.
	w.digate(0, "measure", "--compiler", stableOpt, "--lit", "test", "-o", "base.snapshot")
	w.digate(0, "measure", "--compiler", w.writeFaultyLLC("head", `sed '/dbg_value(i32 %product/d' | llc "$@"`), "--lit", "test", "-o", "head.snapshot")
	result := w.result(1, "diff", "base.snapshot", "head.snapshot")
	for name := range tests {
		w.finding(result, finding.Finding{Level: finding.Fail, Unit: name + ":1", Variable: "%product"})
	}
}

func TestLitMachineIRDoesNotHideAFaultInEmission(t *testing.T) {
	w := newWorkspace(t, "test/a.ll", "; RUN: llc -mtriple=x86_64 %s\n"+callingCode, "test/b.ll", otherTest)
	const ifEmitting = `[[ $* == *-filetype=obj* ]] || exec llc "$@"` + "\n"
	rejecting := w.writeFaultyLLC("rejecting", ifEmitting+"echo error: no encoding >&2; exit 1")
	w.contains(w.finding(w.check(1, stableOpt, rejecting, "--lit", "test"), finding.Finding{Rule: "compiler-crash"}).Message, "no encoding")
	empty := w.writeFaultyLLC("empty", ifEmitting+": > output")
	w.contains(strings.Join(w.check(3, stableOpt, empty, "--lit", "test").Unmet, "\n"), "its object cannot be read")
}

func TestInstrumentPrintsValidIR(t *testing.T) {
	w := newWorkspace(t, "a.ll", dceTest)
	output := w.shell(testkit.Binary(t) + " instrument a.ll | " + stableOpt + " -passes=dce -S")
	w.contains(output, "DW_OP_plus_uconst, 5", `name: "%dead"`, "line: 3")
	w.contains(w.digate(2, "instrument", "absent.ll"), "absent.ll")
}

func TestLitOutputDoesNotDependOnTheProcess(t *testing.T) {
	const unreachableMetadata = `# RUN: llc -mtriple=x86_64 -run-pass=machine-cp %s
--- |
  define void @f() {
    ret void
  }
  !llvm.dbg.cu = !{!0}
  !llvm.module.flags = !{!2}
  !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
  !1 = !DIFile(filename: "f.c", directory: "")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "f", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
...
---
name: f
body: |
  bb.0:
    RET 0, debug-location !DILocation(line: 2, scope: !3)
...
`
	w := newWorkspace(t, "test/gcov.ll", "; RUN: opt -passes=insert-gcov-profiling %s\n"+deadCode, "test/metadata.mir", unreachableMetadata)
	if result := w.check(0, stableOpt, w.writeFaultyOpt("head", ""), "--lit", "test"); result.Units != 2 || result.Changed != 0 {
		t.Errorf("%d runs were compared and %d changed, expected 2 and 0", result.Units, result.Changed)
	}
}

func TestUnrepeatableLitRunIsNotCountedAsChanged(t *testing.T) {
	w := newWorkspace(t, "a.ll", dceTest)
	const appendProcessID = `echo "; $$" >> "$output"`
	result := w.check(0, w.writeFaultyOpt("base", appendProcessID), w.writeFaultyOpt("head", appendProcessID), "--lit", "a.ll")
	w.contains(strings.Join(result.Notices, "\n"), "a.ll:1 is not counted as changed")
	repeatable := w.check(0, stableOpt, w.writeFaultyOpt("repeatable", `echo "; 1" >> "$output"`), "--lit", "a.ll")
	if result.Changed != 0 || repeatable.Changed != 1 {
		t.Errorf("%d unrepeatable and %d repeatable runs are changed, expected 0 and 1", result.Changed, repeatable.Changed)
	}
}
