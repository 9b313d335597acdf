// Package project lists the binaries of a folder that has a build of its own.
package project

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/disk"
)

// Kind takes a group that names a project.
var Kind = input.Kind{Takes: func(g input.Group) bool { return g.Project != "" }, List: list}

func list(g input.Group, at input.Place) ([]input.Unit, error) {
	dir, err := filepath.Abs(disk.Resolve(at.Root, g.Project))
	if err != nil {
		return nil, err
	}
	if !input.IsFolder(dir) {
		return nil, fmt.Errorf("the project %s is not a folder", g.Project)
	}
	project := &input.Project{Script: g.Run, LeftOut: slices.Concat(g.Binaries, g.Exclude)}
	var units []input.Unit
	for _, binary := range g.Binaries {
		name := path.Join(filepath.ToSlash(input.RelativeIfInside(at.Root, dir)), binary)
		units = append(units, input.Unit{Name: name, Dir: dir, Source: binary, Flags: g.Flags, Project: project})
	}
	return units, nil
}
