//go:build linux

package bench

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// testFolders has, for a source file, the folders of llvm/test/Transforms that its author would run,
// unless that is the one of the file's own name.
var testFolders = map[string]string{
	"InlineCost": "Inline", "InlineFunction": "Inline", "LoopUnrollPass": "LoopUnroll", "LoopRotation": "LoopRotate", "LoopRotationUtils": "LoopRotate",
	"SimplifyCFGPass": "SimplifyCFG", "SLPVectorizer": "SLPVectorizer/AArch64", "ScalarEvolutionExpander": "IndVarSimplify LoopStrengthReduce",
	"MemoryDependenceAnalysis": "GVN", "InstructionCombining": "InstCombine", "PassBuilderPipelines": "PhaseOrdering",
	"BasicBlockUtils": "LoopSimplify LoopRotate SimpleLoopUnswitch", "SimplifyIndVar": "IndVarSimplify", "Local": "SimplifyCFG Util", "SCCPSolver": "SCCP",
}

// litArguments name the tests of a change. One to the back end has none.
func (c sourceChange) litArguments() (args []string) {
	file := slices.Concat(c.Head, c.Base)[0].File
	name := strings.TrimSuffix(path.Base(file), ".cpp")
	switch {
	case testFolders[name] != "":
		name = testFolders[name]
	case strings.HasPrefix(name, "InstCombine"):
		name = "InstCombine"
	case strings.HasPrefix(file, "CodeGen/") && name != "CodeGenPrepare":
		return nil
	}
	for folder := range strings.FieldsSeq(name) {
		args = append(args, "--lit", "Transforms/"+folder)
	}
	return args
}

// BenchmarkLitChanges runs the gate on each change to the middle end, with its pass's lit tests alone.
func BenchmarkLitChanges(b *testing.B) {
	tests, cache := filepath.Join(testkit.LLVMSource(b), "llvm", "test"), b.TempDir()
	var total score
	for _, change := range sourceChanges(b) {
		if args := change.litArguments(); args != nil {
			b.Run(change.Name, func(b *testing.B) { total.add(change, change.check(b, "lit", tests, cache, args...)) })
		}
	}
	fmt.Println(total)
}
