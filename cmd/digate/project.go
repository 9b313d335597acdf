package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/ci/workflow"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/measure/runner"
)

type configFlag struct {
	Config string `short:"c" placeholder:"FILE" help:"The configuration (default: .digate.yml at the repository's root)."`
}

// corpusFlags name a corpus on the command line.
type corpusFlags struct {
	Passes   string   `placeholder:"PIPELINE" help:"The opt pipeline for IR files."`
	Lit      []string `placeholder:"PATH" sep:"none" help:"A lit test, or a folder of them, in place of the corpus. Repeatable."`
	Database string   `short:"p" placeholder:"PATH" help:"A compile_commands.json, or its folder, in place of the corpus. Any files pick among its entries."`
	Level    []string `placeholder:"LEVEL" help:"Compile at each of these levels, such as O1,O2,Os."`
	Target   []string `placeholder:"TRIPLE" help:"Compile for each of these targets, with clang."`
	Execute  bool     `help:"Link and run each file that has a main, to check its values and lines."`
	Files    []string `arg:"" optional:"" name:"file" help:"Files to compile in place of the corpus. Flags for the compiler go after \"--\"."`
}

// comparisonFlags say which two compilers to compare, and on what.
type comparisonFlags struct {
	Base    string `placeholder:"CMD" help:"Base's compiler with any flags of its own, in place of building it."`
	Head    string `placeholder:"CMD" help:"Head's compiler. With both given, no configuration is read unless --config names one."`
	BaseRev string `placeholder:"REV" help:"The commit to build as base (default: where HEAD left the main branch)."`
	configFlag
	corpusFlags
}

func (c comparisonFlags) request(s *session) command.Request {
	request := command.Request{Base: runner.Side{Command: c.Base}, Head: runner.Side{Command: c.Head}, Request: c.corpusFlags.request(s)}
	request.Standalone, request.Config, request.BaseRevision = c.Base != "" && c.Head != "" && c.Config == "" && c.BaseRev == "", c.Config, c.BaseRev
	return request
}

func (c corpusFlags) request(s *session) project.Request {
	request := project.Request{Files: c.Files, Lit: c.Lit, Database: c.Database, Flags: s.compilerFlags, Passes: c.Passes, Targets: c.Target, Execute: c.Execute}
	for _, level := range c.Level {
		request.Levels = append(request.Levels, "-"+strings.TrimPrefix(level, "-"))
	}
	return request
}

// withSides prepares the sides and the corpus that the flags name, or that the
// configuration does.
func (c comparisonFlags) withSides(s *session, use func(*command.Run) error) error {
	return s.inProject(c.request(s), func(run *command.Run) error {
		if err := run.Prepare(s.ctx); err != nil {
			return err
		}
		return use(run)
	})
}

// withCompiler prepares head alone, which is the work tree's compiler if none is given.
func (c corpusFlags) withCompiler(s *session, compiler, config string, use func(*command.Run) error) error {
	request := command.Request{Head: runner.Side{Command: compiler}, Request: c.request(s)}
	request.Standalone, request.Config = compiler != "" && config == "", config
	return s.inProject(request, func(run *command.Run) error {
		if err := run.PrepareHead(s.ctx); err != nil {
			return err
		}
		return use(run)
	})
}

// storeFlags say where baselines are.
type storeFlags struct {
	Store  string `placeholder:"DIR" xor:"store" help:"A folder of baselines (default: one inside .git)."`
	Shared bool   `xor:"store" help:"Use the baselines that the action keeps in the remote repository."`
}

func (f storeFlags) choice() history.Location {
	return history.Location{Folder: f.Store, Shared: f.Shared}
}

// inProject opens what a request names. In a workflow's own checkout, the event
// says what base is.
func (s *session) inProject(request command.Request, use func(*command.Run) error) error {
	s.expectChildren()
	if !request.Standalone && inWorkspace() {
		event, err := actions.ReadEvent()
		if err != nil {
			return project.UsageError{Err: err}
		}
		request.Event, request.Token = &event, workflow.Token()
	}
	return command.With(s.ctx, s.jobs, request, s.stderr, use)
}

func inWorkspace() bool {
	here, _ := os.Getwd()
	relative, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), here)
	return actions.InWorkflow() && err == nil && filepath.IsLocal(relative)
}
