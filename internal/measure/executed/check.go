package executed

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
)

// checker compares one run of an optimised program with the truth.
type checker struct {
	*truth
	sampler
	globals *globals
	detail  *wrong.Detail
	// checked has, by host, whether each variable that was seen there was compared.
	checked map[string]map[measure.Variable]bool
	claimed map[cell]bool
	// comparedLines has the lines at which each variable was compared.
	comparedLines map[variable]map[int]bool
	// shown has what each variable showed at any stop, and doubts the wrong values.
	shown  map[variable][]values
	doubts []mismatch
	// entering is the body whose prologue is under way.
	entering *debugger.Body
	readings []debugger.Reading
}

// mismatch is the field and the value that a claim is about.
type mismatch struct {
	claim, field int
	cell
	bits       uint64
	inMemory   bool
	unreadable bool
}

func (t *truth) check(ctx context.Context, job measure.Job, path string) (*wrong.Detail, error) {
	program, err := load(job, path)
	if err != nil {
		return nil, err
	}
	c := &checker{truth: t, sampler: sampler{most: 32, budget: 10000, visits: map[*debugger.Stop]int{}}, globals: watchGlobals(program),
		detail: &wrong.Detail{Hosts: map[string]wrong.Host{}}, checked: map[string]map[measure.Variable]bool{}, claimed: map[cell]bool{},
		comparedLines: map[variable]map[int]bool{}, shown: map[variable][]values{}}
	stops := slices.DeleteFunc(slices.Clone(program.Stops), func(s *debugger.Stop) bool {
		return s.Address != s.Body.Entry && s.Address != s.Body.PrologueEnd && (!s.Statement || s.Line == 0 || s.InPrologue() || s.InLibrary)
	})
	for _, stop := range stops {
		c.checked[stop.Body.Symbol] = map[measure.Variable]bool{}
	}
	behaviour, err := run(ctx, job, path, 0, program, stops, c.visit)
	if err == nil && behaviour != t.Behaviour {
		err = debugger.Misbehaviour("gives another result")
	}
	if err != nil {
		return nil, fmt.Errorf("%w when optimised", err)
	}
	return c.finish(), nil
}

func (c *checker) visit(halt *debugger.Halt) bool {
	stop, sideEffect := halt.Stop, false
	if !c.Sampled || stop.Address == stop.Body.Entry || c.entering != nil {
		c.globals.read(halt, func(v *debugger.Variable, readings []debugger.Reading) {
			if sideEffect = true; !c.Sampled {
				c.compare(stop, v, line{}, readings)
			}
		})
	}
	if body := stop.Body; stop.Address == body.PrologueEnd && stop.Address != body.Entry && (body.CallsInPrologue() || sideEffect && c.entering == body) {
		c.claimLine(stop, line{Symbol: body.Symbol, Number: body.Line}, "prologue_end comes after a side effect, so a breakpoint on the function stops too late")
	}
	if c.entering = nil; stop.Address == stop.Body.Entry {
		c.entering = stop.Body
	}
	if scope := c.scopeOf(stop); scope != nil && stop.Statement && !stop.InPrologue() && !stop.InLibrary {
		c.checkStop(halt, scope)
	}
	return c.again(stop)
}

// scopeOf is the innermost scope whose function has the stop's line at -O0; nil if there is none.
func (c *checker) scopeOf(stop *debugger.Stop) *debugger.Scope {
	for scope := stop.Scope; scope != nil && stop.Line > 0; scope = scope.Function().Parent {
		if _, hasCode := c.Reached[lineOf(stop, scope)]; hasCode {
			return scope
		}
	}
	return nil
}

func (c *checker) checkStop(halt *debugger.Halt, scope *debugger.Scope) {
	stop, at := halt.Stop, lineOf(halt.Stop, scope)
	switch function := scope.Function(); {
	case function.CallLine > 0 && !c.Entered[function.Symbol]:
		c.claimLine(stop, at, fmt.Sprintf("a debugger stops in an inlined frame of %s, which is never called", objfile.Demangle(function.Symbol)))
	case !c.Reached[at]:
		c.claimLine(stop, at, fmt.Sprintf("a debugger stops on line %d, which never runs", at.Number))
	case stop.Line != function.Line || stop.Body.PrologueEnd != 0 || stop.Address != stop.Body.Entry:
		for _, v := range scope.InScope() {
			// In a loop, a local's old value is still in its slot at -O0 before it is declared.
			if v.Parameter || v.Line < at.Number {
				c.readings = halt.Read(c.readings[:0], v)
				c.compare(stop, v, at, c.readings)
			}
		}
	}
}

func (c *checker) claimLine(stop *debugger.Stop, at line, message string) {
	if key := (cell{At: at}); !c.claimed[key] {
		c.claimed[key] = true
		c.detail.Claims = append(c.detail.Claims, wrong.Claim{Variable: measure.Variable{Symbol: at.Symbol}, File: stop.File, At: at.Number, Host: stop.Body.Symbol, Message: message})
	}
}

func (c *checker) compare(stop *debugger.Stop, v *debugger.Variable, at line, readings []debugger.Reading) {
	key, checked := cell{variableOf(v), at}, c.checked[stop.Body.Symbol]
	right := c.Cells[key]
	if len(readings) == 0 || len(right) != len(readings) {
		return
	}
	if len(c.shown[key.Of]) != len(readings) {
		c.shown[key.Of] = make([]values, len(readings))
	}
	for i, reading := range readings {
		if !reading.Available && !reading.Unreadable {
			continue
		}
		f, bits := v.Fields[i], settle(v.Fields[i], reading.Bits)
		if reading.Available {
			c.shown[key.Of][i].add(f, reading)
		}
		compared := !right[i].Anything && len(right[i].Set) > 0
		checked[key.Of.Variable] = checked[key.Of.Variable] || compared
		if !compared || c.claimed[key] {
			continue
		}
		if reading.Available && right[i].has(f, bits) {
			c.addComparedLine(key)
			continue
		}
		witness := finding.Counterexample{ExpectedValue: right[i].describe(f), ActualValue: format(f, bits)}
		if reading.Unreadable {
			witness.ActualValue = "a memory error"
		}
		c.claimed[key] = true
		c.doubts = append(c.doubts, mismatch{claim: len(c.detail.Claims), field: i, cell: key, bits: bits, inMemory: reading.InMemory, unreadable: reading.Unreadable})
		c.detail.Claims = append(c.detail.Claims, wrong.Claim{Variable: key.Of.Variable, File: stop.File, Line: v.Line, At: at.Number, Host: stop.Body.Symbol,
			Message: wrong.ValueMessage(v.Name+f.Path, witness), Witness: witness})
	}
}

func (c *checker) addComparedLine(key cell) {
	if c.comparedLines[key.Of] == nil {
		c.comparedLines[key.Of] = map[int]bool{}
	}
	c.comparedLines[key.Of][key.At.Number] = true
}

func (c *checker) finish() *wrong.Detail {
	for _, m := range c.doubts {
		delete(c.comparedLines[m.Of], m.At.Number)
	}
	for _, m := range c.doubts {
		claim := &c.detail.Claims[m.claim]
		claim.Witness.Stale, claim.Witness.OutOfStep = c.classify(m)
		claim.CorrectLines = slices.Sorted(maps.Keys(c.comparedLines[m.Of]))
	}
	for symbol, variables := range c.checked {
		var host wrong.Host
		for v, compared := range variables {
			if compared {
				host.Checked = append(host.Checked, v)
			} else {
				host.Unchecked++
			}
		}
		slices.SortFunc(host.Checked, measure.Variable.Compare)
		c.detail.Hosts[symbol] = host
	}
	return c.detail
}

// classify says whether the variable has a wrong value at another time, and whether it may be
// only early or late. Memory shows what the code has stored so far, which may be nothing yet.
func (c *checker) classify(m mismatch) (stale, outOfStep bool) {
	if m.At == (line{}) {
		return false, !m.unreadable
	}
	f, ever, shown := c.Fields[m.Of][m.field], c.Cells[cell{Of: m.Of}][m.field], c.shown[m.Of]
	stale = !m.unreadable && (ever.has(f, m.bits) || ever.Partial)
	for right := range c.Cells[m.cell][m.field].Set {
		outOfStep = outOfStep || (stale || m.inMemory) && m.field < len(shown) && shown[m.field].has(f, right)
	}
	return stale, outOfStep
}
