package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/snapshot"
)

// Check compares the project's sides. Whatever keeps them from being compared is
// in the evidence, to be reported; the error is for a bad request or an interruption.
func (r *Run) Check(ctx context.Context, options Options) (gate.Evidence, error) {
	var evidence gate.Evidence
	err := r.Prepare(ctx)
	if err == nil {
		evidence, err = r.check(ctx, options)
	}
	if project.IsUsage(err) || ctx.Err() != nil {
		return evidence, cmp.Or(context.Cause(ctx), err)
	}
	evidence.Idle, evidence.AllIdle = r.Engine.Idle, errors.Is(err, errAllIdle)
	evidence.HasLit = slices.ContainsFunc(r.Units, func(u corpus.Unit) bool { return u.Lit != nil })
	if err != nil && !evidence.AllIdle {
		evidence.Errors = append(evidence.Errors, err.Error())
	}
	evidence.Configuration, evidence.Reproduce = string(r.Engine.Project.Configs.Head.Name), r.command(options)
	evidence.Alerts, evidence.Notices = slices.Concat(r.Engine.Project.Alerts, evidence.Alerts), slices.Concat(evidence.Notices, r.Engine.Project.Notices)
	return evidence, nil
}

func (r *Run) check(ctx context.Context, options Options) (gate.Evidence, error) {
	if options.Record && r.History.MayRecord() {
		summary, err := r.Head.Summarize(ctx, r.Units)
		if err != nil {
			return gate.Evidence{}, err
		}
		if err := r.History.Record(ctx, r.Head, summary); err != nil {
			r.Engine.Project.Alertf("No baseline was recorded: %v", err)
		}
	}
	if r.Base.Commit.ID == "" && !r.Base.Given() {
		return r.headAlone(ctx, "head is the first commit")
	}
	stored, err := r.History.LookUp(ctx, r.Base, r.Head, r.Units, r.ancestry)
	if err != nil {
		return gate.Evidence{}, err
	}
	if r.Engine.Project.Configs.CorpusDiffers() && !r.Engine.Project.NamesCorpus() {
		r.regrouped = r.Engine.BaseCorpus(r.Engine.Project.Root)
	}
	options.Full = options.Full || r.Engine.Project.Policy().NeedsFullRun()
	if r.request.Event == nil {
		// The whole comparison meets any error again, and knows what to make of it.
		_ = r.preview(ctx, options)
	}
	evidence, err := r.Compare(ctx, options)
	built, buildErr := r.Base.Built()
	if r.Base.Stored != "" && !r.Base.Given() && buildErr == nil && ctx.Err() == nil {
		if err == nil && built {
			err = r.verifyStored(ctx, evidence.Findings)
		}
		if err != nil {
			r.Engine.Project.Noticef("Base was measured afresh, since its stored snapshot did not serve: %v", err)
			r.Base = r.Base.Unstored()
			evidence, err = r.Compare(ctx, options)
		} else if !built {
			r.Engine.Project.Noticef("Base was not built; its stored snapshot was enough.")
		}
	}
	if _, buildErr := r.Base.Built(); buildErr != nil && r.Engine.Project.Configs.Adds() && r.Base.Command == "" && !errors.Is(buildErr, runner.ErrSharedCompiler) {
		// The build may rest on scripts that come with the configuration.
		return r.headAlone(ctx, buildErr.Error())
	}
	if err == nil {
		err = r.compareDropped(ctx, &evidence, options)
	}
	if evidence.Changed == 0 {
		evidence.Unexercised, _ = r.changedPasses()
	}
	evidence.Baseline, evidence.Pinned, evidence.History = stored.Baseline, stored.Pinned, stored.Trend
	return evidence, err
}

// verifyStored checks that base, which has had to be built, still gives the stored
// object of a unit with a finding: the runner's own compilers and headers may have
// changed since.
func (r *Run) verifyStored(ctx context.Context, findings []finding.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	unit, _ := corpus.Find(r.Units, findings[0].Unit)
	now, err := r.Base.Record(ctx, unit, func(float64) {})
	if err != nil {
		return err
	}
	defer now.Close()
	reader, err := snapshot.Open(r.Base.Stored)
	if err != nil {
		return err
	}
	defer reader.Close()
	var then snapshot.Unit
	for err == nil && then.Name != unit.Name {
		then, err = reader.Next()
	}
	if err == nil && then.Object != now.Object {
		err = fmt.Errorf("%s no longer compiles to the same object", unit.Name)
	}
	return err
}

// headAlone reports head's own figures where there is no base to be had.
func (r *Run) headAlone(ctx context.Context, reason string) (gate.Evidence, error) {
	summary, err := r.Head.Summarize(ctx, r.Units)
	return gate.Evidence{
		Head:  gate.Side{Commit: r.Head.Commit.ID, Compiler: summary.Manifest.Compiler, Totals: summary.Totals},
		Units: len(r.Units), NoBase: reason,
	}, err
}
