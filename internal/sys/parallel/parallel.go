// Package parallel spreads work over the processors, and shares its results.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is how many goroutines For uses for n tasks.
func Workers(n int) int { return max(1, min(n, runtime.GOMAXPROCS(0))) }

// For runs tasks 0 to n-1, starting them in order. Worker is below Workers(n),
// and no two tasks with the same worker overlap. The error is that of the
// earliest task that failed, so it does not depend on scheduling.
func For(n int, task func(worker, index int) error) error {
	var (
		next     atomic.Int64
		mutex    sync.Mutex
		failedAt = n
		failure  error
	)
	work := func(worker int) {
		for index := int(next.Add(1)) - 1; index < n; index = int(next.Add(1)) - 1 {
			if err := task(worker, index); err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if index < failedAt {
					failedAt, failure = index, err
				}
				mutex.Unlock()
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < Workers(n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return failure
}
