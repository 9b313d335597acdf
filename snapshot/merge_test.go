package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/snapshot"
)

func saveShard(t rapid.TB, dir string, manifest snapshot.Manifest, units ...int) string {
	file, err := os.CreateTemp(dir, "shard")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	writer, err := snapshot.NewWriter(file, manifest)
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range units {
		measured := snapshot.Measurement{Status: snapshot.Measured, Metrics: snapshot.Metrics{"x": float64(n) / 7}, Detail: snapshot.NewDetail(&[]string{"<a&b>", "é"})}
		if err := writer.Write(snapshot.Unit{Name: fmt.Sprintf("%03d.c", n), Measurements: map[string]snapshot.Measurement{"m": measured}}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := writer.Finish(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestMergeGivesTheBytesOfOneRun(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		parts := make([][]int, rapid.IntRange(1, 4).Draw(t, "shards"))
		var all []int
		for n, part := range rapid.SliceOfN(rapid.IntRange(0, len(parts)-1), 1, 20).Draw(t, "split") {
			all, parts[part] = append(all, n), append(parts[part], n)
		}
		manifest := snapshot.Manifest{Compiler: "cc", Corpus: "c", Units: len(all)}
		want, _ := os.ReadFile(saveShard(t, dir, manifest, all...))
		var paths []string
		for i, part := range parts {
			manifest.Shard = snapshot.Shard{Index: i + 1, Count: len(parts)}
			paths = append(paths, saveShard(t, dir, manifest, part...))
		}
		var merged bytes.Buffer
		if _, err := snapshot.Merge(&merged, rapid.Permutation(paths).Draw(t, "order")); err != nil || !bytes.Equal(merged.Bytes(), want) {
			t.Fatalf("the merged snapshot differs; error %v", err)
		}
	})
}

func TestMergeRefusesAWrongSet(t *testing.T) {
	dir := t.TempDir()
	shard := func(index, count int, commit string, units ...int) string {
		return saveShard(t, dir, snapshot.Manifest{Commit: commit, Units: 3, Shard: snapshot.Shard{Index: index, Count: count}}, units...)
	}
	first, cut := shard(1, 2, "a", 0, 2), shard(2, 2, "a", 1)
	if info, err := os.Stat(cut); err != nil || os.Truncate(cut, info.Size()-2) != nil {
		t.Fatal("cannot cut the shard short")
	}
	for want, paths := range map[string][]string{
		"shard 2/2 is missing":              {first},
		"shard 1 is given twice":            {first, first},
		`their commits are "a" and "b"`:     {first, shard(2, 2, "b", 1)},
		`numbers of shards are "2" and "3"`: {first, shard(2, 3, "a", 1)},
		`"002.c" is repeated`:               {first, shard(2, 2, "a", 2)},
		"has 3 units but its shards hold 2": {first, shard(2, 2, "a")},
		filepath.Base(cut) + ": record ":    {first, cut},
		"no shards":                         nil,
	} {
		if _, err := snapshot.Merge(io.Discard, paths); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
