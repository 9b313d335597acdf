//go:build slow && linux

package command_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// timed runs digate, and returns its own peak memory in MiB.
func timed(t *testing.T, dir, cache, what string, args ...string) int {
	t.Helper()
	command := testkit.Command(t, dir, args...)
	command.Env = append(command.Env, "DIGATE_CACHE="+cache)
	cost := testkit.Time(t, command, 0)
	t.Logf("%s: %+v", what, cost)
	return cost.PeakMiB
}

func TestSlowTwoThousandFiles(t *testing.T) {
	const function = "int f%d_%d(const int *v, int n) {\n  int sum = 0;\n  for (int i = 0; i < n; i++) {\n    int term = v[i] * %[1]d;\n    sum += emit(term + %[2]d);\n  }\n  return sum;\n}\n"
	corpusOf := func(count int) string {
		dir, files := t.TempDir(), gittest.Files{".digate.yml": "version: 1\nbuild: {cc: clang-19}\ncorpus: [{files: '*.c'}]\n"}
		for n := range count {
			text := "int emit(int);\n"
			for i := range 1 + n%8 {
				text += fmt.Sprintf(function, n, i)
			}
			files[fmt.Sprintf("%04d.c", n)] = text
		}
		files.Write(t, dir)
		return dir
	}
	small := timed(t, corpusOf(200), t.TempDir(), "200 files", "measure", "-o", "whole")
	dir, cache := corpusOf(2000), t.TempDir()
	if large := timed(t, dir, cache, "2,000 files", "measure", "-o", "whole"); large > 2*small {
		t.Errorf("ten times the files took %d MiB, against %d", large, small)
	}
	for _, shard := range []string{"1/256", "128/256", "256/256"} {
		timed(t, dir, t.TempDir(), "shard "+shard, "measure", "--shard", shard, "-o", "one")
	}

	merge := []string{"merge", "-o", "merged"}
	started := time.Now()
	for index := 1; index <= 256; index++ {
		merge = append(merge, fmt.Sprint("shard-", index))
		shard := exec.Command(testkit.Binary(t), "measure", "--shard", fmt.Sprint(index, "/256"), "-o", merge[len(merge)-1])
		shard.Dir, shard.Env = dir, append(os.Environ(), "DIGATE_CACHE="+cache, "GITHUB_ACTIONS=")
		if log, err := shard.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
	}
	t.Logf("all 256 shards, from the cache: %v", time.Since(started).Round(time.Second))
	timed(t, dir, cache, "merging 256 shards", merge...)
	timed(t, dir, cache, "comparing two snapshots", "check", "--base-snapshot", "whole", "--head-snapshot", "merged")
	whole, _ := os.ReadFile(filepath.Join(dir, "whole"))
	merged, _ := os.ReadFile(filepath.Join(dir, "merged"))
	if t.Logf("the snapshot: %d KiB", len(whole)>>10); len(whole) == 0 || string(whole) != string(merged) {
		t.Error("the merged snapshot is not that of one run")
	}
}
