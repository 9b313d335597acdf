package runner

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/corpus"
)

// Corpus lists head's corpus. A build may write its sources or its compilation
// database, so head is built first if they are not there.
func (s *Side) Corpus(ctx context.Context) ([]corpus.Unit, error) {
	e := s.engine
	if i := slices.IndexFunc(e.Project.Levels, func(level string) bool { return !corpus.IsLevel(level) }); i >= 0 {
		return nil, project.Usagef("%s is no level of optimisation, as O2 and Os are", e.Project.Levels[i][1:])
	}
	if e.Project.NamesCorpus() {
		units, err := corpus.Named(corpus.Group{Files: e.Project.Files, Lit: e.Project.Lit, Flags: e.Project.Flags, Passes: e.Project.Passes, Execute: e.Project.Execute,
			CompileCommands: e.Project.Database, Levels: e.Project.Levels, Targets: e.Project.Targets})
		if err != nil {
			return nil, project.UsageError{Err: err}
		}
		return units, nil
	}
	groups := e.Groups(e.Project.Configs.Head)
	units, err := e.list(groups)
	if err == nil || len(groups) == 0 || !s.Builds() {
		return units, err
	}
	if _, err := s.BuildCompiler(ctx); err != nil {
		return nil, err
	}
	return e.list(groups)
}

// Groups are those of a configuration that are not idle, with the flags of the command line.
func (e *Engine) Groups(settings config.Config) []corpus.Group {
	groups := slices.DeleteFunc(settings.Groups(), func(g corpus.Group) bool { return slices.Contains(e.Idle, g.Name) })
	for i, group := range groups {
		groups[i].Flags, groups[i].Passes = slices.Concat(group.Flags, e.Project.Flags), cmp.Or(e.Project.Passes, group.Passes)
		groups[i].Execute, groups[i].Targets = group.Execute || e.Project.Execute, e.Project.Targets
		if len(e.Project.Levels) > 0 {
			groups[i].Levels = e.Project.Levels
		}
	}
	return groups
}

// list also tries each glob of a group alone, as the others would hide a misspelt one.
func (e *Engine) list(groups []corpus.Group) ([]corpus.Unit, error) {
	units, err := corpus.List(e.Project.Root, e.Exec.Cache.Dir, groups)
	for i, group := range groups {
		for n := 0; err == nil && len(group.Files) > 1 && n < len(group.Files); n++ {
			alone := group
			alone.Name, alone.Files = cmp.Or(group.Name, strconv.Itoa(i+1)), group.Files[n:n+1]
			_, err = corpus.List(e.Project.Root, e.Exec.Cache.Dir, []corpus.Group{alone})
		}
	}
	return units, err
}

// BaseCorpus lists what base's configuration selects in a tree. It leaves out a
// group that cannot be listed there, such as one of untracked files.
func (e *Engine) BaseCorpus(root string) []corpus.Unit {
	groups := slices.DeleteFunc(e.Groups(e.Project.Configs.Trusted()), func(group corpus.Group) bool {
		_, err := corpus.List(root, e.Exec.Cache.Dir, []corpus.Group{group})
		return err != nil
	})
	units, _ := corpus.List(root, e.Exec.Cache.Dir, groups)
	return units
}

// Tree is a folder with base's files: the checkout, if base was built there.
func (s *Side) Tree(ctx context.Context) (string, error) {
	if built, _ := s.Built(); built && s.Command == "" {
		return s.engine.checkout.Dir, nil
	}
	dir, _, err := s.engine.Exec.Scratch.Dir()
	if err != nil {
		return "", err
	}
	return dir, s.engine.Project.Repo.CheckOut(ctx, s.Commit.ID, dir)
}

// Unstored is the side with its records measured, even if it has stored ones.
func (s *Side) Unstored() *Side {
	live := *s
	live.Stored = ""
	return &live
}
