package runner

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// BuildCompiler builds the side, the first time. The error matches
// toolchain.ErrUnsupported if there is nothing to build it from.
func (s *Side) BuildCompiler(ctx context.Context) (toolchain.Compiler, error) {
	s.tools.once.Do(func() { s.tools.compiler, s.tools.err = s.build(ctx) })
	return s.tools.compiler, s.tools.err
}

// Built reports whether the compiler has been got, and if that was tried, why not.
func (s *Side) Built() (bool, error) { return s.tools.compiler != nil, s.tools.err }

func (s *Side) build(ctx context.Context) (toolchain.Compiler, error) {
	e := s.engine
	if e.Project.Event != nil {
		if err := e.Project.Event.CheckMayBuild(); err != nil {
			return nil, project.UsageError{Err: err}
		}
	}
	switch {
	case s.Recipe.Compiler == "":
		return nil, toolchain.Unsupported("only a snapshot of " + s.Role + " was given")
	case s.Command != "":
	case s.Role == Base:
		return s.buildInCheckout(ctx)
	default:
		s.tools.started = time.Now()
		if err := s.Recipe.Run(ctx, string(s.Role), e.Project.Root, e.Log); err != nil {
			return nil, err
		}
	}
	command, dir, err := s.localCommand()
	if err != nil {
		return nil, err
	}
	return s.recognize(ctx, e.Exec, command, dir)
}

// localCommand is the command of a side that has no checkout of its own, and the
// folder that it is relative to.
func (s *Side) localCommand() (command []string, dir string, err error) {
	dir = s.engine.Project.Root
	if s.Command != "" {
		dir, _ = filepath.Abs(".")
	}
	command, err = s.Recipe.Command(dir)
	return command, dir, err
}

// RecipeKey digests all that the side's records depend on besides its commit and the
// corpus: the script and its variables, the installed programs that the command
// names, and this digate.
func (s *Side) RecipeKey() string {
	root := s.engine.Project.Root
	command, _ := s.Recipe.Command(root)
	installed := slices.DeleteFunc(build.Files(command, root), func(path string) bool { return build.Within(root, path) })
	programs, err := s.engine.Exec.DigestWords("", installed)
	if err != nil {
		// No record has this key.
		programs = rand.Text()
	}
	words := strings.Join(slices.Concat(command, build.Variables(s.Recipe.Script)), "\x00")
	return cache.Key(s.Recipe.Script, strings.ReplaceAll(words, root, "."), programs)
}
