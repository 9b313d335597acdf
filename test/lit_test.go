package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus/lit"
)

const (
	llvmBin   = "/usr/lib/llvm-22/bin"
	stableOpt = llvmBin + "/opt"

	// deadCode has a value that dce deletes, and salvages as an expression with DW_OP_plus.
	deadCode = `define i32 @unused_sum(i32 %x) {
  %dead = add i32 %x, 5
  ret i32 %x
}
`
	dceTest      = "; RUN: opt -passes=dce -S %s\n" + deadCode
	otherTest    = "; RUN: opt -passes=lower-expect -S %s\n" + deadCode
	dropSalvaged = `sed -i '/DW_OP_plus/d' "$output"`
)

// writeFaultyOpt returns an opt that executes a shell script after each run of dce. The variable
// "output" is the path of the module that the run wrote.
func (w workspace) writeFaultyOpt(directory, script string) string {
	w.Helper()
	w.write(directory+"/opt", fmt.Sprintf(`#!/bin/bash
case " $* " in *" -passes=dce "*) ;; *) exec %[1]s "$@" ;; esac
output=$(sed -n 's/.* -o \([^ -][^ ]*\).*/\1/p' <<< "$*")
%[1]s "$@" || exit
[ -n "$output" ] || exit 0
%[2]s
`, stableOpt, script))
	if err := os.Symlink(llvmBin+"/llc", filepath.Join(w.dir, directory, "llc")); err != nil {
		w.Fatal(err)
	}
	return filepath.Join(w.dir, directory, "opt")
}

func TestLitInputIsPreparedWithoutAShell(t *testing.T) {
	tests := []string{
		"test/conditional.ll", "; RUN: %if x86-registered-target %{ opt -passes=dce -S %s %}\n" + deadCode,
		"test/directory.ll", "; RUN: split-file %s %t && cd %t && opt -passes=dce part.ll -o part.bc\n;--- part.ll\n" + deadCode,
		"test/sed.ll", "; RUN: sed 's/iXLen/i32/g' %s | opt -passes=dce -o %s.out\n" + strings.ReplaceAll(deadCode, "i32", "iXLen"),
	}
	w := newWorkspace(t, tests...)
	result := w.check(1, stableOpt, w.writeFaultyOpt("head", dropSalvaged), "--lit", "test")
	for test := range slices.Chunk(tests, 2) {
		w.finding(result, finding.Finding{Level: finding.Fail, Rule: "variable-lost", Unit: test[0] + ":1", Variable: "%dead"})
	}
	if files := w.shell("ls test"); files != "conditional.ll\ndirectory.ll\nsed.ll\n" {
		t.Errorf("the directory of the tests contains:\n%s", files)
	}
}

func TestLitCrashAfterWritingOutputFails(t *testing.T) {
	w := newWorkspace(t, "a.ll", dceTest)
	result := w.check(1, stableOpt, w.writeFaultyOpt("head", "kill -ABRT $$"), "--lit", "a.ll")
	w.finding(result, finding.Finding{Level: finding.Fail, Rule: "compiler-crash", Unit: "a.ll:1"})
}

func TestLitUnreadableOutputCannotBeCompared(t *testing.T) {
	for name, script := range map[string]string{
		"missing":        `rm "$output"`,
		"empty":          `: > "$output"`,
		"text":           `echo hello > "$output"`,
		"header only":    `sed -i '3,$d' "$output"`,
		"unknown syntax": `sed -i 's/^define /function /' "$output"`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, "test/a.ll", dceTest, "test/b.ll", otherTest)
			result := w.check(3, stableOpt, w.writeFaultyOpt("head", script), "--lit", "test")
			w.contains(strings.Join(result.Unmet, "\n"), "test/a.ll:1: its output is not a module")
		})
	}
}

func TestLitTimeoutIsProportionalToBase(t *testing.T) {
	w := newWorkspace(t, "test/a.ll", dceTest, "test/b.ll", otherTest)
	result := w.check(1, stableOpt, w.writeFaultyOpt("head", "exec sleep 300"), "--lit", "test")
	w.contains(w.finding(result, finding.Finding{Rule: "compiler-crash", Unit: "test/a.ll:1"}).Message, "was stopped after")
}

func TestLitTimeoutGrowsWithASlowBase(t *testing.T) {
	w := newWorkspace(t, "a.ll", dceTest)
	if result := w.check(0, w.writeFaultyOpt("base", "sleep 1"), w.writeFaultyOpt("head", "sleep 10.5"), "--lit", "a.ll"); result.Units != 1 {
		t.Errorf("%d runs were compared, expected 1", result.Units)
	}
}

func TestLitRunsAndFunctionsAddUp(t *testing.T) {
	const script = `; RUN: opt -passes=dce %s -o %t
; RUN: opt -passes=dce -S < %s | FileCheck %s
; RUN: llc -mtriple=x86_64 %s
; RUN: llvm-dis %t
; RUN: not opt -passes=no-such-pass %s
; RUN: opt -passes=verify %s
; RUN: %python generate.py | llc
; RUN: %if no-such-feature %{ llc %s %}
; RUN: opt -passes=no-such-pass %s
; RUN: opt -passes=strip %s
`
	const borrowed = "define available_externally i32 @borrowed(i32 %x) {\n  ret i32 %x\n}\n"
	w := newWorkspace(t, "a.ll", script+deadCode+borrowed)
	result := w.check(0, stableOpt, w.writeFaultyOpt("head", ""), "--lit", "a.ll")
	reasonByUnit := map[string]string{}
	accountedCount := result.Units
	for _, gap := range result.Gaps {
		if gap.Measurement == "lit" {
			reasonByUnit[gap.Unit] = gap.Reason
			accountedCount += gap.Units
		}
	}
	if lineCount := strings.Count(script, "RUN:"); result.Units != 2 || accountedCount != lineCount {
		t.Errorf("%d runs are compared and %d accounted for, expected 2 and %d", result.Units, accountedCount, lineCount)
	}
	for line, expected := range map[int]lit.Reason{
		2: lit.Duplicate, 4: lit.NoTool, 5: lit.ExpectsFailure, 6: lit.NoTransform, 7: lit.GeneratedInput, 8: lit.MissingFeature,
		9: "the tool fails on it on both sides", 10: "its output has no debug info",
	} {
		if actual := reasonByUnit[fmt.Sprint("a.ll:", line)]; actual != string(expected) {
			t.Errorf("line %d has the reason %q, expected %q", line, actual, expected)
		}
	}
	// Four runs are executed on two functions each, and llc emits no code for @borrowed.
	if functions := result.Functions; functions.Compared != 3 || functions.Total() != 8 {
		t.Errorf("functions = %+v, expected 3 compared of 8", functions)
	}
}

// newLitRepository commits a project whose build writes the active groups to the file "groups".
func newLitRepository(t *testing.T) workspace {
	w := newWorkspace(t, "test/Transforms/a.ll", dceTest, "test/AArch64/a.ll", otherTest, ".gitignore", "groups\n",
		"test/Transforms/AArch64/lit.local.cfg", "if not \"AArch64\" in config.root.targets:\n    config.unsupported = True\n",
		".digate.yml", `version: 1
build: {run: 'echo $DIGATE_GROUPS > groups; mkdir -p out; cp `+stableOpt+` `+llvmBin+`/llc out', cc: out/opt}
corpus:
  - {name: Transforms, lit: test/Transforms, when: "lib/**"}
  - {name: AArch64, lit: test/AArch64, when: "lib/AArch64/**"}
`)
	w.shell("echo out >> .gitignore; git init -qb main; " + commitAll)
	return w
}

func TestChangedLitTestActivatesItsGroupAndTargets(t *testing.T) {
	for _, c := range []struct{ file, text, expectedGroups string }{
		{"test/Transforms/new.ll", dceTest, "Transforms\n"},
		{"test/Transforms/AArch64/new.ll", dceTest, "Transforms AArch64\n"},
		{"test/Transforms/conditional.ll", "; RUN: %if aarch64-registered-target %{ opt -passes=dce %s %}\n" + deadCode, "Transforms AArch64\n"},
	} {
		t.Run(c.file, func(t *testing.T) {
			w := newLitRepository(t)
			w.write(c.file, c.text)
			w.shell("git add -A")
			if result := w.result(0, "check"); result.Verdict != gate.Passed || w.read("groups") != c.expectedGroups {
				t.Errorf("verdict %s with groups %q, expected a pass with %q", result.Verdict, w.read("groups"), c.expectedGroups)
			}
		})
	}
}

func TestChangedLitTestWhoseMachineCodeDiffersWarns(t *testing.T) {
	w := newLitRepository(t)
	w.write("test/Transforms/new.ll", "; RUN: llc -mtriple=x86_64 %s\n"+callingCode)
	w.shell("git add -A")
	result := w.result(0, "check", "--head", llvmBin+"/llc -frame-pointer=all")
	w.contains(w.finding(result, finding.Finding{Level: finding.Warn, Rule: "test-not-measured"}).Message, "its machine code differs")
}

func TestChangedLitTestThatIsNotMeasuredWarns(t *testing.T) {
	w := newLitRepository(t)
	w.write("test/Transforms/old.ll", "; RUN: %python generate.py | opt -passes=dce\n")
	w.shell(commitAll)
	w.write("test/Transforms/new.ll", "; RUN: %python generate.py | opt -passes=dce\n; RUN: not opt -passes=no-such-pass %s\n; RUN: FileCheck %s\n")
	w.shell("git add -A")
	result := w.result(0, "check")
	w.finding(result, finding.Finding{Level: finding.Warn, Rule: "test-not-measured", Unit: "test/Transforms/new.ll:1"})
	if result.Verdict != gate.Warned || len(result.Findings) != 1 {
		t.Errorf("verdict %s with %d findings, expected one warning", result.Verdict, len(result.Findings))
	}
}
