// Package unlocated counts the instructions that reach the back end with no location. A location
// that a pass drops matters only if it stays dropped, so the counts select the functions in which
// the passes are worth measuring one by one.
package unlocated

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// Measurement has no findings of its own.
var Measurement = measure.Measurement{
	Name:     "unlocated",
	For:      measure.Files,
	Requires: measure.CompiledUnit,
	Schedule: measure.OnDemand,
	Collect:  measure.NewCollector(collect),
}

// Filter selects the functions that have more instructions without a location in head.
var Filter = measure.FunctionFilter{Source: &Measurement, Select: selectFunctions, SkipReason: "no function has lost a location"}

// Detail has the optimised functions by symbol. A snapshot may omit those whose Kinds are empty.
type Detail struct {
	Functions map[string]Function `json:"functions,omitempty"`
}

// Function is one optimised function.
type Function struct {
	// Kinds counts its instructions without a location by opcode and base name.
	Kinds map[string]int `json:"kinds,omitempty"`
	// Sources are the functions whose code it holds.
	Sources []string `json:"sources,omitempty"`
	// InlinedCopies counts the inlined copies of each of Sources. It is set only if Kinds is.
	InlinedCopies map[string]int `json:"inlined_copies,omitempty"`
}

func collect(ctx context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	optimized, err := llvm.Optimized(ctx, job.Compiler, job.Unit)
	if err != nil {
		return nil, nil, err
	}
	detail := &Detail{Functions: map[string]Function{}}
	for _, function := range optimized.AllFunctions() {
		summary := Function{Kinds: map[string]int{}, Sources: llvmir.View{function}.Sources()}
		for _, instruction := range function.FindUnlocatedInstructions() {
			summary.Kinds[getKind(instruction)]++
		}
		if len(summary.Kinds) > 0 {
			summary.InlinedCopies = countInlinedCopies(function)
		}
		detail.Functions[function.Name] = summary
	}
	return nil, detail, nil
}

// getKind removes from an instruction's name the suffixes that inlining and unrolling add.
func getKind(instruction *llvmir.Instruction) string {
	var parts []string
	for part := range strings.SplitSeq(instruction.Result, ".") {
		if part = strings.TrimRight(part, "0123456789"); part != "" && part != "i" {
			parts = append(parts, part)
		}
	}
	return string(instruction.Opcode) + strings.Join(parts, ".")
}

func countInlinedCopies(function *llvmir.Function) map[string]int {
	counts, isCounted := map[string]int{}, map[*llvmir.Location]bool{nil: true}
	for instruction := range function.Instructions() {
		for location := instruction.Location; location != nil && !isCounted[location.InlinedAt]; location = location.InlinedAt {
			isCounted[location.InlinedAt] = true
			counts[location.Scope.Symbol]++
		}
	}
	return counts
}

// selectFunctions names head's functions that have more instructions of some kind than base
// accounts for, together with the functions that they hold.
func selectFunctions(base, head snapshot.Measurement) (functions []string, isKnown bool) {
	baseDetail, baseErr := snapshot.DetailOf[Detail](base)
	headDetail, headErr := snapshot.DetailOf[Detail](head)
	if baseErr != nil || headErr != nil {
		return nil, false
	}
	for _, symbol := range slices.Sorted(maps.Keys(headDetail.Functions)) {
		function := headDetail.Functions[symbol]
		expectedCounts := baseDetail.computeExpectedCounts(symbol, function)
		for kind, count := range function.Kinds {
			if count > expectedCounts[kind] {
				functions = append(append(functions, symbol), function.Sources...)
				break
			}
		}
	}
	return functions, true
}

// computeExpectedCounts returns base's counts for a function, plus those of each copy of a callee
// that only head has inlined into it.
func (d *Detail) computeExpectedCounts(symbol string, head Function) map[string]int {
	base, isRecorded := d.Functions[symbol]
	counts := map[string]int{}
	maps.Copy(counts, base.Kinds)
	for callee, copyCount := range head.InlinedCopies {
		if !isRecorded || slices.Contains(base.Sources, callee) {
			continue
		}
		for kind, count := range d.Functions[callee].Kinds {
			counts[kind] += copyCount * count
		}
	}
	return counts
}
