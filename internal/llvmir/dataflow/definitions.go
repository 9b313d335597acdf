package dataflow

import (
	"iter"
	"slices"

	"github.com/digate/digate/internal/llvmir"
)

// FindSoleValues returns, for each variable whose records all name one and the same local value,
// the reference of that value.
func FindSoleValues(function *llvmir.Function) map[llvmir.VariableID]string {
	values, isAmbiguous := map[llvmir.VariableID]string{}, map[llvmir.VariableID]bool{}
	for in := range function.Instructions() {
		if !in.IsRecord() {
			continue
		}
		id := in.Record.Variable.ID
		locals := slices.DeleteFunc(slices.Clone(in.Record.Values), func(value llvmir.Value) bool { return value.Kind != llvmir.LocalValue })
		if previous, isKnown := values[id]; isAmbiguous[id] || len(locals) != 1 || isKnown && previous != locals[0].Text {
			isAmbiguous[id] = true
			delete(values, id)
		} else {
			values[id] = locals[0].Text
		}
	}
	return values
}

// FindTransitiveOperands yields the local values that value is computed from, nearest first.
func FindTransitiveOperands(function *llvmir.Function, value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		isVisited := map[string]bool{value: true}
		for worklist := []string{value}; len(worklist) > 0; worklist = worklist[1:] {
			definition := function.Definition(worklist[0])
			if definition == nil {
				continue
			}
			for operand := range definition.Uses() {
				if operand.Kind != llvmir.LocalValue || isVisited[operand.Text] {
					continue
				}
				if !yield(operand.Text) {
					return
				}
				isVisited[operand.Text], worklist = true, append(worklist, operand.Text)
			}
		}
	}
}
