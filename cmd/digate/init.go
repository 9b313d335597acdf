package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/command/scaffold"
	"github.com/digate/digate/internal/textutil/escape"
)

type initCommand struct {
	Kind   *scaffold.Kind `enum:"llvm,plugin,cmake-plugin,gcc,rustc,go,other" placeholder:"KIND" help:"What the repository holds, in place of recognising it: ${enum}."`
	Action string         `placeholder:"OWNER/NAME" help:"The GitHub repository that holds digate."`
	Forks  bool           `help:"Write the two workflows that serve pull requests from forks."`
	DryRun bool           `help:"Print the files, and write nothing."`
}

func (initCommand) Help() string {
	return `A file that exists is left as it is.

Examples:
  digate init
  digate init --kind plugin --forks --action my-team/digate`
}

func (c *initCommand) Run(s *session) error {
	action := cmp.Or(c.Action, home, scaffold.UnknownAction)
	if !regexp.MustCompile(`^[\w.-]+/[\w.-]+$`).MatchString(action) {
		return project.Usagef("--action must have the form OWNER/NAME")
	}
	repository, err := scaffold.Survey(s.ctx, ".")
	if err != nil {
		return err
	}
	repository.Kind = *cmp.Or(c.Kind, &repository.Kind)
	files := repository.Files(scaffold.Options{Action: action, Forks: c.Forks})
	if c.DryRun {
		for _, file := range files {
			if filepath.Ext(file.Path) == ".yml" {
				fmt.Fprintf(s.stdout, "==> %s <==\n%s\n", file.Path, file.Text)
			}
		}
		return nil
	}
	fmt.Fprintf(s.stdout, "Setting up %s as kind %q.\n", escape.Plain(repository.Root), repository.Kind)
	wrote := false
	for _, file := range files {
		created, err := repository.Create(file)
		if err != nil {
			return err
		}
		wrote = wrote || created
		fmt.Fprintf(s.stdout, "  %-5s  %s\n", map[bool]string{true: "wrote", false: "kept"}[created], file.Path)
	}
	fmt.Fprintln(s.stdout, "\nNext:")
	if wrote && repository.Kind == scaffold.Other {
		fmt.Fprintln(s.stdout, "  No compiler was recognised here: set build.run and build.cc in .digate.yml.")
	}
	if wrote && action == scaffold.UnknownAction {
		fmt.Fprintln(s.stdout, "  In the workflow, replace OWNER with the account that holds digate.")
	}
	_, err = fmt.Fprint(s.stdout, "  digate check --dry-run    shows what would be built and compiled\n  digate check              compares your work with the main branch\n")
	return err
}
