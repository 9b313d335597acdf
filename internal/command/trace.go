package command

import (
	"context"
	"errors"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/inlining"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/toolchain"
)

// InliningTrace lists one side's inlining decisions about some functions, in the
// order in which it took them.
func (r *Run) InliningTrace(ctx context.Context, s *runner.Side, wanted func(symbol string) bool) (all []inlining.Event, err error) {
	err = runner.ForEach(ctx, r.Engine, "reading remarks", r.Units, func(ctx context.Context, unit corpus.Unit, advance func(float64)) ([]inlining.Event, error) {
		record, err := s.Record(ctx, unit, advance)
		if err != nil {
			return nil, err
		}
		defer record.Close()
		products, err := record.GetOutputs()
		if err != nil {
			return nil, err
		}
		events, err := inlining.Trace(products.Remarks, wanted)
		if errors.Is(err, toolchain.ErrUnsupported) {
			err = nil
		}
		return events, err
	}, func(events []inlining.Event) error {
		all = append(all, events...)
		return nil
	})
	return all, err
}
