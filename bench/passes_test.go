//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/digate/digate/internal/measure/passloss"
)

// emitIR writes a source's unoptimised IR to input.ll.
func emitIR(b *testing.B, dir string, input source) {
	shell(b, dir, "clang-19 -O2 -w -S -emit-llvm -Xclang -disable-llvm-passes -o input.ll "+input.name)
}

// BenchmarkPasses times digate passes against plain opt -O2, from one IR file and
// an empty cache.
func BenchmarkPasses(b *testing.B) {
	for _, input := range []source{tiny, stbImage, format, duktape} {
		b.Run(input.name, func(b *testing.B) {
			dir := write(b, input)
			emitIR(b, dir, input)
			plain, _ := shell(b, dir, "opt-19 -O2 input.ll -o /dev/null")
			line := fmt.Sprintf("%-14s opt -O2 %6.2fs", input.name, plain.Seconds())
			for _, rows := range []string{"--machine", "--no-machine"} {
				b.Run(rows, func(b *testing.B) {
					took, _ := timed(b, dir, "passes", "--compiler", "clang-19", rows, "input.ll")
					line += fmt.Sprintf("   digate %s %6.2fs (%.1fx)", rows, took.Seconds(), took.Seconds()/plain.Seconds())
				})
			}
			fmt.Println(line)
		})
	}
}

// BenchmarkPeerDebugify runs opt -debugify-each on whole modules, for its time and
// for the share of its (pass, function) pairs with an empty location that the
// sharded run finds too. On Duktape the peer takes twenty minutes.
func BenchmarkPeerDebugify(b *testing.B) {
	for _, input := range []source{tiny, trueType, stbImage, xxHash, duktape} {
		b.Run(input.name, func(b *testing.B) {
			dir := write(b, input)
			emitIR(b, dir, input)
			peer, log := shell(b, dir, "opt-19 -O2 -debugify-each -disable-output input.ll 2> log; grep -v '^WARNING: Missing' log")
			took, outcome := timed(b, dir, "passes", "--compiler", "clang-19", "--format", "json", "input.ll")
			table := decode[passloss.Table](b, outcome)
			ours := map[[2]string]bool{}
			for _, row := range table.Rows {
				for _, site := range table.Sites {
					ours[[2]string{row.Class, site.Function}] = ours[[2]string{row.Class, site.Function}] || site.Pass == row.Pass
				}
			}
			theirs, found := emptyPairs(log), 0
			for pair := range theirs {
				if ours[pair] {
					found++
				}
			}
			fmt.Printf("%-14s peer %7.2fs   digate %6.2fs (%.1fx faster)   pairs found: %d of %d\n",
				input.name, peer.Seconds(), took.Seconds(), peer.Seconds()/took.Seconds(), found, len(theirs))
		})
	}
}

func emptyPairs(log string) map[[2]string]bool {
	pairs := map[[2]string]bool{}
	var functions []string
	for line := range strings.Lines(log) {
		if _, rest, empty := strings.Cut(line, "empty DebugLoc in function "); empty {
			functions = append(functions, strings.Fields(rest)[0])
		} else if _, rest, closing := strings.Cut(line, "Debugify ["); closing {
			for _, function := range functions {
				pairs[[2]string{rest[:strings.LastIndex(rest, "]")], function}] = true
			}
			functions = nil
		}
	}
	return pairs
}
