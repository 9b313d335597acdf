// Package history records a project's commits in its store of baselines, and looks
// them up.
package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
)

// Location overrides where baselines are kept. By default a workflow uses the
// configured git ref, and the desk a folder of its own in .git.
type Location struct {
	Folder string
	// Shared uses the git ref from the desk too.
	Shared bool
	// Token is for the ref's repository, if the request's own does not reach it.
	Token string
}

// History is a project's baselines.
type History struct {
	Engine   *runner.Engine
	Location Location
	store    *baseline.Store
}

// Store opens the baselines, the first time.
func (h *History) Store(ctx context.Context) (*baseline.Store, error) {
	if h.store == nil {
		store, err := h.openStore(ctx)
		if err != nil {
			return nil, err
		}
		h.store = store
	}
	return h.store, nil
}

func (h *History) openStore(ctx context.Context) (*baseline.Store, error) {
	settings := h.Engine.Project.Configs.Trusted().Baseline
	switch {
	case h.Location.Folder != "":
		return baseline.OpenFolder(ctx, h.Location.Folder, ".")
	case settings.Folder != "":
		return baseline.OpenFolder(ctx, h.Engine.Project.Root, settings.Folder)
	case h.Engine.Project.Repo == nil:
		return nil, project.Usagef("%s is not in a git repository; name a folder of baselines with --store", h.Engine.Project.Root)
	case h.Engine.Project.Event == nil && !h.Location.Shared:
		dir, err := h.Engine.Project.Repo.Path(ctx, "digate-baselines")
		if err != nil {
			return nil, err
		}
		return baseline.OpenFolder(ctx, dir, ".")
	}
	remote := baseline.Remote{URL: settings.Repository, Ref: settings.Ref, Token: cmp.Or(h.Location.Token, h.Engine.Project.Token)}
	if h.Engine.Project.Event != nil {
		remote.Server = h.Engine.Project.Event.ServerURL
	}
	if remote.URL == "" || settings.RepositoryIsName() {
		origin, err := h.Engine.Project.Repo.Origin(ctx)
		if err != nil {
			return nil, err
		}
		remote.URL = git.Sibling(origin, settings.Repository)
	}
	scratch, _, err := h.Engine.Exec.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	return baseline.OpenRemote(ctx, remote, scratch)
}

// RecordedCommits lists the commits that have a record; none if the store cannot
// be read.
func (h *History) RecordedCommits(ctx context.Context) (commits []string) {
	if store, err := h.Store(ctx); err == nil {
		for _, entry := range store.Entries() {
			commits = append(commits, entry.Commit)
		}
	}
	return commits
}

// Records are the last limit records of a range, or of the commits that end at a
// revision, oldest first.
func (h *History) Records(ctx context.Context, revisions string, limit int) ([]baseline.Record, error) {
	commits, err := h.Engine.Project.Commits(ctx, revisions)
	if err == nil && !strings.Contains(revisions, "..") {
		commits, err = h.Engine.Project.Repo.Log(ctx, commits[0].ID, -1)
		slices.Reverse(commits)
	}
	if err != nil {
		return nil, err
	}
	return h.recordsOf(ctx, commits, limit)
}

// RecordsOn has, by commit, the records of some commits that are of a corpus with its lit tests.
func (h *History) RecordsOn(ctx context.Context, commits []git.Commit, corpus, tests string) (map[string]baseline.Record, error) {
	records, err := h.recordsOf(ctx, commits, len(commits))
	byCommit := map[string]baseline.Record{}
	for _, record := range records {
		if manifest := record.Summary.Manifest; manifest.Corpus == corpus && manifest.Tests == tests {
			byCommit[record.Commit] = record
		}
	}
	return byCommit, err
}

// recordsOf reads this configuration's records of up to the last limit of the
// commits that have any, in their order.
func (h *History) recordsOf(ctx context.Context, commits []git.Commit, limit int) ([]baseline.Record, error) {
	store, err := h.Store(ctx)
	if err != nil {
		return nil, err
	}
	own, err := store.SeriesNamed(ctx, string(h.Engine.Project.Configs.Head.Name))
	if err != nil {
		return nil, err
	}
	byCommit := map[string][]baseline.Entry{}
	for _, entry := range store.Entries() {
		if slices.Contains(own, entry.Series) {
			byCommit[entry.Commit] = append(byCommit[entry.Commit], entry)
		}
	}
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool { return byCommit[commit.ID] == nil })
	var entries []baseline.Entry
	for _, commit := range commits[max(0, len(commits)-max(limit, 0)):] {
		entries = append(entries, byCommit[commit.ID]...)
	}
	return store.Records(ctx, entries)
}
