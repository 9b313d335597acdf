package walk

import (
	"fmt"
	"math/bits"
)

// Buckets counts variables by the share of their scope that is covered: none,
// under 10%, each further tenth, and all.
type Buckets [12]uint64

// Bucket is the index in Buckets for covered bytes out of scope.
func Bucket(covered, scope uint64) int {
	switch {
	case covered == 0:
		return 0
	case covered >= scope:
		return len(Buckets{}) - 1
	}
	high, low := bits.Mul64(covered, 10)
	tenths, _ := bits.Div64(high, low, scope)
	return int(tenths) + 1
}

// Add accumulates other.
func (b *Buckets) Add(other Buckets) {
	for index, count := range other {
		b[index] += count
	}
}

// Total is the number of variables.
func (b Buckets) Total() (total uint64) {
	for _, count := range b {
		total += count
	}
	return total
}

// Coverage is how well a group of variables is covered.
type Coverage struct {
	// EntryValueBytes is the part of CoveredBytes that needs an entry value.
	ScopeBytes, CoveredBytes, EntryValueBytes uint64
	Buckets, WithoutEntryValues               Buckets
}

// Count adds one variable.
func (c *Coverage) Count(scope, covered, entryValue uint64) {
	c.CountBytes(scope, covered, entryValue)
	bucket := Bucket(covered, scope)
	if c.Buckets[bucket]++; entryValue != 0 {
		bucket = Bucket(covered-entryValue, scope)
	}
	c.WithoutEntryValues[bucket]++
}

// CountBytes adds to the sums and leaves the buckets alone.
func (c *Coverage) CountBytes(scope, covered, entryValue uint64) {
	c.ScopeBytes = Sum(c.ScopeBytes, scope)
	c.CoveredBytes = Sum(c.CoveredBytes, covered)
	c.EntryValueBytes = Sum(c.EntryValueBytes, entryValue)
}

// Add accumulates other.
func (c *Coverage) Add(other Coverage) {
	c.CountBytes(other.ScopeBytes, other.CoveredBytes, other.EntryValueBytes)
	c.Buckets.Add(other.Buckets)
	c.WithoutEntryValues.Add(other.WithoutEntryValues)
}

// Sum adds, and stays at the largest value rather than overflow.
func Sum(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	return sum | -carry
}

// BucketLabel is the range of coverage that an index in Buckets stands for.
func BucketLabel(index int) string {
	switch index {
	case 0:
		return "0%"
	case 1:
		return "(0%,10%)"
	case len(Buckets{}) - 1:
		return "100%"
	}
	return fmt.Sprintf("[%d%%,%d%%)", 10*index-10, 10*index)
}
