package test

import (
	"fmt"
	"testing"
)

func TestBisectFindsNextCommitAfterWaiver(t *testing.T) {
	const settings = "version: 1\nbuild: {cc: ./cc}\ncorpus: [{files: '*.c'}]\n"
	const source = "void emit(int);\nvoid %s(int count) {\n  int next = count + 1;\n  emit(count);\n  emit(count);\n}\n"
	w := newWorkspace(t, "first.c", fmt.Sprintf(source, "first"), "second.c", fmt.Sprintf(source, "second"), ".digate.yml", settings)
	w.shell("git init -qb main")
	// Each commit's compiler loses a variable in the files that its pattern matches.
	for index, pattern := range []string{"none.c", "*first.c*", "*first.c*|*second.c*"} {
		w.write("cc", fmt.Sprintf("#!/bin/sh\ncase \"$*\" in %s) flag=-Dnext='__attribute__((nodebug))next';; esac\nexec clang-19 $flag \"$@\"\n", pattern))
		w.shell(fmt.Sprintf("git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm 'change %d'", index))
	}
	w.contains(w.digate(0, "bisect", "main~2..main"), "(change 1).")
	w.write(".digate.yml", settings+"waivers: [{function: first, reason: known}]\n")
	w.contains(w.digate(0, "bisect", "main~2..main"), "(change 2).")
}
