// Package corpus lists the files that both compilers compile. Each kind of input has
// a package below it, and input has the model that they share.
package corpus

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus/database"
	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/littest"
	"github.com/digate/digate/internal/corpus/starter"
)

// Unit is one source file with one set of flags.
type Unit = input.Unit

// Group describes units that share flags and thresholds.
type Group = input.Group

// Language is the language of a unit's source.
type Language = input.Language

// The languages.
const (
	C    = input.C
	CXX  = input.CXX
	IR   = input.IR
	Rust = input.Rust
	Go   = input.Go
)

// The ways in which a unit may be run.
const (
	Never      = input.Never
	IfPossible = input.IfPossible
	Always     = input.Always
)

// FromFiles makes a corpus of files named on a command line.
func FromFiles(dir string, files, flags []string, passes string) ([]Unit, error) {
	return input.FromFiles(dir, files, flags, passes)
}

// Named makes a corpus of what a command line names. Its files are paths, and not globs, unless
// they pick among the entries of a database.
func Named(g Group) (units []Unit, err error) {
	sources, err := namedSources(g)
	units = expand(g, ".", sources)
	if err == nil && len(g.Lit) > 0 {
		var runs []Unit
		if runs, err = littest.Kind.List(Group{Lit: g.Lit}, input.Place{Root: "."}); err == nil && len(runs) == 0 {
			err = fmt.Errorf("no RUN line runs opt or llc in %s", strings.Join(g.Lit, ", "))
		}
		units = append(units, runs...)
	}
	nameApart(units)
	input.SortByName(units)
	return units, err
}

func namedSources(g Group) ([]Unit, error) {
	if g.CompileCommands == "" {
		for _, file := range g.Files {
			switch {
			case strings.EqualFold(filepath.Ext(file), ".mir"):
				return nil, fmt.Errorf("%s is MIR, which only a RUN line says what to do with; give it with --lit", file)
			case strings.EqualFold(filepath.Ext(file), ".json"):
				return nil, fmt.Errorf("%s is no source file; give a compilation database with -p", file)
			}
		}
		return FromFiles(".", g.Files, g.Flags, g.Passes)
	}
	if input.IsFolder(g.CompileCommands) {
		g.CompileCommands = filepath.Join(g.CompileCommands, "compile_commands.json")
	}
	root, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	units, err := database.Kind.List(g, input.Place{Root: root})
	if err == nil && len(units) == 0 {
		err = fmt.Errorf("no file matches %s", describeFiles(g))
	}
	return units, err
}

// Starter is the built-in corpus, unpacked under cacheDir.
func Starter(cacheDir string, flags []string) ([]Unit, error) {
	return starter.Kind.List(Group{Flags: flags}, input.Place{Cache: cacheDir})
}

// IsLevel reports whether a flag sets the optimisation level.
func IsLevel(flag string) bool { return input.IsLevel(flag) }

// Find looks a unit up in a corpus, which is in order of name.
func Find(units []Unit, name string) (Unit, bool) {
	index, found := slices.BinarySearchFunc(units, name, func(u Unit, name string) int { return strings.Compare(u.Name, name) })
	if !found {
		return Unit{}, false
	}
	return units[index], true
}
