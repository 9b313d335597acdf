package test

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

func TestCacheKeyCoversInheritedEnvironment(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	args := []string{"check", "--base", "clang-19", "--head", "clang-19 -fpass-plugin=" + testkit.Plugin(t), "loops.c"}
	w.digate(0, args...)
	command := testkit.Command(t, w.dir, args...)
	command.Env = append(command.Env, "PLANT=kill:last:scale:sample")
	if outcome := testkit.Finish(t, command); outcome.Status != 1 {
		t.Errorf("status %d with PLANT set, expected 1\n%s", outcome.Status, outcome.Stdout)
	}
}

func TestCacheKeyCoversLibrariesBehindOptWrapper(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "damage.c", plantingLibrary)
	w.shell("clang-19 -O2 -g -S -emit-llvm -Xclang -disable-llvm-passes loops.c")
	for _, tool := range []string{"opt", "llc"} {
		w.write("bin/"+tool, "#!/bin/sh\nLD_PRELOAD="+w.dir+"/libdamage.so exec "+tool+"-19 \"$@\"\n")
	}
	head := "bin/opt -load-pass-plugin=" + testkit.Plugin(t)
	w.shell(`gcc -shared -fPIC -DDAMAGE='""' damage.c -o libdamage.so`)
	w.check(0, "opt-19", head, "loops.ll")
	w.shell(`gcc -shared -fPIC -DDAMAGE='"kill:last:scale:sample"' damage.c -o libdamage.so`)
	w.finding(w.check(1, "opt-19", head, "loops.ll"), finding.Finding{Rule: "variable-lost", Variable: "sample"})
}
