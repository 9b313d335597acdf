// Package callsites checks that the same code still describes its calls. A debugger needs those
// to show a parameter by its entry value, and to find the frames that tail calls have left.
package callsites

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/textutil/phrase"
)

// RuleLost is the rule of this measurement's findings.
const RuleLost = "call-site-lost"

// Measurement is the description of calls.
var Measurement = measure.Measurement{
	Name: "callsites",
	Rules: []gate.Rule{{Name: RuleLost, Title: "call site lost", Basis: gate.ByFacts, Level: finding.Fail,
		Remedy: "Keep the call's entry: use moveAdditionalCallInfo where a call is replaced, and describeLoadedValue for what loads an argument."}},
	Requires: measure.CompiledObject,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewObjectCollector(read),
	Compare:  measure.NewComparator(compare),
}

// Detail has the emitted functions that have debug info, by symbol.
type Detail struct {
	Callers map[string]Caller `json:"callers,omitempty"`
}

// Caller is an emitted function.
type Caller struct {
	// Code digests its machine code. It is 0 if that is not known, or several functions have the symbol.
	Code uint64 `json:"code,string"`
	// Calls are by the callee's symbol, which is empty for an indirect call.
	Calls map[string]Calls `json:"calls,omitempty"`
}

// Calls counts the entries for the calls of one callee, and their parameters that have a value.
type Calls struct {
	Sites      int `json:"sites"`
	Parameters int `json:"parameters,omitempty"`
}

type named struct {
	Caller
	symbol string
}

func read(path string) (*Detail, error) {
	shares, err := measure.EachUnitOf(path, func(file *objfile.File) (func(*dwarf.Unit) ([]named, error), error) {
		code, err := file.Code()
		return func(unit *dwarf.Unit) ([]named, error) { return readUnit(unit, code) }, err
	})
	detail := &Detail{Callers: map[string]Caller{}}
	for _, caller := range slices.Concat(shares...) {
		if known, repeated := detail.Callers[caller.symbol]; repeated && known.Code != caller.Code {
			caller.Caller = Caller{}
		}
		detail.Callers[caller.symbol] = caller.Caller
	}
	return detail, err
}

func readUnit(unit *dwarf.Unit, code *objfile.Code) (callers []named, err error) {
	var e dwarf.Entry
	var callee string
	callees := map[uint64]string{}
	for c := unit.Cursor(); err == nil; {
		c.SkipTypeLeaves()
		switch shape := c.Next(); {
		case shape == nil:
			return callers, c.Err()
		case shape.Tag == 0:
		case shape.Tag == dwarf.TagSubprogram && (shape.Has(dwarf.AttrLowPC) || shape.Has(dwarf.AttrRanges)):
			var caller named
			c.Read(&e)
			caller, err = callerOf(&e, code)
			callers = append(callers, caller)
		case shape.Tag == dwarf.TagSubprogram || shape.Tag == dwarf.TagSubroutineType:
			c.SkipTree(&e)
		case len(callers) == 0:
			c.Skip()
		case shape.Tag == dwarf.TagCallSite || shape.Tag == dwarf.TagGNUCallSite:
			c.Read(&e)
			key := e.Number(dwarf.AttrCallOrigin) | e.Number(dwarf.AttrAbstractOrigin)
			if _, known := callees[key]; !known {
				callees[key], err = e.Callee()
			}
			callee = callees[key]
			callers[len(callers)-1].count(callee, 1, 0)
		case shape.Has(dwarf.AttrCallValue):
			c.Skip()
			callers[len(callers)-1].count(callee, 0, 1)
		default:
			c.Skip()
		}
	}
	return nil, err
}

func (c *Caller) count(callee string, sites, parameters int) {
	if c.Calls == nil {
		c.Calls = map[string]Calls{}
	}
	c.Calls[callee] = Calls{c.Calls[callee].Sites + sites, c.Calls[callee].Parameters + parameters}
}

func callerOf(e *dwarf.Entry, code *objfile.Code) (caller named, err error) {
	var declared dwarf.Declaration
	ranges, err := e.AppendRanges(nil)
	for _, r := range ranges {
		digest, known := code.Digest(r.Low, r.High-r.Low)
		if caller.Code += digest; !known {
			caller.Code = 0
			break
		}
	}
	err = cmp.Or(err, e.Declare(&declared))
	caller.symbol = strings.Clone(declared.Symbol())
	return caller, err
}

func compare(base, head *Detail) (difference measure.Difference) {
	for _, symbol := range slices.Sorted(maps.Keys(head.Callers)) {
		was, now := base.Callers[symbol], head.Callers[symbol]
		// One side may name a callee that the other does not, so the totals decide.
		if before, after := was.total(), now.total(); was.Code == 0 || was.Code != now.Code || after.Sites >= before.Sites && after.Parameters >= before.Parameters {
			continue
		}
		for _, callee := range slices.Sorted(maps.Keys(was.Calls)) {
			had, has := was.Calls[callee], now.Calls[callee]
			f := finding.Finding{Rule: RuleLost, Symbol: symbol, Function: objfile.Demangle(symbol), Hosts: []string{symbol}, Subject: callee, SameCode: true}
			what := cmp.Or(objfile.Demangle(callee), "a function pointer")
			switch {
			case has.Sites < had.Sites:
				f.Lost, f.Had = had.Sites-has.Sites, had.Sites
				f.Message = fmt.Sprintf("it has no entry for %d of its %s of %s", f.Lost, phrase.Count(f.Had, "call"), what)
			case has.Parameters < had.Parameters:
				f.Lost, f.Had = had.Parameters-has.Parameters, had.Parameters
				f.Message = fmt.Sprintf("it has no value for %d of the %s that it passes to %s", f.Lost, phrase.Count(f.Had, "argument"), what)
			default:
				continue
			}
			difference.Findings = append(difference.Findings, f)
		}
	}
	return difference
}

func (c Caller) total() (sum Calls) {
	for _, calls := range c.Calls {
		sum = Calls{sum.Sites + calls.Sites, sum.Parameters + calls.Parameters}
	}
	return sum
}
