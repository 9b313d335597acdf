package executed

import (
	"slices"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/dwarf"
)

// observer builds a truth from one run.
type observer struct {
	*truth
	sampler
	stops   []*debugger.Stop
	globals *globals
	// slots are the cells of the variables in scope at each stop.
	slots map[*debugger.Stop][]slot
	// previous is the last visit in each frame.
	previous map[uint64]visit
	// retired are the stops that are no longer visited, thinned their bodies, and unpainted
	// the bodies whose entry is one.
	retired            []*debugger.Stop
	thinned, unpainted map[*debugger.Body]bool
	readings           []debugger.Reading
}

type slot struct {
	*debugger.Variable
	here, ever []values
}

type visit struct {
	stop     *debugger.Stop
	readings []debugger.Reading
}

func newObserver(program *debugger.Program) *observer {
	o := &observer{
		truth:   &truth{Reached: map[line]bool{}, Entered: map[string]bool{}, Cells: map[cell][]values{}, Fields: map[variable][]dwarf.Field{}},
		sampler: sampler{most: 300, budget: 20000, visits: map[*debugger.Stop]int{}}, globals: watchGlobals(program),
		slots: map[*debugger.Stop][]slot{}, previous: map[uint64]visit{}, thinned: map[*debugger.Body]bool{}, unpainted: map[*debugger.Body]bool{},
	}
	for _, stop := range program.Stops {
		if (stop.Line > 0 || stop.Address == stop.Body.Entry) && !stop.InLibrary {
			o.stops = append(o.stops, stop)
			o.Reached[lineOf(stop, stop.Scope)], o.Entered[stop.Scope.Symbol] = false, false
		}
	}
	return o
}

func (o *observer) slotsAt(stop *debugger.Stop) []slot {
	if _, known := o.slots[stop]; !known {
		o.slots[stop] = nil
		for _, v := range stop.Scope.InScope() {
			o.slots[stop] = append(o.slots[stop], slot{v, o.cell(v, lineOf(stop, stop.Scope)), o.cell(v, line{})})
		}
	}
	return o.slots[stop]
}

func (o *observer) visit(halt *debugger.Halt) bool {
	stop, frame := halt.Stop, halt.CallFrame()
	if o.visits[stop] == 0 {
		o.Reached[lineOf(stop, stop.Scope)] = true
		for scope := stop.Scope; scope != nil; scope = scope.Parent {
			o.Entered[scope.Symbol] = true
		}
	}
	if len(o.retired) == 0 {
		o.globals.read(halt, func(v *debugger.Variable, readings []debugger.Reading) { record(v, o.cell(v, line{}), readings) })
	}
	switch {
	case stop.Address == stop.Body.Entry:
		halt.PaintStack(paint)
		delete(o.previous, frame)
	case !stop.InPrologue():
		o.afterPrevious(halt, o.previous[frame])
		readings := o.previous[frame].readings[:0]
		for _, s := range o.slotsAt(stop) {
			start := len(readings)
			readings = halt.ReadWithoutAddresses(readings, s.Variable)
			record(s.Variable, s.here, readings[start:])
			record(s.Variable, s.ever, readings[start:])
			if o.unpainted[stop.Body] {
				doubt(s.here)
			}
		}
		o.previous[frame] = visit{stop, readings}
	}
	again := o.again(stop)
	if !again {
		o.retired, o.thinned[stop.Body] = append(o.retired, stop), true
		o.unpainted[stop.Body] = o.unpainted[stop.Body] || stop.Address == stop.Body.Entry
	}
	return again
}

// afterPrevious adds what the frame's last line left in its variables. If stops may have been
// missed since, one that has changed could have been anything.
func (o *observer) afterPrevious(halt *debugger.Halt, last visit) {
	if last.stop == nil || last.stop.Body != halt.Body {
		return
	}
	for _, s := range o.slots[last.stop] {
		o.readings = halt.ReadWithoutAddresses(o.readings[:0], s.Variable)
		record(s.Variable, s.here, o.readings)
		record(s.Variable, s.ever, o.readings)
		size := min(len(o.readings), len(last.readings))
		if o.thinned[halt.Body] && !slices.Equal(o.readings, last.readings[:size]) {
			doubt(s.here)
		}
		last.readings = last.readings[size:]
	}
}

func record(v *debugger.Variable, fields []values, readings []debugger.Reading) {
	if len(readings) == 0 {
		doubt(fields)
	}
	for i, reading := range readings {
		fields[i].add(v.Fields[i], reading)
	}
}

// finish doubts what sampling has left incomplete.
func (o *observer) finish() *truth {
	for _, stop := range o.retired {
		for _, s := range o.slotsAt(stop) {
			doubt(s.here)
			doubt(s.ever)
		}
	}
	o.Sampled = len(o.retired) > 0
	return o.truth
}

// globals follows a program's first globals from stop to stop.
type globals struct {
	variables []*debugger.Variable
	last      [][]debugger.Reading
	readings  []debugger.Reading
}

func watchGlobals(program *debugger.Program) *globals {
	const mostFields = 128
	g, fields := &globals{}, 0
	for _, v := range program.Globals {
		if fields += len(v.Fields); fields <= mostFields {
			g.variables, g.last = append(g.variables, v), append(g.last, nil)
		}
	}
	return g
}

// read reports each global that has changed.
func (g *globals) read(halt *debugger.Halt, changed func(*debugger.Variable, []debugger.Reading)) {
	for i, v := range g.variables {
		if g.readings = halt.ReadWithoutAddresses(g.readings[:0], v); !slices.Equal(g.readings, g.last[i]) {
			g.last[i] = append(g.last[i][:0], g.readings...)
			changed(v, g.readings)
		}
	}
}
