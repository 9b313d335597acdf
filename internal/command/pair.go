package command

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compare"
	"github.com/digate/digate/internal/measure/littest"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/snapshot"
)

// pair is a unit on both sides. The entry of a side that lacks it has no name.
type pair struct{ base, head runner.Entry }

// pairs joins two streams by name, and tells noteNew of those that only head has.
func pairs(base, head *runner.Stream, noteNew func(name string)) iter.Seq2[pair, error] {
	return func(yield func(pair, error) bool) {
		before, baseErr := base.Next()
		after, headErr := head.Next()
		for baseErr == nil && headErr == nil && before.Name+after.Name != "" {
			p := pair{before, after}
			switch {
			case base.Single && head.Single:
			case after.Name == "" || before.Name != "" && before.Name < after.Name:
				p.head = runner.Entry{}
			case before.Name != after.Name:
				p.base = runner.Entry{}
				noteNew(after.Name)
			}
			if !yield(p, nil) {
				return
			}
			if p.base.Name != "" {
				before, baseErr = base.Next()
			}
			if p.head.Name != "" {
				after, headErr = head.Next()
			}
		}
		if err := errors.Join(baseErr, headErr); err != nil {
			yield(pair{}, err)
		}
	}
}

// unpaired passes a unit that only head has, unless it is damaged.
func (r *Run) unpaired(ctx context.Context, p pair) (gate.Evidence, error) {
	gap := gate.Gap{Measurement: getMandatoryMeasurement().Name, Status: snapshot.Failed, Reason: "there is no such file", Units: 1, Unit: p.base.Name + p.head.Name, HeadOnly: true}
	if len(r.Units) > 0 {
		return gate.Evidence{}, fmt.Errorf("a snapshot and the corpus differ in whether they have %s", gap.Unit)
	}
	if p.head.Name != "" {
		record, err := p.head.Load(ctx, func(float64) {})
		if err != nil || record.Measurements[gap.Measurement].Status != snapshot.Failed {
			return gate.Evidence{}, err
		}
		gap.Reason = record.Measurements[gap.Measurement].Reason
	}
	return gate.Evidence{Gaps: []gate.Gap{gap}}, nil
}

// compareUnit loads both records of a unit, completes and compares them.
func (r *Run) compareUnit(ctx context.Context, p pair, full bool, advance func(float64)) (gate.Evidence, error) {
	var base, head *runner.Record
	defer func() { base.Close(); head.Close() }()
	unit, _ := corpus.Find(r.Units, p.head.Name)
	var loading errgroup.Group
	loading.Go(func() (err error) { base, err = p.base.Load(ctx, advance); return err })
	loading.Go(func() (err error) { head, err = r.loadHead(ctx, p.head, unit, advance); return err })
	if err := loading.Wait(); err != nil {
		return gate.Evidence{}, err
	}
	if base.FromObject || head.FromObject {
		return compareObjects(ctx, base, head)
	}
	if unit, found := corpus.Find(r.regrouped, head.Name); found {
		// The thresholds are base's, and go by its groups.
		head.Group = unit.Group
	}
	if err := runner.CollectPair(ctx, base, head, full || unit.Language() == corpus.IR); err != nil {
		return gate.Evidence{}, err
	}
	if name := onlyIn(head, base); name != "" && !base.Live() && !r.Base.Given() && r.Base.Commit.ID != "" {
		return gate.Evidence{}, fmt.Errorf("it has no measurement %q", name)
	}
	evidence, err := compareRecords(base.Unit, head.Unit)
	if r.isChangedTest(unit) {
		evidence.Findings = append(evidence.Findings, littest.CheckChangedTest(evidence, head.Unit)...)
	}
	return evidence, err
}

// compareObjects is for sides of which one at least is a finished object.
func compareObjects(ctx context.Context, base, head *runner.Record) (gate.Evidence, error) {
	taken := slices.DeleteFunc(slices.Clone(measurements), func(m measure.Measurement) bool {
		return !m.NeedsOnlyObject() || m.Schedule != measure.Always && base.Object == head.Object
	})
	wanted := func(m measure.Measurement) bool {
		return slices.ContainsFunc(taken, func(t measure.Measurement) bool { return t.Name == m.Name })
	}
	if err := runner.CollectBoth(ctx, base, head, wanted); err != nil {
		return gate.Evidence{}, err
	}
	return compare.Unit(taken, base.Unit, head.Unit)
}

// onlyIn names a measurement that one record has, and that the other knows nothing of, as one
// stored by an earlier release may not.
func onlyIn(record, other *runner.Record) string {
	for _, name := range slices.Sorted(maps.Keys(record.Measurements)) {
		if record.Measurements[name].Status == snapshot.Measured && other.Measurements[name].Status == "" && record.Object != other.Object {
			return name
		}
	}
	return ""
}

func compareRecords(base, head snapshot.Unit) (gate.Evidence, error) {
	evidence, err := compare.Unit(measurements, base, head)
	evidence.Passes = passesIn(base, head)
	littest.Account(&evidence, base, head)
	return evidence, err
}
