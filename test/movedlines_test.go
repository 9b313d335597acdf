package test

import (
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

func TestMovedLinesAreTheSameLines(t *testing.T) {
	source := "int counter = 1;\n" + loops + `
int apply(int seed) {
  static int calls;
  auto step = [&](int by) {
    int sum = next(seed + by);
    show(sum);
    return sum + calls++;
  };
  show(step(1));
  return step(2);
}
`
	w := newWorkspace(t, "base/x.h", source, "top/x.h", "// A comment.\n"+source, "spaced/x.h", strings.ReplaceAll(source, ";\n", ";\n\n"),
		"tail/x.h", strings.Replace(source, "  return step(2)", "\n  return step(2)", 1), "x.cpp", "#include <x.h>\n")
	for _, compiler := range []string{"clang-19", "clang-19 -gdwarf-4", "gcc"} {
		w.shell("for d in base top spaced tail; do " + compiler + " -O2 -g -I$d -c x.cpp -o $d.o; done")
		for _, edited := range []string{"top.o", "spaced.o", "tail.o"} {
			if result := w.result(0, "diff", "base.o", edited); len(result.Findings) > 0 || result.Better > 0 {
				t.Errorf("%s, %s: %d better, %+v", compiler, edited, result.Better, result.Findings)
			}
		}
	}
	result := w.check(1, "clang-19 -Ibase", testkit.Planted(t, "kill:last:scale:sample")+" -Ispaced", "x.cpp")
	if lost := w.finding(result, finding.Finding{Rule: "variable-lost", Variable: "sample"}); lost.Line != 12 || len(result.Findings) != 1 {
		t.Errorf("%+v", result.Findings)
	}
}
