package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/progress"
	"github.com/digate/digate/snapshot"
)

// Options tune a comparison.
type Options struct {
	// Full takes the costly measurements even where the two sides agree.
	Full bool
	// ReduceFor is the time to spend on reproducers for the worst findings.
	ReduceFor time.Duration
	// Reproducers is how many causes share that time; three by default.
	Reproducers int
	// Record stores head as a baseline, if the event can be trusted to.
	Record bool
	// Focus, if set, picks the findings to keep and examine.
	Focus func(finding.Finding) bool
}

var errGaveUp = fmt.Errorf("digate gave up once head had run out of time on %d files", runner.MostHangs)

// Diff compares two snapshots, objects, binaries, CSV files or folders of
// objects, with no compiler.
func Diff(ctx context.Context, basePath, headPath string, jobs int) (gate.Evidence, error) {
	engine := &runner.Engine{Log: io.Discard, Measurements: measurements}
	r := &Run{Engine: engine, Base: engine.Reading(runner.Base, basePath), Head: engine.Reading(runner.Head, headPath)}
	return r.compareStreams(ctx, jobs, Options{})
}

// Compare measures the corpus on both sides, and traces what got worse.
func (r *Run) Compare(ctx context.Context, options Options) (gate.Evidence, error) {
	evidence, err := r.compareStreams(ctx, r.Engine.Window(), options)
	if err != nil {
		return gate.Evidence{}, err
	}
	if options.Focus != nil {
		evidence.Findings = slices.DeleteFunc(evidence.Findings, func(f finding.Finding) bool { return !options.Focus(f) })
	}
	err = r.investigate(ctx, &evidence, options)
	return evidence, err
}

// compareStreams pairs the sides' records by name, whether they are stored or
// measured, with up to window of them under way.
func (r *Run) compareStreams(ctx context.Context, window int, options Options) (gate.Evidence, error) {
	base, err := r.Base.Stream(ctx, r.Units)
	if err != nil {
		return gate.Evidence{}, err
	}
	defer base.Close()
	head, err := r.Head.Stream(ctx, r.Units)
	if err != nil {
		return gate.Evidence{}, err
	}
	defer head.Close()
	evidence := gate.Evidence{
		Base: gate.Side{Commit: base.Manifest.Commit, Compiler: base.Manifest.Compiler},
		Head: gate.Side{Commit: head.Manifest.Commit, Compiler: head.Manifest.Compiler},
	}
	if base.Table != nil || head.Table != nil {
		totals, err := r.comparePassTotals(ctx, base, head)
		add(&evidence, totals)
		return evidence, err
	}
	if err := alike(base.Manifest, head.Manifest); err != nil {
		return gate.Evidence{}, err
	}

	meter := progress.Start(r.Engine.Log, "comparing", len(r.Units))
	defer meter.Stop()
	var onlyInHead []string
	noteNew := func(name string) { onlyInHead = append(onlyInHead, name) }
	done, hung := 0, 0
	var changedRuns []corpus.Unit
	err = parallel.InOrder(ctx, window, pairs(base, head, noteNew), func(ctx context.Context, p pair) (gate.Evidence, error) {
		share := meter.Step()
		defer share.Finish()
		if _, wanted := corpus.Find(r.only, p.head.Name); r.only != nil && !wanted {
			return gate.Evidence{}, nil
		}
		if p.base.Name == "" || p.head.Name == "" {
			return r.unpaired(ctx, p)
		}
		return r.compareUnit(ctx, p, options.Full, func(fraction float64) { share.Advance(fraction / 2) })
	}, func(unit gate.Evidence) error {
		add(&evidence, unit)
		// With a corpus, each pair is of the unit at the same index.
		if done < len(r.Units) && r.Units[done].Lit != nil && unit.Changed > 0 && unit.Units > 0 && len(unit.Findings) == 0 {
			changedRuns = append(changedRuns, r.Units[done])
		}
		done++
		if slices.ContainsFunc(unit.Findings, compiles.IsHang) {
			hung++
		}
		if hung == runner.MostHangs && done < len(r.Units) {
			return errGaveUp
		}
		return nil
	})
	if len(onlyInHead) > 0 {
		evidence.Notices = append(evidence.Notices, fmt.Sprintf("Only head has %s and %d more; they were not compared.", onlyInHead[0], len(onlyInHead)-1))
	}
	if errors.Is(err, errGaveUp) {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Measurement: getMandatoryMeasurement().Name, Status: snapshot.Skipped,
			Reason: err.Error(), Units: len(r.Units) - done, Unit: r.Units[done].Name, HeadOnly: true})
		return evidence, nil
	}
	if err == nil {
		err = r.discountUnrepeatableRuns(ctx, &evidence, changedRuns)
	}
	if err == nil {
		err = r.dropFoundElsewhere(ctx, &evidence)
	}
	return evidence, err
}

// alike checks that two snapshots, if both sides are such, are of the same thing.
func alike(base, head snapshot.Manifest) error {
	switch {
	case base.Corpus == "" || head.Corpus == "":
	case base.Corpus != head.Corpus || base.Tests != head.Tests:
		return errors.New("the snapshots are of different files or flags")
	case base.Target != head.Target:
		return fmt.Errorf("the snapshots are for different targets, %s and %s", base.Target, head.Target)
	case base.Shard != head.Shard:
		return errors.New("the snapshots are different shards; merge them first")
	}
	return nil
}
