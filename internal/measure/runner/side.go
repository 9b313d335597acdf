package runner

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// Role tells the two sides apart.
type Role string

// The roles.
const (
	Base Role = "base"
	Head Role = "head"
)

// Side is a compiler under test, which is built when it is first asked for. A user
// sets Command or Snapshots, if anything, and an Engine's Head or Base does the
// rest.
type Side struct {
	// Command is the command line of a compiler that needs no build.
	Command string
	// Snapshots are the side's measurements: a whole snapshot or all its shards.
	Snapshots []string

	Role Role
	// Commit is zero if what is measured is not exactly a commit.
	Commit git.Commit
	Recipe build.Recipe
	// Differs means that it is being compared with another compiler.
	Differs bool
	// Checkout, if set, is where it is built, in place of the engine's own for base.
	Checkout *build.Checkout
	// Stored is the path from which its records are read in place of measuring.
	Stored string

	engine *Engine
	// tools is shared by copies of the side.
	tools *tools
}

type tools struct {
	once     sync.Once
	compiler toolchain.Compiler
	err      error
	// started is when the build began.
	started time.Time
}

// Given reports whether the user supplied the side's compiler or its records.
func (s *Side) Given() bool { return s.Command != "" || len(s.Snapshots) > 0 }

// Builds reports whether getting the compiler runs a script.
func (s *Side) Builds() bool { return s.Command == "" && strings.TrimSpace(s.Recipe.Script) != "" }

// OpenHead makes the side that is built in the work tree.
func (e *Engine) OpenHead(given Side) (*Side, error) {
	given.Role, given.Commit = Head, e.Project.Head
	head, err := e.open(given, e.Project.Configs.Head.Build)
	e.head = head
	if err == nil && e.Project.Dirty {
		head.Commit = git.Commit{}
		e.Project.Noticef("Head is %s with uncommitted changes.", git.Short(e.Project.Head.ID))
	}
	return head, err
}

// OpenBase makes a side that is built in a checkout of its own.
func (e *Engine) OpenBase(given Side, commit git.Commit, settings config.Build) (*Side, error) {
	given.Role, given.Commit = Base, commit
	return e.open(given, settings)
}

func (e *Engine) open(s Side, settings config.Build) (*Side, error) {
	s.engine, s.tools, s.Stored = e, &tools{}, ""
	s.Recipe = build.Recipe{Script: settings.Run, Compiler: string(settings.CC), Timeout: time.Duration(settings.Timeout)}
	// A group that the change removes is still compared.
	for _, group := range slices.Concat(e.Groups(e.Project.Configs.Head), e.Groups(e.Project.Configs.Trusted())) {
		if group.Name != "" && !slices.Contains(s.Recipe.Groups, group.Name) {
			s.Recipe.Groups = append(s.Recipe.Groups, group.Name)
		}
	}
	if s.Command != "" {
		s.Recipe.Compiler = s.Command
		if _, err := s.Recipe.Command(e.Project.Root); err != nil {
			return nil, project.UsageError{Err: err}
		}
	}
	if s.Recipe.Compiler == "" && !s.Given() {
		return nil, project.Usagef("there is no compiler for %s: set build.cc in %s, or name one", s.Role, cmp.Or(e.Project.Configs.Path, config.DefaultPath))
	}
	if len(s.Snapshots) == 0 {
		return &s, nil
	}
	summary, err := s.Store(func(w io.Writer) (snapshot.Summary, error) { return snapshot.Merge(w, s.Snapshots) })
	if measured := summary.Manifest.Commit; err == nil && measured != "" && s.Commit.ID != "" && measured != s.Commit.ID {
		err = fmt.Errorf("the snapshot given for %s is of %s, but %[1]s is %[3]s", s.Role, git.Short(measured), git.Short(s.Commit.ID))
	}
	return &s, err
}

// Reading makes a side that is only read, from a snapshot, an object or a folder of those.
func (e *Engine) Reading(role Role, path string) *Side {
	return &Side{Role: role, Stored: path, engine: e}
}

// Unbuilt is the side as it stands, whose compiler is asked for with no build.
func (s *Side) Unbuilt() *Side {
	bare := *s
	bare.Recipe.Script, bare.tools = "", &tools{}
	return &bare
}
