package walk

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/sys/parallel"
)

// Part identifies a piece of work.
type Part struct {
	// Index is the unit's place in Data.Units.
	Index int
	// Unit is that unit for Lines, and its split half, if any, for Begin.
	Unit *dwarf.Unit
	// Whole means that no other part has any of the unit.
	Whole bool
}

// minPart is the smallest share of a unit that is worth a task.
const minPart = 64 << 10

// task is the line table of a unit, or some of its entries, or both.
type task struct {
	index int
	unit  *dwarf.Unit
	lines bool
	// start finds the first entry. It is nil if the task has none.
	start func() (dwarf.Ref, error)
	end   uint32
	// unfinished counts the unit's tasks.
	unfinished *atomic.Int32
}

// Run traverses data with one visitor for each processor, and returns them.
// Which of them gets which part varies, so results must not depend on it.
func Run[V Visitor](data *dwarf.Data, newVisitor func() V) ([]V, error) {
	tasks := plan(data, runtime.GOMAXPROCS(0))
	visitors := make([]V, parallel.Workers(len(tasks)))
	walkers := make([]*walker, len(visitors))
	for index := range visitors {
		visitors[index] = newVisitor()
		walkers[index] = &walker{visitor: visitors[index]}
	}
	return visitors, parallel.For(len(tasks), func(worker, index int) error { return tasks[index].run(walkers[worker]) })
}

func (t *task) run(w *walker) error {
	if t.lines {
		if err := w.visitor.Lines(Part{t.index, t.unit, t.start != nil}); err != nil {
			return err
		}
	}
	if t.start != nil {
		start, err := t.start()
		if err != nil {
			return err
		}
		if err := w.visitor.Begin(Part{t.index, start.Unit, t.lines}); err != nil {
			return err
		}
		if err := w.walk(start, t.end); err != nil {
			return err
		}
		if err := w.visitor.End(); err != nil {
			return err
		}
		if start.Unit != t.unit {
			start.Unit.Release()
		}
	}
	if t.unfinished.Add(-1) == 0 {
		t.unit.Release()
	}
	return nil
}

// plan makes a task of each unit, and several of one that would otherwise keep
// a single processor busy after the rest have finished.
func plan(data *dwarf.Data, processors int) []task {
	total := 0
	for _, u := range data.Units {
		total += u.Size()
	}
	share := max(minPart, total/(2*processors)+1)
	tasks := make([]task, 0, len(data.Units))
	unfinished := make([]atomic.Int32, len(data.Units))
	for index, u := range data.Units {
		first, next := len(tasks), task{index: index, unit: u, unfinished: &unfinished[index], end: math.MaxUint32}
		next.start = func() (dwarf.Ref, error) {
			split, err := u.Split()
			if err != nil {
				return dwarf.Ref{}, err
			}
			return split.Root.Self(), nil
		}
		if next.lines = processors == 1 || u.Size() <= share; !next.lines {
			tasks = append(tasks, task{index: index, unit: u, unfinished: next.unfinished, lines: true})
			next.start = sync.OnceValues(next.start)
			for end := share; end < u.Size(); end += share {
				part := next
				part.end = uint32(end)
				tasks = append(tasks, part)
				next.start = sync.OnceValues(part.boundary)
			}
		}
		tasks = append(tasks, next)
		unfinished[index].Store(int32(len(tasks) - first))
	}
	return tasks
}

// boundary finds where the task's walk stops, by skipping what it would read.
func (t *task) boundary() (dwarf.Ref, error) {
	start, err := t.start()
	if err != nil {
		return dwarf.Ref{}, err
	}
	var scratch dwarf.Entry
	c := start.Cursor()
	for c.Offset() < t.end {
		shape := c.Next()
		if shape == nil {
			break
		}
		if isContainer(shape.Tag) {
			c.Skip()
		} else {
			c.SkipTree(&scratch)
		}
	}
	return dwarf.Ref{Unit: start.Unit, Offset: c.Offset()}, c.Err()
}
