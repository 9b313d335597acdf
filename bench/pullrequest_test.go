//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

func changeNamed(b *testing.B, name string) sourceChange {
	changes := sourceChanges(b)
	return changes[slices.IndexFunc(changes, func(c sourceChange) bool { return c.Name == name })]
}

// BenchmarkPullRequest times the check of a heuristic that is changed in LLVM's source, with base
// already measured, against compiling the corpus once with -g on the same cores.
func BenchmarkPullRequest(b *testing.B) {
	stbWrite := source{"stb_write.c", "#define STB_IMAGE_WRITE_IMPLEMENTATION\n#include <stb/stb_image_write.h>"}
	stbResize := source{"stb_resize.c", "#define STB_IMAGE_RESIZE_IMPLEMENTATION\n#include <stb/stb_image_resize.h>"}
	for _, corpus := range []struct {
		name    string
		sources []source
		changes []string
	}{
		{"one-file", []source{trueType}, []string{"phi-node-folding-threshold", "inline-instr-cost", "jump-threading-threshold", "unroll-threshold-default"}},
		{"four-files", []source{stbPNG, trueType, stbWrite, stbResize}, []string{"jump-threading-threshold"}},
	} {
		b.Run(corpus.name, func(b *testing.B) {
			dir, base := write(b, corpus.sources...), testkit.Variant(b)
			var files []string
			for _, s := range corpus.sources {
				files = append(files, s.name)
			}
			timed(b, dir, append([]string{"measure", "--compiler", base, "-o", "base.snapshot"}, files...)...)
			for _, name := range corpus.changes {
				head := testkit.Variant(b, changeNamed(b, name).Head...)
				once, _ := shell(b, dir, "ls -S *.c | xargs -P $(nproc) -n 1 "+head+" -O2 -g -w -c")
				took, outcome := timed(b, dir, append([]string{"check", "--base", base, "--head", head}, files...)...)
				fmt.Printf("%-10s %-28s %5.1fs against %4.1fs (%.1fx)   %.4s\n", corpus.name, name, took.Seconds(), once.Seconds(), took.Seconds()/once.Seconds(), outcome.Stdout)
			}
		})
	}
}

// BenchmarkLitCost times the check of a pass's lit tests, against running each once with plain opt.
func BenchmarkLitCost(b *testing.B) {
	dir := filepath.Join(testkit.LLVMSource(b), "llvm", "test", "Transforms", "JumpThreading")
	base := testkit.Variant(b)
	for _, step := range [][2]string{{"an empty cache", "jump-threading-threshold"}, {"base known", "JumpThreading-2433"}} {
		head := testkit.Variant(b, changeNamed(b, step[1]).Head...)
		once, _ := shell(b, dir, "ls *.ll | xargs -P $(nproc) -n 1 "+filepath.Dir(head)+"/opt -passes=jump-threading -S | wc -c")
		took, outcome := timed(b, dir, "check", "--base", base, "--head", head, "--lit", ".", "--format", "json")
		runs := decode[struct{ Units int }](b, outcome).Units
		files, _ := filepath.Glob(filepath.Join(dir, "*.ll"))
		plain := once.Seconds() * float64(runs) / float64(len(files))
		fmt.Printf("%-15s %d runs in %.1fs, against %.1fs (%.1fx)\n", step[0], runs, took.Seconds(), plain, took.Seconds()/plain)
	}
}
