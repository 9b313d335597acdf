package main

import (
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/report"
)

type schemaCommand struct {
	Of string `arg:"" optional:"" enum:"config,lnt" default:"config" help:"config for the JSON Schema of .digate.yml, or lnt for the suite that accepts --format lnt."`
}

func (schemaCommand) Help() string {
	return `Examples:
  digate schema > .digate.schema.json
  digate schema lnt > digate.yaml`
}

func (c *schemaCommand) Run(s *session) error {
	if c.Of == "lnt" {
		return report.LNTSuite(s.stdout, command.Catalog())
	}
	_, err := s.stdout.Write(config.JSONSchema())
	return err
}
