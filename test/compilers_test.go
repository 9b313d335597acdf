package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/snapshot"
)

// lacks demands that the unsupported measurements are just these, and that none failed.
func (w workspace) lacks(result gate.Result, measurements ...string) {
	w.Helper()
	var unsupported []string
	for _, gap := range result.Gaps {
		if gap.Status == snapshot.Failed || gap.HeadOnly {
			w.Errorf("a measurement failed: %+v", gap)
		} else if gap.Status == snapshot.Unsupported {
			unsupported = append(unsupported, gap.Measurement)
		}
	}
	if slices.Sort(unsupported); !slices.Equal(unsupported, measurements) {
		w.Errorf("unsupported: %q, want %q", unsupported, measurements)
	}
}

// namesakes has two variables called product, one of them inlined into the other's scope.
const namesakes = `void show(int);
static int triple(int value) {
  int product = value * 3;
  show(1);
  show(2);
  return value;
}
int report(int *source, int rounds) {
  int product = *source;
  for (int i = 0; i < rounds; i++)
    show(triple(product + i));
  show(product);
  return 0;
}
`

func TestGCCNamesThePassThatLosesAVariable(t *testing.T) {
	w := newWorkspace(t, "a.c", namesakes)
	result := w.check(1, "gcc", "gcc --param max-vartrack-size=1", "a.c")
	lost := w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Function: "triple", Variable: "product", Pass: "rtl-vartrack"})
	if !lost.SameCode || lost.Origin != finding.Unknown {
		t.Errorf("both sides run the pass, on the same code: %+v", lost)
	}
	w.lacks(result, "nodebug", "passes", "remarks", "values", "verify")
	if delta := w.delta(result, "counter.ccp.constants_propagated", ""); *delta.Head == 0 || *delta.Head != *delta.Base {
		t.Errorf("the sides propagate the same constants, but count %v and %v", *delta.Base, *delta.Head)
	}
}

func TestGCCFailsAKilledValueWhetherOrNotThePassIsNew(t *testing.T) {
	w := newWorkspace(t, "a.c", namesakes, "a.cpp", namesakes)
	w.shell(`g++ -shared -fPIC -fno-rtti -I"$(gcc -print-file-name=plugin)/include" -o forget.so ` + testkit.Path("testdata", "plugin", "forget.cc"))
	forgetting := func(function string) string {
		return "gcc -fplugin=./forget.so -fplugin-arg-forget-after=pre -fplugin-arg-forget-variable=product -fplugin-arg-forget-function=" + function
	}
	const otherCode = " -fno-omit-frame-pointer"
	for _, c := range []struct{ base, file string }{{"gcc", "a.c"}, {"gcc", "a.cpp"}, {forgetting("nothing"), "a.c"}} {
		result := w.check(1, c.base, forgetting("triple")+otherCode, c.file)
		w.finding(result, finding.Finding{Function: "triple", Variable: "product", Pass: "tree-forget", Origin: finding.Introduced})
	}
}

func TestGCCObjectsDependOnNeitherPlaceNorRevision(t *testing.T) {
	w := newWorkspace(t, "a.c", "#include <stddef.h>\nsize_t size;\n"+loops)
	w.shell(`mkdir revised; version=$(gcc -dumpfullversion)
		LC_ALL=C sed "s/\x00$version\x00/\x00${version%?}9\x00/g" "$(gcc -print-prog-name=cc1)" > revised/cc1; chmod +x revised/cc1
		cp -r "$(gcc -print-file-name=include)" revised/
		gcc -Brevised/ -g -S -o - a.c > a.s; grep -q "GNU C.* ${version%?}9" a.s; grep -q revised/include a.s`)
	if result := w.check(0, "gcc", "gcc -B"+w.dir+"/revised/", "a.c"); result.Changed != 0 || result.Units != 1 {
		t.Errorf("%d of %d objects differ", result.Changed, result.Units)
	}
	// The driver and its command line are as they were.
	w.write("revised/cc1", "#!/bin/sh\nexec \"$(gcc -print-prog-name=cc1)\" \"$@\" -fno-var-tracking\n")
	w.finding(w.check(1, "gcc", "gcc -B"+w.dir+"/revised/", "a.c"), finding.Finding{Rule: "variable-lost", Function: "scale", Level: finding.Fail})
}

func TestGCCPassesAHarmlessChangeAndSeesAChangedHeader(t *testing.T) {
	w := newWorkspace(t, "a.cpp", `#include "loops.h"`, "loops.h", loops)
	const harmless = "gcc -falign-loops=64 --param max-inline-insns-auto=100"
	before := w.check(0, "gcc", harmless, "a.cpp")
	if before.Changed != 1 {
		t.Error("the change does not alter the object")
	}
	w.write("loops.h", loops+"int more(int a) { return next(a) + a; }\n")
	if after := w.check(0, "gcc", harmless, "a.cpp"); *w.delta(after, "stops.pairs", "").Head <= *w.delta(before, "stops.pairs", "").Head {
		t.Error("the new function was not measured")
	}
}

const rustCrate = `mod outside;
use outside::{next, show};

pub fn scale(factor: i32, rounds: i32) -> i32 {
    let mut total = 0;
    let mut round = 0;
    while round < rounds {
        let sample = unsafe { next(round) };
        unsafe { show(sample) };
        total += sample * factor;
        unsafe { show(total) };
        round += 1;
    }
    total
}
`

const rustModule = `extern "C" { pub fn next(round: i32) -> i32; pub fn show(value: i32); }`

func TestRustc(t *testing.T) {
	w := newWorkspace(t, "lib.rs", rustCrate, "outside.rs", rustModule)
	const forgetful = "rustc -C llvm-args=-livedebugvalues-input-bb-limit=1 -C llvm-args=-livedebugvalues-input-dbg-value-limit=1"
	result := w.check(1, "rustc", forgetful, "--full", "lib.rs")
	w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Function: "lib::scale", Variable: "factor", Origin: finding.Introduced})
	w.lacks(result, "codegen", "counters", "nodebug", "remarks")
	if *w.delta(result, "passes.instructions", "").Head == 0 {
		t.Error("no pass was given an instruction")
	}
	otherMangling := w.check(1, "rustc", forgetful+" -Csymbol-mangling-version=v0", "lib.rs")
	w.finding(otherMangling, finding.Finding{Rule: "variable-lost", Variable: "factor"})
	w.write("outside.rs", "this is not Rust")
	w.contains(w.digate(3, "check", "--base", "rustc", "--head", forgetful, "lib.rs"), "neither side compiles it")
}

const goProgram = `package main

//go:noinline
func next(round int) int { return round*7 + 1 }

//go:noinline
func scale(factor, rounds int) int {
	total := 0
	for round := 0; round < rounds; round++ {
		sample := next(round)
		println(sample)
		total += sample * factor
		println(total)
	}
	return total
}
` + "\nfunc main() { println(scale(3, 5)) }\n"

func TestGoKnowsAFunctionThatBecomesInlined(t *testing.T) {
	w := newWorkspace(t, "main.go", `package main

func shift(value, by int) int {
	println(value)
	return value << by
}

var indirect = shift

func main() { println(shift(3, 5), indirect(1, 2)) }
`)
	w.shell("go build -gcflags=-l -o base main.go; go build -o head main.go")
	for _, f := range w.result(0, "diff", "base", "head").Findings {
		if f.Function == "main.shift" {
			t.Errorf("its own copy is as it was, but: %+v", f)
		}
	}
}

func TestGo(t *testing.T) {
	program, _, _ := strings.Cut(goProgram, "\nfunc main")
	w := newWorkspace(t, "go.mod", "module demo\n", "scale.go", program, "main.go", "package main\nfunc main() { println(scale(3, 5)) }\n",
		"library/library.go", "package library\n")
	// The runtime, which each run compiles, takes less time with no optimisation or DWARF.
	const quick = "go '-gcflags=all=-N -l -dwarf=false'"
	result := w.check(1, quick+" -gcflags=-dwarf=true", quick+" -gcflags=-dwarf=false", "main.go")
	w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Function: "main.scale", Variable: "total"})
	w.lacks(result, "codegen", "counters", "nodebug", "passes", "remarks", "values")
	w.contains(w.digate(3, "check", "--base", "go", "--head", "go", "library/library.go"), "package library is not a program")
	w.contains(w.digate(3, "check", "--base", "go", "--head", "go"), "does not compile c")
}
