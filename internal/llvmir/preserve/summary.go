package preserve

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// Summary is what some passes left of one function's debug info. It can be stored, and compared
// with another LLVM's summary for the same input.
type Summary struct {
	Function string `json:"function"`
	// Code is a digest of the function's instructions.
	Code      uint64            `json:"code,string"`
	Variables []VariableSummary `json:"variables,omitempty"`
	// Placements has an entry for each instruction, and Mislocated lists the instructions that
	// lack their own location.
	Placements []Placement             `json:"placements,omitempty"`
	Mislocated []MislocatedInstruction `json:"astray,omitempty"`
}

// VariableSummary is what is left of one variable.
type VariableSummary struct {
	// Symbol is the declaring function. It is empty if that is the summarised function.
	Symbol string `json:"symbol,omitempty"`
	Name   string `json:"name"`
	Line   int    `json:"line,omitempty"`
	// Values counts the distinct values that its records give it.
	Values int `json:"values,omitempty"`
	// Recovery is set if records of it changed.
	Recovery finding.Recovery `json:"recovery,omitzero"`
}

// ID identifies the variable within its function's summary.
func (v VariableSummary) ID() llvmir.VariableID {
	return llvmir.VariableID{Symbol: v.Symbol, Name: v.Name, Line: v.Line}
}

// MislocatedInstruction is an instruction that lacks its own location.
type MislocatedInstruction struct {
	// Index is the position in Summary.Placements.
	Index    int              `json:"index"`
	Recovery finding.Recovery `json:"recovery"`
}

// Summarize describes each function of after, which some passes made from before.
func Summarize(before *llvmir.Module, after llvmir.View) (summaries []Summary) {
	for _, function := range after {
		summary := Summary{Function: function.Name, Code: xxh3.HashString(llvmir.View{function}.Code(llvmir.Dataflow))}
		original := before.Function(function.Name)
		// The rules for updating debug info are those of IR.
		var change *Change
		if original != nil && !original.IsMachine && !function.IsMachine {
			change = NewChange(original, function)
		}
		summary.addVariables(before.View(function.Name), function, change)
		summary.addPlacements(newBlockLineSets(original, function), function, change)
		summaries = append(summaries, summary)
	}
	return summaries
}

func (s *Summary) addVariables(before llvmir.View, after *llvmir.Function, change *Change) {
	type describedValue struct {
		record     recordKey
		expression string
		inlinedAt  *llvmir.Location
	}
	isCounted, valueCounts := map[describedValue]bool{}, map[llvmir.VariableID]int{}
	for in := range after.Instructions() {
		if !in.IsLive() {
			continue
		}
		value := describedValue{record: getRecordKey(in), expression: in.Record.Expression.Text}
		if in.Location != nil {
			value.inlinedAt = in.Location.InlinedAt
		}
		if !isCounted[value] {
			isCounted[value] = true
			valueCounts[value.record.id]++
		}
	}
	var recoveries map[llvmir.VariableID]finding.Recovery
	if change != nil {
		recoveries = change.ClassifyVariables()
	}
	for _, id := range append(before, after).Variables() {
		variable := VariableSummary{Name: id.Name, Line: id.Line, Values: valueCounts[id]}
		if id.Symbol != s.Function {
			variable.Symbol = id.Symbol
		}
		if recoveries[id].Means != finding.Intact {
			variable.Recovery = recoveries[id]
		}
		s.Variables = append(s.Variables, variable)
	}
}

func (s *Summary) addPlacements(lineSets blockLineSets, after *llvmir.Function, change *Change) {
	var finder *originFinder
	if change != nil {
		finder = newOriginFinder(change)
	}
	for in := range after.Instructions() {
		if in.IsRecord() {
			continue
		}
		placement, recovery := lineSets.getPlacement(in), finding.Recovery{Means: finding.Unexplained, Instruction: in.String()}
		var origins []*llvmir.Instruction
		if change != nil {
			origins = finder.takeOrigins(in)
		}
		if change != nil && LacksLocation(in) {
			loss := change.classifyLocation(in, origins)
			if recovery = loss.Recovery; loss.IsMovedInstruction() {
				placement = Dropped
			}
		}
		hasSameLine := func(origin *llvmir.Instruction) bool {
			return origin.Location != nil && origin.Location.Line == in.Location.Line
		}
		if placement == Local && slices.ContainsFunc(origins, hasSameLine) {
			placement = Own
		}
		// An instruction without origins is recognised by its location alone, so Local is its best.
		if placement != Own && placement != Merged && (placement != Local || len(origins) > 0) {
			s.Mislocated = append(s.Mislocated, MislocatedInstruction{len(s.Placements), recovery})
		}
		s.Placements = append(s.Placements, placement)
	}
}

// MarkDeliberateDrops reclassifies the instructions of function that lack a location on purpose.
func (s *Summary) MarkDeliberateDrops(function *llvmir.Function, isDeliberate func(*llvmir.Instruction) bool) {
	code := slices.DeleteFunc(slices.Collect(function.Instructions()), (*llvmir.Instruction).IsRecord)
	for i, instruction := range s.Mislocated {
		if in := code[instruction.Index]; LacksLocation(in) && isDeliberate(in) {
			s.Placements[instruction.Index] = Dropped
			s.Mislocated[i].Recovery = finding.Recovery{Means: finding.Deliberate, Instruction: instruction.Recovery.Instruction}
		}
	}
}
