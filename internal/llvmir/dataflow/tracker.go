package dataflow

import (
	"fmt"
	"sync"

	"github.com/digate/digate/internal/llvmir"
)

// ModuleAvailability has a variable's availability in each function that holds code of the
// declaring function, by function name.
type ModuleAvailability map[string]LineAvailability

// AtLine returns the best availability at a line in any function, and whether the line has code.
func (m ModuleAvailability) AtLine(line int) (best Availability, hasCode bool) {
	for _, lines := range m {
		if availability, isPresent := lines[line]; isPresent {
			best, hasCode = selectBest(best, availability), true
		}
	}
	return best, hasCode
}

// Follow computes where a variable is available. If id has no name, the result only says which
// lines of the function id.Symbol have code.
func Follow(module *llvmir.Module, id llvmir.VariableID) ModuleAvailability {
	availability := ModuleAvailability{}
	for _, function := range module.ViewOfSource(id.Symbol) {
		if lines := ComputeAvailability(function, id); len(lines) > 0 {
			availability[function.Name] = lines
		}
	}
	return availability
}

// Tracker caches Follow for one variable, for callers that ask about each of its lines in turn.
// It is safe for concurrent use.
type Tracker struct {
	ID      llvmir.VariableID
	mutex   sync.Mutex
	results map[*llvmir.Module]ModuleAvailability
}

// NewTracker returns a tracker of the variable id.
func NewTracker(id llvmir.VariableID) *Tracker {
	return &Tracker{ID: id, results: map[*llvmir.Module]ModuleAvailability{}}
}

// Follow returns the variable's availability in module.
func (t *Tracker) Follow(module *llvmir.Module) ModuleAvailability {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.results[module] == nil {
		t.results[module] = Follow(module, t.ID)
	}
	return t.results[module]
}

// HasLiveRecord reports whether any record in the module gives the variable a value.
func HasLiveRecord(module *llvmir.Module, id llvmir.VariableID) bool {
	for in := range module.ViewOfSource(id.Symbol).Instructions() {
		if in.IsRecord() && in.Record.Variable.Matches(id) && in.IsLive() {
			return true
		}
	}
	return false
}

// HasUndominatedRecord reports whether a record of the variable names a value that has not been
// computed where the record stands, so that the back end will discard it.
func HasUndominatedRecord(module *llvmir.Module, id llvmir.VariableID) bool {
	for in := range module.ViewOfSource(id.Symbol).Instructions() {
		if in.IsRecord() && in.Record.Variable.Matches(id) && in.EffectiveForm() != in.Record.Form {
			return true
		}
	}
	return false
}

// Footprint returns the fingerprint of some code with the records of one variable, and with a
// mark on each instruction that is on line of the declaring function.
func Footprint(view llvmir.View, precision llvmir.Precision, id llvmir.VariableID, line int) string {
	return view.Fingerprint(precision, func(in *llvmir.Instruction) string {
		switch location := in.Location; {
		case in.IsRecord() && in.Record.Variable.Matches(id):
			return fmt.Sprint(" record ", in.Record.Form, in.Record.Expression.Text, getCallLines(location))
		case !in.IsRecord() && location != nil && location.Line == line && location.Scope.Symbol == id.Symbol:
			return fmt.Sprint(" on the line", getCallLines(location))
		}
		return ""
	})
}

// getCallLines lists the lines of the calls that a location was inlined through. They tell one
// copy of a function from another.
func getCallLines(location *llvmir.Location) (lines []int) {
	for ; location != nil && location.InlinedAt != nil; location = location.InlinedAt {
		lines = append(lines, location.InlinedAt.Line)
	}
	return lines
}
