package coverage

import (
	"cmp"
	"slices"
)

// best turns any extents into sorted, disjoint ones that have the best grade
// at each offset. It may reuse the slice.
func best(extents Extents) Extents {
	for index := 1; index < len(extents); index++ {
		if extents[index].Low < extents[index-1].High {
			extents = paint(extents)
			break
		}
	}
	joined := extents[:0]
	for _, e := range extents {
		if last := len(joined) - 1; last >= 0 && joined[last].High == e.Low && joined[last].Grade == e.Grade {
			joined[last].High = e.High
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// paint cuts the offsets at every bound, and gives each piece to the best
// extent that covers it.
func paint(extents Extents) Extents {
	bounds := make([]uint32, 0, 2*len(extents))
	for _, e := range extents {
		bounds = append(bounds, e.Low, e.High)
	}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	slices.SortFunc(extents, func(a, b Extent) int { return cmp.Compare(a.Grade, b.Grade) })

	// skip leads from a piece towards the next one that is still free.
	skip := make([]int, len(bounds))
	for piece := range skip {
		skip[piece] = piece
	}
	free := func(piece int) int {
		for skip[piece] != piece {
			skip[piece] = skip[skip[piece]]
			piece = skip[piece]
		}
		return piece
	}
	pieces := make(Extents, len(bounds))
	for _, e := range extents {
		first, _ := slices.BinarySearch(bounds, e.Low)
		for piece := free(first); bounds[piece] < e.High; piece = free(piece) {
			pieces[piece], skip[piece] = Extent{Span{Low: bounds[piece], High: bounds[piece+1]}, e.Grade}, piece+1
		}
	}
	return slices.DeleteFunc(pieces, func(e Extent) bool { return e.High == 0 })
}

// change is what became of a value at one place.
type change uint8

const (
	kept change = iota
	// toEntryValue: as much is available, but only through an entry value.
	toEntryValue
	// narrowed: fewer of its bits are available.
	narrowed
	vanished
	changeKinds
)

func changeOf(before, after Grade) change {
	switch {
	case after <= before:
		return kept
	case after == unavailable:
		return vanished
	case after.missingBits() > before.missingBits():
		return narrowed
	}
	return toEntryValue
}

// changes divides the offsets of before by what after makes of them.
func changes(before, after Extents) (spans [changeKinds]Spans) {
	for _, e := range before {
		for low := e.Low; low < e.High; {
			for len(after) > 0 && after[0].High <= low {
				after = after[1:]
			}
			high, grade := e.High, unavailable
			if len(after) > 0 && after[0].Low <= low {
				high, grade = min(high, after[0].High), after[0].Grade
			} else if len(after) > 0 {
				high = min(high, after[0].Low)
			}
			kind := changeOf(e.Grade, grade)
			spans[kind], low = append(spans[kind], Span{Low: low, High: high}), high
		}
	}
	return spans
}
