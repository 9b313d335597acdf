//go:build linux

package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
)

// statsInput is a shell script that makes the file "$OUT".
type statsInput struct {
	name, script string
	// copied inputs repeat another, and stay out of the mean.
	copied bool
}

const (
	statsCompile    = `clang-19 -O2 -g -fPIC -c -o "$OUT" `
	statsGoogleTest = "/usr/src/googletest/googletest"
	statsLinkCopies = `ld.lld-22 -shared -z muldefs -o "$OUT" $(yes duktape.o | head -%d)`
)

var statsInputs = []statsInput{
	{name: "stb_image.o", script: statsCompile + "-DSTB_IMAGE_IMPLEMENTATION -xc /usr/include/stb/stb_image.h"},
	{name: "xxhash.o", script: statsCompile + "-DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION -xc /usr/include/xxhash.h"},
	{name: "fmt.o", script: `printf '#include <fmt/format.h>\nauto f(double x) { return fmt::format("{}", x); }' | ` + statsCompile + "-DFMT_HEADER_ONLY -xc++ -"},
	{name: "duktape.o", script: statsCompile + "/usr/share/duktape/duktape.c"},
	{name: "gtest-all.o", script: statsCompile + fmt.Sprintf("-I%s -I%[1]s/include %[1]s/src/gtest-all.cc", statsGoogleTest)},
	{name: "gtest_unittest.o", script: statsCompile + fmt.Sprintf("-w -I%s -I%[1]s/include %[1]s/test/gtest_unittest.cc", statsGoogleTest)},
	{name: "libstdc++.so", script: `ln -s /usr/lib/*/debug/libstdc++.so.6 "$OUT"`},
	{name: "libstdc++.a", script: `ln -s /usr/lib/*/debug/libstdc++.a "$OUT"`},
	{name: "python3-dbg", script: `ln -s /usr/bin/python3-dbg "$OUT"`},
	{name: "libc.debug", script: `id=$(readelf -n "$(gcc -print-file-name=libc.so.6)" | sed -n 's|.*Build ID: \(..\)|\1/|p')
		ln -s "/usr/lib/debug/.build-id/$id.debug" "$OUT"`},
	{name: "go-compile", script: `go build -o "$OUT" cmd/compile`},
	{name: "duktape-x12.so", script: fmt.Sprintf(statsLinkCopies, 12), copied: true},
	{name: "duktape-x120.so", script: fmt.Sprintf(statsLinkCopies, 120), copied: true},
}

// statsCost is what one process took.
type statsCost struct {
	wall    time.Duration
	peakMiB float64
}

// statsMedians runs the commands in turn, several times over, so that a change
// in the machine's load reaches them all.
func statsMedians(b *testing.B, commands ...[]string) []statsCost {
	const rounds = 5
	runs := make([][]statsCost, len(commands))
	for range rounds {
		for index, words := range commands {
			command := exec.CommandContext(b.Context(), words[0], words[1:]...)
			start := time.Now()
			// The peer reports some of GCC's relocations as errors, and carries on.
			if err := command.Run(); command.ProcessState == nil || err != nil && (index > 0 || command.ProcessState.ExitCode() != 1) {
				b.Fatalf("%q: %v", words, err)
			}
			usage := command.ProcessState.SysUsage().(*syscall.Rusage)
			runs[index] = append(runs[index], statsCost{time.Since(start), float64(usage.Maxrss) / 1024})
		}
	}
	medians := make([]statsCost, len(commands))
	for index, costs := range runs {
		slices.SortFunc(costs, func(a, b statsCost) int { return int(a.wall - b.wall) })
		medians[index] = costs[rounds/2]
	}
	return medians
}

// statsDebugMiB is the stored size of a file's debug sections.
func statsDebugMiB(b *testing.B, path string) (size float64) {
	in, err := objfile.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer in.Close()
	for _, member := range in.Members {
		f, err := member.Parse()
		if err != nil {
			b.Fatal(err)
		}
		for _, section := range f.Sections {
			if section.Kind == objfile.DebugSection {
				size += float64(section.Size) / (1 << 20)
			}
		}
		// A child's peak memory starts from this process's.
		member.Evict()
	}
	return size
}

// BenchmarkStats times whole processes against llvm-dwarfdump --statistics.
// The diff is of a file with itself, against twice the peer's time.
func BenchmarkStats(b *testing.B) {
	dir := objtest.New(b, nil)
	digate := dir.Path("digate")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", digate, "../cmd/digate").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for _, input := range statsInputs {
		dir.Run("OUT=" + input.name + "\n" + input.script)
	}
	for b.Loop() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
		fmt.Fprintln(table, "\ninput\tDWARF MiB\tpeer ms\t--format llvm\tstats\tdiff\tpeer MiB\t--format llvm\tstats\t")
		var logSums [3]float64
		count := 0.0
		for _, input := range statsInputs {
			path := dir.Path(input.name)
			costs := statsMedians(b, []string{"llvm-dwarfdump-22", "--statistics", path},
				[]string{digate, "stats", "--format", "llvm", path}, []string{digate, "stats", path}, []string{digate, "diff", path, path})
			peer := costs[0]
			ratios := [3]float64{peer.wall.Seconds() / costs[1].wall.Seconds(), peer.wall.Seconds() / costs[2].wall.Seconds(), 2 * peer.wall.Seconds() / costs[3].wall.Seconds()}
			fmt.Fprintf(table, "%s\t%.1f\t%d\t%.1fx\t%.1fx\t%.1fx\t%.0f\t%.0f%%\t%.0f%%\t\n", input.name, statsDebugMiB(b, path), peer.wall.Milliseconds(),
				ratios[0], ratios[1], ratios[2], peer.peakMiB, 100*costs[1].peakMiB/peer.peakMiB, 100*costs[2].peakMiB/peer.peakMiB)
			if !input.copied {
				count++
				for index, ratio := range ratios {
					logSums[index] += math.Log(ratio)
				}
			}
		}
		fmt.Fprintf(table, "geometric mean\t\t\t%.1fx\t%.1fx\t%.1fx\t\t\t\t\n", math.Exp(logSums[0]/count), math.Exp(logSums[1]/count), math.Exp(logSums[2]/count))
		if err := table.Flush(); err != nil {
			b.Fatal(err)
		}
	}
}
