package coverage

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/sys/parallel"
)

// stopKey identifies a stop of a function on both sides of a comparison. The
// low half is the line. The high half is 0 for the function's own file, and
// otherwise stands for the file's base name, since the folders of a compiler's
// own headers differ from one compiler to the next.
type stopKey uint64

func (k stopKey) line() int { return int(uint32(k)) }

// index is a Detail with the means to find each function's copies.
type index struct {
	*Detail
	copies [][]hostedCopy
	// fileKeys holds a hash of each file's base name.
	fileKeys []uint32
}

type hostedCopy struct {
	*Copy
	body *Body
}

func newIndex(d *Detail) *index {
	x := &index{Detail: d, copies: make([][]hostedCopy, len(d.Functions)), fileKeys: make([]uint32, len(d.Files))}
	for file, path := range d.Files {
		x.fileKeys[file] = uint32(xxh3.HashString(baseName(path))) | 1
	}
	counts, total := make([]int, len(d.Functions)), 0
	for b := range d.Bodies {
		for c := range d.Bodies[b].Copies {
			counts[d.Bodies[b].Copies[c].Function]++
			total++
		}
	}
	space := make([]hostedCopy, total)
	for function, count := range counts {
		x.copies[function], space = space[:0:count], space[count:]
	}
	for b := range d.Bodies {
		for c := range d.Bodies[b].Copies {
			hosted := hostedCopy{&d.Bodies[b].Copies[c], &d.Bodies[b]}
			x.copies[hosted.Function] = append(x.copies[hosted.Function], hosted)
		}
	}
	return x
}

func (x *index) key(function uint32, stop Stop) stopKey {
	if file := x.fileKeys[stop.File]; file != x.fileKeys[x.Functions[function].File] {
		return stopKey(file)<<32 | stopKey(stop.Line)
	}
	return stopKey(stop.Line)
}

// pool gathers all copies of one function, and grades one variable at a time
// at each of its stops. It is reused from one function to the next.
type pool struct {
	// keys are the function's stops, sorted.
	keys []stopKey
	// numbers holds the index in keys of each stop of each copy in turn.
	numbers []uint32
	// places holds the places of each variable.
	places [][]pooledPlace

	// grades holds the variable's best grade at each stop. Graded lists those
	// that are not unavailable, and scoped those that inScope marks.
	grades         []Grade
	inScope        []bool
	graded, scoped []uint32
}

type pooledPlace struct {
	*Place
	copy *Copy
	// firstNumber is where its copy's stops start in pool.numbers.
	firstNumber int
}

func (p *pool) load(x *index, function uint32) {
	p.reset()
	copies := x.copies[function]
	p.keys, p.numbers = p.keys[:0], p.numbers[:0]
	for _, c := range copies {
		for _, stop := range c.Stops {
			p.keys = append(p.keys, x.key(function, stop))
		}
	}
	slices.Sort(p.keys)
	p.keys = slices.Compact(p.keys)
	for len(p.grades) < len(p.keys) {
		p.grades, p.inScope = append(p.grades, unavailable), append(p.inScope, false)
	}
	for variable := range x.Functions[function].Variables {
		if variable == len(p.places) {
			p.places = append(p.places, nil)
		}
		p.places[variable] = p.places[variable][:0]
	}
	for _, c := range copies {
		for at := range c.Places {
			place := &c.Places[at]
			p.places[place.Variable] = append(p.places[place.Variable], pooledPlace{place, c.Copy, len(p.numbers)})
		}
		for _, stop := range c.Stops {
			number, _ := slices.BinarySearch(p.keys, x.key(function, stop))
			p.numbers = append(p.numbers, uint32(number))
		}
	}
}

func (p *pool) reset() {
	for _, stop := range p.graded {
		p.grades[stop] = unavailable
	}
	for _, stop := range p.scoped {
		p.inScope[stop] = false
	}
	p.graded, p.scoped = p.graded[:0], p.scoped[:0]
}

// grade fills grades for a variable. One that the function lacks is -1.
func (p *pool) grade(variable int) {
	if p.reset(); variable < 0 {
		return
	}
	for _, place := range p.places[variable] {
		stops, numbers, at := place.copy.Stops, p.numbers[place.firstNumber:], 0
		for _, e := range place.Extents {
			if at < len(stops) && stops[at].Offset < e.Low {
				at += stops[at:].from(e.Low)
			}
			for ; at < len(stops) && stops[at].Offset < e.High; at++ {
				stop := numbers[at]
				if p.grades[stop] == unavailable && e.Grade != unavailable {
					p.graded = append(p.graded, stop)
				}
				p.grades[stop] = min(p.grades[stop], e.Grade)
			}
		}
	}
}

// countInScope counts the stops in the scope of the variable just graded.
func (p *pool) countInScope(variable int) int {
	for _, place := range p.places[variable] {
		stops := place.copy.Stops
		for _, s := range place.scope(place.copy) {
			for at := stops.from(s.Low); at < len(stops) && stops[at].Offset < s.High; at++ {
				if stop := p.numbers[place.firstNumber+at]; !p.inScope[stop] {
					p.inScope[stop], p.scoped = true, append(p.scoped, stop)
				}
			}
		}
	}
	return len(p.scoped)
}

// countStops counts the pairs of a variable and a stop in its scope, and those
// in which the variable is available.
func (d *Detail) countStops() (pairs, available int) {
	type worker struct {
		pool
		pairs, available int
	}
	const batch = 64
	x, batches := newIndex(d), (len(d.Functions)+batch-1)/batch
	workers := make([]*worker, parallel.Workers(batches))
	for index := range workers {
		workers[index] = &worker{}
	}
	_ = parallel.For(batches, func(index, first int) error { // No task fails.
		w := workers[index]
		for function := first * batch; function < min((first+1)*batch, len(d.Functions)); function++ {
			w.load(x, uint32(function))
			for variable, v := range d.Functions[function].Variables {
				w.grade(variable)
				if w.available += len(w.graded); v.InBlock {
					w.pairs += w.countInScope(variable)
				} else {
					w.pairs += len(w.keys)
				}
			}
		}
		return nil
	})
	for _, w := range workers {
		pairs, available = pairs+w.pairs, available+w.available
	}
	return pairs, available
}
