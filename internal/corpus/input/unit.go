// Package input is what the kinds of corpus share: groups, units and their flags.
package input

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/sys/disk"
)

// Unit is one source file with one set of flags.
type Unit struct {
	// Name is unique in its corpus and does not depend on where the corpus is
	// checked out: the source's path, with a suffix if it is compiled twice.
	Name  string
	Group string
	// Dir is the corpus's absolute folder, and Source is relative to it
	// unless the file lies outside.
	Dir    string
	Source string
	// Flags include the optimisation level; -g is implied.
	Flags []string
	// Implied are those of Flags that digate or a build system chose. They give way
	// to the compiler's own command.
	Implied []string
	// BuildDir is set if a build system compiles the file in another folder than Dir.
	BuildDir string
	// SetAside are the build system's flags that would change the debug info, but
	// that one file cannot be measured with.
	SetAside []string
	// Passes is the opt pipeline for an IR input; empty for the default one.
	Passes string
	// Project is set if Source is a binary that a build of its own writes.
	Project *Project
	// Lit is set if the unit is one run of a tool by the lit test that Source is.
	Lit *LitRun
	// Members are set if the unit is files that are linked with link-time optimisation. All else
	// is then the first one's.
	Members []Unit
	// InProgram means that it is one file of such a unit, or of a project.
	InProgram bool
	Execute   Execution
	// Portable, if set, is Flags with the checkout's place left out.
	Portable []string
}

// Execution says whether a unit that has a main is linked and run.
type Execution int

// The choices. IfPossible is for digate's own programs, and takes a machine that cannot run
// them for no fault.
const (
	Never Execution = iota
	IfPossible
	Always
)

// LitRun is a run of opt or llc by a lit test.
type LitRun struct {
	lit.Run
	// Path is where the test's text is. That is not the unit's own path if AsInBase is
	// set: the change then edits or deletes the test, and this is base's version.
	Path     string
	AsInBase bool
}

// Language is the language of a unit's source.
type Language string

// The languages.
const (
	C    Language = "c"
	CXX  Language = "c++"
	IR   Language = "ir"
	Rust Language = "rust"
	Go   Language = "go"
	Lit  Language = "lit"
)

// Language goes by the source's extension; what it does not know is left to
// the C driver.
func (u Unit) Language() Language {
	if u.Lit != nil {
		return Lit
	}
	extension := filepath.Ext(u.Source)
	if extension == ".C" {
		return CXX
	}
	switch strings.ToLower(extension) {
	case ".cc", ".cp", ".cpp", ".cxx", ".c++", ".ii", ".hpp", ".mm", ".cu", ".hip":
		return CXX
	case ".ll", ".bc":
		return IR
	case ".rs":
		return Rust
	case ".go":
		return Go
	}
	return C
}

// Path is the absolute path of the source.
func (u Unit) Path() string { return disk.Resolve(u.Dir, u.Source) }

// LitPaths returns the paths that the placeholders of a lit test's run stand for.
func (u Unit) LitPaths() lit.Paths {
	return lit.Paths{Directory: filepath.Dir(u.Path()), Test: u.Lit.Path}
}

// WorkDir is where the compiler runs.
func (u Unit) WorkDir() string { return cmp.Or(u.BuildDir, u.Dir) }

// PortableFlags are the same wherever the corpus is checked out.
func (u Unit) PortableFlags() []string {
	if u.Portable != nil {
		return u.Portable
	}
	return u.Flags
}

// Chosen lists the flags that the user gave.
func (u Unit) Chosen() []string { return Without(u.Flags, u.Implied) }

// Linked reports whether the unit is a program that is made from several files.
func (u Unit) Linked() bool { return u.Project != nil || len(u.Members) > 0 }
