package llvm_test

import (
	"testing"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

func TestOptFromPathHidesDifferenceBetweenBuildsOfLLVM(t *testing.T) {
	testkit.SkipIfShort(t)
	t.Setenv("DIGATE_CACHE", t.TempDir())
	results, err := cache.Open()
	if err != nil {
		t.Fatal(err)
	}
	execContext := toolchain.ExecContext{Runner: proc.NewRunner(1), Cache: results, Digester: results.NewDigester()}
	open := func(libraryDigest string, folders ...string) *llvm.Optimizer {
		optimizer, err := llvm.Bare{Major: 19, Level: "O2", LibraryDigest: libraryDigest, Folders: folders}.Optimizer(t.Context(), execContext)
		if err != nil {
			t.Fatal(err)
		}
		return optimizer
	}
	base := open("first")
	if !base.HidesDifference(open("second")) {
		t.Error("one opt from PATH is accepted for two builds of LLVM")
	}
	if base.HidesDifference(open("first")) {
		t.Error("one opt from PATH is refused for one build of LLVM")
	}
	const toolchainDir = "/usr/lib/llvm-19/bin"
	if open("first", toolchainDir).HidesDifference(open("second", toolchainDir)) {
		t.Error("the toolchain's own opt is refused")
	}
}
