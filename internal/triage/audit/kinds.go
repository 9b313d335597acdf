package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/measure/evaluated"
)

// kindOf names the class of instruction that a pass usually treats alike.
func kindOf(opcode llvmir.Opcode) string { return string(opcode.Class()) }

// classify gives each fault its kind, which with its pass makes a cause.
func (a auditor) classify(ctx context.Context, report Report) (Report, error) {
	var values []*Fault
	for i := range report.Faults {
		f := &report.Faults[i]
		switch w := f.Counterexample; {
		case f.Facts.Recovery.Means == finding.Keep:
			f.Kind = "a value that remains"
		case f.Facts.Recovery.Means == finding.Remap:
			f.Kind = "a cloned block"
		case w == nil:
			f.Kind = kindOf(llvmir.ParseOpcode(f.Facts.Recovery.Instruction))
		case w.IsMiscompile:
			f.Kind = "a changed result"
		case f.Variable == "":
			f.Kind = kindOf(llvmir.Opcode(w.Opcode))
		default:
			if err := a.blameSalvaging(ctx, f); err != nil {
				return report, err
			}
			if f.Kind == "" {
				values = append(values, f)
			}
		}
	}
	classifyValues(values)
	return report, nil
}

// blameSalvaging is for a value whose expression has an operation that salvaging gets wrong in any pass.
func (a auditor) blameSalvaging(ctx context.Context, f *Fault) error {
	if len(f.Counterexample.Operations) == 0 {
		return nil
	}
	weak, err := a.inspector.FindFaultySalvageOperations(ctx, evaluated.Test)
	if at := slices.IndexFunc(f.Counterexample.Operations, func(op string) bool { return weak[op] != "" }); at >= 0 {
		f.Kind, f.Facts.Utility = kindOf(llvmir.ParseOpcode(weak[f.Counterexample.Operations[at]])), "salvageDebugInfo"
	}
	return err
}

// classifyValues goes by the instruction that gave each value before the pass. One that is computed
// from another wrong value is only a consequence, and has that one's kind.
func classifyValues(faults []*Fault) {
	slices.SortStableFunc(faults, func(a, b *Fault) int { return a.Line - b.Line })
	type functionPass struct {
		function *llvmir.Function
		pass     string
	}
	soleValues, faultsByValue := map[*llvmir.Function]map[llvmir.VariableID]string{}, map[functionPass]map[string]*Fault{}
	for _, f := range faults {
		var root *Fault
		var definition *llvmir.Instruction
		if function := f.before.Function(f.Hosts[0]); function != nil {
			if soleValues[function] == nil {
				soleValues[function] = dataflow.FindSoleValues(function)
			}
			key, value := functionPass{function, f.Pass}, soleValues[function][f.variable()]
			if faultsByValue[key] == nil {
				faultsByValue[key] = map[string]*Fault{}
			}
			definition = function.Definition(value)
			for operand := range dataflow.FindTransitiveOperands(function, value) {
				if root = faultsByValue[key][operand]; root != nil {
					break
				}
			}
			faultsByValue[key][value] = f
		}
		switch w := f.Counterexample; {
		case root != nil:
			f.Kind, f.Follows = root.Kind, true
		case definition != nil:
			f.Kind = kindOf(definition.Opcode)
		case w.Stale:
			f.Kind = "an earlier value"
		case len(w.Operations) > 0:
			f.Kind = "an expression"
		default:
			f.Kind = cmp.Or(kindOf(llvmir.Opcode(w.Opcode)), "a constant or an argument")
		}
	}
}

func (f *Fault) variable() llvmir.VariableID {
	return llvmir.VariableID{Symbol: f.Symbol, Name: f.Variable, Line: f.Line}
}
