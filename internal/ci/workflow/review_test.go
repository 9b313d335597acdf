package workflow

import (
	"testing"

	"github.com/digate/digate/internal/ci/github"
)

func TestFindingAPasssSource(t *testing.T) {
	var sources []source
	for _, file := range []struct{ path, patch, text string }{
		{"include/llvm/Transforms/Scalar/LICM.h", "+a", ""},
		{"lib/Transforms/Scalar/LICM.cpp", "+a\n+b", ""},
		{"lib/Transforms/Scalar/LoopRotation.cpp", "+a", `#define DEBUG_TYPE "loop-rotate"`},
		{"lib/Transforms/Utils/User.cpp", "+a", `class GVNPass; auto Name = "gvn"; struct Sink { int x; };`},
		{"lib/Transforms/Scalar/SimplifyCFGPass.cpp", "+a", ""},
		{"plugin/main.cpp", "+a", "struct Tidy : llvm::PassInfoMixin<Tidy> {"},
	} {
		sources = append(sources, source{github.ChangedFile{Path: file.path, Lines: github.ChangedLines(file.patch)}, func() string { return file.text }})
	}
	for pass, want := range map[string]string{
		"licm": "lib/Transforms/Scalar/LICM.cpp", "loop-rotate": "lib/Transforms/Scalar/LoopRotation.cpp",
		"simplifycfg<no-sink>": "lib/Transforms/Scalar/SimplifyCFGPass.cpp", "(anonymous namespace)::Tidy": "plugin/main.cpp",
		"gvn": "", "sink": "",
	} {
		if file, _ := sourceOf(pass, sources); file.Path != want {
			t.Errorf("%s is in %q, want %q", pass, file.Path, want)
		}
	}
}

func TestTheLikeliestLine(t *testing.T) {
	for patch, want := range map[string]string{
		"-a\n+b\n+c":                "b",
		"+a\n+I.eraseFromParent();": "I.eraseFromParent();",
		"+I.eraseFromParent();\n-salvageDebugInfo(I);\n+b": "salvageDebugInfo(I);",
	} {
		if got := likeliestLine(github.ChangedLines(patch)).Text; got != want {
			t.Errorf("in %q: %q, want %q", patch, got, want)
		}
	}
}
