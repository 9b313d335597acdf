package llvmir

import (
	"iter"
	"maps"
	"slices"
)

// View is a list of functions of one module.
type View []*Function

// View selects the functions that have one of names. It skips names that the module does not define.
func (m *Module) View(names ...string) (view View) {
	for _, name := range names {
		if function := m.functionsByName[name]; function != nil && !slices.Contains(view, function) {
			view = append(view, function)
		}
	}
	return view
}

// AllFunctions selects every function.
func (m *Module) AllFunctions() View { return slices.Clip(m.functions) }

// ViewOfSource selects the functions that hold code or variables of the source function symbol.
func (m *Module) ViewOfSource(symbol string) View { return slices.Clip(m.functionsBySource()[symbol]) }

func (m *Module) indexFunctionsBySource() map[string][]*Function {
	index := map[string][]*Function{}
	for _, function := range m.functions {
		for symbol := range function.Sources() {
			index[symbol] = append(index[symbol], function)
		}
	}
	return index
}

// Instructions yields the instructions and debug records of all the functions.
func (v View) Instructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for _, function := range v {
			for in := range function.Instructions() {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Names lists the names of the functions.
func (v View) Names() (names []string) {
	for _, function := range v {
		names = append(names, function.Name)
	}
	return names
}

// Sources lists, in sorted order, the symbols of the source functions that the functions hold.
func (v View) Sources() []string {
	symbols := map[string]bool{}
	for _, function := range v {
		maps.Copy(symbols, function.Sources())
	}
	return slices.Sorted(maps.Keys(symbols))
}

// Variables lists the variables that have records, in order of their first record.
func (v View) Variables() (ids []VariableID) {
	isListed := map[VariableID]bool{}
	for in := range v.Instructions() {
		if in.IsRecord() && !isListed[in.Record.Variable.ID] {
			isListed[in.Record.Variable.ID] = true
			ids = append(ids, in.Record.Variable.ID)
		}
	}
	return ids
}
