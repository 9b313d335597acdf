package llvmstats

import (
	"sync"

	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// census counts distinct functions and variables across all units. Visitors
// add to it in batches, so that it needs no merging and little locking.
type census struct {
	mutex     sync.Mutex
	functions walk.HashTable[function]
	variables walk.HashTable[struct{}]
}

// function is what the copies of a function with one identity add up to.
type function struct {
	copies, variables uint32
	hasSource         bool
}

// sightings is a batch for a census.
type sightings struct {
	copies    []copySighting
	variables []variableSighting
}

type copySighting struct {
	function  uint64
	hasSource bool
}

// variableSighting has no function if the variable is outside them all.
type variableSighting struct{ function, variable uint64 }

const batchSize = 1024

// take empties a batch into the census.
func (c *census) take(batch *sightings) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, seen := range batch.copies {
		f := c.functions.At(seen.function)
		f.copies, f.hasSource = f.copies+1, f.hasSource || seen.hasSource
	}
	for _, seen := range batch.variables {
		known := c.variables.Len()
		if c.variables.At(seen.variable); c.variables.Len() > known && seen.function != 0 {
			c.functions.At(seen.function).variables++
		}
	}
	batch.copies, batch.variables = batch.copies[:0], batch.variables[:0]
}
