package projectbuild

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/digate/digate/internal/corpus"
)

// copyProject keeps links and times, which os.CopyFS does not: make would
// regenerate whatever happened to be copied before its source.
func copyProject(unit corpus.Unit, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return unit.Project.Walk(unit.Dir, func(name string, entry fs.DirEntry) error {
		from, to := filepath.Join(unit.Dir, name), filepath.Join(dir, name)
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		case !entry.Type().IsRegular():
			return copyLink(unit.Dir, name, to)
		}
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return errors.Join(os.WriteFile(to, data, info.Mode().Perm()|0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
	})
}

// copyLink keeps a link that leaves the project pointing at what it did.
func copyLink(project, name, to string) error {
	target, err := os.Readlink(filepath.Join(project, name))
	if err != nil {
		return err
	}
	if reached := filepath.Join(filepath.Dir(name), target); !filepath.IsAbs(target) && !filepath.IsLocal(reached) {
		target = filepath.Join(project, reached)
	}
	return os.Symlink(target, to)
}
