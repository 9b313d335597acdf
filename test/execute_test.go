package test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

func readProgram(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testkit.Path("testdata", "programs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// writeEditingGCC returns a GCC command whose assembler, in dir, first applies sedScript to its input.
func (w workspace) writeEditingGCC(dir, sedScript string) string {
	w.write(dir+"/as", "#!/bin/sh\nfor argument; do case $argument in *.s) sed -i '"+sedScript+"' \"$argument\";; esac; done\nexec /usr/bin/as \"$@\"\n")
	return "gcc -B" + w.dir + "/" + dir + "/"
}

// These scripts change the constant in the DWARF expression of one variable of two.c.
const (
	corruptEarly = `s/^\t.sleb128 37$/\t.sleb128 38/;`
	corruptLate  = `s/^\t.sleb128 51$/\t.sleb128 52/;`
)

func listRule(result gate.Result, rule string) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f finding.Finding) bool { return f.Rule != rule })
}

func isOfExecution(gap gate.Gap) bool { return gap.Measurement == "execution" }

func TestSourceUnderDirectoryNamedClangIsChecked(t *testing.T) {
	w := newWorkspace(t, "clang/test/two.c", readProgram(t, "two.c"))
	result := w.check(1, "gcc", w.writeEditingGCC("head", corruptLate), "--execute", "clang/test/two.c")
	w.finding(result, finding.Finding{Rule: "wrong-value", Level: finding.Fail, Variable: "late"})
}

func TestWrongValueInBaseExcusesNoOther(t *testing.T) {
	w := newWorkspace(t, "two.c", readProgram(t, "two.c"))
	base, head := w.writeEditingGCC("base", corruptEarly), w.writeEditingGCC("head", corruptEarly+corruptLate)
	result := w.check(1, base, head+" -fno-omit-frame-pointer", "--execute", "two.c")
	w.finding(result, finding.Finding{Rule: "wrong-value", Level: finding.Fail, Variable: "late"})
	if values := listRule(result, "wrong-value"); len(values) != 1 {
		t.Errorf("wrong values are %+v, expected only late", values)
	}
}

func TestUnreadableLocationIsWrongValue(t *testing.T) {
	w := newWorkspace(t, "two.c", readProgram(t, "two.c"))
	// With DW_OP_nop for DW_OP_stack_value, a variable's small value is taken for its address.
	head := w.writeEditingGCC("head", `s/^\t.byte\t0x9f$/\t.byte\t0x96/`)
	result := w.check(1, "gcc", head, "--execute", "two.c")
	w.contains(w.finding(result, finding.Finding{Rule: "wrong-value", Level: finding.Fail, Variable: "late"}).Message, "memory error", "53")
}

func TestValuesThatSourceDoesNotDetermineAreNotChecked(t *testing.T) {
	t.Parallel()
	for name, compiler := range map[string]string{"address.c": "clang-19", "longjmp.c": "gcc", "pointer_bytes.c": "gcc -O0"} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, name, readProgram(t, name))
			result := w.result(0, "audit", "--compiler", compiler, "--execute", name)
			if len(result.Findings) > 0 || slices.ContainsFunc(result.Gaps, isOfExecution) {
				t.Errorf("findings %+v, gaps %+v", result.Findings, result.Gaps)
			}
		})
	}
}

func TestCachedRunOfClockGivesNoWrongValue(t *testing.T) {
	w := newWorkspace(t, "clock.c", readProgram(t, "clock.c"))
	w.check(0, "clang-19", "clang-19 -fno-omit-frame-pointer", "--execute", "clock.c")
	w.shell("sleep 1")
	result := w.check(0, "clang-19", "clang-19 -fno-unroll-loops", "--execute", "clock.c")
	if result.Verdict != gate.Passed || len(listRule(result, "wrong-value")) > 0 || slices.ContainsFunc(result.Gaps, isOfExecution) {
		t.Errorf("verdict %s, findings %+v, gaps %+v", result.Verdict, result.Findings, result.Gaps)
	}
}

func TestLossWhereBaseWasCorrectIsNoFix(t *testing.T) {
	// Clang 19 shows status correctly before the loop that it deletes, and wrongly after it.
	w, c := loadCase(t, "deleted-loop-assignment")
	w.write(c.Input, strings.Replace(w.read(c.Input), "  for (", "  sink = 1;\n  for (", 1))
	result := w.check(1, "clang-19", testkit.Planted(t, "kill:last:scan:status"), c.Input)
	w.finding(result, finding.Finding{Rule: "wrong-fixed", Variable: "status"})
	w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Variable: "status"})
}
