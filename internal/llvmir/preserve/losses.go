package preserve

import (
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// ClassifyVariable says whether a pass could have kept one variable, in all functions that hold it.
func ClassifyVariable(before, after *llvmir.Module, id llvmir.VariableID) finding.Recovery {
	holders := before.ViewOfSource(id.Symbol)
	changes := PairFunctions(holders, after)
	if len(holders) > 0 && len(changes) == 0 && before.IsSelected() == after.IsSelected() {
		return finding.Recovery{Means: finding.Deleted}
	}
	var recoveries []finding.Recovery
	for _, change := range changes {
		results := change.ClassifyVariables()
		// An artificial variable has no line in IR.
		for _, candidate := range []llvmir.VariableID{id, {Symbol: id.Symbol, Name: id.Name}} {
			if recovery, isClassified := results[candidate]; isClassified {
				recoveries = append(recoveries, recovery)
			}
		}
	}
	if len(recoveries) == 0 {
		return finding.Recovery{Means: finding.Unexplained}
	}
	return combineRecoveries(recoveries)
}

// ClassifyLocations is Change.ClassifyLocations for several functions.
func ClassifyLocations(before llvmir.View, after *llvmir.Module) (losses []LocationLoss) {
	for _, change := range PairFunctions(before, after) {
		losses = append(losses, change.ClassifyLocations()...)
	}
	return losses
}

// Loss is a variable or a location that a pass could have kept.
type Loss struct {
	// VariableID has only a Symbol for a location.
	llvmir.VariableID
	File string
	finding.Recovery
}

// FindAvoidableLosses lists the avoidable losses in some functions, variables first in each.
func FindAvoidableLosses(before llvmir.View, after *llvmir.Module) (losses []Loss) {
	for _, change := range PairFunctions(before, after) {
		variables := map[llvmir.VariableID]*llvmir.Variable{}
		for in := range (llvmir.View{change.Before, change.After}).Instructions() {
			if in.IsRecord() {
				variables[in.Record.Variable.ID] = in.Record.Variable
			}
		}
		recoveries := change.ClassifyVariables()
		for _, id := range slices.SortedFunc(maps.Keys(recoveries), llvmir.VariableID.Compare) {
			// Debugify gives a function that has no values a constant to describe, which stands for nothing.
			isPlaceholder := variables[id].Scope.IsSynthetic && recoveries[id].Instruction == ""
			if recoveries[id].Avoidable() && !isPlaceholder {
				losses = append(losses, Loss{id, variables[id].File, recoveries[id]})
			}
		}
		for _, loss := range change.ClassifyLocations() {
			if loss.Avoidable() {
				losses = append(losses, Loss{VariableID: llvmir.VariableID{Symbol: change.Before.Name}, Recovery: loss.Recovery})
			}
		}
	}
	return losses
}

// FaultKind is equal for two avoidable losses that could have one cause.
type FaultKind struct {
	Means finding.Means
	// Opcode and EqualOpcode are empty where the remedy does not depend on the instruction.
	Opcode, EqualOpcode llvmir.Opcode
}

// GetFaultKind returns the kind of an avoidable loss.
func GetFaultKind(recovery finding.Recovery) FaultKind {
	if recovery.Means == finding.Keep || recovery.Means == finding.Remap {
		return FaultKind{Means: recovery.Means}
	}
	return FaultKind{recovery.Means, llvmir.ParseOpcode(recovery.Instruction), llvmir.ParseOpcode(recovery.Equal)}
}
