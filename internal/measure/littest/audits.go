package littest

import (
	"context"
	"fmt"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// Audits is what a run leaves of its input's debug info.
type Audits struct {
	// Refused is true if the tool fails, and so leaves nothing.
	Refused   bool               `json:"refused,omitempty"`
	Functions []preserve.Summary `json:"functions,omitempty"`
	// Pass is set if the run has only one.
	Pass string `json:"pass,omitempty"`
	// Traceable is true if opt runs a pipeline whose steps can be listed.
	Traceable bool `json:"traceable,omitempty"`
}

// Validate checks what a comparison relies on.
func (a *Audits) Validate() error {
	for _, function := range a.Functions {
		for _, instruction := range function.Mislocated {
			if instruction.Index < 0 || instruction.Index >= len(function.Placements) {
				return fmt.Errorf("function %q: instruction index %d is out of range", function.Function, instruction.Index)
			}
		}
	}
	return nil
}

var test = measure.Test{Kind: measure.InPipeline, Between: func(before *llvmir.Module, base, head llvmir.View) []finding.Finding {
	return compareAudits(&Audits{Functions: preserve.Summarize(before, base)}, &Audits{Functions: preserve.Summarize(before, head)}).Findings
}}

var tests = map[string]measure.Test{coverage.RuleVariableLost: test, passloss.RuleLocationDropped: test}

func takeAudits(ctx context.Context, job measure.Job) (snapshot.Metrics, *Audits, error) {
	if job.Outputs.Object == "" || job.Outputs.FailureMessage != "" {
		return nil, &Audits{Refused: true}, nil
	}
	before, after, err := llvm.Transformation(ctx, job.Compiler, job.Unit)
	if toolchain.Refused(err) {
		return nil, &Audits{Refused: true}, nil
	} else if err != nil {
		return nil, nil, err
	}
	run := job.Unit.Lit
	pipeline, _ := run.Pipeline()
	audits := &Audits{Functions: preserve.Summarize(before, after.AllFunctions()), Traceable: run.Tool == "opt" && pipeline != "", Pass: run.SolePass()}
	return nil, audits, markDeliberateDrops(ctx, job, audits, before, after)
}

// markDeliberateDrops costs another run of opt, so it asks only if the output lacks a location.
func markDeliberateDrops(ctx context.Context, job measure.Job, audits *Audits, before, after *llvmir.Module) error {
	runner, isLit := job.Compiler.(*llvm.Lit)
	if !isLit || !slices.ContainsFunc(slices.Collect(after.AllFunctions().Instructions()), preserve.LacksLocation) {
		return nil
	}
	intent, err := runner.FindDropIntent(ctx, job.Unit, before)
	for i, function := range after.AllFunctions() {
		audits.Functions[i].MarkDeliberateDrops(function, intent.IsDeliberate)
	}
	return err
}

// compareAudits finds what head loses although it need not: what base keeps in equal code, and
// what LLVM's rules could have kept. If base cannot do the run, head is judged against the input alone.
func compareAudits(base, head *Audits) (difference measure.Difference) {
	if head.Refused {
		return measure.Difference{Incomparable: "head gives nothing to compare", Empty: true}
	}
	baseFunctions, baseFaults := map[string]preserve.Summary{}, collectFaultKinds(base.Functions)
	for _, function := range base.Functions {
		baseFunctions[function.Function] = function
	}
	for _, function := range head.Functions {
		c := functionComparison{base: baseFunctions[function.Function], head: function, baseFaults: baseFaults, replay: finding.OtherCode}
		if base.Refused {
			c.replay = ""
		} else if c.base.Code == function.Code && len(c.base.Placements) == len(function.Placements) {
			c.replay = finding.EqualCode
		}
		for _, found := range slices.Concat(c.findLostVariables(), c.findLostLocations()) {
			found.Pass, found.SameCode = head.Pass, c.replay == finding.EqualCode
			found.Symbol, found.Function = function.Function, objfile.Demangle(function.Function)
			if head.Traceable && !base.Refused {
				// Tracing finds the pass, and the facts of that pass alone.
				found.Facts = nil
			}
			difference.Findings = append(difference.Findings, found)
		}
	}
	return difference
}

// collectFaultKinds returns the kinds of avoidable loss in some functions.
func collectFaultKinds(functions []preserve.Summary) map[preserve.FaultKind]bool {
	kinds := map[preserve.FaultKind]bool{}
	add := func(recovery finding.Recovery) {
		if recovery.Avoidable() {
			kinds[preserve.GetFaultKind(recovery)] = true
		}
	}
	for _, function := range functions {
		for _, variable := range function.Variables {
			add(variable.Recovery)
		}
		for _, instruction := range function.Mislocated {
			add(instruction.Recovery)
		}
	}
	return kinds
}

// functionComparison is one function on both sides.
type functionComparison struct {
	base, head preserve.Summary
	replay     finding.Replay
	// baseFaults has the kinds of avoidable loss that base has anywhere in the test.
	baseFaults map[preserve.FaultKind]bool
}

func (c functionComparison) isNewFault(recovery finding.Recovery) bool {
	return recovery.Avoidable() && !c.baseFaults[preserve.GetFaultKind(recovery)]
}

func indexVariables(variables []preserve.VariableSummary) map[llvmir.VariableID]preserve.VariableSummary {
	index := make(map[llvmir.VariableID]preserve.VariableSummary, len(variables))
	for _, variable := range variables {
		index[variable.ID()] = variable
	}
	return index
}

func (c functionComparison) findLostVariables() (findings []finding.Finding) {
	baseVariables, headVariables := indexVariables(c.base.Variables), indexVariables(c.head.Variables)
	isVisited := map[llvmir.VariableID]bool{}
	// An inlined variable that head loses is neither in the input nor in head's output.
	for _, variable := range slices.Concat(c.head.Variables, c.base.Variables) {
		id := variable.ID()
		if isVisited[id] {
			continue
		}
		isVisited[id] = true
		inHead := headVariables[id]
		hasFewerValues := inHead.Values < baseVariables[id].Values
		mayBeNew := hasFewerValues || c.replay == "" || inHead.Recovery.Means == finding.Remap
		if hasFewerValues && c.replay == finding.EqualCode || mayBeNew && c.isNewFault(inHead.Recovery) {
			lost := finding.Finding{
				Rule: coverage.RuleVariableLost, Variable: id.Name, Line: id.Line, Subject: id.Symbol, Lost: 1, Had: 1,
				Facts: &finding.Facts{Replay: c.replay, Recovery: inHead.Recovery},
			}
			lost.DescribeVariable("no longer described")
			findings = append(findings, lost)
		}
	}
	return findings
}

// findLostLocations makes one finding of all the function's instructions.
func (c functionComparison) findLostLocations() []finding.Finding {
	var losses []finding.Recovery
	for _, instruction := range c.head.Mislocated {
		isLost := c.isNewFault(instruction.Recovery)
		if c.replay == finding.EqualCode {
			isLost = c.head.Placements[instruction.Index].IsWorseThan(c.base.Placements[instruction.Index])
		}
		if isLost {
			losses = append(losses, instruction.Recovery)
		}
	}
	if len(losses) == 0 {
		return nil
	}
	example := losses[max(0, slices.IndexFunc(losses, finding.Recovery.Avoidable))]
	return []finding.Finding{{
		Rule: passloss.RuleLocationDropped, Subject: string(llvmir.ParseOpcode(example.Instruction)), Lost: len(losses),
		Message: fmt.Sprintf("the location is lost from %s, such as %s", phrase.Count(len(losses), "instruction"), example.Instruction),
		Facts:   &finding.Facts{Replay: c.replay, Recovery: example},
	}}
}
