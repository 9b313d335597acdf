package parallel

import (
	"cmp"
	"sync"
)

// Both calls two functions concurrently. If both fail, it returns the error of first.
func Both[T any](first, second func() (T, error)) (firstResult, secondResult T, err error) {
	var firstErr error
	var group sync.WaitGroup
	group.Go(func() { firstResult, firstErr = first() })
	secondResult, err = second()
	group.Wait()
	return firstResult, secondResult, cmp.Or(firstErr, err)
}
