package test

import (
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

// A library that the compiler loads stands in for a changed libLLVM: it tells the
// plugin what to damage.
const plantingLibrary = `#include <stdlib.h>
__attribute__((constructor)) static void plant(void) { setenv("PLANT", DAMAGE, 1); }
`

func TestTheCacheKnowsWhatACommandLoads(t *testing.T) {
	wrapper := "#!/bin/sh\nexport LD_LIBRARY_PATH=\"$(dirname \"$0\")/lib\"\nexec clang-19 -fpass-plugin=plugin.so \"$@\"\n"
	w := newWorkspace(t, "loops.c", loops, "damage.c", plantingLibrary, "base/cc", wrapper, "head/cc", wrapper)
	install := func(dir, damage string) {
		w.shell("mkdir -p " + dir + `; gcc -shared -fPIC -DDAMAGE='"` + damage + `"' damage.c -o ` + dir + "/libdamage.so")
		w.shell("gcc -shared -o " + dir + "/plugin.so -Wl,--no-as-needed -L" + dir + " -ldamage " + testkit.Plugin(t))
	}
	lost := finding.Finding{Rule: "variable-lost", Variable: "sample", Origin: finding.Introduced}
	install("base/lib", "")
	install("head/lib", "kill:last:scale:sample")
	w.finding(w.check(1, "base/cc", "head/cc", "loops.c"), lost)

	const command = "env LD_LIBRARY_PATH=lib clang-19 -fpass-plugin=plugin.so"
	install("lib", "")
	w.check(0, "clang-19", command, "loops.c")
	install("lib", "kill:last:scale:sample")
	w.finding(w.check(1, "clang-19", command, "loops.c"), lost)
}

func TestTheCacheKnowsWhatAWrapperSets(t *testing.T) {
	wrapper := "#!/bin/sh\n. \"$(dirname \"$0\")/settings\"\nexec clang-19 -fpass-plugin=" + testkit.Plugin(t) + " \"$@\"\n"
	w := newWorkspace(t, "loops.c", loops, "base/cc", wrapper, "base/settings", "", "head/cc", wrapper, "head/settings", "export PLANT=kill:last:scale:sample")
	w.finding(w.check(1, "base/cc", "head/cc", "loops.c"), finding.Finding{Variable: "sample", Origin: finding.Introduced})
}

func TestTheCacheKnowsPrebuiltModules(t *testing.T) {
	w := newWorkspace(t, "m.cppm", "export module m;\nint next(int);\nexport inline MARK int step(int a) { int b = next(a); return next(a + b); }\n",
		"a.cpp", "import m;\nint f(int a) { return step(a) + 1; }\n")
	build := func(dir, mark string) {
		w.shell("mkdir -p " + dir + "; clang++-19 -std=c++20 -O2 -g '-DMARK=" + mark + "' --precompile m.cppm -o " + dir + "/m.pcm")
	}
	args := []string{"check", "--base", "clang-19 -fprebuilt-module-path=base", "--head", "clang-19 -fprebuilt-module-path=head", "a.cpp", "--", "-std=c++20"}
	build("base", "")
	build("head", "")
	w.digate(0, args...)
	build("head", "__attribute__((nodebug))")
	w.contains(w.digate(1, args...), "step")
}

func TestACompilerCacheIsBypassed(t *testing.T) {
	w := newWorkspace(t, "a.c", cursorSource(t), "sccache", "#!/bin/sh\necho 'sccache: error: no server' >&2\nexit 254\n",
		"launched", "#!/bin/sh\ncase \"$*\" in *unit.o*) exec ./sccache;; esac\nexec clang-19 \"$@\"\n")
	w.finding(w.check(1, "clang-22", "./sccache clang-19", "a.c"), cursorLost)
	if output := w.digate(1, "check", "--base", "clang-22", "--head", "./launched", "a.c"); !strings.Contains(output, "no server") || strings.Contains(output, "crashes") {
		t.Error(output)
	}
}
