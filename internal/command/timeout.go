package command

import (
	"context"
	"time"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// On a lit test, head may take litTimeoutFactor times as long as base, and at least minLitTimeout.
const (
	minLitTimeout    = 10 * time.Second
	litTimeoutFactor = 20
)

// loadHead loads head's record of unit. Base is timed only if head exceeds minLitTimeout, because
// base's record may come from the cache, and durations are not stored.
func (r *Run) loadHead(ctx context.Context, entry runner.Entry, unit corpus.Unit, advance func(float64)) (*runner.Record, error) {
	if unit.Lit == nil || r.Engine.Exec.Runner.Limits.Timeout <= minLitTimeout {
		return entry.Load(ctx, advance)
	}
	record, err := entry.Load(llvm.WithLitTimeout(ctx, minLitTimeout), advance)
	if err != nil || !record.Live() || !compiles.Hangs(record.Unit) {
		return record, err
	}
	timeout, err := r.computeLitTimeout(ctx, unit)
	if err == nil && timeout <= minLitTimeout {
		return record, nil
	}
	record.Close()
	if err != nil {
		return nil, err
	}
	return entry.Load(llvm.WithLitTimeout(ctx, timeout), func(float64) {})
}

// computeLitTimeout returns the configured limit if base cannot be timed on unit.
func (r *Run) computeLitTimeout(ctx context.Context, unit corpus.Unit) (time.Duration, error) {
	limit := r.Engine.Exec.Runner.Limits.Timeout
	if r.Base.Stored != "" {
		return limit, nil
	}
	compiler, err := r.Base.CompilerFor(ctx, unit)
	base, isLit := compiler.(*llvm.Lit)
	if err != nil || !isLit {
		return limit, err
	}
	duration, succeeded, err := base.MeasureDuration(ctx, unit)
	if !succeeded {
		return limit, err
	}
	return min(limit, (litTimeoutFactor * duration).Round(time.Second)), nil
}
