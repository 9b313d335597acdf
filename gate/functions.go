package gate

import "slices"

// FunctionCounts accounts for the functions that the inputs of lit runs define. A function is
// counted once for each run.
type FunctionCounts struct {
	Compared    int             `json:"compared"`
	NotCompared []FunctionCount `json:"not_compared,omitempty"`
}

// FunctionCount is the number of functions that were not compared for one reason.
type FunctionCount struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// AddNotCompared counts functions that were not compared.
func (c *FunctionCounts) AddNotCompared(reason string, count int) {
	if count <= 0 {
		return
	}
	index := slices.IndexFunc(c.NotCompared, func(known FunctionCount) bool { return known.Reason == reason })
	if index < 0 {
		c.NotCompared = append(c.NotCompared, FunctionCount{reason, count})
	} else {
		c.NotCompared[index].Count += count
	}
}

// Exclude moves up to count functions from those that were compared to those that were not.
func (c *FunctionCounts) Exclude(reason string, count int) {
	count = max(0, min(count, c.Compared))
	c.Compared -= count
	c.AddNotCompared(reason, count)
}

// Add accumulates other.
func (c *FunctionCounts) Add(other FunctionCounts) {
	c.Compared += other.Compared
	for _, group := range other.NotCompared {
		c.AddNotCompared(group.Reason, group.Count)
	}
}

// Total returns the number of functions, compared or not.
func (c *FunctionCounts) Total() int {
	total := c.Compared
	for _, group := range c.NotCompared {
		total += group.Count
	}
	return total
}
