package baseline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/snapshot"
)

const testRef = "refs/digate/baselines"

// numbered is the record of a history's nth commit.
func numbered(n int) Record {
	return Record{
		Commit: fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, n))), Subject: fmt.Sprint("commit ", n),
		Time: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n) * 15 * time.Minute),
		Summary: snapshot.Summary{
			Manifest: snapshot.Manifest{Version: 1, Compiler: "cc", Target: "x86_64", Corpus: "c", Units: 1},
			Totals:   snapshot.Totals{"": {"n": float64(n)}},
		},
	}
}

func contents(n int) []byte { return fmt.Appendf(nil, "snapshot %d\n\n", n) }

// openAt opens a git store if location is a URL, and a folder otherwise.
func openAt(ctx context.Context, location, scratch string) (*Store, error) {
	if strings.Contains(location, "://") {
		return OpenRemote(ctx, Remote{URL: location, Ref: testRef}, scratch)
	}
	return OpenFolder(ctx, location, ".")
}

func mustOpen(t *testing.T, location string) *Store {
	t.Helper()
	store, err := openAt(t.Context(), location, t.TempDir())
	must(t, err)
	return store
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inBothKinds(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("folder", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "new")) })
	t.Run("git", func(t *testing.T) { test(t, gittest.NewBare(t).URL()) })
}

// stored checks everything in a store, and returns the numbers of its records
// and of its snapshots.
func stored(t *testing.T, location string) (records, snapshots []int) {
	t.Helper()
	store := mustOpen(t, location)
	all, err := store.Records(t.Context(), store.Entries())
	must(t, err)
	for _, record := range slices.Backward(all) {
		n := int(record.Summary.Totals[""]["n"])
		records = append(records, n)
		if data, err := store.Snapshot(t.Context(), record); err == nil && string(data) == string(contents(n)) {
			snapshots = append(snapshots, n)
		} else if !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("snapshot %d is %q: %v", n, data, err)
		}
	}
	return records, snapshots
}

func expectStored(t *testing.T, location, want string) {
	t.Helper()
	if got := fmt.Sprint(stored(t, location)); got != want {
		t.Errorf("records and snapshots are %s, want %s", got, want)
	}
}

func TestRetention(t *testing.T) {
	inBothKinds(t, func(t *testing.T, location string) {
		store, ctx := mustOpen(t, location), t.Context()
		expectStored(t, location, "[] []")
		if err := store.Pin(ctx, "release", numbered(1).Commit); err == nil {
			t.Error("pinned a commit that has no record")
		}
		for n := 1; n <= 6; n++ {
			must(t, store.Put(ctx, numbered(n), contents(n), 2))
			if n == 1 {
				must(t, store.Pin(ctx, "v1.0 é", numbered(1).Commit))
			}
		}
		expectStored(t, location, "[1 2 3 4 5 6] [1 4 5 6]")

		deleted, err := store.Prune(ctx, Retention{Keep: 1, Series: []Series{numbered(0).Series()}, Since: numbered(4).Time})
		if must(t, err); deleted != 4 {
			t.Errorf("deleted %d files, want 4", deleted)
		}
		expectStored(t, location, "[1 4 5 6] [1 6]")

		must(t, store.Unpin(ctx, "v1.0 é"))
		muchLater := numbered(20000)
		muchLater.Summary.Manifest.Corpus = "another"
		must(t, store.Put(ctx, muchLater, nil, 2))
		_, err = store.Prune(ctx, Retention{Keep: 5})
		must(t, err)
		expectStored(t, location, "[1 4 5 6 20000] []")
	})
}

func TestUnlikeRecordsAreNeverFound(t *testing.T) {
	store, record := mustOpen(t, t.TempDir()), numbered(1)
	must(t, store.Put(t.Context(), record, nil, 1))
	for series, want := range map[Series]int{
		SeriesOf("", "c", "x86_64"): 1, SeriesOf("debug", "c", "x86_64"): 0, SeriesOf("", "d", "x86_64"): 0, SeriesOf("", "c", "arm64"): 0,
	} {
		if got := len(store.Find(series, record.Commit, numbered(2).Commit)); got != want {
			t.Errorf("series %s has %d entries, want %d", series, got, want)
		}
	}
}

func TestTwentyWritersLoseNothing(t *testing.T) {
	inBothKinds(t, func(t *testing.T, location string) {
		var writers errgroup.Group
		for n := range 20 {
			store := mustOpen(t, location)
			// So low a limit has writers prune while others push.
			writers.Go(func() error { return store.Put(t.Context(), numbered(n), contents(n), 3) })
		}
		must(t, writers.Wait())
		if records, snapshots := stored(t, location); len(records) != 20 || !slices.Contains(snapshots, 19) {
			t.Errorf("records %v, snapshots %v", records, snapshots)
		}
	})
}

// TestMain doubles as a writer that can be killed.
func TestMain(m *testing.M) {
	location := os.Getenv("WRITE_BASELINES_TO")
	if location == "" {
		os.Exit(m.Run())
	}
	store, err := openAt(context.Background(), location, os.Args[1])
	for n, _ := strconv.Atoi(os.Args[2]); err == nil; n++ {
		if err = store.Put(context.Background(), numbered(n), contents(n), 2); err == nil {
			fmt.Println(n)
		}
	}
	panic(err)
}

func TestAKilledWriterCorruptsNothing(t *testing.T) {
	inBothKinds(t, func(t *testing.T, location string) {
		random := rand.New(rand.NewPCG(1, 2))
		var confirmed []string
		for round := range 8 {
			var output strings.Builder
			writer := exec.Command(os.Args[0], t.TempDir(), fmt.Sprint(round*1000))
			writer.Env, writer.Stdout, writer.Stderr = append(os.Environ(), "WRITE_BASELINES_TO="+location), &output, os.Stderr
			must(t, writer.Start())
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
			must(t, writer.Process.Kill())
			if err := writer.Wait(); writer.ProcessState.Exited() {
				t.Fatalf("the writer ended by itself: %v", err)
			}
			confirmed = append(confirmed, strings.Fields(output.String())...)
		}
		must(t, mustOpen(t, location).Put(t.Context(), numbered(8000), contents(8000), 2))
		records, _ := stored(t, location)
		for _, number := range append(confirmed, "8000") {
			if n, _ := strconv.Atoi(number); !slices.Contains(records, n) {
				t.Errorf("record %d was confirmed and is lost", n)
			}
		}
	})
}

func TestPruningFreesSpaceAndRewritesNothingElse(t *testing.T) {
	origin, work := gittest.NewBare(t), gittest.New(t)
	main := work.Commit("source", gittest.Files{"a.c": ""})
	work.Git("push", "-q", origin.URL(), "main")
	store := mustOpen(t, origin.URL())
	for n := range 3 {
		must(t, store.Put(t.Context(), numbered(n), contents(n), 9))
	}
	scratch := t.TempDir()
	pruner, err := openAt(t.Context(), origin.URL(), scratch)
	must(t, err)
	_, err = pruner.Prune(t.Context(), Retention{Keep: 1, Series: []Series{numbered(0).Series()}})
	must(t, err)
	if reachable := origin.Git("rev-list", "--objects", testRef); strings.Count(reachable, ".zst") != 1 {
		t.Errorf("after pruning the ref reaches\n%s", reachable)
	}
	if kinds := origin.Git("--git-dir="+scratch, "cat-file", "--batch-all-objects", "--batch"); strings.Contains(kinds, string(contents(1))) {
		t.Errorf("pruning fetched snapshots:\n%s", kinds)
	}

	_, err = OpenRemote(t.Context(), Remote{URL: origin.URL(), Ref: "refs/heads/main"}, t.TempDir())
	if !strings.Contains(fmt.Sprint(err), "something other than") || origin.Git("rev-parse", "main") != main {
		t.Errorf("a source branch opened as a store: %v", err)
	}
}

func TestAServerWithoutPartialFetches(t *testing.T) {
	origin := gittest.NewBare(t)
	origin.Git("config", "--remove-section", "uploadpack")
	must(t, mustOpen(t, origin.URL()).Put(t.Context(), numbered(1), contents(1), 1))
	expectStored(t, origin.URL(), "[1] [1]")
}

func TestARefusedPushIsAnError(t *testing.T) {
	origin := gittest.NewBare(t)
	gittest.Files{"hooks/pre-receive": "#!/bin/sh\necho 'error: read-only' >&2; exit 1"}.Write(t, origin.Dir)
	if err := mustOpen(t, origin.URL()).Put(t.Context(), numbered(1), nil, 1); !strings.Contains(fmt.Sprint(err), "read-only") {
		t.Errorf("got %v", err)
	}
	if _, err := openAt(t.Context(), origin.URL()+"-gone", t.TempDir()); err == nil {
		t.Error("an unreachable store opened as an empty one")
	}
}

func TestAFolderStaysInsideItsRoot(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(root, "link")))
	if _, err := OpenFolder(t.Context(), root, "link/baselines"); !strings.Contains(fmt.Sprint(err), "escapes") {
		t.Errorf("got %v", err)
	}
}

// Every later release must read these files as they are.
func TestTheFirstLayoutOpens(t *testing.T) {
	const (
		commit = "0123456789012345678901234567890123456789"
		record = `{"version":1,"commit":"` + commit + `","time":"2027-01-02T03:04:05Z","subject":"s","configuration":"arm",` +
			`"snapshot_sha256":"2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881","added_later":true,` +
			`"summary":{"manifest":{"version":1,"compiler":"cc","target":"t","corpus":"c","units":1},"totals":{"":{"n":7}}}}`
		recordPath   = "v1/1880019251728742/metrics/2027-01/02/030405-" + commit + ".json"
		snapshotPath = "v1/1880019251728742/snapshots/2027-01/02/030405-" + commit + ".zst"
	)
	dir := t.TempDir()
	read := func(files gittest.Files) error {
		files.Write(t, dir)
		store := mustOpen(t, dir)
		records, err := store.Records(t.Context(), store.Find(SeriesOf("arm", "c", "t"), store.Pins()["release"]))
		if err := errors.Join(append(store.Unreadable(), err)...); err != nil {
			return err
		}
		if len(records) != 1 || records[0].Summary.Totals[""]["n"] != 7 {
			t.Fatalf("records %+v", records)
		}
		_, err = store.Snapshot(t.Context(), records[0])
		return err
	}
	must(t, read(gittest.Files{recordPath: record, snapshotPath: "x", "v1/pins/release": commit + "\r\n", "v2/other": ""}))
	for _, damage := range [][3]string{
		{snapshotPath, "y", "does not match its record"},
		{recordPath, record[:40], recordPath + ": unexpected end"},
		{recordPath, `{"version":2,"time":{}}`, "upgrade digate"},
		{recordPath, strings.Replace(record, "arm", "x86", 1), "it holds"},
	} {
		if err := read(gittest.Files{damage[0]: damage[1]}); !strings.Contains(fmt.Sprint(err), damage[2]) {
			t.Errorf("got %v, want %s", err, damage[2])
		}
	}
}
