//go:build slow

package baseline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/snapshot"
)

// kibibytes is the size of a repository's objects.
func kibibytes(origin gittest.Repo, gitDir string) (size int) {
	for line := range strings.Lines(origin.Git("--git-dir="+gitDir, "cat-file", "--batch-all-objects", "--batch-check=%(objectsize:disk)")) {
		bytes, _ := strconv.Atoi(strings.TrimSpace(line))
		size += bytes
	}
	return size >> 10
}

// The history is imported rather than pushed commit by commit, which would take
// an hour. Its records have 300 metrics, of which each commit moves 30.
func TestSlowTenThousandCommits(t *testing.T) {
	const commits, keep, snapshotBytes = 10000, 30, 256 << 10
	origin, ctx := gittest.NewBare(t), t.Context()
	source := rand.NewChaCha8([32]byte{})
	random, metrics := rand.New(source), snapshot.Metrics{}
	nextRecord := func(n int) Record {
		for len(metrics) < 300 {
			metrics[fmt.Sprintf("metric-%d@some-pass-%d", len(metrics)%3, len(metrics)/3)] = float64(random.IntN(100000))
		}
		for range 30 {
			metrics[fmt.Sprintf("metric-%d@some-pass-%d", random.IntN(3), random.IntN(100))] += float64(random.IntN(21) - 10)
		}
		record := numbered(n)
		record.Version, record.Summary.Totals = Version, snapshot.Totals{"": metrics}
		return record
	}
	importer := exec.Command("git", "-C", origin.Dir, "fast-import", "--quiet")
	pipe, err := importer.StdinPipe()
	must(t, err)
	must(t, importer.Start())
	stream := bufio.NewWriter(pipe)
	for n := range commits {
		record := nextRecord(n)
		text, err := json.Marshal(record)
		must(t, err)
		fmt.Fprintf(stream, "commit %s\ncommitter d <d@invalid> %d +0000\ndata 47\nRecord %s\n", testRef, record.Time.Unix(), record.Commit)
		path := Entry{Series: record.Series(), Commit: record.Commit, Time: record.Time}.recordPath()
		fmt.Fprintf(stream, "M 100644 inline %s\ndata 0\nM 100644 inline %s\ndata %d\n%s\n", markerPath, path, len(text), text)
	}
	must(t, stream.Flush())
	must(t, pipe.Close())
	must(t, importer.Wait())

	store, started := mustOpen(t, origin.URL()), time.Now()
	// The last of these puts prunes, which also drops the ref's history.
	const last = commits + 2*keep
	for n := commits; n <= last; n++ {
		incompressible := make([]byte, snapshotBytes)
		_, _ = source.Read(incompressible)
		must(t, store.Put(ctx, nextRecord(n), incompressible, keep))
	}
	t.Logf("recording: %v a commit", (time.Since(started) / (2*keep + 1)).Round(time.Millisecond))
	origin.Git("gc", "--quiet", "--prune=now")
	total := kibibytes(origin, origin.Dir)
	t.Logf("store: %d KiB; without its snapshots, %d bytes a commit", total, (total<<10-(keep+1)*snapshotBytes)/last)

	scratch, started := t.TempDir(), time.Now()
	reader, err := openAt(ctx, origin.URL(), scratch)
	must(t, err)
	t.Logf("names: %d KiB", kibibytes(origin, scratch))
	var ancestry []string
	for n := last; n > last-100; n-- {
		ancestry = append(ancestry, numbered(n).Commit)
	}
	records, err := reader.Records(ctx, reader.Find(numbered(0).Series(), ancestry...)[:30])
	must(t, err)
	_, err = reader.Snapshot(ctx, records[0])
	must(t, err)
	t.Logf("a pull request: %d KiB, one %d KiB snapshot included, in %v", kibibytes(origin, scratch), snapshotBytes>>10, time.Since(started).Round(time.Millisecond))

	fetched := strings.Count(origin.Git("--git-dir="+scratch, "cat-file", "--batch-all-objects", "--batch-check"), "blob")
	if len(reader.Entries()) != last+1 || fetched != 31 || origin.Git("rev-list", "--count", testRef) != "1" {
		t.Errorf("%d entries, %d files fetched, %s commits on the ref", len(reader.Entries()), fetched, origin.Git("rev-list", "--count", testRef))
	}
}
