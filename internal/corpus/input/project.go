package input

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Project is a folder with a build of its own. Each binary that the build
// writes is a unit, whose Dir is the folder.
type Project struct {
	// Script is run by bash in a copy of the folder.
	Script string
	// LeftOut are globs of what is not copied, besides the leftovers of a build.
	LeftOut []string
}

// leftovers would make a build reuse what another compiler made.
var leftovers = []string{"**/.git", "**/*.{o,obj,lo}", "**/CMakeCache.txt"}

// Walk visits, in order, the folders, files and links under dir that a build is
// given. Names are relative to dir.
func (p *Project) Walk(dir string, visit func(name string, entry fs.DirEntry) error) error {
	leftOut := slices.Concat(leftovers, p.LeftOut)
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (MatchesAny(leftOut, name) || isBuildCache(filepath.Join(dir, name))):
			return fs.SkipDir
		case MatchesAny(leftOut, name) || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return nil
		}
		return visit(name, entry)
	})
}

// isBuildCache knows a folder such as Cargo's target by its tag.
func isBuildCache(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "CACHEDIR.TAG"))
	return err == nil
}
