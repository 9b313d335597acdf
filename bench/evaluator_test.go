//go:build linux

package bench

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/measure/evaluated"
	"github.com/digate/digate/internal/testkit"
)

// irPair names the files that hold a module before and after some passes.
type irPair struct{ name, beforePath, afterPath string }

// newIRPair puts the files in $DIGATE_BENCH_IR if that is set, so that LLVM runs only once.
func newIRPair(b *testing.B, name string) (pair irPair, isCached bool) {
	prefix := filepath.Join(cmp.Or(os.Getenv("DIGATE_BENCH_IR"), b.TempDir()), strings.ReplaceAll(name, "/", "_"))
	pair = irPair{name, prefix + ".before", prefix + ".after"}
	_, err := os.Stat(pair.afterPath)
	return pair, err == nil
}

var optRunLine = regexp.MustCompile(`RUN: *opt ([^|\\\n]*)(?:\||\n)`)

// transformLitTest runs the first opt command of a test. It fails if that needs more of lit than %s.
func transformLitTest(b *testing.B, path string, pair irPair) bool {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	match := optRunLine.FindSubmatch(text)
	if match == nil {
		return false
	}
	arguments := strings.NewReplacer("< %s", "", "<%s", "", "%s", "", "2>&1", "", "-o -", "", "-S ", "").Replace(string(match[1]) + " ")
	instrumented, err := instrument.AddDebugInfo(string(text), instrument.Options{LLVMMajor: 22})
	if err != nil || strings.Contains(arguments, "%") || strings.Contains(arguments, "-disable-output") || strings.Contains(arguments, "debugify") {
		return false
	}
	// The target options determine the data layout, which both modules must have.
	target := strings.Join(regexp.MustCompile(`--?(mtriple|data-layout)[= ]\S+`).FindAllString(arguments, -1), " ")
	script := fmt.Sprintf("opt-22 -S %s -o %[2]q && opt-22 -S %s -o %q < %[2]q", target, pair.beforePath, arguments, pair.afterPath)
	command := exec.CommandContext(b.Context(), "bash", "-c", script)
	command.Dir, command.Stdin = b.TempDir(), strings.NewReader(instrumented.Text)
	return command.Run() == nil
}

// sampleLitTests transforms the tests from index start to end of a seeded permutation of a directory.
func sampleLitTests(b *testing.B, directory string, start, end int) (pairs []irPair) {
	root := filepath.Join(testkit.LLVMSource(b), "llvm", "test")
	var names []string
	err := fs.WalkDir(os.DirFS(root), directory, func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".ll") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	rand.New(rand.NewPCG(24, 0)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names[start:end] {
		if pair, isCached := newIRPair(b, name); isCached || transformLitTest(b, filepath.Join(root, name), pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func optimizeSources(b *testing.B, sources ...source) (pairs []irPair) {
	const flags = "-O2 -g -w -S -emit-llvm -I" + statsGoogleTest + " -I" + statsGoogleTest + "/include"
	for _, s := range sources {
		pair, isCached := newIRPair(b, s.name)
		if !isCached {
			shell(b, write(b, s), fmt.Sprintf("clang-22 %s -Xclang -disable-llvm-passes %s -o %[3]q && clang-22 %[1]s -x ir %[3]q -o %q", flags, s.name, pair.beforePath, pair.afterPath))
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

func includeGoogleTest(name string) source { return source{name, `#include "src/` + name + `"`} }

func parseIRFile(b *testing.B, path string) *llvmir.Module {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	module, err := llvmir.Parse(string(text))
	if err != nil {
		b.Fatalf("%s: %v", path, err)
	}
	return module
}

// printCheckedShare prints every claim, and the share of variables that were checked. The
// denominator has each variable once for each changed function in which a record gives it a value.
func printCheckedShare(b *testing.B, pairs []irPair) {
	var checkedCount, totalCount, claimCount int
	b.ResetTimer()
	for _, pair := range pairs {
		detail := evaluated.Examine(parseIRFile(b, pair.beforePath), parseIRFile(b, pair.afterPath), nil)
		for _, host := range detail.Hosts {
			checkedCount += len(host.Checked)
			totalCount += len(host.Checked) + host.Unchecked
		}
		for _, f := range detail.Findings() {
			fmt.Printf("%s\t%s\t%s\t%s\n", f.Rule, pair.name, f.Hosts[0], f.Message)
			claimCount++
		}
	}
	fmt.Printf("%s: %d files, %d of %d variables checked (%.1f%%), %d claims\n",
		b.Name(), len(pairs), checkedCount, totalCount, 100*float64(checkedCount)/float64(totalCount), claimCount)
}

// BenchmarkEvaluator measures how much of LLVM 22's output the evaluator checks. The evaluator was
// not tuned to the held-out samples.
func BenchmarkEvaluator(b *testing.B) {
	runLit := func(name, directory string, start, end int) {
		b.Run(name, func(b *testing.B) { printCheckedShare(b, sampleLitTests(b, directory, start, end)) })
	}
	runSources := func(name string, sources ...source) {
		b.Run(name, func(b *testing.B) { printCheckedShare(b, optimizeSources(b, sources...)) })
	}
	runLit("InstCombine-tuning", "Transforms/InstCombine", 0, 120)
	runLit("Transforms-tuning", "Transforms", 0, 400)
	runSources("C++-tuning", includeGoogleTest("gtest-filepath.cc"), includeGoogleTest("gtest-printers.cc"), containers)
	runSources("C-tuning", trueType, stbPNG)
	runLit("InstCombine-held-out", "Transforms/InstCombine", 120, 320)
	runLit("Transforms-held-out", "Transforms", 400, 800)
	runSources("C++-held-out", includeGoogleTest("gtest-port.cc"), includeGoogleTest("gtest-death-test.cc"), format)
	// These are for reading the miscompiles, of which LLVM's own tests should have almost none.
	runLit("miscompiles-InstCombine", "Transforms/InstCombine", 320, 620)
	runLit("miscompiles-Transforms", "Transforms", 800, 1600)
}
