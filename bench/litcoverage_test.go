//go:build linux

package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/measure/littest"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/testkit"
)

const minMeasuredPercent = 95

// BenchmarkLitCoverage compares two copies of one build of LLVM on its own tests. It fails if a
// run differs or has a finding, or if too few of a directory's eligible runs are measured.
//
//	DIGATE_LIT_TOOLS        the directory with opt and llc; by default Debian's LLVM 22
//	DIGATE_LIT_SAMPLE       how many runs to draw from each directory; by default all
//	DIGATE_LIT_SEED         the seed of that sample; by default 1
//	DIGATE_LIT_DIRECTORIES  directories of llvm/test, separated by spaces
//	DIGATE_LIT_FULL         if set, identical outputs are analysed too, which shows that they can be
func BenchmarkLitCoverage(b *testing.B) {
	tools := cmp.Or(os.Getenv("DIGATE_LIT_TOOLS"), "/usr/lib/llvm-22/bin")
	sampleSize, seed := getIntVariable(b, "DIGATE_LIT_SAMPLE", 0), getIntVariable(b, "DIGATE_LIT_SEED", 1)
	directories := cmp.Or(os.Getenv("DIGATE_LIT_DIRECTORIES"), "Transforms DebugInfo CodeGen/X86 CodeGen/AArch64 CodeGen/RISCV")
	request := command.Request{}
	request.Standalone = true
	request.Base.Command = filepath.Join(tools, "opt")
	// The variable is part of head's fingerprint, so head shares no cache entry with base.
	request.Head.Command = "env DIGATE_LIT_SIDE=head " + filepath.Join(copyTools(b, tools), "opt")
	b.Chdir(filepath.Join(testkit.LLVMSource(b), "llvm", "test"))
	for directory := range strings.FieldsSeq(directories) {
		b.Setenv("DIGATE_CACHE", b.TempDir())
		request.Lit = []string{directory}
		err := command.With(b.Context(), 0, request, io.Discard, func(run *command.Run) error {
			if err := run.Prepare(b.Context()); err != nil {
				return err
			}
			fmt.Printf("%s: %d RUN lines, %d runs\n", directory, countRunLines(run.Units), len(run.Units))
			run.Units = drawSample(run.Units, sampleSize, uint64(seed))
			evidence, err := run.Compare(b.Context(), command.Options{Full: os.Getenv("DIGATE_LIT_FULL") != ""})
			if err != nil {
				return err
			}
			checkLitCoverage(b, directory, evidence, len(run.Units))
			if evidence.Changed > 0 {
				return printChangedRuns(b.Context(), run)
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
}

// printChangedRuns names the runs whose outputs differ. Their digests are in the cache by now.
func printChangedRuns(ctx context.Context, run *command.Run) error {
	for _, unit := range run.Units {
		var digests []string
		for _, side := range []*runner.Side{run.Base, run.Head} {
			record, err := side.Record(ctx, unit, func(float64) {})
			if err != nil {
				return err
			}
			digests = append(digests, record.Object)
			record.Close()
		}
		if digests[0] != digests[1] {
			fmt.Println("  changed:", unit.Name)
		}
	}
	return nil
}

func getIntVariable(b *testing.B, name string, defaultValue int) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(defaultValue)))
	if err != nil || value < 0 {
		b.Fatalf("%s must be a number that is not negative", name)
	}
	return value
}

// copyTools returns a directory with copies of opt and llc, which find their libraries in ../lib.
func copyTools(b *testing.B, tools string) string {
	bin := filepath.Join(b.TempDir(), "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		b.Fatal(err)
	}
	if output, err := exec.CommandContext(b.Context(), "cp", "-L", filepath.Join(tools, "opt"), filepath.Join(tools, "llc"), bin).CombinedOutput(); err != nil {
		b.Fatalf("copying the tools: %v: %s", err, output)
	}
	if err := os.Symlink(filepath.Join(tools, "..", "lib"), filepath.Join(bin, "..", "lib")); err != nil {
		b.Fatal(err)
	}
	return bin
}

func countRunLines(units []corpus.Unit) int {
	count := 0
	for _, unit := range units {
		if unit.Lit.Index == 0 {
			count++
		}
	}
	return count
}

// drawSample returns size units at random, or all if size is 0.
func drawSample(units []corpus.Unit, size int, seed uint64) []corpus.Unit {
	if size == 0 || size >= len(units) {
		return units
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
	input.SortByName(units[:size])
	return units[:size]
}

// isEligible reports whether a run that was not measured for reason may succeed and transform code.
// A run on which the tool fails counts as eligible, since lit's own command might succeed.
func isEligible(reason lit.Reason) bool {
	return !reason.IsHarmless() && !slices.Contains([]lit.Reason{lit.TargetNotBuilt, lit.MissingFeature, lit.ExpectedFailure}, reason)
}

func checkLitCoverage(b *testing.B, directory string, evidence gate.Evidence, runCount int) {
	eligibleCount, accountedCount := evidence.Units, evidence.Units+evidence.LeftOut
	var reasons strings.Builder
	slices.SortStableFunc(evidence.Gaps, func(a, b gate.Gap) int { return b.Units - a.Units })
	for _, gap := range evidence.Gaps {
		if gap.Measurement != littest.OutcomeName {
			continue
		}
		accountedCount += gap.Units
		class := "ineligible"
		if isEligible(lit.Reason(gap.Reason)) {
			class = "eligible"
			eligibleCount += gap.Units
		}
		fmt.Fprintf(&reasons, "  %6d %-10s %s, as in %s\n", gap.Units, class, gap.Reason, gap.Unit)
	}
	for _, functions := range evidence.Functions.NotCompared {
		fmt.Fprintf(&reasons, "  %6d %-10s %s\n", functions.Count, "functions", functions.Reason)
	}
	for _, notice := range evidence.Notices {
		fmt.Fprintln(&reasons, "  note:", notice)
	}
	eligibleCount += evidence.LeftOut
	measuredPercent := 100 * float64(evidence.Units) / float64(max(eligibleCount, 1))
	fmt.Printf("  %d drawn, %d eligible, %d measured (%.1f%%), %d changed, %d findings; %d of %d functions compared\n%s",
		runCount, eligibleCount, evidence.Units, measuredPercent, evidence.Changed, len(evidence.Findings),
		evidence.Functions.Compared, evidence.Functions.Total(), reasons.String())
	for _, f := range evidence.Findings {
		b.Errorf("%s: %s: %s", f.Unit, f.Rule, f.Message)
	}
	if accountedCount != runCount {
		b.Errorf("%s: %d runs are accounted for, expected %d", directory, accountedCount, runCount)
	}
	if evidence.Changed > 0 {
		b.Errorf("%s: %d runs differ between two copies of one build", directory, evidence.Changed)
	}
	if eligibleCount > 0 && measuredPercent < minMeasuredPercent {
		b.Errorf("%s: %.1f%% of the eligible runs are measured, expected at least %d%%", directory, measuredPercent, minMeasuredPercent)
	}
}
