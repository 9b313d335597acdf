package main

import (
	"io"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/textutil/escape"
)

type bisectCommand struct {
	Range string `arg:"" placeholder:"GOOD..BAD" help:"The commits to search, along first parents."`
	focusFlags
	Metric string `placeholder:"NAME" help:"Find where this metric got worse, in place of a finding."`
	Format string `enum:"text,json" default:"text" help:"Format: ${enum}."`
	configFlag
	storeFlags
	corpusFlags
}

func (bisectCommand) Help() string {
	return `With no flag to pick findings, it looks for those that fail between GOOD and BAD. It builds in a checkout of its own, and run again, it goes on where it stopped.

Examples:
  digate bisect v1.0..main
  digate bisect HEAD~40..HEAD --function parse --variable cursor
  digate bisect v1.0..main --metric coverage.percent --shared`
}

func (c *bisectCommand) Run(s *session) error {
	request := command.Request{Request: c.request(s), Store: c.choice()}
	request.Config = c.Config
	target := command.Target{Metric: c.Metric}
	if c.focusFlags != (focusFlags{}) {
		target.Focus, target.Words = c.selects, []string{c.Function, c.Variable, c.Rule}
	}
	return s.inProject(request, func(run *command.Run) error {
		culprit, err := run.Bisect(s.ctx, c.Range, target)
		if err != nil {
			return err
		}
		return s.emit("", func(w io.Writer) error {
			if c.Format == "json" {
				return escape.JSON(w, culprit, " ")
			}
			return report.Culprit(w, culprit)
		})
	})
}
