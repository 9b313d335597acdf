package test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/finding"
)

func projectConfig(run, binary, flags string) string {
	return "version: 1\ncorpus:\n  - project: app\n    run: " + run + "\n    binaries: [" + binary + "]\n    flags: [" + flags + "]\n"
}

func newProject(t *testing.T, config string) workspace {
	w := newWorkspace(t, ".digate.yml", config, "app/loops.c", loops,
		"app/main.cpp", `extern "C" {
int twice(int);
int next(int i) { static volatile int seed; return seed + i; }
__attribute__((noinline)) void show(int value) { delete new volatile int(value); }
}
int main(int count, char **) { return twice(count); }
`, "app/Makefile", "demo: loops.o main.o\n\t$(CXX) $^ -o $@\n")
	w.shell("git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm start")
	return w
}

func TestProjectIsBuiltAfreshOnEachSide(t *testing.T) {
	w := newProject(t, projectConfig("make", "demo", "-flto"))
	// What an earlier build left must not stand in for either side's.
	w.shell("make -C app CC=gcc CXX=g++")
	result := w.check(1, "gcc", "gcc -fno-var-tracking-assignments", "--config", ".digate.yml")
	w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Unit: "app/demo", Function: "scale"})
	w.lacks(result, "codegen", "verify")
}

func TestProjectWithLinkTimeOptimisationPassesAgainstItself(t *testing.T) {
	w := newProject(t, projectConfig("make", "demo", "-flto=thin, -fuse-ld=lld"))
	if result := w.check(0, "clang-22", "clang-22", "--config", ".digate.yml"); result.Units != 1 || result.Changed != 0 {
		t.Errorf("%d of %d binaries differ", result.Changed, result.Units)
	}
	if _, err := os.Stat(filepath.Join(w.dir, "app", "loops.o")); err == nil {
		t.Error("the build ran in the project's own folder")
	}
	broken := w.check(1, "clang-22", "clang-22 -Dtwice=+", "--config", ".digate.yml")
	w.finding(broken, finding.Finding{Rule: "compiler-crash", Unit: "app/demo"})
}

func TestProjectFaults(t *testing.T) {
	w := newProject(t, "")
	for _, c := range []struct {
		run, binary string
		status      int
		message     string
	}{
		{"gcc -g -c loops.c", "loops.o", 3, "never ran the compiler under test; have it use $CC or $CXX"},
		{"$CC -c loops.c", "other.o", 3, "wrote no file other.o"},
		{"make", "../demo", 2, `.digate.yml:5:16: the binary "../demo" is not inside the project's folder`},
		{"''", "demo", 2, `a project needs all of`},
	} {
		w.write(".digate.yml", projectConfig(c.run, c.binary, ""))
		w.contains(w.digate(c.status, "check", "--config", ".digate.yml", "--base", "gcc", "--head", "gcc"), c.message)
	}
}
