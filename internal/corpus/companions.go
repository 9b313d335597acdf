package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/corpus/input"
)

var rustReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bmod (\w+);|(?:\binclude(?:_str|_bytes)?!\(|#\[path *= *)"([^"\n]+)"`)
})

// rustModules lists the names, from a Rust file's folder, of what it may read.
func rustModules(path string, text []byte) []string {
	var names []string
	own := strings.TrimSuffix(filepath.Base(path), ".rs")
	for _, match := range rustReference().FindAllSubmatch(text, -1) {
		if module := string(match[1]); module != "" {
			names = append(names, module+".rs", module+"/mod.rs", own+"/"+module+".rs", own+"/"+module+"/mod.rs")
		} else {
			names = append(names, string(match[2]))
		}
	}
	return names
}

// companions lists the files that go into a unit with no source naming them: all
// of a project, or of a Go file's module.
func companions(unit Unit) ([]string, error) {
	project, root := unit.Project, unit.Dir
	wanted := func(string) bool { return true }
	if project == nil {
		if root = goModule(unit); root == "" {
			return nil, nil
		}
		project = &input.Project{}
		wanted = func(name string) bool {
			return slices.Contains([]string{".go", ".s", ".mod", ".pgo"}, filepath.Ext(name))
		}
	}
	var paths []string
	err := project.Walk(root, func(name string, entry fs.DirEntry) error {
		if entry.Type().IsRegular() && wanted(name) {
			paths = append(paths, filepath.Join(root, name))
		}
		return nil
	})
	return paths, err
}

// goModule is the folder of the go.mod that governs a Go unit, if there is one.
func goModule(unit Unit) string {
	for path := unit.Path(); unit.Language() == Go && path != filepath.Dir(path); {
		path = filepath.Dir(path)
		if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil {
			return path
		}
	}
	return ""
}
