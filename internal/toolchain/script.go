package toolchain

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/proc"
)

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [2]byte
	_, err = io.ReadFull(file, magic[:])
	return err == nil && string(magic[:]) == "#!"
}

// observeScript returns the programs and libraries that a wrapper script runs, with their
// arguments and the variables that it sets for them, as words for DigestWords. If they cannot
// be observed, it returns a random word, so that no cached result is reused.
func (w ExecContext) observeScript(ctx context.Context, process Process, script string) ([]string, error) {
	dir, remove, err := w.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	responseFile := filepath.Join(dir, "arguments")
	command := proc.Command{Dir: dir, Env: process.Env, Args: []string{script, "@" + responseFile, "--version"}, Stdin: []byte{}}
	images, err := w.Runner.InspectAtOpen(ctx, command, responseFile)
	if err != nil && AsFailure(err) == nil {
		return nil, err
	}
	if len(images) == 0 {
		return []string{rand.Text()}, nil
	}
	inherited := slices.Concat(proc.Environ(), w.Runner.Env)
	var words []string
	for _, image := range images {
		variables := slices.DeleteFunc(image.Env, func(variable string) bool {
			return bookkeeping.MatchString(variable) || slices.Contains(inherited, variable)
		})
		slices.Sort(variables)
		words = slices.Concat(words, image.Files, image.Args, variables)
	}
	return slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, responseFile) }), nil
}
