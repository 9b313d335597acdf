// Package starter is the built-in corpus.
package starter

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/disk"
)

// Kind takes a group that asks for the starter corpus.
var Kind = input.Kind{Takes: func(g input.Group) bool { return g.Starter }, List: list}

//go:embed v2
var starterFiles embed.FS

// starterVersion is the folder of the corpus. Baselines are filed under its
// digest, so a released version is never edited.
const starterVersion = "v2"

// list unpacks the corpus in the cache.
func list(g input.Group, at input.Place) ([]input.Unit, error) {
	names, err := fs.Glob(starterFiles, starterVersion+"/*")
	if err != nil {
		return nil, err
	}
	texts := make([][]byte, len(names))
	sum := sha256.New()
	for i, name := range names {
		if texts[i], err = starterFiles.ReadFile(name); err != nil {
			return nil, err
		}
		names[i] = "starter/" + name
		fmt.Fprintf(sum, "%q %q\n", names[i], texts[i])
	}
	// Named by content, so that two releases can share a cache.
	dir := filepath.Join(at.Cache, fmt.Sprintf("corpus-%x", sum.Sum(nil)[:8]))
	for i, name := range names {
		if err := unpack(filepath.Join(dir, name), texts[i]); err != nil {
			return nil, fmt.Errorf("unpacking the starter corpus: %w", err)
		}
	}
	units, err := input.FromFiles(dir, names, g.Flags, "")
	for i, unit := range units {
		units[i].Execute = input.IfPossible
		if unit.Language() == input.CXX {
			// Coroutines need it, and compilers' defaults differ.
			units[i].Flags = slices.Concat([]string{"-std=c++20"}, unit.Flags)
			units[i].Implied = input.Without(units[i].Flags, g.Flags)
		}
	}
	return g.Kept(units), err
}

// unpack writes by renaming, since another run may be compiling the file.
func unpack(path string, text []byte) error {
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, text) {
		return nil
	}
	return disk.WriteFile(path, text)
}
