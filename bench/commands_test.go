//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	shellwords "mvdan.cc/sh/v3/shell"

	"github.com/digate/digate/internal/testkit"
)

// stopwatch times the same steps on a small input and on a large one.
type stopwatch struct {
	*testing.B
	dir   string
	env   []string
	steps []string
	costs map[string][]testkit.Cost
}

// time runs digate with the arguments in line.
func (s *stopwatch) time(step string, status int, line string, env ...string) {
	args, err := shellwords.Fields(line, nil)
	if err != nil {
		s.Fatal(err)
	}
	command := testkit.Command(s.B, s.dir, args...)
	command.Env = slices.Concat(command.Env, s.env, env)
	s.record(step, testkit.Time(s.B, command, status))
}

// yardstick times something else, whose growth is that of the input.
func (s *stopwatch) yardstick(step, line string) {
	command := exec.CommandContext(s.Context(), "bash", "-c", line)
	command.Dir = s.dir
	s.record(step, testkit.Time(s.B, command, 0))
}

func (s *stopwatch) record(step string, cost testkit.Cost) {
	if s.costs[step] == nil {
		s.steps = append(s.steps, step)
	}
	s.costs[step] = append(s.costs[step], cost)
}

func (s *stopwatch) emptyCache() { s.env = []string{"DIGATE_CACHE=" + s.TempDir()} }

// atTwoSizes runs steps at each size, and prints how the cost of each grew.
func atTwoSizes[T any](b *testing.B, name string, small, large T, steps func(*stopwatch, T)) {
	b.Run(name, func(b *testing.B) {
		s := &stopwatch{B: b, costs: map[string][]testkit.Cost{}}
		for _, size := range []T{small, large} {
			s.dir = b.TempDir()
			s.emptyCache()
			steps(s, size)
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "\n%s\t%v\t%v\tgrowth\tof CPU\tMiB\tMiB\n", name, small, large)
		for _, step := range s.steps {
			before, after := s.costs[step][0], s.costs[step][1]
			fmt.Fprintf(table, "%s\t%v\t%v\t%.1fx\t%.1fx\t%d\t%d\n", step, before.Wall.Round(time.Millisecond), after.Wall.Round(time.Millisecond),
				after.Wall.Seconds()/before.Wall.Seconds(), after.CPU.Seconds()/before.CPU.Seconds(), before.PeakMiB, after.PeakMiB)
		}
		if err := table.Flush(); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkCommands times every command on a usual input and on ten times that.
func BenchmarkCommands(b *testing.B) {
	atTwoSizes(b, "files", 3, 30, timeRepository)
	atTwoSizes(b, "functions", 10, 100, func(s *stopwatch, count int) {
		shell(s.B, s.dir, fmt.Sprintf("csmith --seed 7 --max-funcs %d --max-block-depth 3 -o one.c", count))
		timeFile(s, "one.c", csmithFlags)
	})
	atTwoSizes(b, "googletest", "gtest-filepath.cc", "gtest.cc", func(s *stopwatch, name string) {
		timeFile(s, statsGoogleTest+"/src/"+name, fmt.Sprintf("-I%s -I%[1]s/include", statsGoogleTest))
	})
	atTwoSizes(b, "programs", 3, 30, timePrograms)
	atTwoSizes(b, "lit", "Reassociate", "InstCombine", timeLit)
	atTwoSizes(b, "binary", "python3-dbg", "libjvm.so", timeBinary)
	atTwoSizes(b, "commits", 1000, 10000, timeHistory)
	atTwoSizes(b, "instant", "tiny.c", "stb_png.c", timeOneFile)
}

const (
	csmithFlags = "-w -I/usr/include/csmith"
	// These change most functions: one harmlessly, and one by losing variables.
	churn    = "'clang-19 -mllvm -inline-threshold=100 -fno-omit-frame-pointer'"
	sweeping = "'clang-19 -mllvm -livedebugvalues-input-bb-limit=0 -mllvm -livedebugvalues-input-dbg-value-limit=0'"
)

func timeFile(s *stopwatch, file, flags string) {
	operands := file + " -- " + flags
	s.yardstick("compile once", "clang-19 -O2 -g -c -o /dev/null "+flags+" "+file)
	s.time("check, no change", 0, "check --base clang-19 --head 'clang-19 -DUNUSED' "+operands)
	s.time("check, all code changed", 0, "check --base clang-19 --head "+churn+" "+operands)
	s.time("check, variables lost everywhere", 1, "check --format json -o result.json --base clang-19 --head "+sweeping+" "+operands)
	s.time("report as HTML", 1, "report result.json --format html")
	s.emptyCache()
	shell(s.B, s.dir, "clang-19 -O2 -g -c -emit-llvm -Xclang -disable-llvm-passes -o one.bc "+flags+" "+file)
	s.yardstick("plain opt -O2", "opt-19 -O2 -disable-output one.bc")
	s.time("passes", 0, "passes --compiler clang-19 "+operands)
	s.time("measure, after passes", 0, "measure -o one.snapshot --compiler clang-19 "+operands)
	s.time("diff of snapshots", 0, "diff one.snapshot one.snapshot")
}

func timePrograms(s *stopwatch, count int) {
	shell(s.B, s.dir, fmt.Sprintf(`for n in $(seq %d); do
		# Some of csmith's programs never end.
		until csmith --seed $((++seed + 900)) --max-funcs 3 --max-block-depth 3 -o $n.c && gcc %s $n.c && timeout 0.2 ./a.out; do :; done
		done`, count, csmithFlags))
	files, _ := filepath.Glob(filepath.Join(s.dir, "*.c"))
	check := "check --base clang-19 --head 'clang-19 -fno-omit-frame-pointer' " + strings.Join(files, " ")
	s.yardstick("compile once", "ls *.c | xargs -P $(nproc) -n 1 clang-19 -O2 -g -c -o /dev/null "+csmithFlags)
	s.time("check", 0, check+" -- "+csmithFlags)
	s.emptyCache()
	s.time("check --execute", 0, check+" --execute -- "+csmithFlags)
}

func timeLit(s *stopwatch, folder string) {
	s.dir = filepath.Join(testkit.LLVMSource(s.B), "llvm", "test", "Transforms", folder)
	base, head := testkit.Variant(s.B), testkit.Variant(s.B, changeNamed(s.B, "jump-threading-threshold").Head...)
	s.yardstick("plain opt on each test", fmt.Sprintf("ls *.ll | xargs -P $(nproc) -n 1 %s/opt -passes=%s -S | wc -c", filepath.Dir(base), strings.ToLower(folder)))
	s.time("check --lit", 0, fmt.Sprintf("check --base %s --head %s --lit .", base, head))
	s.time("audit --lit", 0, fmt.Sprintf("audit --compiler %s --lit .", base))
}

func timeBinary(s *stopwatch, name string) {
	// Inflating is left out, since it would be most of the peer's time and of digate's.
	shell(s.B, s.dir, `path=$(ls /usr/bin/`+name+` /usr/lib/jvm/java-17-*/lib/server/`+name+` 2> /dev/null)
		debug=/usr/lib/debug/.build-id/$(readelf -n $path | sed -n 's|.*Build ID: \(..\)|\1/|p').debug
		if [ -f $debug ]; then eu-unstrip $path $debug -o whole; else cp $path whole; fi
		objcopy --decompress-debug-sections whole program`)
	s.Logf("%s has %.0f MiB of DWARF", name, statsDebugMiB(s.B, s.dir+"/program"))
	s.yardstick("llvm-dwarfdump --statistics", "exec llvm-dwarfdump-22 --statistics program")
	s.time("stats", 0, "stats program")
	s.time("stats --format llvm", 0, "stats --format llvm program")
	s.time("diff", 0, "diff program program")
}

func timeOneFile(s *stopwatch, name string) {
	s.dir = write(s.B, tiny, stbPNG)
	lose := map[string]string{tiny.name: "sum:total", stbPNG.name: "stbi__parse_png_file:pal_len"}[name]
	s.yardstick("compile once", "clang-19 -O2 -g -c -o /dev/null "+name)
	for _, c := range []struct {
		step, head string
		status     int
	}{{"no change", "clang-19 -DUNUSED", 0}, {"a variable lost", testkit.Planted(s.B, "kill:last:"+lose), 1}} {
		s.emptyCache()
		for _, cache := range []string{"", ", again"} {
			s.time("check, "+c.step+cache, c.status, fmt.Sprintf("check --base clang-19 --head '%s' %s", c.head, name))
		}
	}
}
