package main

import (
	"errors"

	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/ci/workflow"
	"github.com/digate/digate/internal/command/project"
)

type actionCommand struct {
	AsOwner bool `help:"If run as root, become the owner of the current folder first, as the container does."`
}

func (actionCommand) Help() string {
	return `It reads the action's inputs and the event from the runner's environment.

Examples:
  digate action`
}

func (c *actionCommand) Run(s *session) error {
	if c.AsOwner {
		if err := actions.BecomeOwner("."); err != nil {
			return err
		}
	}
	inputs, faults := workflow.ReadInputs()
	return s.step(inputs, faults)
}

// step turns most errors into an exit status alone: they have been logged where
// the runner cannot take them for commands.
func (s *session) step(inputs workflow.Inputs, faults error) error {
	s.expectChildren()
	switch verdict, err := workflow.Run(s.ctx, inputs, faults, s.stdout); {
	case errors.Is(err, actions.ErrNoEvent):
		return project.UsageError{Err: err}
	case project.IsUsage(err):
		s.status = exitUsage
	case err != nil:
		s.status = exitNoVerdict
	default:
		s.conclude(verdict)
	}
	return nil
}
