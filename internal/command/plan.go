package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// Plan is what Check would build and compile.
type Plan struct {
	Sides []*runner.Side
	Notes []string
	Units []corpus.Unit
	// CorpusFault is why the corpus cannot be listed before head is built.
	CorpusFault error
	Trials      []Trial
}

// Trial is a compiler that exists already, tried on the smallest file.
type Trial struct {
	Side     *runner.Side
	Identity toolchain.Identity
	// Record has no name if there is no file that can be tried without a build.
	Record snapshot.Unit
	// Fault is a failure that the side's build may mend.
	Fault error
}

// Plan runs no build. The error is something that would stop a check; the plan has
// what was known by then.
func (r *Run) Plan(ctx context.Context) (plan Plan, err error) {
	if err := r.openSides(ctx, true); err != nil {
		return plan, err
	}
	plan.Sides, plan.Notes = []*runner.Side{r.Base, r.Head}, slices.Concat(r.Engine.Project.Alerts, r.Engine.Project.Notices)
	if err := r.checkSidesDiffer(); err != nil {
		plan.Notes = append(plan.Notes, "A check would stop at once, since "+err.Error()+".")
	} else if r.allIdle() {
		plan.Notes = append(plan.Notes, "Nothing would be built, since "+errAllIdle.Error()+".")
		return plan, nil
	}
	plan.Units, err = r.Head.Unbuilt().Corpus(ctx)
	if err != nil && (!r.Head.Builds() || project.IsUsage(err)) {
		return plan, err
	} else if err != nil {
		plan.CorpusFault = err
		return plan, nil
	}
	for _, s := range plan.Sides {
		if s.Stored != "" || s.Command == "" && s.Role == runner.Base {
			continue
		}
		if trial := try(ctx, s, plan.Units); trial.Fault == nil || s.Builds() {
			plan.Trials = append(plan.Trials, trial)
		} else {
			err = errors.Join(err, trial.Fault)
		}
	}
	return plan, errors.Join(err, context.Cause(ctx))
}

func try(ctx context.Context, s *runner.Side, units []corpus.Unit) Trial {
	const patience = time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it takes more than %v", patience))
	defer cancel()
	trial := Trial{Side: s.Unbuilt()}
	compiler, err := trial.Side.BuildCompiler(ctx)
	if err != nil {
		trial.Fault = err
		return trial
	}
	trial.Identity = compiler.Identity()
	unit, found := smallest(units)
	if !found {
		return trial
	}
	trial.Record, err = trial.Side.Measure(ctx, unit, func(float64) {})
	if complaint := compiles.Complaint(trial.Record); err == nil && complaint != "" {
		err = errors.New(complaint)
	}
	if err != nil {
		trial.Fault = fmt.Errorf("trying %s on %s: %w", s.Role, unit.Name, cmp.Or(context.Cause(ctx), err))
	}
	return trial
}

// smallest passes over a project's binaries, which take a build to make.
func smallest(units []corpus.Unit) (unit corpus.Unit, found bool) {
	var least int64
	for _, candidate := range units {
		if info, err := os.Stat(candidate.Path()); err == nil && candidate.Project == nil && (!found || info.Size() < least) {
			unit, least, found = candidate, info.Size(), true
		}
	}
	return unit, found
}
