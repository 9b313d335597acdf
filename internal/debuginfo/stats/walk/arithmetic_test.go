package walk

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestBucketIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scope := rapid.Uint64Min(2).Draw(t, "scope")
		covered := rapid.Uint64Range(1, scope-1).Draw(t, "covered")
		tenths := new(big.Int).SetUint64(covered)
		tenths.Mul(tenths, big.NewInt(10)).Div(tenths, new(big.Int).SetUint64(scope))
		if got := Bucket(covered, scope); got != int(tenths.Int64())+1 || Bucket(0, scope) != 0 || Bucket(scope, scope) != 11 {
			t.Fatalf("got bucket %d", got)
		}
	})
}

func TestSumSaturates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Uint64().Draw(t, "a"), rapid.Uint64().Draw(t, "b")
		if got := Sum(a, b); got != a+min(b, math.MaxUint64-a) {
			t.Fatalf("got %d", got)
		}
	})
}

func TestHashTableAgreesWithMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tables [2]HashTable[int]
		want := map[uint64]int{}
		for side := range tables {
			for key := range rapid.Uint64Range(0, 500).Draw(t, "count") {
				key %= rapid.Uint64Range(1, 500).Draw(t, "modulus")
				*tables[side].At(Mix(key, 0))++
				want[key]++
			}
		}
		tables[0].Merge(&tables[1], func(into *int, from int) { *into += from })
		if tables[0].Len() != len(want) {
			t.Fatalf("got %d keys, want %d", tables[0].Len(), len(want))
		}
		for key, count := range want {
			if got := *tables[0].At(Mix(key, 0)); got != count {
				t.Fatalf("key %d: got %d, want %d", key, got, count)
			}
		}
	})
}
