package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

const rustSource = "#[inline(never)]\npub fn scale(a: u32) -> u32 {\n    let b = a * 3;\n    b + 1\n}\n"

func TestTheCommandsFlagsBeatTheDefaults(t *testing.T) {
	w := newWorkspace(t, "a.c", cursorSource(t), "slow-clang", "#!/bin/sh\nexec clang-19 -O0 \"$@\"\n", "slow-gcc", "#!/bin/sh\nexec gcc -O0 \"$@\"\n")
	for _, pair := range [][]string{{"clang-19", "clang-19 -O0"}, {"gcc", "gcc -O0"}, {"clang-19", "./slow-clang"}, {"gcc", "./slow-gcc"}} {
		w.digate(0, "measure", "--compiler", pair[1], "-o", "command.snapshot", "a.c")
		w.shell(pair[0] + " -O0 -g -c a.c")
		covered := w.delta(w.result(0, "diff", "a.o", "command.snapshot"), "coverage.covered_bytes", "")
		if *covered.Base != *covered.Head {
			t.Errorf("%s covers %v bytes, and -O0 %v", pair[1], *covered.Head, *covered.Base)
		}
	}
	w.finding(w.check(1, "clang-19", "clang-19 -gline-tables-only", "a.c", "--", "-g"), finding.Finding{Rule: "function-lost"})
	w.write("a.rs", rustSource)
	w.write("slow-rustc", "#!/bin/sh\nexec rustc -C opt-level=0 \"$@\"\n")
	if result := w.check(0, "rustc -Copt-level=0", "./slow-rustc", "a.rs"); result.Changed != 0 {
		t.Error("the wrapper's level was overridden")
	}
	w.finding(w.check(1, "gcc", "gcc -g1", "a.c"), finding.Finding{Rule: "variable-lost"})
}

func TestFlagsThatCannotBeHonouredAreRefused(t *testing.T) {
	w := newWorkspace(t, "a.c", loops, "a.rs", rustSource, "a.go", "package main\nfunc main() {}\n")
	for _, c := range []struct{ compiler, file, flag, want string }{
		{"clang-19 -O0", "a.c", "-O3", "has -O0, which the corpus's -O3 would override"},
		{"gcc -fno-inline", "a.c", "-finline", "has -fno-inline"},
		{"rustc -Copt-level=1", "a.rs", "-Copt_level=2", "has -Copt-level=1"},
		{"go -gcflags=-N", "a.go", "-gcflags=-l", "has -gcflags=-N"},
		{"gcc -flto", "a.c", "-O2", "with -flto"},
		{"rustc", "a.rs", "-Ccodegen-units=4", "several objects"},
	} {
		w.contains(w.digate(3, "check", "--base", c.compiler, "--head", c.compiler, c.file, "--", c.flag), c.want)
	}
}

func TestSplitDWARFIsHonoured(t *testing.T) {
	w := newWorkspace(t, "a.c", cursorSource(t))
	w.finding(w.check(1, "clang-22", "clang-19", "a.c", "--", "-gsplit-dwarf"), finding.Finding{Variable: "cursor", Pass: "licm"})
	for _, compiler := range []string{"clang-19", "gcc"} {
		result := w.check(0, compiler, compiler+" -gsplit-dwarf", "a.c")
		if covered := w.delta(result, "coverage.covered_bytes", ""); result.Changed != 1 || result.Verdict != gate.Passed || *covered.Base != *covered.Head {
			t.Errorf("%s: %+v", compiler, result)
		}
		if result := w.check(0, compiler+" -gsplit-dwarf", compiler+" -DOTHER -gsplit-dwarf", "a.c"); result.Changed != 0 {
			t.Errorf("two runs of %s give different objects", compiler)
		}
	}
}

func TestAProjectsFlagsGiveWayToTheCommand(t *testing.T) {
	w := newWorkspace(t, "p/sub/a.c", cursorSource(t), ".digate.yml",
		"version: 1\ncorpus: [{project: p, run: 'cd sub; $CC -O0 -g0 -fPIC -c a.c; $CC -shared a.o -o ../a.so', binaries: [a.so]}]\n")
	w.finding(w.check(1, "clang-22 -O2 -g2 -gsplit-dwarf", "clang-19 -O2 -g2 -gsplit-dwarf", "-c", ".digate.yml"), cursorLost)
}

func TestNothingIsWrittenInTheWorkTree(t *testing.T) {
	const flags = "-save-temps --coverage -MD -fstack-usage"
	w := newWorkspace(t, "a.c", cursorSource(t), "wrapped", "#!/bin/sh\nexec clang-19 "+flags+" -ftime-trace \"$@\"\n")
	w.check(1, "clang-22", "clang-19", append([]string{"a.c", "--", "-ftime-trace=t.json", "-MF", "a.d"}, strings.Fields(flags)...)...)
	w.check(0, "./wrapped", "./wrapped -fno-omit-frame-pointer", "a.c")
	w.check(1, "gcc "+flags, "gcc -fno-var-tracking -fdump-tree-ccp "+flags, "a.c")
	if files := w.shell("ls -A"); files != "a.c\nwrapped\n" {
		t.Errorf("the folder has:\n%s", files)
	}
}

func TestDatabaseEntriesRunInTheirOwnFolder(t *testing.T) {
	w := newWorkspace(t, "src/a.c", "#if !CONFIGURED\n#error\n#endif\n"+cursorSource(t), "inc/config.h", "#define CONFIGURED 1\n",
		"build/ignored.txt", "fun:none\n", "build/flags.rsp", "-I../inc -include config.h", ".digate.yml", "version: 1\ncorpus: [{compile-commands: build/db.json}]\n")
	entry := func(flags string) string {
		return fmt.Sprintf(`{"directory": %q, "file": "../src/a.c", "command": "cc -O2 %s -c ../src/a.c"}`, w.dir+"/build", flags)
	}
	w.write("build/db.json", "["+strings.Join([]string{
		entry("-I../inc -include config.h"), entry("--include=../inc/config.h -fsanitize-ignorelist=ignored.txt"),
		entry("@flags.rsp -ggdb1 -flto -fwhole-program-vtables"), entry("@flags.rsp -fconserve-stack"),
	}, ",")+"]")
	result := w.check(1, "clang-22", "clang-19", "-c", ".digate.yml")
	for _, unit := range []string{"src/a.c", "src/a.c #2", "src/a.c #3"} {
		if lost := w.finding(result, finding.Finding{Unit: unit, Variable: "cursor", Pass: "licm"}); lost.File != "src/a.c" {
			t.Errorf("%s is in %s", unit, lost.File)
		}
	}
	w.contains(w.finding(result, finding.Finding{Unit: "src/a.c #4", Rule: "unit-left-out"}).Message, "-fconserve-stack")
	w.contains(strings.Join(result.Notices, "\n"), "without their build's -flto")

	w.write("build/db.json", "["+entry("-I../inc -include config.h")+"]")
	if lost := w.finding(w.check(1, "gcc", "gcc -fno-var-tracking", "-c", ".digate.yml"), finding.Finding{Rule: "variable-lost"}); lost.File != "src/a.c" {
		t.Errorf("GCC has it in %s", lost.File)
	}
}

// From LLVM 23, opt has no pipelines for size.
func TestSizeLevelsWithoutAPipelineOfTheirOwn(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "bin/opt",
		"#!/bin/sh\ncase \"$*\" in *'<O'[sz]'>'*) echo \"opt: invalid optimization level\" >&2; exit 1;; esac\nexec opt-19 \"$@\"\n")
	w.shell(`cp "$(readlink -f "$(command -v clang-19)")" bin/clang`)
	head := strings.Replace(testkit.Planted(t, "unline:last:scale:3"), "clang-19", "bin/clang", 1)
	w.finding(w.check(1, "bin/clang", head, "loops.c", "--", "-Os"), finding.Finding{Rule: "location-dropped"})
}
