package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

func TestPlantedLossIsChargedToItsPass(t *testing.T) {
	t.Parallel()
	for point, pass := range map[string]string{"start": "PlantedPass", "scc": "PlantedSCCPass", "loop": "PlantedLoopPass", "last": "PlantedPass"} {
		t.Run(point, func(t *testing.T) {
			w := newWorkspace(t, "loops.c", loops)
			result := w.check(1, "clang-19", testkit.Planted(t, "erase:"+point+":scale:sample")+lessInlining, "loops.c")
			if f := w.finding(result, finding.Finding{Level: finding.Fail, Function: "scale", Variable: "sample", Pass: pass, Origin: finding.Introduced}); f.SameCode {
				t.Error("the harmless change should have altered the code")
			}
		})
	}
}

func TestPassOnBothSidesIsReplayed(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	idle := testkit.Planted(t, "idle:scalar")
	w.finding(w.check(1, idle, testkit.Planted(t, "erase:scalar:scale:sample")+lessInlining, "loops.c"),
		finding.Finding{Level: finding.Fail, Variable: "sample", Pass: "PlantedPass", Origin: finding.Introduced})
	w.finding(w.check(1, idle, testkit.Planted(t, "unline:scalar:scale:2")+lessInlining, "loops.c"),
		finding.Finding{Level: finding.Fail, Rule: "location-dropped", Function: "scale", Pass: "PlantedPass", Origin: finding.Introduced})
}

// Out of line, scale has no register to spare for sample.
func TestOldWeaknessIsANote(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	exposed := w.finding(w.check(0, "clang-19", "clang-19"+lessInlining, "loops.c"), finding.Finding{Level: finding.Note, Variable: "sample", Origin: finding.Exposed})
	w.contains(exposed.Context, "scale is no longer inlined into twice")
}

func TestOneBugIsOneEntry(t *testing.T) {
	var source strings.Builder
	source.WriteString("int next(void); void show(int);\n")
	for _, letter := range "abcdefghijkl" {
		source.WriteString("void get_" + string(letter) + "(void) {\n int value = next();\n show(value);\n}\n")
	}
	w := newWorkspace(t, "a.c", source.String())
	report := w.digate(1, "check", "--base", "clang-19", "--head", testkit.Planted(t, "kill:last:get_:value"), "a.c")
	if w.contains(report, "variable lost in PlantedPass ×12"); strings.Count(report, "\nfail ") != 1 {
		t.Errorf("want one cause:\n%s", report)
	}
}

func TestSuggestedWaiverAcceptsTheFinding(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	w.digate(1, "check", "--base", "clang-19", "--head", testkit.Planted(t, "kill:last:scale:sample"), "--format", "json", "-o", "result.json", "loops.c")
	_, lines, _ := strings.Cut(w.digate(1, "report", "result.json", "--format", "markdown"), "```yaml\n")
	lines, _, _ = strings.Cut(lines, "```")
	w.write("as-is.yml", "version: 1\n"+lines)
	w.contains(w.digate(2, "report", "result.json", "--config", "as-is.yml"), "reason")
	w.write("waived.yml", "version: 1\n"+strings.Replace(lines, `""`, "the value was wrong", 1))
	w.contains(w.digate(0, "report", "result.json", "--config", "waived.yml"), "waived: the value was wrong", "sample in scale")
}

func TestSuggestedWaiverAcceptsNoOtherLoss(t *testing.T) {
	w := newWorkspace(t, "a.c", "int next(void); void show(int);\n"+
		"void first(void) {\n int value = next();\n show(value);\n}\nvoid second(void) {\n int value = next();\n show(value);\n}\n")
	check := func(status int, function string, more ...string) string {
		return w.digate(status, append([]string{"check", "--base", "clang-19", "--head", testkit.Planted(t, "kill:last:"+function+":value"), "a.c"}, more...)...)
	}
	_, lines, _ := strings.Cut(check(1, "first", "--format", "markdown"), "```yaml\n")
	lines, _, _ = strings.Cut(lines, "```")
	w.write("waived.yml", "version: 1\n"+strings.Replace(lines, `""`, "the value was wrong", 1))
	check(1, "second", "--format", "json", "-o", "result.json")
	w.contains(w.digate(1, "report", "result.json", "--config", "waived.yml"), "value in second", "unused waiver")
}

const truetype = "#define STB_TRUETYPE_IMPLEMENTATION\n#define STBTT_STATIC\n#include <stb/stb_truetype.h>\n"

func TestOneMoreRunOfAPassIsNoRegression(t *testing.T) {
	w := newWorkspace(t, "a.c", truetype+"void *volatile keep[] = {stbtt__v_prefilter, stbtt__h_prefilter, stbtt_FindGlyphIndex};\n")
	if result := w.check(0, "clang-19", testkit.Planted(t, "idle:licm"), "a.c"); result.Changed == 0 {
		t.Error("the extra runs should have altered the code")
	}
}

func TestRenamedPassIsNoRegression(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	if result := w.check(0, testkit.Planted(t, "unline:scalar:scale:2"), testkit.Planted(t, "unline:renamed:scale:2")+lessInlining, "loops.c"); result.Changed == 0 {
		t.Error("the harmless change should have altered the code")
	}
}

func TestBugAmongHundredsOfHarmlessLosses(t *testing.T) {
	var source strings.Builder
	for i := range 200 {
		source.WriteString(strings.NewReplacer("scale", fmt.Sprint("scale", i, "_"), "twice", fmt.Sprint("twice", i)).Replace(loops))
	}
	w := newWorkspace(t, "a.c", source.String())
	result := w.check(1, "clang-19", testkit.Planted(t, "erase:scalar:scale77_:sample")+lessInlining, "a.c")
	for _, f := range result.Findings {
		if f.Level == finding.Fail && (f.Function != "scale77_" || f.Pass != "PlantedPass") {
			t.Errorf("%s in %s fails, in %s", f.Variable, f.Function, f.Pass)
		}
	}
	if result.Balance.Worse < 200 {
		t.Errorf("only %d variables are worse", result.Balance.Worse)
	}
}

func TestCacheNoticesEveryInput(t *testing.T) {
	w := newWorkspace(t, "a.c", "#include \"body.h\"\n", "late/body.h", "int one(void) { return 1; }\n",
		"cc", "#!/bin/sh\nexec clang-19 -Iearly -Ilate \"$@\"\n")
	args := []string{"./cc", "./cc -fpass-plugin=./plant.so", "a.c"}
	w.shell("cp " + testkit.Plugin(t) + " plant.so")
	variables := func() float64 { return *w.delta(w.check(0, args[0], args[1], args[2]), "coverage.variables", "").Head }
	if got := variables(); got != 0 {
		t.Fatalf("%v variables", got)
	}
	w.write("late/body.h", "int one(int a) { return a; }\n")
	if got := variables(); got != 1 {
		t.Errorf("after editing a header: %v variables", got)
	}
	w.write("early/body.h", "int one(int a, int b) { return a + b; }\n")
	if got := variables(); got != 2 {
		t.Errorf("after shadowing a header: %v variables", got)
	}
	w.write("plant.so", "no longer a plugin")
	w.finding(w.check(1, args[0], args[1], args[2]), finding.Finding{Rule: "compiler-crash"})
}

func TestLossOfAVariableAloneSkipsThePasses(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	w.contains(w.digate(1, "check", "--base", "clang-19", "--head", testkit.Planted(t, "kill:last:scale:sample"), "loops.c"),
		"sample lost in PlantedPass", "Skipped where the sides agree: codegen, passes.")
}

func TestNothingMeasuredIsNoPass(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "broken.c", "int f( {\n")
	w.contains(w.digate(3, "check", "--base", "clang-19", "--head", "no-such-cc", "loops.c"), "no-such-cc")
	w.contains(w.digate(3, "check", "--base", "clang-19", "--head", "clang-16", "broken.c"), "nothing was measured", "broken.c")
	w.write("stripping-cc", "#!/bin/sh\nclang-19 \"$@\" || exit\nfor word; do case $word in *.o) strip -g \"$word\";; esac; done\n")
	if result := w.check(3, "clang-19", "./stripping-cc", "loops.c"); !strings.Contains(strings.Join(result.Unmet, ""), "in head for loops.c: the object: no DWARF") {
		t.Errorf("reasons: %q", result.Unmet)
	}
}

func TestVariableWithNoLineIsTraced(t *testing.T) {
	w := newWorkspace(t, "a.cpp", "void show(int);\nstruct Box {\n  int n;\n  void open();\n};\nvoid Box::open() {\n  show(n);\n  show(n + 1);\n}\n")
	w.finding(w.check(1, "clang-19", testkit.Planted(t, "kill:last:open:this")+lessInlining, "a.cpp"),
		finding.Finding{Variable: "this", Function: "Box::open()", Pass: "PlantedPass", Origin: finding.Introduced})
}

// The option makes simplifycfg fold a branch that the back end then puts back.
func TestSameCodeByWayOfOtherCodeIsNoRegression(t *testing.T) {
	w := newWorkspace(t, "a.c", truetype+
		"int same(const char *a, int n, const char *b, int m) { return stbtt_CompareUTF8toUTF16_bigendian(a, n, b, m); }\n")
	result := w.check(0, "clang-19", "clang-19 -mllvm -phi-node-folding-threshold=4", "a.c")
	if f := w.finding(result, finding.Finding{Variable: "len2", Origin: finding.Exposed}); !f.SameCode || result.Verdict != gate.Passed {
		t.Errorf("%s, in the same code: %t", result.Verdict, f.SameCode)
	}
}

func TestVariableWithNoStopIsTraced(t *testing.T) {
	w := newWorkspace(t, "a.c", `void show(int);
static void inner(int n) {
  show(n);
  show(n + 1);
}
static void wrapper(int n, int held) { inner(n); }
void outer(int n) {
  wrapper(n, 7);
  show(0);
}
`)
	w.finding(w.check(1, "clang-19", testkit.Planted(t, "erase:start:wrapper:held"), "a.c"), finding.Finding{Variable: "held", Pass: "PlantedPass"})
}

// The tuning reorders two instructions, and a later scheduler puts them back.
func TestSameCodeUnderOtherTuningIsNoRegression(t *testing.T) {
	w := newWorkspace(t, "a.c", "#define XXH_INLINE_ALL\n#include <xxhash.h>\n"+
		"void (*volatile keep)(XXH128_canonical_t *, XXH128_hash_t) = XXH128_canonicalFromHash;\n")
	w.finding(w.check(0, "clang-19", "clang-19 -mtune=znver2", "a.c"), finding.Finding{Variable: "hash", Origin: finding.Exposed})
}
