package walk

import (
	"iter"
	"math/bits"
)

// Mix combines two numbers into a hash.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd6e8feb86659fd93)
	high, low = bits.Mul64(high^low, 0xa0761d6478bd642f)
	return high ^ low
}

// HashTable maps keys that are already hashes, which lets it be several times
// faster than a Go map. Its zero value is empty.
type HashTable[V any] struct {
	slots []slot[V]
	used  int
}

type slot[V any] struct {
	value V
	// key has its top bit set, so that 0 marks a free slot.
	key uint64
}

// At returns the value for a hash, adding a zero one if need be. The pointer
// is valid until the next call.
func (t *HashTable[V]) At(hash uint64) *V {
	if 4*t.used >= 3*len(t.slots) {
		t.reserve(2 * t.used)
	}
	key, mask := hash|1<<63, uint64(len(t.slots)-1)
	for index := key & mask; ; index = (index + 1) & mask {
		s := &t.slots[index]
		if s.key == key {
			return &s.value
		}
		if s.key == 0 {
			s.key = key
			t.used++
			return &s.value
		}
	}
}

// reserve makes room for count keys in all.
func (t *HashTable[V]) reserve(count int) {
	if 4*count < 3*len(t.slots) {
		return
	}
	old := *t
	*t = HashTable[V]{slots: make([]slot[V], 1<<bits.Len(uint(max(64, count*4/3)-1)))}
	// Fresh memory that is read before it is written costs two page faults.
	clear(t.slots)
	for hash, value := range old.All() {
		*t.At(hash) = value
	}
}

// Len is the number of keys.
func (t *HashTable[V]) Len() int { return t.used }

// All yields each hash, changed but still valid for At, and its value.
func (t *HashTable[V]) All() iter.Seq2[uint64, V] {
	return func(yield func(uint64, V) bool) {
		for index := range t.slots {
			if s := &t.slots[index]; s.key != 0 && !yield(s.key, s.value) {
				return
			}
		}
	}
}

// Merge moves the contents of other into t. Combine must be commutative.
func (t *HashTable[V]) Merge(other *HashTable[V], combine func(into *V, from V)) {
	if other.used > t.used {
		*t, *other = *other, *t
	}
	// Keys arrive in the order of their slots, and would pile up if the table
	// filled before it had grown.
	if other.used > 0 {
		t.reserve(t.used + other.used)
	}
	for hash, value := range other.All() {
		combine(t.At(hash), value)
	}
	*other = HashTable[V]{}
}
