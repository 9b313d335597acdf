// Package locstats counts location coverage correctly. Package llvmstats
// counts it as llvm-dwarfdump does.
package locstats

import (
	"strings"
	"sync"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// Totals are the counts for one file or several.
type Totals struct {
	Params, Locals walk.Coverage
	// Functions and Inlined count the copies of functions that have code.
	Functions, Inlined            uint64
	CallSites, CallSiteParameters uint64
	// Sections holds the stored size of each debug section, by its DWARF name.
	Sections map[string]uint64

	lines walk.LineCounter
	mutex sync.Mutex
}

// All is the coverage of parameters and locals together.
func (t *Totals) All() walk.Coverage {
	all := t.Params
	all.Add(t.Locals)
	return all
}

// Lines describes the line tables.
func (t *Totals) Lines() walk.LineCounts { return t.lines.Counts() }

// merge moves other's counts into t. It is safe for concurrent use.
func (t *Totals) merge(other *Totals) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.Params.Add(other.Params)
	t.Locals.Add(other.Locals)
	t.Functions += other.Functions
	t.Inlined += other.Inlined
	t.CallSites += other.CallSites
	t.CallSiteParameters += other.CallSiteParameters
	t.lines.Merge(&other.lines)
	for name, size := range other.Sections {
		t.addSection(name, size)
	}
}

func (t *Totals) addSection(name string, size uint64) {
	if t.Sections == nil {
		t.Sections = map[string]uint64{}
	}
	t.Sections[strings.Clone(name)] += size
}

// Observer is told what is counted, by one processor. What it is given is
// valid only during the call.
type Observer interface {
	// Enter and Leave bracket a copy of a function that has code.
	Enter(*Copy) error
	Leave() error
	// Variable is given each variable of the innermost copy.
	Variable(*Variable) error
	// Global is given each variable of static storage, and the function that
	// it is declared in, if any.
	Global(e *dwarf.Entry, function dwarf.Ref) error
	// End follows a run of whole functions of one unit.
	End(walk.Part) error
}

// ReturnObserver is an Observer that is also told where the innermost copy's calls return to.
type ReturnObserver interface{ Return(address uint64) }

// Copy is a function's code, standalone or inlined.
type Copy struct {
	Entry *dwarf.Entry
	// Origin is the entry that all copies of the function share: the abstract
	// one, or else this one.
	Origin dwarf.Ref
	// Ranges is a set, and Start the address that was listed first.
	Ranges []dwarf.Range
	Start  uint64
}

// Variable is a parameter or a local in one copy of its function.
type Variable struct {
	// Entry is nil if only the abstract function has the variable.
	Entry *dwarf.Entry
	// Origin is the entry that all its copies share.
	Origin  dwarf.Ref
	IsParam bool
	// InBlock means that its scope is a block and not the whole function.
	InBlock bool
	// Static variables are also given to Observer.Global.
	Static bool
	// Scope is a set. It is empty if the variable's block is unknown.
	Scope []dwarf.Range
	// Locations are evaluated, and may be empty. A constant has one, everywhere.
	Locations                                 []dwarf.Location
	ScopeBytes, CoveredBytes, EntryValueBytes uint64
}

// Count adds one file to totals, and returns the observers that it made.
func Count[O Observer](totals *Totals, data *dwarf.Data, newObserver func() O) ([]O, error) {
	code, err := newLiveCode(data)
	if err != nil {
		return nil, err
	}
	var observers []O
	counters, err := walk.Run(data, func() *counter {
		observers = append(observers, newObserver())
		c := &counter{code: code, observer: observers[len(observers)-1], origins: map[dwarf.Ref][]declared{}}
		if observer, wantsReturns := c.observer.(ReturnObserver); wantsReturns {
			c.returnsTo = observer.Return
		}
		return c
	})
	if err != nil {
		return nil, err
	}
	for index := range data.File.Sections {
		if s := &data.File.Sections[index]; s.Kind == objfile.DebugSection {
			counters[0].totals.addSection(s.DWARFName(), s.Size)
		}
	}
	for _, c := range counters {
		totals.merge(&c.totals)
	}
	return observers, nil
}
