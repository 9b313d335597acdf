package gcc

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/toolchain/gcc"
	"github.com/digate/digate/internal/triage"
)

func TestFactsComeFromTheMostTellingLine(t *testing.T) {
	for expected, blames := range map[string][]gcc.Blame{
		"tree-ccp2 keep complete":   {{Doubt: "not seen"}, {Pass: "tree-dce1", CodeDiffers: true}, {Pass: "tree-ccp2", CodeUntouched: true}},
		"tree-dce1 intact complete": {{Doubt: "not seen"}, {Pass: "tree-dce1", CodeDiffers: true}},
		"tree-dce1  incomplete":     {{Pass: "tree-dce1"}},
		"  incomplete":              {{Doubt: "not seen"}},
	} {
		suspect := &triage.Suspect{Finding: &finding.Finding{}}
		facts, err := factsOf(suspect, blames)
		status := "complete"
		if err != nil {
			status = "incomplete"
		}
		if actual := fmt.Sprintf("%s %s %s", suspect.Pass, facts.Recovery.Means, status); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestWatchesSampleTheFunctionsOwnLines(t *testing.T) {
	var lines []int
	for _, watch := range watchesFor(&finding.Finding{Line: 10, Lines: []int{3, 11, 12, 13, 14, 15, 16, 17, 18, 40}}, 9, 20) {
		lines = append(lines, watch.Line)
	}
	if diff := cmp.Diff([]int{12, 14, 16, 18}, lines); diff != "" {
		t.Error(diff)
	}
}
