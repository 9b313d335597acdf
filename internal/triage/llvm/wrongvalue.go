package llvm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
)

// screenWrongValue settles a wrong value that comes from salvaging an instruction which base
// salvages wrongly too. Any pass that deletes such an instruction would show it.
func (e *examination) screenWrongValue(ctx context.Context) error {
	e.needsTracing = true
	if e.suspect.SameCode || len(e.suspect.Counterexample.Operations) == 0 {
		return nil
	}
	faultyOperations, err := e.base.findFaultySalvageOperations(ctx, e.suspect.Test)
	for _, operation := range e.suspect.Counterexample.Operations {
		if example := faultyOperations[operation]; example != "" {
			e.needsTracing, e.facts = false, finding.Facts{Stage: finding.MiddleEnd, Utility: "salvageDebugInfo", Precedent: example}
		}
	}
	return err
}

// traceWrongValue finds the pass after which evaluating the IR shows the finding.
func (e *examination) traceWrongValue(ctx context.Context) error {
	input, err := e.head.getInput()
	if err != nil {
		return err
	}
	if err := e.traceMiddleEnd(ctx, e.suspect.Test.Against(*e.suspect.Finding, input)); err != nil {
		return err
	}
	// Whether a loss is avoidable has no bearing on a wrong value.
	e.facts.Recovery = finding.Recovery{}
	if e.suspect.SameCode || e.facts.Replay == finding.BothLose || e.facts.Replay == finding.EqualCode || e.facts.Stage != finding.MiddleEnd {
		return nil
	}
	if err := e.findDeletionPrecedent(ctx); err != nil || e.facts.Precedent != "" {
		return err
	}
	faults, faultsErr := findFaultsInBase(ctx, e, "wrong values", e.suspect.Test.Faults)
	faultyOperations, operationsErr := e.base.findFaultySalvageOperations(ctx, e.suspect.Test)
	isSalvageFault := func(operation string) bool { return faultyOperations[operation] != "" }
	for _, fault := range faults {
		example := fault.Counterexample
		if fault.Rule == e.suspect.Rule && example.Opcode == e.suspect.Counterexample.Opcode && !slices.ContainsFunc(example.Operations, isSalvageFault) {
			e.facts.Precedent = example.Statement
			break
		}
	}
	return cmp.Or(faultsErr, operationsErr)
}

// findFaultySalvageOperations maps each DWARF operation with which the compiler's salvaging ends a
// wrong expression to an instruction that shows it.
func (c *compiler) findFaultySalvageOperations(ctx context.Context, test measure.Test) (map[string]string, error) {
	return cache.Memo(c.cache, cache.Key("faulty salvage operations", c.Program()), func() (map[string]string, error) {
		probe, instructions := buildSalvageProbe()
		instrumented, err := instrument.AddDebugInfo(probe, instrument.Options{LLVMMajor: c.Major})
		if err != nil {
			return nil, err
		}
		salvaged, err := c.RunWithoutOptions(ctx, instrumented.Text, "function(dce)")
		if err != nil {
			return nil, ignoreRefusal(err)
		}
		before, beforeErr := llvmir.Parse(instrumented.Text)
		after, afterErr := llvmir.Parse(salvaged)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return nil, err
		}
		examples := map[string]string{}
		for _, fault := range test.Faults(before, after) {
			operations := slices.DeleteFunc(slices.Clone(fault.Counterexample.Operations), func(operation string) bool { return operation == "stack_value" })
			if last := len(operations) - 1; last >= 0 && fault.Variable == "%result" && examples[operations[last]] == "" {
				examples[operations[last]] = instructions[fault.Symbol]
			}
		}
		return examples, nil
	})
}

// buildSalvageProbe returns a module with a function for each instruction that can be salvaged, in
// which it is dead, and those instructions by function. An operand is an argument, or a sum that
// may not fit its type.
func buildSalvageProbe() (ir string, instructions map[string]string) {
	operations := strings.Fields("add sub mul sdiv srem and or xor shl lshr ashr")
	for predicate := range strings.FieldsSeq("eq ne sgt sge slt sle ugt uge ult ule") {
		operations = append(operations, "icmp "+predicate)
	}
	var text strings.Builder
	instructions = map[string]string{}
	for _, operation := range operations {
		for _, operands := range []string{"i32 %a, %b", "i32 %a, -3", "i32 %sum, 1", "i64 %c, 5"} {
			name := fmt.Sprint("f", len(instructions))
			instructions[name] = operation + " " + operands
			fmt.Fprintf(&text, "define void @%s(i32 %%a, i32 %%b, i64 %%c) {\n  %%sum = add i32 %%a, %%b\n  %%result = %s\n  ret void\n}\n", name, instructions[name])
		}
	}
	return text.String(), instructions
}
