package test

import (
	"fmt"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// configured checks two compilers with a configuration's corpus and policy.
func (w workspace) configured(status int, base, head, config string) gate.Result {
	w.Helper()
	w.write("gate.yml", "version: 1\n"+config)
	return w.check(status, base, head, "--config", "gate.yml")
}

func TestCrashLeavesOtherFilesMeasured(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "fine.c", "int fine(int x) { return x; }\n", "broken.c", "int f( {\n")
	result := w.check(1, "clang-19", testkit.Planted(t, "crash:scalar:twice"), "loops.c", "fine.c", "broken.c")
	crash := w.finding(result, finding.Finding{Rule: "compiler-crash", Unit: "loops.c", Function: "twice", Pass: "PlantedPass"})
	w.contains(crash.Exhibits[0].Text, "-O2 -c loops.c")
	w.finding(result, finding.Finding{Rule: "unit-left-out", Unit: "broken.c"})
	if variables := w.delta(result, "coverage.variables", ""); result.Units != 1 || *variables.Base != 1 || *variables.Head != 1 {
		t.Errorf("%d units, with %v and %v variables", result.Units, *variables.Base, *variables.Head)
	}
}

func TestHangIsStoppedAndReported(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	result := w.configured(1, "clang-19", testkit.Planted(t, "hang:scalar:twice"), "corpus: [{files: [loops.c]}]\nlimits: {timeout: 5s}\n")
	w.contains(w.finding(result, finding.Finding{Rule: "compiler-crash"}).Message, "stopped after 5s")
}

func TestNodebugStubLeaksAtOneLevel(t *testing.T) {
	// No packaged clang has the bug, so head's wrapper gives the stub debug info at -O0.
	w := newWorkspace(t, "k.hip", `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#ifdef LEAK
void __device_stub__kernel(int *out) {}
#else
__attribute__((global)) void kernel(int *out) { *out = 1; }
#endif
int visible(int x) { return x; }
`, "leaky", `#!/bin/sh
case "$*" in *-O0*" -c "*) exec clang-19 -DLEAK "$@";; esac
exec clang-19 "$@"
`)
	result := w.configured(1, "clang-19", "./leaky",
		"corpus: [{files: [k.hip], levels: [-O0, -O3], flags: [--cuda-host-only, -nogpuinc, -nogpulib]}]\n")
	leak := w.finding(result, finding.Finding{Rule: "nodebug-leak", Function: "kernel"})
	if w.contains(leak.Unit+leak.Message, "-O0", "a definition"); result.Changed != 1 {
		t.Errorf("%d units changed", result.Changed)
	}
}

const profiled = `int ext(int);
int leaf(int x) { return ext(x) + 1; }
int target(int x) { return ext(x) * 3; }
int top(int (*fp)(int), int x, int *out) {
  int a = leaf(x);
  int b = fp(a);
  *out = a * b;
  return a + b;
}
`

const profile = "top:30000:1000\n 3: 700\n 4: 1000\n 1: leaf:10000\n  0: 1000\n 2: target:10000\n  0: 1000\n"

func TestDroppedLocationsLoseSamples(t *testing.T) {
	w := newWorkspace(t, "p.c", profiled, "p.prof", profile)
	result := w.configured(1, "clang-19", testkit.Planted(t, "unline:start:top:100"),
		"corpus: [{files: [p.c], profile: p.prof}]\nthresholds: [{metric: profile.samples_applied, max-drop: 0}]\n")
	w.finding(result, finding.Finding{Rule: "threshold", Level: finding.Fail})
	w.finding(result, finding.Finding{Rule: "samples-lost", Function: "top"})
	if hot := w.delta(result, "profile.hot_sites_inlined", ""); *hot.Base != 2 {
		t.Errorf("base inlines %v hot sites, want 2", *hot.Base)
	}
	w.contains(w.digate(0, "explain", "--base", "clang-19", "--head", "clang-22", "--config", "gate.yml", "--function", "top"),
		"Inlining in base", "Inlining in head", "promoted", "inlined", "profile applied")
}

func TestCounters(t *testing.T) {
	w := newWorkspace(t, "a.c", "#include \"x.h\"\n#include \"y.h\"\nint a;\n", "b.c", "#include \"x.h\"\nint b;\n", "x.h", "", "y.h", "")
	const corpus = "corpus: [{files: ['*.c']}]\n"
	result := w.configured(1, "clang-19", "clang-19 -include y.h", corpus+`counters: {max: ["*.NumIncluded"]}
metrics: {includes_per_file: 'metric("counter.file-search.NumIncluded") / units'}
thresholds: [{metric: "counter.file-search.*", max-rise: 1}]
`)
	for metric, want := range map[string]float64{"counter.file-search.NumIncluded": 5, "max.counter.file-search.NumIncluded": 3, "includes_per_file": 2.5} {
		if got := *w.delta(result, metric, "").Head; got != want {
			t.Errorf("%s is %v, want %v", metric, got, want)
		}
	}
	result = w.configured(3, "clang-19", "clang-19", corpus+"thresholds: [{metric: counter.licm.NumHoisted, max: 5}]\n")
	w.contains(result.Unmet[0], "LLVM_FORCE_ENABLE_STATS")
}

func TestGlobalISelFallbacks(t *testing.T) {
	w := newWorkspace(t, "a.c", "int plain(int x) { return x; }\nint jump(int x) { asm goto(\"\" :::: out); return x; out: return 0; }\n")
	const cc = "clang-19 --target=aarch64-linux-gnu -fglobal-isel"
	result := w.configured(1, cc, cc, "corpus: [{files: [a.c]}]\nthresholds: [{metric: globalisel.percent, min: 90}]\n")
	if got := *w.delta(result, "globalisel.percent", "").Head; got != 50 {
		t.Errorf("%v%% selected, want 50", got)
	}
}

// The case's one function is then a small part of its file.
func TestCodeChangeIsFoundInALargeFile(t *testing.T) {
	w, c := loadCase(t, "codegen-vector-lane")
	source := w.read(c.Input) + "int step(int);\n"
	for i := range 60 {
		source += fmt.Sprintf("int filler%d(int x) { return step(step(step(step(x + 1)))); }\n", i)
	}
	w.write(c.Input, source)
	w.finding(w.result(1, "check", c.arguments()...), finding.Finding{Rule: "debug-changes-code", Function: c.Function})
}

func TestEveryCommandTakesTheSameCorpusFlags(t *testing.T) {
	w := newWorkspace(t, "a.c", "int twice(int a) { return a * FACTOR; }\n",
		"compile_commands.json", `[{"directory": ".", "file": "a.c", "command": "cc -DFACTOR=2 -c a.c"}]`)
	corpus := []string{"-p", ".", "--level", "O1,Os", "--target", "aarch64-linux-gnu,riscv64-linux-gnu"}
	w.digate(0, append([]string{"measure", "--compiler", "clang-19", "-o", "a.snapshot"}, corpus...)...)
	for command, result := range map[string]gate.Result{
		"check":   w.check(0, "clang-19", "clang-19", corpus...),
		"audit":   w.result(0, "audit", append([]string{"--compiler", "clang-19"}, corpus...)...),
		"measure": w.result(0, "diff", "a.snapshot", "a.snapshot"),
	} {
		if result.Units != 4 {
			t.Errorf("%s has %d units", command, result.Units)
		}
	}
}
