// Package build checks out and builds one side's compiler.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/escape"
)

// Recipe says how to get a compiler from a checkout.
type Recipe struct {
	// Script is run by bash; it is empty for a compiler that needs no build.
	Script string
	// Compiler is a shell command line, relative to the checkout.
	Compiler string
	Timeout  time.Duration
	// Groups names the corpus groups that the compiler is wanted for.
	Groups []string
	// env overrides some of the script's variables.
	env []string
}

// Run builds in dir, telling the script which side it is, and copies its output
// to log. A failure's message has the lines that explain it.
func (r Recipe) Run(ctx context.Context, side, dir string, log io.Writer) error {
	if strings.TrimSpace(r.Script) == "" {
		return nil
	}
	fmt.Fprintf(log, "Building %s in %s\n", side, escape.Plain(dir))
	var end tail
	runner := proc.NewRunner(1)
	runner.NoTerminal = true
	_, err := runner.Run(ctx, proc.Command{
		Args: []string{"bash", "-e", "-o", "pipefail", "-c", r.Script, "build.run"}, Dir: dir, Log: io.MultiWriter(log, &end),
		Env:    append(r.env, "DIGATE_SIDE="+side, "DIGATE_GROUPS="+strings.Join(r.Groups, " "), "PWD="+dir),
		Limits: proc.Limits{Timeout: r.Timeout, MaxOutput: proc.Unlimited, MaxMemory: proc.Unlimited},
	})
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		failure.Args, failure.Stderr = []string{"the build of " + side}, end.text
		return failure
	} else if err != nil {
		return fmt.Errorf("building %s: %w", side, err)
	}
	return nil
}

// tail keeps the last whole lines that were written.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	const kept = 64 << 10
	if t.text = append(t.text, data...); len(t.text) > 2*kept {
		end := t.text[len(t.text)-kept:]
		t.text = bytes.Clone(end[bytes.IndexByte(end, '\n')+1:])
	}
	return len(data), nil
}

// Command splits the compiler's command line as a shell in dir would, with the
// variables that a child may see.
func (r Recipe) Command(dir string) ([]string, error) {
	variables := map[string]string{}
	for _, entry := range append(proc.Environ(), "PWD="+dir) {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	words, err := shell.Fields(r.Compiler, func(name string) string { return variables[name] })
	if err == nil && len(words) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("the compiler command %q: %w", r.Compiler, err)
	}
	return words, nil
}

// Files lists what a command run in dir names: programs on PATH, and the paths in
// its words that exist. Links are followed.
func Files(command []string, dir string) (files []string) {
	for _, word := range command {
		program, _ := exec.LookPath(word)
		value := strings.TrimPrefix(strings.TrimPrefix(word[strings.LastIndexAny(word, "=,")+1:], "@"), "-B")
		for _, name := range []string{word, value, program} {
			if path, err := filepath.EvalSymlinks(disk.Resolve(dir, name)); err == nil && name != "" {
				files = append(files, path)
				break
			}
		}
	}
	return files
}

// Within reports whether a path, whose links have been followed, is in a folder.
func Within(dir, path string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

var variable = regexp.MustCompile(`(>\s*"?)?\$\{?(\w+)`)

// Variables lists, as NAME=VALUE, those of the environment that a script reads.
// One that only says where its output goes does not count.
func Variables(script string) []string {
	mentions := variable.FindAllStringSubmatch(script, -1)
	entries := slices.DeleteFunc(proc.Environ(), func(entry string) bool {
		return !slices.ContainsFunc(mentions, func(mention []string) bool {
			return mention[1] == "" && mention[2] != "PWD" && strings.HasPrefix(entry, mention[2]+"=")
		})
	})
	slices.Sort(entries)
	return entries
}
