// Package span does set arithmetic on ranges of addresses.
//
// A set is a slice of spans that are sorted, not empty and do not touch.
package span

import (
	"cmp"
	"slices"
)

// Address is an absolute address or an offset in a function.
type Address interface{ uint32 | uint64 }

// Span is the addresses from Low up to but not including High.
type Span[T Address] struct{ Low, High T }

// Merge turns any spans into a set, in place.
func Merge[T Address](spans []Span[T]) []Span[T] {
	for index := 1; index < len(spans); index++ {
		if spans[index].Low < spans[index-1].Low {
			slices.SortFunc(spans, func(a, b Span[T]) int { return cmp.Compare(a.Low, b.Low) })
			break
		}
	}
	set := spans[:0]
	for _, s := range spans {
		switch last := len(set) - 1; {
		case s.Low >= s.High:
		case last >= 0 && s.Low <= set[last].High:
			set[last].High = max(set[last].High, s.High)
		default:
			set = append(set, s)
		}
	}
	return set
}

// Size counts the addresses in a set.
func Size[T Address](set []Span[T]) (size T) {
	for _, s := range set {
		size += s.High - s.Low
	}
	return size
}

// From drops the spans of a set that end at or before an address.
func From[T Address](set []Span[T], addr T) []Span[T] {
	low, high := 0, len(set)
	for low < high {
		if middle := int(uint(low+high) / 2); set[middle].High <= addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return set[low:]
}

// Contains reports whether a set holds an address.
func Contains[T Address](set []Span[T], addr T) bool {
	rest := From(set, addr)
	return len(rest) > 0 && rest[0].Low <= addr
}

// AppendClipped appends the part of a set that lies within a span.
func AppendClipped[T Address](out, set []Span[T], within Span[T]) []Span[T] {
	for _, s := range From(set, within.Low) {
		if s.Low >= within.High || within.Low >= within.High {
			break
		}
		out = append(out, Span[T]{max(s.Low, within.Low), min(s.High, within.High)})
	}
	return out
}

// Overlap counts the addresses that a set shares with a span.
func Overlap[T Address](set []Span[T], with Span[T]) (size T) {
	for _, s := range From(set, with.Low) {
		if s.Low >= with.High || with.Low >= with.High {
			break
		}
		size += min(s.High, with.High) - max(s.Low, with.Low)
	}
	return size
}

// Intersect returns the addresses that are in both sets.
func Intersect[T Address](a, b []Span[T]) (both []Span[T]) {
	for _, s := range a {
		both = AppendClipped(both, b, s)
	}
	return both
}
