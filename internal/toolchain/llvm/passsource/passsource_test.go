package passsource_test

import (
	"slices"
	"testing"

	"github.com/digate/digate/internal/toolchain/llvm/passsource"
)

func TestSpellingsOfPassHaveOneKey(t *testing.T) {
	keys := passsource.Declared("#define DEBUG_TYPE \"loop-rotate\"\nPreservedAnalyses LoopRotatePass::run(Loop &L) {}\n")
	keys = append(keys, passsource.Key("llvm::LoopRotatePass"), passsource.Key("loop_rotate<prepare>"), passsource.FileKey("lib/LoopRotate.cpp"))
	if expected := slices.Repeat([]string{"looprotate"}, 5); !slices.Equal(keys, expected) {
		t.Errorf("keys are %q, expected %q", keys, expected)
	}
}

func TestTestFileIsNoSource(t *testing.T) {
	for file, expected := range map[string]bool{"llvm/lib/GVN.cpp": true, "llvm/unittests/GVN.cpp": false, "llvm/docs/GVN.md": false} {
		if actual := passsource.IsSource(file); actual != expected {
			t.Errorf("%s: %t, expected %t", file, actual, expected)
		}
	}
}
