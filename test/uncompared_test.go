package test

import (
	"os"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// cursorSource has a variable, cursor, that clang 22 keeps and clang 19 loses.
func cursorSource(t *testing.T) string {
	text, err := os.ReadFile(testkit.Path("testdata", "cases", "licm-address-split", "input.c"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var cursorLost = finding.Finding{Rule: "variable-lost", Variable: "cursor"}

func TestSmallTargetsGetAVerdict(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	for _, target := range []string{"avr", "hexagon", "msp430", "lanai", "m68k", "ve"} {
		flags := " -O2 -g -c loops.c --target=" + target
		w.shell("clang-19 -o base.o" + flags + ";" + testkit.Planted(t, "kill:last:scale:sample") + " -o head.o" + flags)
		w.finding(w.result(1, "diff", "base.o", "head.o"), finding.Finding{Rule: "variable-lost", Variable: "sample"})
	}
}

func TestComparingNothingIsNoPass(t *testing.T) {
	w := newWorkspace(t, "a.c", cursorSource(t), "loops.c", loops, "empty.c", "", "declarations.ll", "declare void @f()\n")
	for flag, cause := range map[string]string{
		"--target=x86_64-windows-msvc": "CodeView", "--target=powerpc-ibm-aix": "not an ELF", "-g0": "-g0", "-gline-tables-only": "line tables only",
	} {
		w.contains(w.digate(3, "check", "--base", "clang-22", "--head", "clang-19", "a.c", "--", flag), cause)
	}
	w.digate(3, "check", "--base", "gcc", "--head", "gcc -fno-inline", "a.c", "--", "-g0")
	w.digate(3, "check", "--base", "clang-19", "--head", "clang-19", "declarations.ll")
	w.shell("clang-19 -O2 -g -c a.c loops.c empty.c")
	for _, pair := range [][]string{{"a.o", "loops.o"}, {"a.o", "empty.o"}, {"empty.o", "a.o"}, {"empty.o", "empty.o"}} {
		w.digate(3, "diff", pair[0], pair[1])
	}
	w.contains(w.digate(0, "check", "--base", "gcc", "--head", "gcc -fno-inline", "a.c", "--", "-g1"), "Only lines were compared")
}

func TestAFileThatDropsOutIsAWarning(t *testing.T) {
	w := newWorkspace(t, "a.c", cursorSource(t), "broken.c", "int f(", "empty.c", "", "hidden.c", "__attribute__((nodebug)) int f(int a) { return a; }")
	for file, want := range map[string]gate.Verdict{"broken.c": gate.Warned, "hidden.c": gate.Warned, "empty.c": gate.Passed} {
		if result := w.check(0, "clang-19", "clang-19", "a.c", file); result.Verdict != want || result.Units != 1 {
			t.Errorf("with %s: %s, of %d files", file, result.Verdict, result.Units)
		}
	}
}

func TestALostFunctionFailsWhateverElseChanged(t *testing.T) {
	w := newWorkspace(t, "f.c", `int next(int);
EMITTED int emitted(int a) { return next(a) + 1; }
TINY static int tiny(int a) { return a * 3 + 1; }
INLINED static int inlined(int a) {
  int first = next(a);
  int second = next(first + a);
  return next(first * second);
}
int caller(int a) { return next(inlined(tiny(a))) + 1; }
int optional(int a) { return ENABLED ? inlined(a) : 0; }
`)
	const plain = "clang-22 -DEMITTED= -DTINY= -DINLINED= -DENABLED=0"
	marked := func(function string) string {
		macro := "-D" + strings.ToUpper(function) + "="
		return strings.Replace(plain, macro, "'"+macro+"__attribute__((nodebug))'", 1) + " -fno-omit-frame-pointer"
	}
	for _, function := range []string{"emitted", "tiny", "inlined"} {
		w.finding(w.check(1, plain, marked(function), "f.c"), finding.Finding{Rule: "function-lost", Function: function})
	}
	w.finding(w.check(1, plain, marked("inlined")+" -fno-inline", "f.c"), finding.Finding{Rule: "function-lost", Function: "inlined"})

	// Objects come with no remarks.
	w.shell(plain + " -O2 -g -c f.c -o base.o;" + marked("inlined") + " -O2 -g -c f.c -o head.o")
	w.finding(w.result(1, "diff", "base.o", "head.o"), finding.Finding{Rule: "function-lost", Function: "inlined"})

	w.shell("sed -i /caller/d f.c")
	for _, head := range []string{plain, strings.Replace(plain, "=0", "=1", 1) + " -fno-inline"} {
		if output := w.digate(0, "check", "--format", "json", "--base", strings.Replace(plain, "=0", "=1", 1), "--head", head, "f.c"); strings.Contains(output, "function-lost") {
			t.Errorf("%s:\n%s", head, output)
		}
	}
}

func TestAnInlinedFunctionThatFoldsAwayIsNotLost(t *testing.T) {
	w := newWorkspace(t, "f.c", "static int scale(int a, int by) { return a * by; }\nint f(int a) { return scale(a, BY); }\n")
	for _, clang := range []string{"clang-14", "clang-19", "clang-22"} {
		w.check(0, clang+" -DBY=77", clang+" -DBY=0", "f.c")
	}
}
