package command

import (
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
)

// dropFoundElsewhere takes out the findings that another unit of head's group makes good.
func (r *Run) dropFoundElsewhere(ctx context.Context, evidence *gate.Evidence) error {
	for _, m := range measurements {
		own := func(f finding.Finding) bool { return f.Measurement == m.Name }
		if m.IsResolvedByOtherUnit == nil || !slices.ContainsFunc(evidence.Findings, own) {
			continue
		}
		stream, err := r.Head.Stream(ctx, r.Units)
		if err != nil {
			return err
		}
		defer stream.Close()
		for slices.ContainsFunc(evidence.Findings, own) {
			entry, err := stream.Next()
			if err != nil || entry.Name == "" {
				return err
			}
			record, err := entry.Load(ctx, func(float64) {})
			if err != nil {
				return err
			}
			err = record.Collect(ctx, func(wanted measure.Measurement) bool { return wanted.Name == m.Name })
			if record.Close(); err != nil {
				return err
			}
			evidence.Findings = slices.DeleteFunc(evidence.Findings, func(f finding.Finding) bool {
				return own(f) && f.Unit != record.Name && f.Group == record.Group && m.IsResolvedByOtherUnit(f, record.Measurements[m.Name])
			})
		}
	}
	return nil
}
