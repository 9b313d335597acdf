package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/ci/github"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/sys/git"
)

// reload judges saved results again. A fork's run may have written them, so only
// their evidence is used: the pull request comes from the event, and the labels,
// thresholds and waivers from the API.
func (s *step) reload(ctx context.Context) ([]outcome, error) {
	if s.api == nil {
		return nil, project.UsageError{Err: errors.New("publishing needs a token: give the input github-token, or set GITHUB_TOKEN")}
	}
	if err := s.findPull(ctx); err != nil {
		return nil, err
	}
	saved, err := s.savedResults(ctx)
	if err != nil {
		return nil, err
	}
	var changed []string
	if s.pull != nil {
		if changed, err = s.changedPaths(ctx); err != nil {
			return nil, err
		}
	}
	var outcomes []outcome
	complete := true
	for _, configPath := range s.Configs {
		pair, err := s.fetchConfigs(ctx, path.Clean(configPath), changed)
		if err != nil {
			outcomes, complete = append(outcomes, failed("", err)), false
			continue
		}
		name := string(pair.Head.Name)
		isOwn := func(result gate.Result) bool { return result.Configuration == name }
		own := slices.DeleteFunc(slices.Clone(saved), func(result gate.Result) bool { return !isOwn(result) })
		saved = slices.DeleteFunc(saved, isOwn)
		if len(own) == 1 {
			outcomes = append(outcomes, outcome{s.rejudge(ctx, own[0], pair), pair.Trusted()})
		} else {
			outcomes = append(outcomes, failed(name, fmt.Errorf("%s has %d saved results and needs one; see the log of the job that checks it", configPath, len(own))))
		}
	}
	if len(saved) > 0 && complete {
		outcomes = append(outcomes, failed("", fmt.Errorf("a saved result is of the configuration %.64q, which the input config does not list", saved[0].Configuration)))
	}
	return outcomes, nil
}

// findPull leaves s.pull nil for an event that has no pull request.
func (s *step) findPull(ctx context.Context) error {
	event := s.event
	if event.Pull != 0 {
		pull, err := s.api.Pull(ctx, event.Pull)
		if err == nil {
			s.pull = &pull
		}
		if err == nil && pull.Head != event.Head {
			return skipped("the pull request has newer commits")
		}
		return err
	}
	switch {
	case event.Name != actions.WorkflowRun:
		return nil
	case event.Run.Event != actions.PullRequest:
		return skipped("the run was not for a pull request, so it could post for itself")
	case event.Run.Conclusion == "cancelled" || event.Run.Conclusion == "skipped" || event.Run.Conclusion == "action_required":
		return skipped("the run did not finish")
	}
	// The event lists no pull request when it comes from a fork.
	pulls, err := s.api.FindPulls(ctx, event.HeadRepository, event.HeadBranch, event.Head)
	switch {
	case err != nil:
		return err
	case len(pulls) == 0:
		return skipped("no open pull request has " + git.Short(event.Head) + " as its head")
	case len(pulls) > 1:
		return fmt.Errorf("%d open pull requests have this head, and the event does not say which one was checked", len(pulls))
	}
	s.pull = &pulls[0]
	return nil
}

func (s *step) changedPaths(ctx context.Context) ([]string, error) {
	files, err := s.api.ChangedFiles(ctx, s.pull.Number)
	var paths []string
	for _, file := range files {
		if paths = append(paths, file.Path); file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return paths, err
}

// fetchConfigs reads base's side from the branch that the pull request is to be
// merged into, whatever a result says base was.
func (s *step) fetchConfigs(ctx context.Context, configPath string, changed []string) (config.Pair, error) {
	pair := config.Pair{Path: configPath, Catalog: command.Catalog(), Changed: changed}
	if s.pull != nil {
		if err := pair.ReadBase(func(path string) ([]byte, error) { return s.api.File(ctx, s.pull.BaseBranch, path) }); err != nil {
			return pair, err
		}
		// The test merge has base's file unless the pull request edits it; the copy
		// on its own branch may be older.
		if pair.Base != nil && !slices.Contains(changed, configPath) && len(changed) < github.MaxChangedFiles {
			pair.Head = *pair.Base
			return pair, nil
		}
	}
	text, err := s.api.File(ctx, s.event.Head, configPath)
	if errors.Is(err, fs.ErrNotExist) && pair.Base == nil && s.pull != nil {
		return pair, fmt.Errorf("neither %s nor the pull request has a usable %s", s.pull.BaseBranch, configPath)
	} else if err != nil {
		return pair, fmt.Errorf("%s at %s: %w", configPath, git.Short(s.event.Head), err)
	}
	pair.Head, err = config.Parse(configPath, text, pair.Catalog)
	return pair, err
}

func (s *step) rejudge(ctx context.Context, saved gate.Result, pair config.Pair) gate.Result {
	if s.pull == nil {
		// An earlier job of this same trusted run judged it.
		return saved
	}
	evidence := saved.Evidence
	alerts := pair.Alerts()
	evidence.Alerts = slices.Concat(alerts, slices.DeleteFunc(evidence.Alerts, func(alert string) bool { return slices.Contains(alerts, alert) }))
	// A maintainer may paste this into a shell.
	evidence.Reproduce = command.Reproduce(pair.Path)
	if evidence.NoBase != "" && !pair.Adds() {
		evidence.Errors = append(evidence.Errors, "the saved result has no base, and base has a configuration")
	}
	return s.judge(ctx, evidence, pair.Policy(time.Now().UTC()))
}
