package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/littest"
)

// readOldTests lists the runs in base's version of each lit test that the change edits or
// deletes. It may fetch, so it must precede any build.
func (r *Run) readOldTests(ctx context.Context) error {
	project := r.Engine.Project
	if project.Configs.Base == nil || project.NamesCorpus() {
		return nil
	}
	directory, _, err := r.Engine.Exec.Scratch.Dir()
	if err != nil {
		return err
	}
	groups := r.Engine.Groups(*project.Configs.Base)
	for _, file := range project.Configs.Changed {
		index := slices.IndexFunc(groups, func(group corpus.Group) bool { return littest.Contains(group, file) })
		if index < 0 {
			continue
		}
		text, err := project.Repo.File(ctx, r.Base.Commit.ID, file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		copyPath := filepath.Join(directory, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(copyPath), 0o700), os.WriteFile(copyPath, text, 0o600)); err != nil {
			return err
		}
		units, err := littest.ListBaseUnits(project.Root, file, copyPath, groups[index].Name)
		if err != nil {
			return err
		}
		r.oldTests = append(r.oldTests, units...)
	}
	return nil
}
