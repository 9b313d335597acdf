package main

import (
	"time"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/report"
)

type checkCommand struct {
	comparisonFlags
	BaseSnapshot []string      `placeholder:"FILE" sep:"none" help:"Base's snapshot, or each of its shards, in place of measuring it."`
	HeadSnapshot []string      `placeholder:"FILE" sep:"none" help:"Head's snapshot, or each of its shards."`
	Full         bool          `help:"Take every measurement on every unit, not only where the sides differ."`
	ReduceFor    time.Duration `placeholder:"TIME" help:"Spend up to this long on reproducers for the worst findings."`
	DryRun       bool          `help:"Show what would be built and compiled, and what can be measured."`
	BisectSkip   bool          `help:"Exit with 125 in place of 3, so that git bisect run passes over a commit that does not build."`
	storeFlags
	outputFlags
}

func (checkCommand) Help() string {
	return `With neither files nor a configured corpus, the starter corpus is compiled.

Examples:
  digate check
  digate check --dry-run
  digate check --base-rev HEAD~1 --format html -o report.html
  digate check --base clang-19 --head clang-22
  digate check --base clang-19 --head out/bin/clang a.c b.cpp -- -O3`
}

func (c *checkCommand) Run(s *session) error {
	request := c.request(s)
	request.Base.Snapshots, request.Head.Snapshots, request.Store = c.BaseSnapshot, c.HeadSnapshot, c.choice()
	request.Standalone = request.Standalone && request.Store == history.Location{}
	if c.BisectSkip {
		s.noVerdict = exitSkip
	}
	return s.inProject(request, func(run *command.Run) error {
		if c.DryRun {
			plan, err := run.Plan(s.ctx)
			report.Plan(s.stdout, plan, c.All)
			return err
		}
		evidence, err := run.Check(s.ctx, command.Options{Full: c.Full, ReduceFor: c.ReduceFor})
		if err != nil {
			return err
		}
		return c.write(s, gate.Decide(evidence, run.Engine.Project.Policy()))
	})
}
