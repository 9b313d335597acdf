package llvm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage/search"
)

func TestAlignStepsSkipsPassesThatOneSideLacks(t *testing.T) {
	newTrace := func(passes ...string) *pipelineTrace {
		trace := &pipelineTrace{}
		for _, pass := range passes {
			trace.steps = append(trace.steps, llvm.Step{Pass: pass, Function: "f"})
		}
		return trace
	}
	alignment := alignSteps(newTrace("sroa", "old", "gvn", "sroa"), newTrace("sroa", "gvn", "new", "new", "sroa"))
	if diff := cmp.Diff([]search.Pair{{Base: 0, Head: 0}, {Base: 2, Head: 1}, {Base: 3, Head: 4}, {Base: 4, Head: 5}}, alignment.Pairs); diff != "" {
		t.Error(diff)
	}
}

func TestAlignStopsKeepsBaseAtItsLastSharedStop(t *testing.T) {
	newTrace := func(passes ...string) *backEndTrace {
		trace := &backEndTrace{}
		for _, pass := range passes {
			trace.stops = append(trace.stops, llvm.BackEndStop{BackEndPass: llvm.BackEndPass{Name: pass}})
		}
		return trace
	}
	alignment := alignStops(newTrace("isel", "old", "greedy"), newTrace("isel", "new", "greedy"))
	if diff := cmp.Diff([]search.Pair{{Base: 0, Head: 0}, {Base: 1, Head: 1}, {Base: 1, Head: 2}, {Base: 3, Head: 3}}, alignment.Pairs); diff != "" {
		t.Error(diff)
	}
}

func TestExtractBorrowsOnlyCalleesThatOthersUse(t *testing.T) {
	padding := strings.Repeat("  call void @sink()\n", maxSmallModuleSize)
	var text strings.Builder
	for _, function := range [][2]string{
		{"void @root", "  call void @private()\n  call void @shared()\n"},
		{"internal void @private", ""},
		{"internal void @shared", ""},
		{"void @other", "  call void @shared()\n" + padding},
	} {
		fmt.Fprintf(&text, "define %s() {\n%s  ret void\n}\n", function[0], function[1])
	}
	module, err := llvmir.Parse(text.String())
	if err != nil {
		t.Fatal(err)
	}
	functions := newSelection(module, []*llvmir.Global{module.Global("root")})
	functions.addCallees(1, maxTinyCalleeSize)
	ir, err := functions.print(narrowExtract)
	if err != nil || strings.Contains(ir, "@other") || !strings.Contains(ir, "define internal void @private") || !strings.Contains(ir, "define available_externally void @shared") {
		t.Errorf("got %v and the extract\n%s", err, ir)
	}
}

func TestDiffExhibitKeepsTheBlockLabel(t *testing.T) {
	exhibit := newDiffExhibit("title", "loop:\n  a\n  b\n  c\n", "loop:\n  a\n  b\n  d\n")
	if diff := cmp.Diff(" loop:\n   ...\n   b\n-  c\n+  d\n", exhibit.Text); diff != "" {
		t.Error(diff)
	}
}
