//go:build unix

package projectbuild

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/input"
)

func TestCopyKeepsTimesAndLinksButNoObjects(t *testing.T) {
	source, destination := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	modified := time.Unix(1e9, 0)
	err := errors.Join(
		os.WriteFile(filepath.Join(source, "a.c"), nil, 0o600),
		os.Chtimes(filepath.Join(source, "a.c"), modified, modified),
		os.WriteFile(filepath.Join(source, "a.o"), nil, 0o600),
		os.Symlink("a.c", filepath.Join(source, "inside")),
		os.Symlink("../shared", filepath.Join(source, "outside")),
		copyProject(corpus.Unit{Dir: source, Project: &input.Project{}}, destination),
	)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(destination, "a.c")); err != nil || !info.ModTime().Equal(modified) {
		t.Errorf("a.c was not copied with its modification time: %v", err)
	}
	if _, err := os.Stat(filepath.Join(destination, "a.o")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a.o was copied: %v", err)
	}
	for name, expected := range map[string]string{"inside": "a.c", "outside": filepath.Join(source, "../shared")} {
		if actual, err := os.Readlink(filepath.Join(destination, name)); err != nil || actual != expected {
			t.Errorf("%s links to %q, expected %q: %v", name, actual, expected, err)
		}
	}
}
