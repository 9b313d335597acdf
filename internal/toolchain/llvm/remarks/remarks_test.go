package remarks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/toolchain/llvm/remarks"
)

const sample = `--- !Missed
Pass:            inline
Name:            TooCostly
DebugLoc:        { File: 'a, Line: 9.c', Line: 20,
                   Column: 3 }
Function:        "\x01odd"
Args:
  - String:          ''''
  - Callee:          g
    DebugLoc:        { File: b.c, Line: 4, Column: 0 }
  - Cost:            '-40'
...
`

func readAll(text string) ([]remarks.Remark, error) {
	var all []remarks.Remark
	err := remarks.Read(strings.NewReader(text), func(r *remarks.Remark) {
		all = append(all, *r)
		all[len(all)-1].Args = slices.Clone(r.Args)
	})
	return all, err
}

func TestRead(t *testing.T) {
	want := remarks.Remark{Kind: "Missed", Pass: "inline", Name: "TooCostly", Function: "\x01odd", Location: remarks.Location{File: "a, Line: 9.c", Line: 20, Column: 3},
		Args: []remarks.Arg{{Key: "String", Value: "'"}, {Key: "Callee", Value: "g", Located: true}, {Key: "Cost", Value: "-40"}}}
	got, err := readAll(sample + sample)
	if diff := cmp.Diff([]remarks.Remark{want, want}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := readAll(sample + sample[:60]); err == nil || !strings.Contains(err.Error(), "line 15") {
		t.Errorf("a cut file gives %v", err)
	}
}

func TestQuotedTextReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ -~é]*`).Draw(t, "text")
		quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
		got, err := readAll(fmt.Sprintf("--- !Passed\nDebugLoc: { File: %s, Line: 1, Column: 2 }\nArgs:\n  - Callee: %[1]s\n...\n", quoted))
		if err != nil || got[0].Arg("Callee") != text || got[0].Location != (remarks.Location{File: text, Line: 1, Column: 2}) {
			t.Fatalf("%+v, %v", got, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		if got, _ := readAll(text); len(got) > strings.Count(text, "--- !") {
			t.Errorf("%d remarks from %q", len(got), text)
		}
	}, sample, "--- !Passed\nDebugLoc: {\n«a\n»")
}
