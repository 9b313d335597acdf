package workflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/snapshot"
)

// inProject opens a configuration, and folds away the log of what use does.
func (s *step) inProject(ctx context.Context, configPath string, use func(*command.Run) error) error {
	if err := s.event.CheckMayBuild(); err != nil {
		return project.UsageError{Err: err}
	}
	request := command.Request{
		Request: project.Request{Config: configPath, BaseRevision: s.BaseRevision, Event: &s.event, Token: s.Token},
		Base:    s.Base, Head: s.Head, Store: history.Location{Token: s.BaselineToken},
	}
	var baseErr, headErr error
	request.Base.Snapshots, baseErr = expand(s.Base.Snapshots)
	request.Head.Snapshots, headErr = expand(s.Head.Snapshots)
	if len(s.Head.Snapshots) > 0 && len(request.Head.Snapshots) == 0 {
		headErr = fmt.Errorf("no file matches head-snapshots: %s", strings.Join(s.Head.Snapshots, ", "))
	}
	if err := errors.Join(baseErr, headErr); err != nil {
		return err
	}
	defer s.log.Fold("Build and measure (" + configPath + ")")()
	return command.With(ctx, s.Jobs, request, s.log, use)
}

// check has an outcome for every configuration, whatever the error.
func (s *step) check(ctx context.Context) (outcomes []outcome, usage error) {
	for _, path := range s.Configs {
		var checked outcome
		err := s.inProject(ctx, path, func(run *command.Run) error {
			name := string(run.Engine.Project.Configs.Head.Name)
			if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.result.Configuration == name && len(o.result.Errors) == 0 }) {
				return project.Usagef(`%s needs a "name" that no other configuration has`, path)
			}
			evidence, err := run.Check(ctx, s.Options)
			checked = outcome{s.judge(ctx, evidence, run.Engine.Project.Policy()), run.Engine.Project.Configs.Trusted()}
			checked.result.Configuration = name
			if err == nil && checked.result.Verdict == gate.Regressed && s.event.Name == actions.Schedule {
				run.NameCommit(ctx, &checked.result)
			}
			return err
		})
		if err != nil {
			checked = failed(checked.result.Configuration, err)
		}
		if project.IsUsage(err) {
			usage = errors.Join(usage, err)
		}
		outcomes = append(outcomes, checked)
	}
	return outcomes, usage
}

// AcceptLabel lets a pull request pass with its findings still shown. Only those
// who may triage a repository can put a label on.
const AcceptLabel = "digate-accept"

func (s *step) judge(ctx context.Context, evidence gate.Evidence, policy gate.Policy) gate.Result {
	result := gate.Decide(evidence, policy)
	isAccept := func(label string) bool { return strings.EqualFold(label, AcceptLabel) }
	if result.Verdict == gate.Regressed && slices.ContainsFunc(s.labels(ctx), isAccept) {
		policy.Accepted = true
		return gate.Decide(evidence, policy)
	}
	return result
}

func (s *step) measure(ctx context.Context) error {
	for _, path := range s.Configs {
		err := s.inProject(ctx, path, func(run *command.Run) error {
			name := string(s.Side)
			if !s.Shard.Whole() {
				name += fmt.Sprintf("-%d-of-%d", s.Shard.Index, s.Shard.Count)
			}
			file := filepath.Join(s.Output, withConfiguration(name, string(run.Engine.Project.Configs.Head.Name))+".digate")
			_, err := snapshot.Save(file, func(w io.Writer) (snapshot.Summary, error) { return run.Measure(ctx, s.Side, s.Shard, w) })
			return err
		})
		if err != nil {
			return err
		}
	}
	return actions.SetOutput("output", s.Output)
}

func withConfiguration(name, configuration string) string {
	if configuration == "" {
		return name
	}
	return name + "-" + configuration
}
