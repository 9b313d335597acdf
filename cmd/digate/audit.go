package main

import (
	"time"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/project"
)

type auditCommand struct {
	Compiler string `placeholder:"CMD" help:"The compiler, with any flags of its own (default: build the work tree's)."`
	configFlag
	corpusFlags
	focusFlags
	ReduceFor time.Duration `placeholder:"TIME" help:"Spend up to this long on tests for the worst causes."`
	outputFlags
}

func (auditCommand) Help() string {
	return `Lists wrong values, wrong lines and avoidable losses by cause, and ranks passes by what they lose.

Examples:
  digate audit --compiler clang-22
  digate audit --compiler build/bin/opt --lit llvm/test/Transforms/LICM
  digate audit --compiler clang-22 --execute a.c -- -O3`
}

func (c *auditCommand) Run(s *session) error {
	return c.withCompiler(s, c.Compiler, c.Config, func(run *command.Run) error {
		evidence, err := run.Audit(s.ctx, command.Options{Focus: c.selects, ReduceFor: c.ReduceFor, Reproducers: 10})
		if err != nil {
			return err
		}
		return c.write(s, gate.Decide(evidence, run.Engine.Project.Policy()))
	})
}

// sidesFlags are for a command that works on a comparison's findings, or on an audit's.
type sidesFlags struct {
	Compiler string `placeholder:"CMD" help:"One compiler, in place of base and head, for the findings of its audit."`
	comparisonFlags
}

// withEvidence prepares the sides, and gives use the way to their findings.
func (c sidesFlags) withEvidence(s *session, use func(*command.Run, command.Finder) error) error {
	if c.Compiler == "" {
		return c.withSides(s, func(run *command.Run) error { return use(run, run.CompareWithBaseCorpus) })
	}
	if c.Base+c.Head+c.BaseRev != "" {
		return project.Usagef("--compiler goes with neither --base, --head nor --base-rev")
	}
	return c.withCompiler(s, c.Compiler, c.Config, func(run *command.Run) error { return use(run, run.Audit) })
}
