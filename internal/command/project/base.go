package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/sys/git"
)

// FindBase settles which commit head is compared with, and reads its
// configuration. The commit is zero if there is none. A scheduled run starts from
// the nearest of the commits that recorded lists.
func (p *Project) FindBase(ctx context.Context, recorded func(context.Context) []string) (base git.Commit, err error) {
	if p.Repo == nil {
		return base, nil
	}
	switch event := p.Event; {
	case p.BaseRevision != "":
		if base, err = p.Repo.Commit(ctx, p.BaseRevision); err != nil {
			err = UsageError{err}
		}
	case event == nil:
		base, err = p.forkPoint(ctx)
	default:
		base, err = p.baseOfEvent(ctx, *event, recorded)
	}
	if err != nil || base.ID == "" {
		return base, err
	}
	if p.Configs, err = p.ConfigAt(ctx, base.ID); err != nil {
		return base, err
	}
	p.Configs.Changed, err = p.Repo.Changed(ctx, base.ID)
	p.Alerts = append(p.Alerts, p.Configs.Alerts()...)
	return base, err
}

// forkPoint is where the work at the desk left the main line, in whichever copy
// of that line is nearest.
func (p *Project) forkPoint(ctx context.Context) (git.Commit, error) {
	listing, err := p.Repo.Run(ctx, "for-each-ref", "--format=%(HEAD)%(refname)",
		"refs/remotes/upstream/HEAD", "refs/remotes/upstream/main", "refs/remotes/upstream/master",
		"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master")
	if err != nil {
		return git.Commit{}, err
	}
	mainLines := slices.DeleteFunc(strings.Fields(listing), func(ref string) bool { return strings.HasPrefix(ref, "*") })
	if len(mainLines) == 0 {
		p.Noticef("No other branch is named main or master, so base is the last commit; --base-rev names another.")
		return p.Head, nil
	}
	id, err := p.Repo.Run(ctx, append([]string{"merge-base", "HEAD"}, mainLines...)...)
	if err != nil {
		return git.Commit{}, Usagef("this clone has no commit that HEAD shares with %s; fetch more history, or give --base-rev", mainLines[0])
	}
	return p.Repo.Commit(ctx, id)
}

func (p *Project) baseOfEvent(ctx context.Context, event actions.Event, recorded func(context.Context) []string) (git.Commit, error) {
	parents, err := p.Repo.Parents(ctx, p.Head.ID)
	if err != nil {
		return git.Commit{}, err
	}
	switch {
	case event.Pull != 0 && len(parents) == 2 && parents[1] == event.Head:
		return p.Repo.Commit(ctx, parents[0])
	case event.Pull != 0:
		return p.forkPointOfPull(ctx, event)
	case event.Name == actions.WorkflowRun && p.Head.ID != event.Head:
		// The default checkout there is of the default branch.
		return git.Commit{}, fmt.Errorf("the checkout, %s, is not the commit of the run that ended, %s", git.Short(p.Head.ID), git.Short(event.Head))
	case event.Name == actions.MergeGroup:
		return p.Repo.Commit(ctx, event.Base)
	case len(parents) == 0:
		return git.Commit{}, nil
	case event.Base != "":
		before, err := p.Repo.Commit(ctx, event.Base)
		if err == nil {
			// After a force push, what came before is no ancestor.
			before, err = p.Repo.MergeBase(ctx, before.ID, p.Head.ID)
		}
		if err == nil && before.ID != p.Head.ID {
			return before, nil
		}
		p.Noticef("The push replaced %s, so base is the first parent.", git.Short(event.Base))
	case event.Name == actions.Schedule || event.Name == actions.WorkflowDispatch:
		return p.nearestOf(ctx, recorded(ctx), parents[0])
	case event.Branch != "" && event.Branch != event.DefaultBranch && event.DefaultBranch != "":
		main, err := p.Repo.Commit(ctx, "refs/heads/"+event.DefaultBranch)
		if err == nil {
			main, err = p.Repo.MergeBase(ctx, main.ID, p.Head.ID)
		}
		if err != nil || main.ID != p.Head.ID {
			return main, err
		}
	}
	return p.Repo.Commit(ctx, parents[0])
}

// forkPointOfPull serves a workflow that checks out a pull request's own head,
// and servers that make no test merge.
func (p *Project) forkPointOfPull(ctx context.Context, event actions.Event) (git.Commit, error) {
	if p.Head.ID != event.Head {
		if shared, err := p.Repo.MergeBase(ctx, p.Head.ID, event.Head); err != nil || shared.ID != event.Head {
			return git.Commit{}, fmt.Errorf("the checkout, %s, does not contain the pull request's head, %s", git.Short(p.Head.ID), git.Short(event.Head))
		}
	}
	target, err := p.Repo.Commit(ctx, event.Base)
	if err != nil {
		return git.Commit{}, err
	}
	return p.Repo.MergeBase(ctx, target.ID, p.Head.ID)
}

// nearestOf goes back from a revision to the first of the candidates; if it meets
// none, the answer is the revision itself.
func (p *Project) nearestOf(ctx context.Context, candidates []string, revision string) (git.Commit, error) {
	// A day of a busy compiler's commits is several hundred.
	const depth = 1000
	from, err := p.Repo.Commit(ctx, revision)
	if err != nil || len(candidates) == 0 {
		return from, err
	}
	ancestry, _ := p.Repo.Ancestry(ctx, from.ID, depth)
	for _, commit := range ancestry {
		if slices.Contains(candidates, commit.ID) {
			return commit, nil
		}
	}
	return from, nil
}

// Commits resolves a revision, or a range along first parents, oldest first.
func (p *Project) Commits(ctx context.Context, revisions string) ([]git.Commit, error) {
	if p.Repo == nil {
		return nil, Usagef("%s is not in a git repository", p.Root)
	}
	if !strings.Contains(revisions, "..") {
		commit, err := p.Repo.Commit(ctx, revisions)
		if err != nil {
			return nil, UsageError{err}
		}
		return []git.Commit{commit}, nil
	}
	commits, err := p.Repo.Log(ctx, revisions, -1)
	if err != nil || len(commits) == 0 {
		return nil, UsageError{errors.Join(fmt.Errorf("the range %s has no commits", revisions), err)}
	}
	slices.Reverse(commits)
	return commits, nil
}
