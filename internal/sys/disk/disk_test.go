package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestScratchOfAKilledRunIsRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var runs [3]*Scratch
	for i := range runs {
		var err error
		if runs[i], err = NewScratch(); err != nil {
			t.Fatal(err)
		}
		defer runs[i].Close()
		if i == 1 {
			// A killed process loses its lock and keeps its files.
			_ = runs[i].lock.Unlock()
		}
	}
	_, liveErr := os.Stat(runs[0].dir)
	if _, killedErr := os.Stat(runs[1].dir); liveErr != nil || killedErr == nil {
		t.Errorf("the live run's folder: %v; the killed one's: %v", liveErr, killedErr)
	}
}

func TestFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "report")
	if err := WriteFile(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, func(file *os.File) error {
		_, _ = file.WriteString("half")
		return syscall.ENOSPC
	})
	text, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); !errors.Is(err, syscall.ENOSPC) || string(text) != "old" || len(files) != 1 {
		t.Errorf("%v, leaving %q among %v", err, text, files)
	}
}

func TestPlantedLinkIsNotWrittenThrough(t *testing.T) {
	link, outside := filepath.Join(t.TempDir(), "report"), filepath.Join(t.TempDir(), "outside")
	if err := errors.Join(os.Symlink(outside, link), WriteFile(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("a file was written outside the folder")
	}
}
