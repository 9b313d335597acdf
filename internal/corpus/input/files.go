package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/digate/digate/internal/textutil/escape"
)

// FromFiles makes a corpus of files named on a command line, which are relative
// to dir. A file named twice is compiled once.
func FromFiles(dir string, files, flags []string, passes string) ([]Unit, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	units := make([]Unit, 0, len(files))
	for _, file := range files {
		unit := NewUnit(dir, file, flags, passes)
		info, err := os.Stat(unit.Path())
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a source file", file)
		}
		units = append(units, unit)
	}
	SortByName(units)
	return slices.CompactFunc(units, func(a, b Unit) bool { return a.Name == b.Name }), nil
}

// NewUnit makes the unit of a file, which need not exist.
func NewUnit(dir, file string, flags []string, passes string) Unit {
	source := RelativeIfInside(dir, file)
	unit := Unit{Name: filepath.ToSlash(source), Dir: dir, Source: source, Flags: flags}
	if !utf8.ValidString(unit.Name) {
		// JSON could not hold it.
		unit.Name = escape.Plain(unit.Name)
	}
	// rustc and Go have defaults of their own.
	if language := unit.Language(); language != Rust && language != Go {
		unit.Flags = WithLevel(flags)
		unit.Implied = Without(unit.Flags, flags)
	}
	if strings.HasPrefix(source, "-") || strings.HasPrefix(source, "@") {
		// A compiler would take it for a flag or a response file.
		unit.Source = "." + string(filepath.Separator) + source
	}
	if unit.Language() == IR {
		unit.Passes = passes
	}
	return unit
}

// RelativeIfInside gives a path from dir, unless it lies outside.
func RelativeIfInside(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Clean(path)
}

// SortByName puts units in the order of a corpus.
func SortByName(units []Unit) {
	slices.SortStableFunc(units, func(a, b Unit) int { return strings.Compare(a.Name, b.Name) })
}

// IsFolder reports whether there is a folder at a path.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
