package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A comparison looks at each variable of a copy at each of its stops. It may
// take this many steps, and this many more for each variable.
const (
	maxPairs      = 1 << 32
	pairsPerPlace = 1024
)

// Validate checks everything that a comparison relies on.
func (d *Detail) Validate() error {
	if d.Version < 1 || d.Version > detailVersion {
		return fmt.Errorf("coverage detail has version %d, and this digate reads up to %d", d.Version, detailVersion)
	}
	files := uint32(len(d.Files))
	for index := range d.Functions {
		f := &d.Functions[index]
		if f.File >= files || slices.ContainsFunc(f.Variables, func(v Variable) bool { return v.File >= files }) {
			return fmt.Errorf("function %q: a file is out of range", f.Symbol)
		}
		if !slices.IsSortedFunc(f.Variables, compareVariables) {
			return fmt.Errorf("function %q: the variables are out of order", f.Symbol)
		}
	}
	for _, g := range d.Globals {
		if g.File >= files {
			return fmt.Errorf("global %q: the file is out of range", g.Name)
		}
	}
	for index := range d.Bodies {
		if err := d.validateBody(&d.Bodies[index]); err != nil {
			return fmt.Errorf("body %q: %w", d.Bodies[index].Symbol, err)
		}
	}
	return d.checkWork()
}

func (d *Detail) validateBody(b *Body) error {
	validStops := func(stops Stops) bool {
		return slices.IsSortedFunc(stops, func(x, y Stop) int { return cmp.Compare(x.Offset, y.Offset) }) &&
			!slices.ContainsFunc(stops, func(s Stop) bool { return s.Offset >= b.Size || int(s.File) >= len(d.Files) })
	}
	errStops := errors.New("stops are out of order or out of range")
	errSpans := errors.New("spans are empty, out of order or out of range")
	if !validStops(b.PrologueStops) {
		return errStops
	}
	itself := func(s Span) Span { return s }
	for index := range b.Copies {
		c := &b.Copies[index]
		switch {
		case int(c.Function) >= len(d.Functions):
			return fmt.Errorf("function %d is out of range", c.Function)
		case !validStops(c.Stops):
			return errStops
		case !disjoint(c.Spans, itself, b.Size):
			return errSpans
		}
		for _, p := range c.Places {
			if int(p.Variable) >= len(d.Functions[c.Function].Variables) {
				return fmt.Errorf("variable %d is out of range", p.Variable)
			}
			if !disjoint(p.Block, itself, b.Size) || !disjoint(p.Extents, func(e Extent) Span { return e.Span }, b.Size) {
				return errSpans
			}
		}
	}
	return nil
}

func disjoint[T any](items []T, spanOf func(T) Span, size uint32) bool {
	var end uint32
	for _, item := range items {
		s := spanOf(item)
		if s.Low < end || s.Low >= s.High {
			return false
		}
		end = s.High
	}
	return end <= size
}

func (d *Detail) checkWork() error {
	allowed := int64(maxPairs)
	for index := range d.Bodies {
		b := &d.Bodies[index]
		for _, c := range b.Copies {
			if allowed -= int64(len(c.Places)) * int64(len(c.Stops)-pairsPerPlace); allowed < 0 {
				return fmt.Errorf("function %q has %d variables and %d stops, which is over the limit", b.Symbol, len(c.Places), len(c.Stops))
			}
		}
	}
	return nil
}
