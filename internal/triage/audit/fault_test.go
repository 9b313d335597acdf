package audit

import (
	"os"
	"testing"

	"github.com/digate/digate/internal/llvmir"
)

func readModule(t *testing.T, path string) *llvmir.Module {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	module, err := llvmir.Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestOnlyPassesThatStripDebugInfoAreExempt(t *testing.T) {
	before, after := readModule(t, "../replay/testdata/not-salvaged/before.ll"), readModule(t, "../replay/testdata/not-salvaged/head.ll")
	for pass, expectedCount := range map[string]int{"dce": 1, "strip-gc-relocates": 1, "strip": 0, "dce,strip-debug": 0} {
		if faults := (passRun{pass, before, after}).findLosses(before.AllFunctions()); len(faults) != expectedCount {
			t.Errorf("%s: got %d faults, expected %d", pass, len(faults), expectedCount)
		}
	}
}
