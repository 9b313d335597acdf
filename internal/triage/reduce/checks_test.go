package reduce

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

func readFixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../replay/testdata/not-salvaged/" + name + ".ll")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRecordChecksPinTheValueButNoMetadataNumber(t *testing.T) {
	module, err := llvmir.Parse(readFixture(t, "base"))
	if err != nil {
		t.Fatal(err)
	}
	expected := []string{
		"CHECK-LABEL: define {{.*}}@scale(",
		"CHECK: #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value)",
	}
	if diff := cmp.Diff(expected, recordChecks(module, "%sum")[0]); diff != "" {
		t.Error(diff)
	}
}

func TestTrialNeedsTheLossInHeadAlone(t *testing.T) {
	input, base, head := readFixture(t, "before"), readFixture(t, "base"), readFixture(t, "head")
	facts := &finding.Facts{Replay: finding.OtherCode, Recovery: finding.Recovery{Means: finding.Salvage}}
	trial := Trial{Base: []string{"opt"}, Finding: finding.Finding{Symbol: "scale", Variable: "%sum", Line: 4, Facts: facts}}
	if _, isShown := trial.inIR(input, base, head); !isShown {
		t.Error("the loss in head was not seen")
	}
	if _, isShown := trial.inIR(input, head, head); isShown {
		t.Error("a loss that base has too was accepted")
	}
}

func TestLiteralNeverBecomesAFileCheckPattern(t *testing.T) {
	for _, text := range []string{`call @"{{a}}"`, `%"[[b]]"`, "RUN: rm"} {
		if actual := literal(text); strings.Contains(actual, text) {
			t.Errorf("%q was kept in %q", text, actual)
		}
	}
}
