package llvmstats_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/llvmstats"
)

// testdata/clang.json is what llvm-dwarfdump-22 --statistics prints for the same path.
func TestOutputEqualsLLVMs(t *testing.T) {
	input, err := objfile.Open("../../../measure/coverage/testdata/seeds/clang.bin")
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	expected, err := os.ReadFile("testdata/clang.json")
	if err != nil {
		t.Fatal(err)
	}
	var actual strings.Builder
	if err := llvmstats.Write(&actual, input); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(expected), actual.String()); diff != "" {
		t.Error(diff)
	}
}
