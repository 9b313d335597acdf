//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

// onShares deals some files out among the ordinary changes, and checks each on its share.
func onShares(b *testing.B, kind, dir string, files []string, args ...string) {
	ordinary := slices.DeleteFunc(sourceChanges(b), func(c sourceChange) bool { return len(c.Passes) > 0 })
	cache := b.TempDir()
	var total score
	for i, change := range ordinary {
		share := files[i*len(files)/len(ordinary) : (i+1)*len(files)/len(ordinary)]
		b.Run(change.Name, func(b *testing.B) {
			total.add(change, change.check(b, kind, dir, cache, slices.Concat(share, args)...))
		})
	}
	fmt.Println(total)
}

func filesIn(b *testing.B, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*.c"))
	if err != nil || len(paths) == 0 {
		b.Fatal("no programs", err)
	}
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

// BenchmarkCsmith looks for false failures on 200 random programs, which are run.
func BenchmarkCsmith(b *testing.B) {
	dir := b.TempDir()
	shell(b, dir, "for seed in $(seq 200); do csmith --seed $seed --max-funcs 3 --max-block-depth 3 -o p$seed.c; done")
	onShares(b, "csmith", dir, filesIn(b, dir), "--execute", "--", "-I/usr/include/csmith")
}

// BenchmarkTorture does the same on GCC's torture tests.
func BenchmarkTorture(b *testing.B) {
	dir := b.TempDir()
	shell(b, dir, "tar -xJf /usr/src/gcc-12/gcc-12*.tar.xz --wildcards --strip-components 5 '*/gcc.c-torture/execute/*'")
	onShares(b, "torture", dir, filesIn(b, dir), "--execute", "--", "-std=gnu89")
}

// BenchmarkThinLTO looks for false failures on two files that are linked.
func BenchmarkThinLTO(b *testing.B) {
	dir, cache := write(b, xxHash, stbPNG), b.TempDir()
	var total score
	for _, change := range sourceChanges(b) {
		if len(change.Passes) == 0 {
			b.Run(change.Name, func(b *testing.B) {
				total.add(change, change.check(b, "thinlto", dir, cache, xxHash.name, stbPNG.name, "--", "-flto=thin"))
			})
		}
	}
	fmt.Println(total)
}
