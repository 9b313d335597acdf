package corpus

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus/database"
	"github.com/digate/digate/internal/corpus/files"
	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/littest"
	"github.com/digate/digate/internal/corpus/lto"
	"github.com/digate/digate/internal/corpus/project"
	"github.com/digate/digate/internal/corpus/starter"
	"github.com/digate/digate/internal/sys/disk"
)

// kinds are the kinds of input. A group is of the first that takes it.
var kinds = []input.Kind{
	project.Kind,
	littest.Kind,
	starter.Kind,
	database.Kind,
	files.Kind,
}

// List finds the units of all groups. A group with none is an error, since a
// mistyped glob would otherwise shrink the gate unseen.
func List(root, cacheDir string, groups []Group) ([]Unit, error) {
	if len(groups) == 0 {
		return nil, errors.New("the corpus is empty")
	}
	var units []Unit
	for i, group := range groups {
		kind := kinds[slices.IndexFunc(kinds, func(k input.Kind) bool { return k.Takes(group) })]
		found, err := kind.List(group, input.Place{Root: root, Cache: cacheDir})
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("it is empty: no file matches %s", describeFiles(group))
		}
		if err == nil && group.Profile != "" {
			_, err = os.Stat(disk.Resolve(root, group.Profile))
		}
		if err != nil {
			return nil, fmt.Errorf("corpus group %s: %w", label(group, i), err)
		}
		units = append(units, expand(group, root, found)...)
	}
	nameApart(units)
	input.SortByName(units)
	return units, nil
}

func label(g Group, index int) string {
	if g.Name == "" {
		return fmt.Sprint(index + 1)
	}
	return fmt.Sprintf("%q", g.Name)
}

func describeFiles(g Group) string {
	description := strings.Join(g.Files, ", ")
	if len(g.Lit) > 0 {
		description = strings.Join(g.Lit, ", ") + " with a RUN line of opt or llc"
	}
	if g.CompileCommands != "" {
		description = strings.TrimSpace(description + " in " + g.CompileCommands)
	}
	if len(g.Exclude) > 0 {
		description += " but not " + strings.Join(g.Exclude, ", ")
	}
	return description
}

// expand makes a group's units of its sources.
func expand(g Group, root string, sources []Unit) (units []Unit) {
	for _, source := range sources {
		units = append(units, variants(g, root, source)...)
	}
	return lto.Join(units)
}

// variants gives a source its group, its profile, and each of its targets and levels.
func variants(g Group, root string, unit Unit) []Unit {
	unit.Group = g.Name
	if g.Execute && unit.Lit == nil && unit.Project == nil {
		unit.Execute = Always
	}
	if g.Profile != "" {
		profile := []string{input.ProfileFlag + g.Profile}
		unit.Portable = slices.Concat(unit.PortableFlags(), profile)
		if unit.BuildDir != "" {
			profile = input.AnchorFlags(profile, root)
		}
		unit.Flags = slices.Concat(unit.Flags, profile)
	}
	if unit.Lit != nil {
		return []Unit{unit}
	}
	if len(g.Targets) == 0 {
		return atLevels(g, unit)
	}
	var units []Unit
	for _, target := range g.Targets {
		variant, flag := unit, []string{"--target=" + target}
		variant.Name, variant.Flags, variant.Portable = unit.Name+" "+target, slices.Concat(unit.Flags, flag), slices.Concat(unit.PortableFlags(), flag)
		units = append(units, atLevels(g, variant)...)
	}
	return units
}

func atLevels(g Group, unit Unit) (units []Unit) {
	if len(g.Levels) == 0 {
		return []Unit{unit}
	}
	for _, level := range g.Levels {
		variant := unit
		variant.Flags, variant.Portable = atLevel(level, unit.Flags), atLevel(level, unit.PortableFlags())
		variant.Implied = input.Without(unit.Implied, []string{level})
		if len(g.Levels) > 1 {
			variant.Name += " " + level
		}
		units = append(units, variant)
	}
	return units
}

// nameApart adds the group to names that repeat, then a number to those that
// still do.
func nameApart(units []Unit) {
	uses := map[string]int{}
	for _, unit := range units {
		uses[unit.Name]++
	}
	// taken has the last number that was tried after each name.
	taken := map[string]int{}
	for i, unit := range units {
		if uses[unit.Name] > 1 && unit.Group != "" {
			unit.Name += " (" + unit.Group + ")"
		}
		name := unit.Name
		for taken[name] > 0 {
			taken[unit.Name]++
			name = fmt.Sprintf("%s #%d", unit.Name, taken[unit.Name])
		}
		units[i].Name, taken[name] = name, 1
	}
}

func atLevel(level string, flags []string) []string {
	return slices.Concat([]string{level}, slices.DeleteFunc(slices.Clone(flags), IsLevel))
}
