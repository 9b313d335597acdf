package test

import (
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

func TestDiffOfObjectsFoldersAndSnapshots(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "head/notes.txt", "not an object")
	planted := testkit.Planted(t, "kill:last:scale:sample")
	w.shell("mkdir -p base/sub head/sub; clang-19 -O2 -g -c loops.c -o base/sub/a.o; " + planted + " -O2 -g -c loops.c -o head/sub/a.o")
	w.digate(0, "measure", "--compiler", "clang-19", "-o", "base.snapshot", "loops.c")
	w.digate(0, "measure", "--compiler", planted, "-o", "head.snapshot", "loops.c")
	for _, pair := range [][2]string{{"base/sub/a.o", "head/sub/a.o"}, {"base", "head"}, {"base.snapshot", "head.snapshot"}, {"base.snapshot", "head/sub/a.o"}} {
		w.finding(w.result(1, "diff", pair[0], pair[1]), finding.Finding{Level: finding.Fail, Function: "scale", Variable: "sample"})
		if result := w.result(0, "diff", pair[1], pair[0]); result.Better != 1 {
			t.Errorf("%s reversed: %d better", pair[0], result.Better)
		}
	}
}

func TestDiffNeverPassesWhatItCannotRead(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	w.shell(`mkdir base missing damaged bare; for n in a b; do clang-19 -O2 -g -c loops.c -o base/$n.o; done
		cp base/a.o missing; cp base/a.o damaged; cp base/a.o bare; head -c 900 base/b.o > damaged/b.o; clang-19 -O2 -c loops.c -o bare/b.o`)
	for _, head := range []string{"missing", "damaged", "bare"} {
		w.contains(w.digate(3, "diff", "base", head), "b.o")
	}
	// Only an object that has no debug info on either side is passed over.
	w.digate(0, "diff", "bare", "bare")
	for _, pair := range [][2]string{{"bare", "damaged"}, {"damaged", "bare"}, {"missing", "damaged"}, {"missing", "bare"}} {
		w.contains(w.digate(3, "diff", pair[0], pair[1]), "b.o")
	}
	w.contains(w.digate(3, "diff", "bare/b.o", "bare/b.o"), "no DWARF debug info")
	w.digate(0, "measure", "--compiler", "clang-19", "-o", "O2.snapshot", "loops.c")
	w.digate(0, "measure", "--compiler", "clang-19", "-o", "O1.snapshot", "loops.c", "--", "-O1")
	w.contains(w.digate(3, "diff", "O2.snapshot", "O1.snapshot"), "different files or flags")
}

func TestFunctionThatGCCSplitAndRejoinedIsNotTheSameCode(t *testing.T) {
	w := newWorkspace(t, "image.c", "#define STBI_ONLY_JPEG\n#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n")
	w.shell("gcc -O2 -g -c image.c -o base.o; gcc -O2 -g -c image.c -o head.o --param max-inline-insns-auto=8")
	w.finding(w.result(0, "diff", "base.o", "head.o"), finding.Finding{Level: finding.Note, Function: "stbi__resample_row_h_2", Variable: "i"})
}
