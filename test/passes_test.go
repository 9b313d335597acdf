package test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// rows is a CSV table by its first column.
func (w workspace) rows(text string) map[string][]string {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		w.Fatal(err)
	}
	rows := map[string][]string{}
	for _, record := range records {
		rows[record[0]] = record
	}
	return rows
}

func TestPassCountsEqualOpts(t *testing.T) {
	t.Parallel()
	for _, version := range []int{14, 16, 19, 22} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			w := newWorkspace(t, "loops.c", loops)
			w.shell(fmt.Sprintf(`clang-%d -O2 -S -emit-llvm -Xclang -disable-llvm-passes loops.c
				opt-%[1]d -passes='default<O2>' -debugify-each -debugify-quiet -debugify-export=opt.csv -disable-output loops.ll`, version))
			ours := w.rows(w.digate(0, "passes", "--compiler", fmt.Sprint("clang-", version), "--format", "csv", "loops.c"))
			theirs := strings.Split(strings.TrimSpace(w.read("opt.csv")), "\n")
			for _, line := range theirs {
				fields := strings.Split(line, ",")
				class, want := strings.Join(fields[:len(fields)-4], ","), fields[len(fields)-4:]
				if got := ours[class]; got == nil || got[1] != want[0] || got[2] != want[1] || got[4] != want[3] {
					t.Errorf("%s: got %q, want %q", class, got, want)
				}
			}
			if len(theirs) < 40 || ours["LoopRotatePass"][6] != "loop" || ours["InlinerPass"][6] != "call-graph" || version >= 16 && ours["machine-sink"] == nil {
				t.Errorf("rows are missing: %v", ours)
			}
		})
	}
}

func TestValueRatioDividesByValues(t *testing.T) {
	// One of the two values, and three of the five instructions, go.
	w := newWorkspace(t, "a.ll", `define i32 @f(ptr %p) {
  br label %live
dead:
  %unused = load i32, ptr %p
  br label %live
live:
  %used = load i32, ptr %p
  ret i32 %used
}
`)
	row := w.rows(w.digate(0, "passes", "--compiler", "clang-19", "--passes", "simplifycfg", "--format", "csv", "a.ll"))["SimplifyCFGPass"]
	if want := []string{"1", "3", "5.000000e-01", "6.000000e-01"}; !slices.Equal(row[1:5], want) {
		t.Errorf("got %q, want %q", row, want)
	}
}

func TestLocationDroppedInALoopOrCallGraphPass(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	for point, pass := range map[string]string{"loop": "PlantedLoopPass", "scc": "PlantedSCCPass"} {
		w.finding(w.check(1, "clang-19", testkit.Planted(t, "unline:"+point+":scale:2"), "loops.c"),
			finding.Finding{Level: finding.Fail, Rule: "location-dropped", Function: "scale", Pass: pass})
	}
}

func TestLocationDroppedOnlyInATemplate(t *testing.T) {
	w := newWorkspace(t, "a.cpp", `void show(int);
template <typename T> T blend(T a, T b) {
  T mixed = a * b;
  show(mixed);
  return mixed ^ a;
}
int use(int a, int b) { return blend(a, b) + 1; }
`)
	w.finding(w.check(1, "clang-19", testkit.Planted(t, "unline:scalar:blend:2"), "a.cpp"),
		finding.Finding{Level: finding.Fail, Rule: "location-dropped", Function: "blend<int>", Pass: "PlantedPass"})
}

func TestShardedModuleIsMeasuredWhereItChanged(t *testing.T) {
	w := newWorkspace(t, "a.c", "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_ONLY_PNG\n#include <stb/stb_image.h>\n")
	result := w.check(1, "clang-19", testkit.Planted(t, "unline:scalar:stbi__zbuild_huffman:3"), "a.c")
	w.finding(result, finding.Finding{Level: finding.Fail, Rule: "location-dropped", Function: "stbi__zbuild_huffman", Pass: "PlantedPass"})
	for _, f := range result.Findings {
		if f.Function != "stbi__zbuild_huffman" {
			t.Errorf("stray finding: %+v", f)
		}
	}
	if !slices.ContainsFunc(result.Gaps, func(g gate.Gap) bool { return g.Measurement == "passes" && g.Status == "skipped" }) {
		t.Errorf("the report does not say what was skipped: %+v", result.Gaps)
	}
}

func TestUsersFlagsPickThePipeline(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	w.contains(w.digate(0, "passes", "--compiler", "clang-19", "--all", "--no-machine", "loops.c", "--", "-O3", "-fsanitize=address"), "\nasan ", "\nargpromotion ")
}

func TestDroppedVariablesAreCountedWhereLLVMCan(t *testing.T) {
	w := newWorkspace(t, "a.c", "int pick(int a, int b) {\n  if (a > 3) {\n    int wide = b * 7;\n    b = wide + 1;\n  }\n  return b;\n}\n")
	dropped := func(compiler string) string {
		return w.rows(w.digate(0, "passes", "--compiler", compiler, "--no-machine", "--format", "csv", "a.c"))["SimplifyCFGPass"][8]
	}
	if newer, older := dropped("clang-22"), dropped("clang-19"); newer == "" || older != "" {
		t.Errorf("22 gives %q and 19 gives %q", newer, older)
	}
}

// No tracking build is packaged, so an opt that reports no accidents stands in.
func TestTrackingBuildSetsDeliberateDropsApart(t *testing.T) {
	w := newWorkspace(t, "a.c", "int pick(int a, int b) {\n  if (a > 3)\n    b += 7;\n  return b;\n}\n", "bin/opt", `#!/bin/sh
case "$*" in *-verify-each-debuginfo-preserve*) exec cat > /dev/null;; esac
exec /usr/lib/llvm-22/bin/opt "$@"
`)
	w.shell("cp /usr/lib/llvm-22/bin/clang bin/ && ln -s /usr/lib/llvm-22/lib lib")
	for compiler, want := range map[string]string{"clang-22": "1", "bin/clang": "0"} {
		if row := w.rows(w.digate(0, "passes", "--compiler", compiler, "--no-machine", "--format", "csv", "a.c"))["SimplifyCFGPass"]; row[7] != want {
			t.Errorf("%s: %q, want %s empty", compiler, row, want)
		}
	}
}

func TestDiffReadsOptsCSV(t *testing.T) {
	w, c := loadCase(t, "divrem-recompose")
	w.shell(`for v in 16 19; do opt-$v -passes='require<globals-aa>,function(div-rem-pairs)' -debugify-each -debugify-export=$v.csv -disable-output input.ll; done`)
	w.finding(w.result(0, "diff", "19.csv", "16.csv"), finding.Finding{Level: finding.Warn, Pass: "DivRemPairsPass"})

	w.digate(0, "measure", "--compiler", "clang-19", "--passes", c.Passes, "-o", "19.snapshot", c.Input)
	w.write("limits.yml", "version: 1\nthresholds:\n  - {metric: passes.missing_locations, pass: div-rem-pairs, max-rise: 0}\n")
	w.finding(w.result(1, "diff", "--config", "limits.yml", "19.snapshot", "16.csv"), finding.Finding{Rule: "threshold", Pass: "div-rem-pairs"})
	w.digate(0, "diff", "--config", "limits.yml", "16.csv", "19.snapshot")
}
