// Package samecode checks that -g leaves the machine code as it is.
package samecode

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// RuleChangesCode is the rule of this measurement's findings.
const RuleChangesCode = "debug-changes-code"

const metricFunctions = "codegen.functions_changed_by_debug"

// Measurement is the effect of -g on code.
var Measurement = measure.Measurement{
	Name: "codegen",
	For:  measure.Sources,
	Rules: []gate.Rule{{Name: RuleChangesCode, Title: "-g changes code", Level: finding.Fail,
		Why:    "Debug info must never change the code.",
		Remedy: "Skip debug records and debug instructions wherever the pass counts or looks at instructions."}},
	Metrics:  []gate.Metric{{Name: metricFunctions, Help: "functions whose code differs with and without -g", Better: gate.Lower}},
	Tests:    map[string]measure.Test{RuleChangesCode: {Kind: measure.WithAndWithoutDebug}},
	Requires: measure.CompiledUnit,
	Schedule: measure.HeadFirst,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail lists, in order, the functions whose code depends on -g.
type Detail struct {
	Symbols []string `json:"symbols,omitempty"`
}

func take(_ context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	plain, err := job.Plain()
	if toolchain.AsFailure(err) != nil {
		err = fmt.Errorf("without -g: %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	symbols, err := differing(job.Outputs.Object, plain.Object)
	return snapshot.Metrics{metricFunctions: float64(len(symbols))}, &Detail{Symbols: symbols}, err
}

// differing lists the functions whose code is not the same in two objects. Strings are
// ignored, since sanitizers and OpenMP put source locations in them if there is debug info.
func differing(withDebug, withoutDebug string) ([]string, error) {
	with, withErr := objfile.FunctionDigestsWithoutStrings(withDebug)
	without, withoutErr := objfile.FunctionDigestsWithoutStrings(withoutDebug)
	var symbols []string
	for _, functions := range []map[string]uint64{with, without} {
		for symbol := range functions {
			if with[symbol] != without[symbol] {
				symbols = append(symbols, symbol)
			}
		}
	}
	slices.Sort(symbols)
	return slices.Compact(symbols), errors.Join(withErr, withoutErr)
}

func compare(base, head *Detail) measure.Difference {
	var difference measure.Difference
	for _, symbol := range head.Symbols {
		if _, old := slices.BinarySearch(base.Symbols, symbol); !old {
			difference.Findings = append(difference.Findings, finding.Finding{Rule: RuleChangesCode, Symbol: symbol, Function: objfile.Demangle(symbol),
				Hosts: []string{symbol}, Message: "its machine code differs with and without -g; in base it does not"})
		}
	}
	return difference
}
