package main

import (
	"cmp"
	"runtime"
	"time"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
)

// policyFlag gives thresholds and waivers to a command that needs no repository.
type policyFlag struct {
	Config string `short:"c" placeholder:"FILE" help:"Apply the thresholds and waivers of this configuration."`
}

func (f policyFlag) policy() (gate.Policy, error) {
	pair := config.Pair{Head: config.Default(), Catalog: command.Catalog()}
	if f.Config != "" {
		var err error
		if pair.Head, err = config.Load(f.Config, f.Config, pair.Catalog); err != nil {
			return gate.Policy{}, project.UsageError{Err: err}
		}
	}
	return pair.Policy(time.Now().UTC()), nil
}

type diffCommand struct {
	Base string `arg:"" help:"An object, binary, archive, folder of them, snapshot, or CSV file from opt or digate."`
	Head string `arg:"" help:"The same, after the change."`
	policyFlag
	outputFlags
}

func (diffCommand) Help() string {
	return `Examples:
  digate diff old/libfoo.so new/libfoo.so
  digate diff base.snapshot head.snapshot --format json`
}

func (c *diffCommand) Run(s *session) error {
	policy, err := c.policy()
	if err != nil {
		return err
	}
	defer collectSeldom()()
	evidence, err := command.Diff(s.ctx, c.Base, c.Head, cmp.Or(s.jobs, runtime.GOMAXPROCS(0)))
	if err != nil {
		evidence = gate.Evidence{Errors: []string{err.Error()}}
	}
	evidence.Reproduce = []string{"digate", "diff", c.Base, c.Head}
	return c.write(s, gate.Decide(evidence, policy))
}
