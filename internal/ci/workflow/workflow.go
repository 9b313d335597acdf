// Package workflow is digate as a step of a GitHub workflow: it turns the event
// and the inputs into a verdict, and tells the run's page and the pull request.
package workflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/ci/github"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
)

// step is one run of the action.
type step struct {
	Inputs
	event actions.Event
	log   *actions.Log
	// api is nil without a token.
	api *github.Client
	// pull is the pull request as it is now, once that has been asked.
	pull *github.Pull
}

// outcome is one configuration's result, with the settings for publishing it.
type outcome struct {
	result   gate.Result
	settings config.Config
}

func failed(name string, err error) outcome {
	return outcome{gate.Decide(gate.Evidence{Configuration: name, Errors: []string{err.Error()}}, gate.Policy{}), config.Default()}
}

// Run does the step, logging to out. Faults in the inputs, if there are any, are
// reported in place of a result. The error is a project.UsageError if the
// workflow or the configuration needs mending. Inside a workflow, it has been
// logged already.
func Run(ctx context.Context, inputs Inputs, inputFaults error, out io.Writer) (gate.Verdict, error) {
	s := &step{Inputs: inputs, log: actions.NewLog(out)}
	defer s.log.Close()
	verdict, err := s.run(ctx, inputFaults)
	if err != nil && !errors.Is(err, actions.ErrNoEvent) {
		s.annotateFault(err)
	}
	return verdict, err
}

func (s *step) run(ctx context.Context, inputFaults error) (verdict gate.Verdict, err error) {
	if s.event, err = actions.ReadEvent(); err != nil {
		return gate.Error, project.UsageError{Err: err}
	}
	if s.Token != "" {
		if s.api, err = github.New(s.event.APIURL, s.event.Repository, s.Token); err != nil {
			s.warn("Nothing can be posted: %v", err)
		}
	}
	work := ctx
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		work, cancel = context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("building and comparing were stopped after %v, which the input timeout allows", s.Timeout))
		defer cancel()
	}
	var outcomes []outcome
	switch mode := s.mode(s.event); {
	case inputFaults != nil:
		outcomes, err = []outcome{failed("", inputFaults)}, project.UsageError{Err: inputFaults}
	case s.event.Deleted:
		return s.skip("the push deleted its branch")
	case mode == Measure:
		return gate.Passed, s.measure(work)
	case mode == Publish:
		var reason skipped
		if outcomes, err = s.reload(ctx); errors.As(err, &reason) {
			return s.skip(string(reason))
		} else if err != nil {
			outcomes = []outcome{failed("", err)}
		}
	default:
		outcomes, err = s.check(work)
	}
	if ctx.Err() != nil {
		// A cancelled run has most likely been replaced by a newer one.
		return gate.Error, context.Cause(ctx)
	}
	verdict = worst(outcomes).Verdict
	// Saving comes first: posting may wait minutes on a rate limit.
	if err := s.save(outcomes); err != nil {
		s.warn("The result could not be saved: %v", err)
	}
	if s.Post {
		s.post(ctx, outcomes)
	}
	return verdict, err
}

// skipped is a reason for there being nothing to do.
type skipped string

func (s skipped) Error() string { return string(s) }

func (s *step) skip(reason string) (gate.Verdict, error) {
	fmt.Fprintf(s.log, "Nothing to do: %s.\n", reason)
	return gate.Passed, actions.SetOutput("verdict", "skipped")
}

// worst is the result that decides for all.
func worst(outcomes []outcome) gate.Result {
	order := []gate.Verdict{gate.Passed, gate.Warned, gate.Error, gate.Regressed}
	return slices.MaxFunc(outcomes, func(a, b outcome) int {
		return slices.Index(order, a.result.Verdict) - slices.Index(order, b.result.Verdict)
	}).result
}

func results(outcomes []outcome) []gate.Result {
	all := make([]gate.Result, len(outcomes))
	for i, outcome := range outcomes {
		all[i] = outcome.result
	}
	return all
}

func (s *step) warn(format string, args ...any) {
	s.log.Annotate(actions.Annotation{Level: actions.Warning, Title: "digate", Message: fmt.Sprintf(format, args...)})
}

func (s *step) annotateFault(err error) {
	faults, located := errors.AsType[config.Faults](err)
	if !located {
		faults = config.Faults{{Message: err.Error()}}
	}
	for _, fault := range faults {
		s.log.Annotate(actions.Annotation{Level: actions.Error, Title: "digate", File: fault.File, Line: fault.Line, Message: fault.Message})
	}
}
