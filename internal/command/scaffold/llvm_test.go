package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/examples"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/littest"
	"github.com/digate/digate/internal/testkit"
)

func parseLLVMExample(t *testing.T) config.Config {
	text, err := examples.Files.ReadFile("llvm.digate.yml")
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := config.Parse("llvm.digate.yml", text, gate.Catalog{})
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestLLVMExampleSelectsGroups(t *testing.T) {
	example := parseLLVMExample(t)
	sharedCodeGenerator := []string{"Transforms", "DebugInfo", "Generic", "X86"}
	for file, expected := range map[string][]string{
		"llvm/docs/LangRef.rst":                              nil,
		"llvm/lib/Transforms/Scalar/GVN.cpp":                 {"Transforms", "DebugInfo"},
		"llvm/lib/CodeGen/MachineSink.cpp":                   sharedCodeGenerator,
		"llvm/include/llvm/Target/GlobalISel/Combine.td":     sharedCodeGenerator,
		"llvm/lib/Target/TargetMachine.cpp":                  sharedCodeGenerator,
		"llvm/lib/Target/ARM/Thumb2SizeReduction.cpp":        {"Transforms", "DebugInfo", "ARM"},
		"llvm/test/CodeGen/Thumb2/a.ll":                      {"ARM"},
		"llvm/lib/Transforms/Instrumentation/MemProfUse.cpp": {"Transforms", "DebugInfo", "Instrumentation"},
	} {
		idle := config.Pair{Base: &example, Head: example, Changed: []string{file}}.IdleGroups()
		var actual []string
		for _, group := range example.Groups() {
			if !slices.Contains(idle, group.Name) {
				actual = append(actual, group.Name)
			}
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%s selects %q, expected %q", file, actual, expected)
		}
	}
}

func TestLLVMExampleHasAGroupForEveryTargetAndCodeGenDirectory(t *testing.T) {
	testkit.SkipIfShort(t)
	groups, source := parseLLVMExample(t).Groups(), testkit.LLVMSource(t)
	listDirectories := func(parent string) (names []string) {
		entries, err := os.ReadDir(filepath.Join(source, parent))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != "Inputs" {
				names = append(names, entry.Name())
			}
		}
		return names
	}
	for _, target := range listDirectories("llvm/lib/Target") {
		if !slices.ContainsFunc(groups, func(group corpus.Group) bool { return group.Name == target }) {
			t.Errorf("no group is named %s", target)
		}
	}
	for _, directory := range listDirectories("llvm/test/CodeGen") {
		file := "llvm/test/CodeGen/" + directory + "/a.ll"
		if !slices.ContainsFunc(groups, func(group corpus.Group) bool { return littest.Contains(group, file) }) {
			t.Errorf("no group contains %s", file)
		}
	}
}

func TestLLVMExampleBuildsTheTargetsOfItsGroups(t *testing.T) {
	testkit.SkipIfShort(t)
	const stubs = "mkdir -p llvm/lib/Target/{X86,AArch64,M68k}; cmake() { printf '%s\\n' \"$@\"; }; ninja() { :; }\n"
	command := exec.CommandContext(t.Context(), "bash", "-euc", stubs+parseLLVMExample(t).Build.Run)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "DIGATE_GROUPS=Transforms Generic X86 AArch64 M68k")
	output, err := command.CombinedOutput()
	for _, expected := range []string{"-DLLVM_TARGETS_TO_BUILD=X86;AArch64\n", "-DLLVM_EXPERIMENTAL_TARGETS_TO_BUILD=M68k\n"} {
		if err != nil || !strings.Contains(string(output), expected) {
			t.Errorf("expected %q among the arguments of cmake (%v):\n%s", expected, err, output)
		}
	}
}
