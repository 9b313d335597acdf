package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/evaluated"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/triage"
	tracing "github.com/digate/digate/internal/triage/llvm"
	"github.com/digate/digate/internal/triage/search"
)

// Fault is a finding, with the input and the output of its pass.
type Fault struct {
	finding.Finding
	// Follows is true if the fault is a consequence of another, and so a poor example.
	Follows       bool
	inspector     tracing.Inspector
	before, after *llvmir.Module
}

// Exhibit shows what the pass did.
func (f Fault) Exhibit() finding.Exhibit {
	return tracing.NewPassExhibit("What "+cmp.Or(f.Pass, "the pipeline")+" changes", f.Finding, f.before, f.after)
}

// Reproducer returns the input on which the pass makes the fault.
func (f Fault) Reproducer() triage.Reproducer { return f.inspector.NewReproducer(f.before, f.Pass) }

// passRun is one run of a pass, or of several that are named with commas.
type passRun struct {
	pass          string
	before, after *llvmir.Module
}

// strippingPasses exist in order to remove debug info.
var strippingPasses = []string{"strip", "strip-debug", "strip-debug-declare", "strip-nonlinetable-debuginfo"}

func (r passRun) findLosses(functions llvmir.View) (faults []Fault) {
	for pass := range strings.SplitSeq(r.pass, ",") {
		if slices.Contains(strippingPasses, pass) {
			return nil
		}
	}
	for _, function := range functions {
		for _, loss := range preserve.FindAvoidableLosses(llvmir.View{function}, r.after) {
			lost := finding.Finding{
				Rule: coverage.RuleVariableLost, Symbol: loss.Symbol, Function: objfile.Demangle(loss.Symbol), Hosts: []string{function.Name},
				Variable: loss.Name, File: loss.File, Line: loss.Line,
				Facts: &finding.Facts{Recovery: loss.Recovery},
			}
			if loss.Name != "" {
				lost.DescribeVariable("no longer described")
			} else {
				lost.Rule, lost.Message = passloss.RuleLocationDropped, loss.Instruction+" has no location"
				lost.Subject = r.pass + " " + string(llvmir.ParseOpcode(loss.Instruction))
			}
			faults = append(faults, r.newFault(lost))
		}
	}
	return faults
}

// newFault stores the size of the function in Had, by which the smallest example is chosen.
func (r passRun) newFault(found finding.Finding) Fault {
	found.Pass, found.Lost, found.Facts = r.pass, 1, cmp.Or(found.Facts, &finding.Facts{})
	if function := r.before.Global(found.Hosts[0]); function != nil {
		found.Had = function.Size
	}
	found.Facts.Stage = finding.MiddleEnd
	return Fault{Finding: found, before: r.before, after: r.after}
}

// findFaults finds each pass's losses in a function, and the pass after which each wrong value or
// line first shows.
func findFaults(states []tracing.State, function string) (faults []Fault, err error) {
	var runs []passRun
	var previous *llvmir.Module
	for _, state := range states {
		module, err := state.GetModule()
		if err != nil {
			return nil, err
		}
		if previous != nil {
			run := passRun{state.Pass, previous, module}
			runs, faults = append(runs, run), append(faults, run.findLosses(previous.View(function))...)
		}
		previous = module
	}
	if len(runs) == 0 {
		return nil, nil
	}
	wrongAfterRun := map[int]map[finding.Key]finding.Finding{}
	evaluate := func(index int) []finding.Finding {
		found := evaluated.FindFaults(runs[0].before, runs[index].after, []string{function})
		wrongAfterRun[index] = map[finding.Key]finding.Finding{}
		for _, wrong := range found {
			wrongAfterRun[index][wrong.Key()] = wrong
		}
		return found
	}
	for _, wrong := range evaluate(len(runs) - 1) {
		first, err := search.FindFirst(len(runs), func(index int) (bool, error) {
			if wrongAfterRun[index] == nil {
				evaluate(index)
			}
			_, isWrong := wrongAfterRun[index][wrong.Key()]
			return isWrong, nil
		})
		if err != nil {
			return nil, err
		}
		faults = append(faults, runs[first].newFault(wrongAfterRun[first][wrong.Key()]))
	}
	return faults, nil
}
