package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// newHistory has seven commits after the tag "good". The third does not build, and from the fifth
// on the compiler loses a variable.
func newHistory(t *testing.T) workspace {
	w := newWorkspace(t, "loops.c", loops, ".gitignore", "out\n*.html\n",
		".digate.yml", "version: 1\nbuild: {run: 'test ! -e broken; mkdir -p out; install cc out', cc: out/cc}\ncorpus: [{files: loops.c}]")
	w.shell("git init -qb main")
	for i := range 8 {
		plant := "idle:last::"
		if i >= 5 {
			plant = "kill:last:scale:factor"
		}
		w.write("cc", fmt.Sprintf("#!/bin/sh\n# %d\nexec %s \"$@\"\n", i, testkit.Planted(t, plant)))
		w.shell(fmt.Sprintf("rm -f broken; [ %d != 3 ] || touch broken; git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm 'change %[1]d'", i))
	}
	w.shell("git tag good HEAD~7")
	return w
}

func TestBisectNamesTheFirstBadCommit(t *testing.T) {
	w := newHistory(t)
	w.contains(w.digate(0, "bisect", "good..main"), "(change 5).", "factor")
	w.contains(w.digate(0, "bisect", "good..main", "--format", "json"), `"subject": "change 5"`, `"built": 0`)
	w.contains(w.digate(0, "bisect", "good..main", "--metric", "coverage.percent"), "(change 5).", "coverage.percent goes from")
	w.contains(w.digate(3, "bisect", "good..main~3", "--variable", "factor"), "no such finding")
	w.contains(w.digate(2, "bisect", "main"), "GOOD..BAD")
	if left := w.shell("git status --porcelain --ignored"); left != "" {
		t.Errorf("the work tree now has:\n%s", left)
	}
	w.shell("git checkout -q main~4")
	w.digate(125, "check", "--base-rev", "good", "--bisect-skip")
}

func TestHistoryIsRecordedByStrideAndDrawn(t *testing.T) {
	w := newHistory(t)
	w.digate(0, "baseline", "record", "good..main", "--stride", "3")
	if rows := w.digate(0, "baseline", "history", "--format", "csv"); strings.Count(rows, ",change ") != 3 {
		t.Errorf("want changes 1, 4 and 7:\n%s", rows)
	}
	w.contains(w.digate(0, "baseline", "history", "--format", "html"), "<polyline", "change 7")
	w.contains(w.digate(0, "bisect", "good..main", "--variable", "factor"), "(change 5).")
}
