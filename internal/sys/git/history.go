package git

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Commit is a commit's identity.
type Commit struct {
	ID      string
	Time    time.Time
	Subject string
}

// Short abbreviates a commit's id for people.
func Short(id string) string { return id[:min(len(id), 10)] }

// Log lists up to limit commits of a revision or range, newest first, along
// first parents. A negative limit means all.
func (r *Repo) Log(ctx context.Context, revisions string, limit int) ([]Commit, error) {
	output, err := r.Run(ctx, "log", "-z", "--first-parent", "--format=%H %ct %s", fmt.Sprint("--max-count=", limit), "--end-of-options", revisions, "--")
	if err != nil {
		return nil, fmt.Errorf("reading the revision %q: %w", revisions, err)
	}
	var commits []Commit
	for _, entry := range Fields(output) {
		id, rest, _ := strings.Cut(entry, " ")
		stamp, subject, _ := strings.Cut(rest, " ")
		seconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("reading the date of %s: %w", id, err)
		}
		commits = append(commits, Commit{id, time.Unix(seconds, 0).UTC(), subject})
	}
	return commits, nil
}

// Commit resolves a revision, which a disposable checkout fetches if it must.
func (r *Repo) Commit(ctx context.Context, revision string) (Commit, error) {
	commits, err := r.Log(ctx, revision+"^{commit}", 1)
	if err != nil && r.access.Disposable {
		if err = r.fetch(ctx, 1, revision); err == nil {
			commits, err = r.Log(ctx, "FETCH_HEAD^{commit}", 1)
		}
	}
	if err != nil || len(commits) == 0 {
		return Commit{}, fmt.Errorf("there is no commit %q: %w", revision, err)
	}
	return commits[0], nil
}

// Parents reads a commit's parents from the object itself, since a shallow
// clone hides them from every other command.
func (r *Repo) Parents(ctx context.Context, id string) ([]string, error) {
	object, err := r.Run(ctx, "cat-file", "commit", id)
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// Ancestry is a commit and up to limit-1 of its first parents, newest first.
func (r *Repo) Ancestry(ctx context.Context, id string, limit int) ([]Commit, error) {
	commits, err := r.Log(ctx, id, limit)
	if err != nil || len(commits) == limit || !r.canDeepen(ctx) {
		return commits, err
	}
	if err := r.fetch(ctx, limit, id); err != nil {
		return commits, err
	}
	return r.Log(ctx, id, limit)
}

// MergeBase is the commit at which two histories part.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (Commit, error) {
	id, err := r.Run(ctx, "merge-base", a, b)
	// Git reads the largest depth as no limit.
	for _, depth := range []int{100, 5000, math.MaxInt32} {
		if err == nil || !r.canDeepen(ctx) {
			break
		}
		if err = r.fetch(ctx, depth, a, b); err == nil {
			id, err = r.Run(ctx, "merge-base", a, b)
		}
	}
	if err != nil {
		return Commit{}, fmt.Errorf("%s and %s share no history in this clone: %w", Short(a), Short(b), err)
	}
	return r.Commit(ctx, id)
}

func (r *Repo) shallow(ctx context.Context) bool {
	answer, _ := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

func (r *Repo) canDeepen(ctx context.Context) bool { return r.access.Disposable && r.shallow(ctx) }

func (r *Repo) fetch(ctx context.Context, depth int, revisions ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	// A depth would cut short a full clone that later steps rely on.
	if r.shallow(ctx) {
		args = append(args, fmt.Sprint("--depth=", depth))
	}
	_, err := r.Call(ctx, Call{Args: append(append(args, "--end-of-options", "origin"), revisions...), Remote: true})
	return err
}
