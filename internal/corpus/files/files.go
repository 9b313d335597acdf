// Package files lists the source files that a group's globs match.
package files

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/disk"
)

// Kind takes any group.
var Kind = input.Kind{Takes: func(input.Group) bool { return true }, List: list}

func list(g input.Group, at input.Place) ([]input.Unit, error) {
	var files []string
	for _, glob := range g.Files {
		if !strings.ContainsAny(glob, `*?[{\`) {
			files = append(files, glob)
			continue
		}
		folder, rest := doublestar.SplitPattern(path.Clean(glob))
		matches, err := doublestar.Glob(os.DirFS(disk.Resolve(at.Root, folder)), rest,
			doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", glob, err)
		}
		for _, match := range matches {
			files = append(files, filepath.Join(folder, match))
		}
	}
	units, err := input.FromFiles(at.Root, files, g.Flags, g.Passes)
	return g.Kept(units), err
}
