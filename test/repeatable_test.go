package test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/testkit"
)

func TestResultIsTheSameHoweverItIsRun(t *testing.T) {
	w := newWorkspace(t, "one/loops.c", loops, "one/b.c", "#include \"h.h\"\nconst char *b(int x) { return x ? __FILE__ : h(); }\n",
		"one/h.h", "static const char *h(void) { return __FILE__; }\n", "one/broken.c", "int é( {\n")
	w.shell("cp -r one 'two é=1'; ln -s 'two é=1' link")
	head := testkit.Planted(t, "kill:scalar:scale:sample") + lessInlining
	files := []string{"loops.c", "b.c", "broken.c"}
	var firstResult, firstSnapshot string
	for _, c := range []struct {
		folder, jobs, cache string
		shards              int
		env                 []string
	}{
		{"one", "1", "a", 1, nil},
		{"one", "2", "a", 2, nil},
		{"two é=1", "5", "b", 3, []string{"LC_ALL=tr_TR.UTF-8", "LANGUAGE=de", "TZ=Asia/Kathmandu", "GOMAXPROCS=7", "TMPDIR=" + t.TempDir()}},
		{"link", "3", "a", 5, []string{"LC_ALL=C.UTF-8", "GOMAXPROCS=1", "PWD=" + filepath.Join(w.dir, "link")}},
	} {
		run := func(status int, args ...string) string {
			command := testkit.Command(t, filepath.Join(w.dir, c.folder), append(args, "-j", c.jobs)...)
			command.Env = slices.Concat(command.Env, c.env, []string{"DIGATE_CACHE=" + filepath.Join(w.dir, c.cache)})
			outcome := testkit.Finish(t, command)
			if outcome.Status != status {
				t.Fatalf("%+v: %+v", c, outcome)
			}
			return outcome.Stdout
		}
		result := run(1, append([]string{"check", "--format", "json", "--base", "clang-19", "--head", head}, files...)...)
		merge := []string{"merge", "-o", "../whole"}
		for i := range c.shards {
			merge = append(merge, fmt.Sprint("../part", i))
			run(0, append([]string{"measure", "--compiler", "clang-19", "--shard", fmt.Sprintf("%d/%d", i+1, c.shards), "-o", merge[len(merge)-1]}, files...)...)
		}
		if run(0, merge...); firstResult == "" {
			firstResult, firstSnapshot = result, w.read("whole")
		}
		if diff := cmp.Diff(firstResult, result); diff != "" || w.read("whole") != firstSnapshot {
			t.Errorf("%+v gives another snapshot or result:\n%s", c, diff)
		}
	}
}

func TestWholeMeasurementInTheCacheChangesNoCheck(t *testing.T) {
	w := newWorkspace(t, "font.c", "#define STB_TRUETYPE_IMPLEMENTATION\n#include <stb/stb_truetype.h>\n")
	check := []string{"check", "--format", "json", "--base", "clang-19", "--head", testkit.Planted(t, "unline:scalar:stbtt_FindGlyphIndex:3"), "font.c"}
	cold := w.digate(1, check...)
	w.digate(0, "cache", "clear")
	w.digate(0, "passes", "--no-machine", "--compiler", "clang-19", "font.c")
	if diff := cmp.Diff(cold, w.digate(1, check...)); diff != "" {
		t.Error(diff)
	}
}
