// Package command runs digate's stages in order.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/snapshot"
)

// Request is a project, with whatever the user gives in place of its own sides and
// baselines.
type Request struct {
	project.Request
	Base, Head runner.Side
	Store      history.Location
}

// Run is one command's work on a project.
type Run struct {
	Engine  *runner.Engine
	History *history.History
	// Base, Head and Units are set by Prepare.
	Base, Head *runner.Side
	Units      []corpus.Unit

	request Request
	// ancestry is base and the commits before it, newest first.
	ancestry []git.Commit
	// regrouped has the units as base's configuration groups them, if head's differs.
	regrouped []corpus.Unit
	// only, if set, are the units to compare, of those that the sides have.
	only []corpus.Unit
	// oldTests are base's version of the lit tests that the change edits or deletes.
	oldTests []corpus.Unit
}

// With opens a project for the length of use. Progress and builds go to log.
func With(ctx context.Context, jobs int, request Request, log io.Writer, use func(*Run) error) error {
	p, err := project.Open(ctx, request.Request, Catalog())
	if err != nil {
		return err
	}
	engine, err := runner.NewEngine(p, measurements, jobs, log)
	if err != nil {
		return err
	}
	defer engine.Close()
	return use(&Run{Engine: engine, History: &history.History{Engine: engine, Location: request.Store}, request: request})
}

// searchDepth is how far behind base a record is looked for.
const searchDepth = 100

// openSides does all fetching, which must come before any build: a build can plant
// in the repository what git would then run beside the token.
func (r *Run) openSides(ctx context.Context, mayIdle bool) error {
	base, head := r.request.Base, r.request.Head
	if r.Engine.Project.Repo == nil && (!base.Given() || !head.Given()) {
		return project.Usagef("%s is not in a git repository, so there is no base to build; name both compilers", r.Engine.Project.Root)
	}
	commit, err := r.Engine.Project.FindBase(ctx, r.History.RecordedCommits)
	if err != nil {
		return err
	}
	r.Engine.Exec.Runner.Limits = r.Engine.Project.Configs.Limits()
	if commit.ID != "" && !r.Engine.Project.NamesCorpus() {
		if r.ancestry, err = r.Engine.Project.Repo.Ancestry(ctx, commit.ID, searchDepth); err != nil {
			r.Engine.Project.Noticef("The commits before base could not be fetched: %v", err)
		}
	}
	if mayIdle && !base.Given() && !head.Given() {
		r.Engine.Idle = r.listIdleGroups()
	}
	if r.Head, err = r.Engine.OpenHead(head); err != nil {
		return err
	}
	r.Head.Differs = head.Command == "" || head.Command != base.Command
	r.Base, err = r.Engine.OpenBase(base, commit, r.Engine.Project.Configs.BaseBuild())
	return err
}

// checkSidesDiffer returns an error if both sides would be built from the same commit.
func (r *Run) checkSidesDiffer() error {
	if r.Base.Given() || r.Head.Given() || r.Engine.Project.Dirty || r.Base.Commit.ID != r.Head.Commit.ID {
		return nil
	}
	return fmt.Errorf("base and head are both %s, and no tracked file is edited; to check that commit, give --base-rev HEAD~1", git.Short(r.Head.Commit.ID))
}

var errAllIdle = errors.New("the change touches nothing that the corpus is for")

func (r *Run) allIdle() bool {
	return len(r.Engine.Idle) > 0 && len(r.Engine.Groups(r.Engine.Project.Configs.Head)) == 0 && !r.Engine.Project.NamesCorpus()
}

// Prepare finds both sides and lists the corpus, which head's build may write.
func (r *Run) Prepare(ctx context.Context) error {
	if err := r.openSides(ctx, true); err != nil {
		return err
	}
	if err := r.checkSidesDiffer(); err != nil {
		return err
	}
	if r.allIdle() {
		return errAllIdle
	}
	if err := r.readOldTests(ctx); err != nil {
		return err
	}
	return r.PrepareHead(ctx)
}

// PrepareHead is Prepare for a command that has one compiler.
func (r *Run) PrepareHead(ctx context.Context) (err error) {
	if r.Head == nil {
		r.Head, err = r.Engine.OpenHead(r.request.Head)
	}
	if err == nil && !r.Head.Given() {
		_, err = r.Head.BuildCompiler(ctx)
	}
	if err == nil {
		r.Units, err = r.Head.Corpus(ctx)
	}
	return err
}

// Measure writes a snapshot of one side, or of one shard of it.
func (r *Run) Measure(ctx context.Context, role runner.Role, shard snapshot.Shard, w io.Writer) (snapshot.Summary, error) {
	if role == runner.Head {
		if err := r.PrepareHead(ctx); err != nil {
			return snapshot.Summary{}, err
		}
		return r.Head.WriteSnapshot(ctx, r.Units, shard, w)
	}
	// Head's snapshot is of every group, since it is taken with no base in view.
	err := r.openSides(ctx, false)
	if err == nil {
		r.Units, err = r.Head.Corpus(ctx)
	}
	if err != nil {
		return snapshot.Summary{}, err
	}
	return r.Base.WriteSnapshot(ctx, r.Units, shard, w)
}
