package llvm

import (
	"context"
	"time"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/toolchain"
)

type litTimeoutKey struct{}

// WithLitTimeout returns a context in which timeout replaces the configured limit on each
// process of a lit test's run.
func WithLitTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, litTimeoutKey{}, timeout)
}

// getLitTimeout returns 0, which selects the configured limit, unless ctx is from WithLitTimeout.
func getLitTimeout(ctx context.Context) time.Duration {
	timeout, _ := ctx.Value(litTimeoutKey{}).(time.Duration)
	return timeout
}

// MeasureDuration executes a run without the cache, and returns the wall time of its slowest
// process. succeeded is false if the tool fails.
func (l *Lit) MeasureDuration(ctx context.Context, unit corpus.Unit) (duration time.Duration, succeeded bool, err error) {
	execution, remove, err := l.startExecution(ctx, unit)
	if err != nil {
		return 0, false, err
	}
	defer remove()
	_, _, err = execution.runWithDebugInfo(ctx)
	if toolchain.AsFailure(err) != nil {
		return execution.longestDuration, false, nil
	}
	return execution.longestDuration, err == nil, err
}
