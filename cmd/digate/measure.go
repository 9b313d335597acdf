package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/snapshot"
)

type measureCommand struct {
	Output   string      `short:"o" required:"" placeholder:"SNAPSHOT" help:"The snapshot to write."`
	Shard    string      `placeholder:"I/N" help:"Measure only part I of the corpus split N ways."`
	Compiler string      `placeholder:"CMD" help:"The compiler, in place of building it. No configuration is then read unless --config names one."`
	Side     runner.Role `enum:"head,base" default:"head" help:"Which side to build and measure: head or base."`
	BaseRev  string      `placeholder:"REV" help:"The commit that is base."`
	configFlag
	corpusFlags
}

func (measureCommand) Help() string {
	return `Examples:
  digate measure -o head.snapshot
  digate measure --compiler clang-19 --shard 1/4 -o part1.snapshot`
}

func (c *measureCommand) Run(s *session) error {
	var shard snapshot.Shard
	if c.Shard != "" {
		if err := shard.Parse(c.Shard); err != nil {
			return project.Usagef("--shard: %w", err)
		}
	}
	role, given := c.Side, runner.Side{Command: c.Compiler}
	if c.BaseRev != "" {
		role = runner.Base
	}
	request := command.Request{Base: given, Head: given, Request: c.request(s)}
	request.Standalone, request.Config, request.BaseRevision = c.Compiler != "" && c.Config == "" && role == runner.Head, c.Config, c.BaseRev
	return s.inProject(request, func(run *command.Run) error {
		return s.saveSnapshot(c.Output, func(w io.Writer) (snapshot.Summary, error) { return run.Measure(s.ctx, role, shard, w) })
	})
}

func (s *session) saveSnapshot(path string, write func(io.Writer) (snapshot.Summary, error)) error {
	summary, err := snapshot.Save(path, write)
	if err != nil {
		return err
	}
	part := ""
	if !summary.Manifest.Shard.Whole() {
		part = "shard " + summary.Manifest.Shard.String() + " of "
	}
	fmt.Fprintf(s.stderr, "Wrote %s: %s%s.\n", escape.Plain(path), part, phrase.Count(summary.Manifest.Units, "unit"))
	for _, name := range slices.Sorted(maps.Keys(summary.Failed)) {
		fmt.Fprintf(s.stderr, "Measuring %s failed on %d of them.\n", escape.Plain(name), summary.Failed[name])
	}
	return nil
}
