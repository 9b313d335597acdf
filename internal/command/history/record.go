package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/snapshot"
)

// MayRecord trusts only a commit that is on a branch that maintainers control,
// and is checked out as it was pushed.
func (h *History) MayRecord() bool {
	event := h.Engine.Project.Event
	if event == nil || h.Engine.Project.Repo == nil || event.Branch == "" || !slices.Contains([]string{actions.Push, actions.Schedule, actions.WorkflowDispatch}, event.Name) {
		return false
	}
	listed := func(glob config.Glob) bool { return glob.Matches(event.Branch) }
	if event.Branch != event.DefaultBranch && !slices.ContainsFunc(h.Engine.Project.Configs.Trusted().Baseline.Branches, listed) {
		return false
	}
	if h.Engine.Project.Dirty || h.Engine.Project.Head.ID != event.Head {
		h.Engine.Project.Alertf("No baseline was recorded: the checkout is not exactly %s.", git.Short(event.Head))
		return false
	}
	return true
}

// Record stores a side's snapshot, whose summary is given.
func (h *History) Record(ctx context.Context, s *runner.Side, summary snapshot.Summary) error {
	if summary.Manifest.Commit != s.Commit.ID {
		return fmt.Errorf("the snapshot is not of %s as it was committed", git.Short(s.Commit.ID))
	}
	store, err := h.Store(ctx)
	if err != nil {
		return err
	}
	var data []byte
	if info, err := os.Stat(s.Stored); err == nil && info.Size() > baseline.MaxSnapshotBytes {
		h.Engine.Project.Noticef("The snapshot is over %d MiB, so only its metrics are stored.", baseline.MaxSnapshotBytes>>20)
	} else if data, err = os.ReadFile(s.Stored); err != nil {
		return err
	}
	record := baseline.Record{
		Commit: s.Commit.ID, Time: s.Commit.Time, Subject: s.Commit.Subject,
		Configuration: string(h.Engine.Project.Configs.Head.Name), Recipe: s.RecipeKey(), Summary: summary,
	}
	if err := store.Put(ctx, record, data, h.Engine.Project.Configs.Head.Baseline.Keep); err != nil {
		return err
	}
	h.Engine.Project.Noticef("Recorded %s in %s.", git.Short(s.Commit.ID), store.Location)
	return nil
}

// ErrRecorded is what becomes of a commit that is in the store already.
var ErrRecorded = errors.New("already recorded")

// Backfill measures commits on the work tree's corpus and stores them, so that
// they can be compared with what is measured from now on. It goes on after one
// that does not build, and tells done what became of each.
func (h *History) Backfill(ctx context.Context, commits []git.Commit, given runner.Side, again bool, done func(git.Commit, error)) error {
	if len(commits) > 1 && given.Given() {
		return project.Usagef("a compiler or a snapshot that is given can be of one commit only")
	}
	head, err := h.Engine.OpenHead(given)
	if err != nil {
		return err
	}
	// A file that git does not know may still be compiled into the compiler.
	if untracked, err := h.Engine.Project.Repo.Run(ctx, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory"); err != nil || untracked != "" {
		head.Commit = git.Commit{}
	}
	units, err := head.Corpus(ctx)
	if err != nil {
		return err
	}
	digest, err := corpus.Digest(units)
	if err != nil {
		return err
	}
	b := backfill{History: h, head: head, units: units, digest: digest, again: again, targets: map[string]string{}}
	for _, commit := range commits {
		err := b.record(ctx, commit)
		if project.IsUsage(err) || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		done(commit, err)
	}
	return nil
}

type backfill struct {
	*History
	head   *runner.Side
	units  []corpus.Unit
	digest string
	again  bool
	// targets has, by recipe, the target of the last compiler that it gave.
	targets map[string]string
}

func (b backfill) record(ctx context.Context, commit git.Commit) error {
	s := b.head
	if commit.ID != s.Commit.ID {
		configs, err := b.Engine.Project.ConfigAt(ctx, commit.ID)
		if err != nil {
			return err
		}
		if s, err = b.Engine.OpenBase(*s, commit, configs.BaseBuild()); err != nil {
			return err
		}
		// Each commit is built at the same path, where files' digests go stale.
		b.Engine.Exec.Digester = b.Engine.Exec.Cache.NewDigester()
		defer func() { _ = os.Remove(s.Stored) }()
	}
	if err := b.unlessRecorded(ctx, s); err != nil {
		return err
	}
	summary, err := s.Summarize(ctx, b.units)
	if err != nil {
		return err
	}
	return b.Record(ctx, s, summary)
}

// unlessRecorded looks for a record of this commit, corpus and target. The side is
// built to learn its target only if nothing else tells it.
func (b backfill) unlessRecorded(ctx context.Context, s *runner.Side) error {
	records, err := b.recordsOf(ctx, []git.Commit{s.Commit}, 1)
	records = slices.DeleteFunc(records, func(r baseline.Record) bool { return r.Summary.Manifest.Corpus != b.digest })
	if b.again || err != nil || len(records) == 0 {
		return err
	}
	recipe := s.RecipeKey()
	if !s.Given() && slices.ContainsFunc(records, func(r baseline.Record) bool { return r.Recipe == recipe }) {
		return ErrRecorded
	}
	if b.targets[recipe] == "" {
		manifest, err := s.Manifest(ctx, b.units)
		if err != nil {
			return err
		}
		b.targets[recipe] = manifest.Target
	}
	if slices.ContainsFunc(records, func(r baseline.Record) bool { return r.Summary.Manifest.Target == b.targets[recipe] }) {
		return ErrRecorded
	}
	return nil
}
