package command

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/littest"
)

// listIdleGroups returns the groups that the change does not need. It needs the group of each lit
// test that it touches, and each group that is named after a back end that such a test requires,
// since a build selects its back ends by the names of the groups.
func (r *Run) listIdleGroups() []string {
	project := r.Engine.Project
	idle, groups := project.Configs.IdleGroups(), project.Configs.Head.Groups()
	for _, file := range project.Configs.Changed {
		index := slices.IndexFunc(groups, func(group corpus.Group) bool { return littest.Contains(group, file) })
		if index < 0 || len(idle) == 0 {
			continue
		}
		targets := littest.ListRequiredTargets(project.Root, file)
		idle = slices.DeleteFunc(idle, func(name string) bool {
			return name == groups[index].Name || slices.Contains(targets, strings.ToLower(name))
		})
	}
	return idle
}

// isChangedTest reports whether unit is a run of a lit test that the change adds or edits.
func (r *Run) isChangedTest(unit corpus.Unit) bool {
	if unit.Lit == nil || unit.Lit.AsInBase {
		return false
	}
	file, err := filepath.Rel(r.Engine.Project.Root, unit.Path())
	return err == nil && slices.Contains(r.Engine.Project.Configs.Changed, filepath.ToSlash(file))
}
