package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/ci/github"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/sys/secret"
)

// post sets the status and keeps the comments up to date. Nothing that goes
// wrong here changes the verdict.
func (s *step) post(ctx context.Context, outcomes []outcome) {
	if s.api == nil {
		s.explain("No comment or status was posted: the step has no github-token.")
		return
	}
	decisive := worst(outcomes)
	states := map[gate.Verdict]github.State{gate.Passed: github.Success, gate.Warned: github.Success, gate.Regressed: github.Failure}
	thread := github.Thread{Gate: s.threadName(), Head: s.event.Head, Run: s.event.Run.ID, Attempt: s.event.Run.Attempt}
	err := s.api.SetStatus(ctx, github.Status{
		Commit: s.event.Head, Context: s.statusContext(outcomes), State: cmp.Or(states[decisive.Verdict], github.Error),
		Description: s.headline(decisive), URL: s.event.RunURL(),
	})
	if github.Forbidden(err) && s.event.Fork() && s.event.Name == actions.PullRequest {
		s.explain("No comment or status was posted: a fork's run has a read-only token. A workflow_run workflow can post them.")
		return
	}
	s.warnOf(err, "statuses")

	pull, found := s.currentPull(ctx)
	if thread.Pull = pull.Number; !found {
		return
	}
	if pull.Head != s.event.Head {
		fmt.Fprintln(s.log, "The pull request has newer commits, so its comments are left to their run.")
		return
	}
	err = s.comment(ctx, thread, outcomes)
	if errors.Is(err, github.ErrSuperseded) {
		fmt.Fprintf(s.log, "The comment is left alone: %v.\n", err)
		return
	}
	s.warnOf(err, "pull-requests")
	if !github.Forbidden(err) {
		s.warnOf(s.review(ctx, thread, outcomes), "pull-requests")
	}
}

// threadName goes by the configuration's path, which is known even when the file
// has faults.
func (s *step) threadName() string {
	if file := path.Clean(s.Configs[0]); len(s.Configs) == 1 && file != config.DefaultPath {
		return "digate/" + file
	}
	return "digate"
}

// statusContext gives a named configuration that is published by itself its own
// status, or the last job of a matrix would overrule the others.
func (s *step) statusContext(outcomes []outcome) string {
	if name := outcomes[0].result.Configuration; len(s.Configs) == 1 && name != "" {
		return "digate/" + name
	}
	return "digate"
}

func (s *step) comment(ctx context.Context, thread github.Thread, outcomes []outcome) error {
	if !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.settings.Comment != config.CommentNever }) {
		return nil
	}
	body := report.Markdown(results(outcomes), report.MarkdownOptions{MaxBytes: github.MaxBodyBytes, DetailsURL: s.event.RunURL()})
	return s.api.Comment(ctx, thread, secret.Redact(body), slices.ContainsFunc(outcomes, outcome.worthAComment))
}

func (o outcome) worthAComment() bool {
	waived := slices.ContainsFunc(o.result.Findings, func(f finding.Finding) bool { return f.Waived != "" })
	return o.settings.Comment == config.CommentAlways || o.result.Verdict != gate.Passed || len(o.result.Alerts) > 0 || waived
}

// currentPull asks for the pull request, since its head and its labels may have
// changed while the compilers were being built. The event's word will do if the
// API gives none.
func (s *step) currentPull(ctx context.Context) (pull github.Pull, found bool) {
	if number := s.event.Pull; s.pull == nil && number != 0 {
		s.pull = &github.Pull{Number: number, Head: s.event.Head, Labels: s.event.Labels}
		if s.api != nil {
			if current, err := s.api.Pull(ctx, number); err == nil {
				s.pull = &current
			} else {
				s.warn("%v", err)
			}
		}
	}
	if s.pull == nil {
		return github.Pull{}, false
	}
	return *s.pull, true
}

// labels are those of the pull request that brought the change, so that one
// which was accepted also passes in the merge queue and once merged.
func (s *step) labels(ctx context.Context) []string {
	pull, found := s.currentPull(ctx)
	var err error
	switch {
	case found || s.api == nil:
	case s.event.Queued != 0:
		pull, err = s.api.Pull(ctx, s.event.Queued)
	case s.event.Name == actions.Push:
		pull, err = s.api.MergedBy(ctx, s.event.Head)
	}
	if err != nil {
		fmt.Fprintf(s.log, "Could not look for the label %s: %v\n", AcceptLabel, err)
	}
	return pull.Labels
}

func (s *step) warnOf(err error, permission string) {
	if github.Forbidden(err) {
		s.warn("%v. The job needs the permission \"%s: write\".", err, permission)
	} else if err != nil {
		s.warn("%v", err)
	}
}

// explain says on the run's page why the pull request was not told.
func (s *step) explain(message string) {
	s.log.Annotate(actions.Annotation{Level: actions.Notice, Title: "digate", Message: message})
	_ = actions.AddSummary("\n" + message + "\n")
}
