package main

import (
	"errors"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/report"
)

// focusFlags pick findings, as a waiver's fields do.
type focusFlags struct {
	Function string `placeholder:"GLOB" help:"Only findings in this function."`
	Variable string `placeholder:"GLOB" help:"Only findings about this variable."`
	Rule     string `placeholder:"GLOB" help:"Only findings of this rule."`
}

func (f focusFlags) selects(found finding.Finding) bool {
	return gate.Waiver{Function: f.Function, Variable: f.Variable, Rule: f.Rule}.Matches(found)
}

type explainCommand struct {
	sidesFlags
	focusFlags
	Result string `placeholder:"FILE" help:"Explain from a saved result, with no compiler."`
	Limit  int    `default:"5" placeholder:"N" help:"Findings to show, worst first."`
}

func (explainCommand) Help() string {
	return `Examples:
  digate explain --variable cursor
  digate explain --base clang-22 --head clang-19 --function parse a.c
  digate explain --result result.json`
}

func (c *explainCommand) Run(s *session) error {
	if c.Result != "" {
		result, err := readResult(c.Result)
		if err != nil {
			return err
		}
		result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return !c.selects(f) })
		return report.Explanation(s.stdout, result, c.Limit, colorful(s.stdout))
	}
	return c.withEvidence(s, func(run *command.Run, find command.Finder) error {
		evidence, err := find(s.ctx, command.Options{Focus: c.selects})
		if err != nil {
			return err
		}
		result := gate.Decide(evidence, gate.Policy{Catalog: command.Catalog()})
		if result.Verdict == gate.Error {
			return errors.New(report.Headline(result))
		}
		if err := report.Explanation(s.stdout, result, c.Limit, colorful(s.stdout)); err != nil || c.Function == "" || result.Audit {
			return err
		}
		for _, each := range []*runner.Side{run.Base, run.Head} {
			events, err := run.InliningTrace(s.ctx, each, func(symbol string) bool {
				return focusFlags{Function: c.Function}.selects(finding.Finding{Symbol: symbol, Function: objfile.Demangle(symbol)})
			})
			if err == nil {
				err = report.InliningTrace(s.stdout, "Inlining in "+string(each.Role), events, colorful(s.stdout))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
