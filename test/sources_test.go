package test

import (
	"strings"
	"testing"

	"github.com/digate/digate/finding"
)

func TestShiftedLinesFailWithoutChecksums(t *testing.T) {
	w := newWorkspace(t, "loops.c", "#line FIRST_LINE\n"+loops)
	for _, compiler := range []string{"gcc", "clang-19 -gdwarf-4"} {
		// Head gives every row and declaration the next line's number, from the same text.
		result := w.check(1, compiler+" -DFIRST_LINE=2", compiler+" -DFIRST_LINE=3", "loops.c")
		w.finding(result, finding.Finding{Rule: "stop-lost", Level: finding.Fail})
	}
}

func TestDiffReportsAssumedEdit(t *testing.T) {
	w := newWorkspace(t, "base/a.c", loops, "head/a.c", "\n"+loops)
	w.shell("for side in base head; do (cd $side; gcc -O2 -g -c a.c -o ../$side.o); done")
	w.contains(strings.Join(w.result(0, "diff", "base.o", "head.o").Notices, "\n"), "no checksum")
}

func TestSourceLocationsInStringsAreNoCodeChange(t *testing.T) {
	const source = "int parse(int *value);\nint run(void) {\n  int value = 0;\n#pragma omp barrier\n  return parse(&value) + value;\n}\n"
	w := newWorkspace(t, "a.c", source)
	for _, flags := range []string{"-fsanitize=address", "-fsanitize=address --target=x86_64-pc-windows-msvc -gdwarf", "-fopenmp"} {
		outcome := w.result(0, "check", "--base", "clang-22 "+flags, "--head", "clang-22 "+flags, "--full", "a.c", "--", "-O0")
		if changed := *w.delta(outcome, "codegen.functions_changed_by_debug", "").Head; changed != 0 {
			t.Errorf("%s: -g changes %v functions", flags, changed)
		}
	}
}

func TestAuditReportsUnreadObjectFormat(t *testing.T) {
	w := newWorkspace(t, "a.c", "int identity(int x) { return x; }\n")
	w.contains(w.digate(0, "audit", "--compiler", "clang-22", "a.c", "--", "-gcodeview", "--target=x86_64-pc-windows-msvc"), "Not measured", "CodeView")
}
