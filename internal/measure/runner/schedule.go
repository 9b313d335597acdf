package runner

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

// CollectPair collects, in the two records of a unit, each remaining measurement whose
// Schedule is met, and marks the others as skipped. With full, it collects all of them,
// unfiltered.
func CollectPair(ctx context.Context, base, head *Record, full bool) error {
	if full {
		return CollectBoth(ctx, base, head, func(measure.Measurement) bool { return true })
	}
	// A side that does not compile leaves nothing to compare with.
	compiled := base.Object != "" && head.Object != ""
	objectsDiffer := compiled && base.Object != head.Object
	inputsDiffer := objectsDiffer || compiled && !base.SameInputs(head)
	if objectsDiffer {
		if err := applyFilters(ctx, base, head); err != nil {
			return err
		}
	}
	isDueInBoth := func(m measure.Measurement) bool { return m.Schedule == measure.IfObjectsDiffer && objectsDiffer }
	isDueInHead := func(m measure.Measurement) bool { return m.Schedule == measure.HeadFirst && inputsDiffer }
	var group errgroup.Group
	group.Go(func() error { return base.Collect(ctx, isDueInBoth) })
	group.Go(func() error {
		return head.Collect(ctx, func(m measure.Measurement) bool { return isDueInBoth(m) || isDueInHead(m) })
	})
	if err := group.Wait(); err != nil {
		return err
	}
	err := base.Collect(ctx, func(m measure.Measurement) bool {
		return isDueInHead(m) && m.MayHaveFault(head.Measurements[m.Name])
	})
	for _, record := range []*Record{base, head} {
		for _, m := range record.listPending() {
			switch {
			case isDueInHead(m):
				record.skip(m, "only for base, as head shows no fault")
			case objectsDiffer:
				record.skip(m, "no other measurement needs it")
			default:
				record.skip(m, "the objects are identical")
			}
		}
	}
	return err
}

// CollectBoth calls Collect on base and head concurrently.
func CollectBoth(ctx context.Context, base, head *Record, isSelected func(measure.Measurement) bool) error {
	var group errgroup.Group
	group.Go(func() error { return base.Collect(ctx, isSelected) })
	group.Go(func() error { return head.Collect(ctx, isSelected) })
	return group.Wait()
}

// applyFilters evaluates the function filters of each pending measurement, and restricts
// both records to the result.
func applyFilters(ctx context.Context, base, head *Record) error {
	pending := head.listPending()
	if !head.Live() {
		pending = base.listPending()
	}
	for _, m := range pending {
		symbols, skipReason, err := selectFunctions(ctx, base, head, m.Filters)
		if err != nil {
			return err
		}
		for _, record := range []*Record{base, head} {
			switch {
			case !record.Live():
			case skipReason != "":
				record.skip(m, skipReason)
			default:
				record.selectedFunctions[m.Name] = symbols
			}
		}
	}
	return nil
}

// selectFunctions intersects the results of filters, in order. It returns nil symbols if no
// filter's result is known, and the SkipReason of the first filter that leaves no symbol.
func selectFunctions(ctx context.Context, base, head *Record, filters []measure.FunctionFilter) (symbols []string, skipReason string, err error) {
	for _, filter := range filters {
		source := filter.Source.Name
		if err := CollectBoth(ctx, base, head, func(m measure.Measurement) bool { return m.Name == source }); err != nil {
			return nil, "", err
		}
		selected, known := filter.Select(base.Measurements[source], head.Measurements[source])
		if !known {
			continue
		}
		if symbols == nil {
			symbols = selected
		} else {
			symbols = slices.DeleteFunc(symbols, func(symbol string) bool { return !slices.Contains(selected, symbol) })
		}
		if len(symbols) == 0 {
			return nil, filter.SkipReason, nil
		}
	}
	return symbols, "", nil
}

func (r *Record) skip(m measure.Measurement, reason string) {
	r.Measurements[m.Name] = snapshot.Measurement{Status: snapshot.Skipped, Reason: reason}
}
