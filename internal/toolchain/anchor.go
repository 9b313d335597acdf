package toolchain

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/disk"
)

// compilerCaches know a compiler by its program alone, so they would give one with
// changed libraries or plugins the objects of the original.
var compilerCaches = []string{"ccache", "sccache", "buildcache"}

// searchPath is a variable, set with env, that lists folders or libraries.
var searchPath = regexp.MustCompile(`^(\w*PATH|LD_PRELOAD)=`)

// Anchor makes a command independent of the folder it runs in, by making
// absolute its program and every argument that names a file under dir. It leaves
// out a compiler cache.
func Anchor(command []string, dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var anchored []string
	for i, word := range input.AnchorFlags(command, dir) {
		if variable := searchPath.FindString(word); variable != "" {
			paths := filepath.SplitList(command[i][len(variable):])
			for i, path := range paths {
				// The loader expands $ORIGIN, and searches for a preloaded library that has no folder.
				if !strings.HasPrefix(path, "$") && (variable != "LD_PRELOAD=" || filepath.Base(path) != path) {
					paths[i] = disk.Resolve(dir, path)
				}
			}
			word = variable + strings.Join(paths, string(filepath.ListSeparator))
		}
		launches := i+1 < len(command) && !strings.HasPrefix(command[i+1], "-")
		if !launches || !slices.Contains(compilerCaches, strings.TrimSuffix(filepath.Base(word), ".exe")) {
			anchored = append(anchored, word)
		}
	}
	program := anchored[0]
	if filepath.Base(program) != program {
		program = disk.Resolve(dir, program)
	}
	if anchored[0], err = exec.LookPath(program); err != nil {
		return nil, fmt.Errorf("cannot run the compiler %s: %w", command[0], cause(err))
	}
	return anchored, nil
}

// cause is the innermost error, whose message does not repeat the path.
func cause(err error) error {
	for {
		wrapper, ok := err.(interface{ Unwrap() error })
		if !ok {
			return err
		}
		err = wrapper.Unwrap()
	}
}
