package input

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/textutil/glob"
)

// Group describes units that share flags and thresholds. Its paths are relative
// to the root given to List.
type Group struct {
	Name string
	// Files and Exclude are globs. With CompileCommands, Files selects among
	// its entries.
	Files, Exclude  []string
	CompileCommands string
	Starter         bool
	// Lit are lit tests, or folders of them.
	Lit    []string
	Flags  []string
	Passes string
	// Execute links and runs each file that has a main.
	Execute bool
	// Levels compiles each file once per optimisation level.
	Levels []string
	// Targets does so once per triple.
	Targets []string
	// Profile is a sample profile.
	Profile string
	// Project is a folder in which the script Run writes Binaries. Exclude is then
	// relative to it.
	Project, Run string
	Binaries     []string
}

// Selects reports whether the group's globs take the file at a slash-separated
// path.
func (g Group) Selects(file string) bool {
	if g.Project != "" {
		inside, err := filepath.Rel(g.Project, file)
		return err == nil && filepath.IsLocal(inside) && !MatchesAny(g.Exclude, filepath.ToSlash(inside))
	}
	return MatchesAny(g.Files, file) && !MatchesAny(g.Exclude, file)
}

// MatchesAny reports whether any glob takes a slash-separated path.
func MatchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(path.Clean(pattern), file) })
}

// Place is where a group's units are looked for.
type Place struct {
	// Root is what the group's paths start from, and Cache where files may be unpacked.
	Root, Cache string
}

// Kind is one kind of input.
type Kind struct {
	Takes func(Group) bool
	// List finds a group's units, less those that it excludes.
	List func(Group, Place) ([]Unit, error)
}

// Kept drops the units that the group excludes.
func (g Group) Kept(units []Unit) []Unit {
	return slices.DeleteFunc(units, func(u Unit) bool { return MatchesAny(g.Exclude, u.Name) })
}
