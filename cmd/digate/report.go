package main

import (
	"fmt"
	"os"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/report"
)

type reportCommand struct {
	Result string `arg:"" help:"A result saved with --format json."`
	policyFlag
	outputFlags
}

func (reportCommand) Help() string {
	return `Examples:
  digate report result.json --format markdown
  digate report result.json --format html -o report.html
  digate report result.json --format csv --table passes
  digate report result.json --config stricter.yml`
}

func (c *reportCommand) Run(s *session) error {
	result, err := readResult(c.Result)
	if err != nil {
		return err
	}
	if c.Config != "" {
		policy, err := c.policy()
		if err != nil {
			return err
		}
		result = gate.Decide(result.Evidence, policy)
	}
	return c.write(s, result)
}

func readResult(path string) (gate.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return gate.Result{}, project.UsageError{Err: err}
	}
	defer file.Close()
	result, err := report.ReadJSON(file)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}
