package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compare"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/snapshot"
)

// PassLoss measures only what head's passes lose, summed over the corpus.
func (r *Run) PassLoss(ctx context.Context, machine bool) (*passloss.Table, error) {
	sum := &passloss.Table{}
	err := runner.ForEach(ctx, r.Engine, "measuring passes", r.Units, func(ctx context.Context, unit corpus.Unit, advance func(float64)) (*passloss.Table, error) {
		compiler, err := r.Head.CompilerFor(ctx, unit)
		if err != nil {
			return nil, err
		}
		table, err := passloss.Measure(ctx, measure.Job{Exec: r.Engine.Exec, Unit: unit, Compiler: compiler, Advance: advance}, machine)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", unit.Name, err)
		}
		return table, nil
	}, func(table *passloss.Table) error {
		sum.Add(table)
		return nil
	})
	return sum, err
}

// comparePassTotals compares per-pass totals, which is all that a CSV file has.
func (r *Run) comparePassTotals(ctx context.Context, base, head *runner.Stream) (gate.Evidence, error) {
	before, baseErr := passTotals(ctx, r.Base.Stored, base)
	after, headErr := passTotals(ctx, r.Head.Stored, head)
	if err := errors.Join(baseErr, headErr); err != nil {
		return gate.Evidence{}, err
	}
	passloss.Align(before, after)
	record := func(table *passloss.Table) snapshot.Unit {
		return snapshot.Unit{Name: r.Head.Stored, Measurements: map[string]snapshot.Measurement{
			passloss.Measurement.Name: {Status: snapshot.Measured, Metrics: table.Metrics(), Detail: snapshot.NewDetail(table)}}}
	}
	return compareRecords(record(before), record(after))
}

func passTotals(ctx context.Context, path string, stream *runner.Stream) (*passloss.Table, error) {
	sum := cmp.Or(stream.Table, &passloss.Table{Imported: true})
	for {
		entry, err := stream.Next()
		if err != nil || entry.Name == "" {
			return sum, err
		}
		record, err := entry.Load(ctx, func(float64) {})
		if err != nil {
			return nil, err
		}
		table, err := snapshot.DetailOf[passloss.Table](record.Measurements[passloss.Measurement.Name])
		if err != nil {
			return nil, fmt.Errorf("%s has no per-pass figures for %s to compare with a CSV file", path, entry.Name)
		}
		sum.Add(&passloss.Table{Rows: table.Rows})
	}
}

// passesIn names the passes that some records measured, with repeats.
func passesIn(records ...snapshot.Unit) (names []string) {
	for _, record := range records {
		if table, err := snapshot.DetailOf[passloss.Table](record.Measurements[passloss.Measurement.Name]); err == nil {
			for _, row := range table.Rows {
				names = append(names, row.Pass)
			}
		}
	}
	return names
}

// add accumulates one unit's evidence into a corpus's.
func add(sum *gate.Evidence, unit gate.Evidence) {
	compare.Add(sum, unit)
	sum.Passes = append(sum.Passes, unit.Passes...)
	slices.Sort(sum.Passes)
	sum.Passes = slices.Compact(sum.Passes)
}
