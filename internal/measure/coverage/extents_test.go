package coverage

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/debuginfo/span"
)

const offsets = 24

var anyExtents = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Extent {
	low := rapid.Uint32Range(0, offsets-1).Draw(t, "low")
	return Extent{Span{Low: low, High: rapid.Uint32Range(low+1, offsets).Draw(t, "high")}, Grade(rapid.Uint32Range(0, 5).Draw(t, "grade"))}
}), 0, 8)

func gradeAt(extents Extents, offset uint32) Grade {
	grade := unavailable
	for _, e := range extents {
		if e.Low <= offset && offset < e.High {
			grade = min(grade, e.Grade)
		}
	}
	return grade
}

func TestBestAndChangesAgreeWithEachOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := anyExtents.Draw(t, "before"), anyExtents.Draw(t, "after")
		flat := best(slices.Clone(before))
		if !disjoint(flat, func(e Extent) Span { return e.Span }, offsets) {
			t.Fatalf("%v overlap", flat)
		}
		spans := changes(flat, best(slices.Clone(after)))
		for offset := range uint32(offsets) {
			was := gradeAt(before, offset)
			if gradeAt(flat, offset) != was {
				t.Fatalf("%v has the wrong grade at %d", flat, offset)
			}
			for kind := range changeKinds {
				if want := was != unavailable && changeOf(was, gradeAt(after, offset)) == kind; span.Contains(spans[kind], offset) != want {
					t.Fatalf("%v is wrong at %d", spans, offset)
				}
			}
		}
	})
}
