package corpus

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

func starterUnits(t *testing.T) []Unit {
	t.Helper()
	units, err := Starter(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return units
}

func compileStarter(t *testing.T, unit Unit, command ...string) []byte {
	t.Helper()
	testkit.SkipIfShort(t)
	compiler := exec.CommandContext(t.Context(), command[0], slices.Concat(command[1:], unit.Flags, []string{"-g", "-S", "-o", "/dev/null", unit.Source})...)
	compiler.Dir = unit.Dir
	output, err := compiler.CombinedOutput()
	if err != nil {
		t.Fatalf("%q on %s: %v\n%.2000s", command, unit.Name, err, output)
	}
	return output
}

func TestStarterIsFrozen(t *testing.T) {
	const released = "98ab3300dab1d268da9c3330b49f2be9"
	if digest, err := Digest(starterUnits(t)); err != nil || digest != released {
		t.Errorf("it has the digest %s (%v); an edit cuts every user off from their baselines, so add a version", digest, err)
	}
}

func TestStarterCompilesWithNoHeadersForAnyTarget(t *testing.T) {
	for _, command := range [][]string{
		{"gcc"}, {"clang-14", "--target=riscv32-unknown-elf"}, {"clang-16", "--target=arm64-apple-macos"},
		{"clang-19", "--target=wasm32"}, {"clang-22", "--target=x86_64-pc-windows-msvc"}, {"clang-22", "--target=thumbv7m-none-eabi", "-fno-exceptions"},
	} {
		for _, unit := range starterUnits(t) {
			compileStarter(t, unit, append(command, "-nostdinc", "-Wall")...)
		}
	}
}

// inertPasses cannot change IR under plain -O2 on a CPU, whatever the source.
var inertPasses = map[string]string{
	"AnnotationRemarksPass":         "only emits remarks",
	"WarnMissedTransformationsPass": "only emits warnings",
	"RequireAnalysisPass":           "manages analyses",
	"InvalidateAnalysisPass":        "manages analyses",
	"RecomputeGlobalsAAPass":        "manages analyses",
	"CGProfilePass":                 "needs a profile",
	"LoopSinkPass":                  "needs a profile",
	"MemProfRemoveInfo":             "needs a memory profile",
	"AllocTokenPass":                "serves -fsanitize=alloc-token",
	"Annotation2MetadataPass":       "needs -Rpass-analysis=annotation-remarks",
	"EntryExitInstrumenterPass":     "needs -finstrument-functions",
	"ForceFunctionAttrsPass":        "needs -mllvm -force-attribute",
	"InjectTLIMappings":             "needs -fveclib",
	"MoveAutoInitPass":              "needs -ftrivial-auto-var-init",
	"OpenMPOptPass":                 "needs -fopenmp",
	"OpenMPOptCGSCCPass":            "needs -fopenmp",
	"SpeculativeExecutionPass":      "runs only for GPUs",
}

func TestStarterExercisesThePipeline(t *testing.T) {
	// A pass that deletes its loop or function is reported as invalidated.
	header := regexp.MustCompile(`(?m)^\*\*\* IR (?:Dump After|Deleted After|Pass) (\w+).*?( omitted because no change| ignored| filtered out)? \*\*\*$`)
	changed := map[string]bool{}
	for _, unit := range starterUnits(t) {
		for _, match := range header.FindAllSubmatch(compileStarter(t, unit, "clang-22", "--target=x86_64-linux-gnu", "-emit-llvm", "-mllvm", "-print-changed"), -1) {
			if pass, outcome := string(match[1]), string(match[2]); outcome != " ignored" {
				changed[pass] = changed[pass] || outcome == ""
			}
		}
	}
	for pass, reason := range inertPasses {
		if did, ran := changed[pass]; did || !ran {
			t.Errorf("%s is left out because it %s, but ran: %t, changed: %t", pass, reason, ran, did)
		}
		delete(changed, pass)
	}
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(changed)), func(pass string) bool { return changed[pass] })
	t.Logf("%d of %d transforming passes changed something; idle: %s", len(changed)-len(idle), len(changed), idle)
	if 10*len(idle) > len(changed) {
		t.Error("that is under 90%")
	}
}
