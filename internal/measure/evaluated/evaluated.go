// Package evaluated finds wrong values, wrong lines and miscompiles in the IR, by evaluating each function before
// and after the passes.
package evaluated

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/interp"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/wrong"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// Measurement checks the optimised IR against the IR before the passes.
var Measurement = measure.Measurement{
	Name:  "values",
	Rules: wrong.Rules,
	Tests: map[string]measure.Test{wrong.RuleValue: Test, wrong.RuleLine: Test, wrong.RuleMiscompile: Test},
	For: func(u corpus.Unit) bool {
		return !u.Linked() && (u.Lit == nil || u.Lit.Unusable == "" && u.Lit.Tool == "opt")
	},
	Requires: measure.CompiledUnit,
	Schedule: measure.IfObjectsDiffer,
	Filters:  []measure.FunctionFilter{coverage.ChangedEmittedFunctions},
	Collect:  measure.NewCollector(collect),
	Compare:  measure.NewComparator(compareDetails),
}

// selectEffort gives a test's few short functions more than a source file's many long ones.
func selectEffort(m *llvmir.Module) interp.Effort {
	const smallModuleSize = 4000
	size := 0
	for _, function := range m.DefinedFunctions() {
		size += function.Size
	}
	if size < smallModuleSize {
		return interp.Effort{Samples: 24, Steps: 16000}
	}
	return interp.Effort{Samples: 8, Steps: 6000}
}

func collect(ctx context.Context, job measure.Job) (snapshot.Metrics, *wrong.Detail, error) {
	if job.Outputs.FailureMessage != "" || job.Unit.Lit != nil && job.Outputs.Object == "" {
		return nil, &wrong.Detail{Revision: revision}, nil
	}
	before, after, err := llvm.Transformation(ctx, job.Compiler, job.Unit)
	if job.Unit.Lit != nil && toolchain.Refused(err) {
		// The measurement of the run itself reports that.
		return nil, &wrong.Detail{Revision: revision}, nil
	} else if err != nil {
		return nil, nil, err
	}
	detail := Examine(before, after, job.Only)
	if job.Unit.Lit != nil {
		for i := range detail.Claims {
			detail.Claims[i].Pass = job.Unit.Lit.SolePass()
		}
	}
	return nil, detail, ctx.Err()
}

// Examine evaluates the functions named in hosts, or all if hosts is nil.
func Examine(before, after *llvmir.Module, hosts []string) *wrong.Detail {
	detail := &wrong.Detail{Revision: revision, Hosts: map[string]wrong.Host{}}
	evaluator := interp.NewEvaluator(before, after, selectEffort(before))
	isSelected := map[string]bool{}
	for _, name := range hosts {
		isSelected[name] = true
	}
	var evaluatedNames []string
	for _, function := range after.DefinedFunctions() {
		if hosts != nil && !isSelected[function.Name] {
			continue
		}
		detail.Hosts[function.Name] = wrong.Host{Code: xxh3.HashString(after.View(function.Name).Code(llvmir.Exact))}
		// A function that no pass has touched may still be the only way into a local one.
		callsLocalFunction := slices.ContainsFunc(after.Uses(function), func(use llvmir.Use) bool { return use.Calls > 0 && use.Global.IsLocal() })
		if !callsLocalFunction && after.Function(function.Name).IsUnchangedFrom(before) {
			continue
		}
		evaluatedNames = append(evaluatedNames, function.Name)
		for _, claim := range evaluator.Check(function.Name) {
			detail.Claims = append(detail.Claims, convertClaim(claim, function.Name))
		}
	}
	// A local function is also checked through its callers, so coverage is known only now.
	for _, name := range evaluatedNames {
		host := detail.Hosts[name]
		var checked []llvmir.VariableID
		checked, host.Unchecked = evaluator.Coverage(name)
		for _, id := range checked {
			host.Checked = append(host.Checked, measure.Variable{Symbol: id.Symbol, Name: id.Name})
		}
		detail.Hosts[name] = host
	}
	return detail
}

func convertClaim(c interp.Claim, host string) wrong.Claim {
	claim := wrong.Claim{
		Variable: measure.Variable{Symbol: c.Symbol, Name: c.Name}, File: c.File, Line: c.Line, At: c.At, Host: host,
		CorrectLines: c.CorrectLines, IsAlwaysWrong: c.IsAlwaysWrong, Witness: c.Counterexample,
	}
	switch c.Kind {
	case interp.WrongValue:
		claim.Message = wrong.ValueMessage(c.Name, c.Counterexample)
	case interp.WrongLine:
		claim.Message = wrong.Given(c.Statement+" runs with a line that the function does not otherwise pass", c.Counterexample)
	case interp.Miscompile:
		claim.Message = wrong.Given(fmt.Sprintf("%s is %s before the passes and %s after them", c.Statement, c.ExpectedValue, c.ActualValue), c.Counterexample)
	}
	return claim
}

// FindFaults lists the wrong values, wrong lines and miscompiles in what passes made of the
// functions named in hosts, or of all if hosts is nil.
func FindFaults(before, after *llvmir.Module, hosts []string) []finding.Finding {
	return Examine(before, after, hosts).Findings()
}
