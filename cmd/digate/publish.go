package main

import "github.com/digate/digate/internal/ci/workflow"

type publishCommand struct {
	Config  []string `short:"c" placeholder:"FILE" sep:"none" default:".digate.yml" help:"The path in the repository of each configuration that was checked."`
	Results []string `arg:"" optional:"" name:"result" help:"Saved results (default: the digate-result artifacts of the run that has ended)."`
}

func (publishCommand) Help() string {
	return `Examples:
  digate publish
  digate publish digate-out/result.json`
}

func (c *publishCommand) Run(s *session) error {
	inputs := workflow.Inputs{Mode: workflow.Publish, Configs: c.Config, Results: c.Results, Token: workflow.Token(), Post: true}
	return s.step(inputs, nil)
}
