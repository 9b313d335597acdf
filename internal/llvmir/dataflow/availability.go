// Package dataflow computes where a variable is available, by following its debug records through
// the control-flow graph of IR or MIR.
package dataflow

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/digate/digate/internal/llvmir"
)

// WholeVariable is the Bits of a variable that is described in full.
const WholeVariable = math.MaxInt32

// Availability is what is described of a variable at one source line.
type Availability struct {
	// Bits is WholeVariable unless only fragments are described.
	Bits int
	Form llvmir.Form
}

// LineAvailability has an entry for each line of the declaring function that has code.
type LineAvailability map[int]Availability

func selectBest(candidates ...Availability) Availability {
	return slices.MaxFunc(candidates, func(a, b Availability) int { return cmp.Or(a.Bits-b.Bits, int(a.Form-b.Form)) })
}

// fragment is a range of bits in one inlined copy of the variable.
type fragment struct {
	inlinedAt    *llvmir.Location
	offset, size int
}

func getFragment(record *llvmir.Instruction) fragment {
	described := fragment{size: WholeVariable}
	if record.Location != nil {
		described.inlinedAt = record.Location.InlinedAt
	}
	if offset, size, isFragment := record.Record.Expression.Fragment(); isFragment {
		described.offset, described.size = offset, size
	}
	return described
}

func (f fragment) overlaps(other fragment) bool {
	return f.inlinedAt == other.inlinedAt && other.offset-f.offset < f.size && f.offset-other.offset < other.size
}

// state has the form of each described fragment at one point. It is nil before a path reaches the point.
type state map[fragment]llvmir.Form

func (s state) clone() state {
	copied := state{}
	maps.Copy(copied, s)
	return copied
}

func (s state) applyRecord(record *llvmir.Instruction) {
	described := getFragment(record)
	maps.DeleteFunc(s, func(other fragment, _ llvmir.Form) bool { return described.overlaps(other) })
	if form := record.EffectiveForm(); form != llvmir.Killed {
		s[described] = form
	}
}

// meet keeps what also holds in other, and reports whether s changed.
func (s state) meet(other state) (hasChanged bool) {
	for described, form := range s {
		weakest := min(form, other[described])
		hasChanged = hasChanged || weakest != form
		if weakest == llvmir.Killed {
			delete(s, described)
		} else {
			s[described] = weakest
		}
	}
	return hasChanged
}

// analysis follows one variable through one function.
type analysis struct {
	id       llvmir.VariableID
	function *llvmir.Function
	// records has the variable's position-dependent records by block index, and wholeScope has
	// the effect of the others.
	records    map[int][]*llvmir.Instruction
	wholeScope state
	// scopes has several entries if the declaring function was cloned.
	scopes     map[*llvmir.Scope]bool
	sizeInBits int
}

// ComputeAvailability follows a variable through one function, which may be nil.
func ComputeAvailability(function *llvmir.Function, id llvmir.VariableID) LineAvailability {
	if function == nil || len(function.Blocks()) == 0 {
		return nil
	}
	a := &analysis{id: id, function: function, records: map[int][]*llvmir.Instruction{}, wholeScope: state{}, scopes: map[*llvmir.Scope]bool{}}
	for in := range function.Instructions() {
		if !in.IsRecord() || !in.Record.Variable.Matches(id) {
			continue
		}
		a.scopes[in.Record.Variable.Scope], a.sizeInBits = true, in.Record.Variable.SizeInBits
		if in.Record.CoversScope {
			a.wholeScope[getFragment(in)] = in.Record.Form
		} else {
			a.records[in.Block.Index] = append(a.records[in.Block.Index], in)
		}
	}
	lines := LineAvailability{}
	for index, entryState := range a.computeEntryStates() {
		if entryState != nil {
			a.addBlockLines(lines, function.Blocks()[index], entryState.clone())
		}
	}
	return lines
}

// computeEntryStates returns the state at the start of each block, or nil for an unreachable one.
func (a *analysis) computeEntryStates() []state {
	blocks := a.function.Blocks()
	if a.function.Module.IsPropagated() {
		return slices.Repeat([]state{{}}, len(blocks))
	}
	entryStates := make([]state, len(blocks))
	entryStates[0] = state{}
	for worklist := blocks[:1:1]; len(worklist) > 0; worklist = worklist[1:] {
		block := worklist[0]
		exitState := entryStates[block.Index].clone()
		for _, record := range a.records[block.Index] {
			exitState.applyRecord(record)
		}
		for _, successor := range block.Successors {
			if entryStates[successor.Index] == nil {
				entryStates[successor.Index] = exitState.clone()
			} else if !entryStates[successor.Index].meet(exitState) {
				continue
			}
			worklist = append(worklist, successor)
		}
	}
	return entryStates
}

func (a *analysis) addBlockLines(lines LineAvailability, block *llvmir.Block, current state) {
	records := a.records[block.Index]
	var previous *llvmir.Location
	for _, in := range block.Instructions {
		if len(records) > 0 && in == records[0] {
			current.applyRecord(in)
			records, previous = records[1:], nil
		}
		location := in.Location
		if in.IsRecord() || location == nil || location == previous || location.Line == 0 || location.Scope.Symbol != a.id.Symbol || in.EmitsNoCode() {
			continue
		}
		previous = location
		lines[location.Line] = selectBest(lines[location.Line], a.sumFragments(location, a.wholeScope), a.sumFragments(location, current))
	}
}

func (a *analysis) sumFragments(location *llvmir.Location, fragments state) (sum Availability) {
	if len(fragments) == 0 || !a.isInScope(location) {
		return sum
	}
	for described, form := range fragments {
		if described.inlinedAt == location.InlinedAt {
			sum = Availability{min(WholeVariable, sum.Bits+described.size), max(sum.Form, form)}
		}
	}
	if a.sizeInBits > 0 && sum.Bits >= a.sizeInBits {
		sum.Bits = WholeVariable
	}
	return sum
}

func (a *analysis) isInScope(location *llvmir.Location) bool {
	for scope := location.Scope; scope != nil; scope = scope.Parent {
		if a.scopes[scope] {
			return true
		}
	}
	return false
}
