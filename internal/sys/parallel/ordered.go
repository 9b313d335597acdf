package parallel

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// Each yields the items of a slice, for InOrder.
func Each[I any](items []I) iter.Seq2[I, error] {
	return func(yield func(I, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// InOrder works on items up to window ahead of consume, which gets the results in
// order. That keeps output the same for any number of jobs, and memory flat in
// the number of items.
func InOrder[I, T any](ctx context.Context, window int, items iter.Seq2[I, error], work func(context.Context, I) (T, error), consume func(T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan chan T, window)
	group.Go(func() error {
		defer close(queue)
		for item, err := range items {
			if err != nil {
				return err
			}
			result := make(chan T, 1)
			select {
			case queue <- result:
			case <-ctx.Done():
				return nil
			}
			group.Go(func() error {
				value, err := work(ctx, item)
				if err == nil {
					result <- value
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for result := range queue {
			select {
			case value := <-result:
				if err := consume(value); err != nil {
					return err
				}
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return context.Cause(ctx)
	})
	return group.Wait()
}
