package validity

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/testkit"
)

const (
	overlap = "error: DIE has overlapping ranges: [0x10, 0x20) and 0x18\n\n0x0000002a: DW_TAG_subprogram\n"
	another = "error: DIE has overlapping ranges: [0x40, 0x50) and 0x48\n\n0x0000007b: DW_TAG_subprogram\n"
)

func TestErrorsInAnyOrderGiveOneRecord(t *testing.T) {
	first := categorize(overlap + another)
	if diff := cmp.Diff(first, categorize(another+overlap)); diff != "" || len(first) != 1 || first[0].Count != 2 {
		t.Errorf("%+v\n%s", first, diff)
	}
}

func FuzzVerifierOutput(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		detail := &Detail{Categories: categorize(text)}
		if len(detail.Categories) > strings.Count(text, "error: ") || len(compare(detail, detail).Findings) > 0 {
			t.Errorf("%+v", detail)
		}
	}, overlap+"error: kind a b\n")
}
