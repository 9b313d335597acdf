package coverage

import (
	"slices"

	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

// ChangedSourceFunctions selects the functions whose code or line rows differ, and all
// that are inlined into them. A location dropped elsewhere did not reach the object.
var ChangedSourceFunctions = measure.FunctionFilter{
	Source:     &Measurement,
	SkipReason: "no function has lost a location",
	Select: newSelector(func(base, head *Detail) []string {
		code, lines, _ := Changed(base, head)
		var symbols []string
		for _, symbol := range slices.Concat(code, lines) {
			symbols = append(symbols, symbol)
			symbols = append(symbols, base.Inlined(symbol)...)
			symbols = append(symbols, head.Inlined(symbol)...)
		}
		return sortedSet(symbols)
	}),
}

// ChangedEmittedFunctions selects the emitted functions whose code or debug info differs.
var ChangedEmittedFunctions = measure.FunctionFilter{
	Source:     &Measurement,
	SkipReason: "no function's code or debug info differs",
	Select: newSelector(func(base, head *Detail) []string {
		return slices.Concat(Changed(base, head))
	}),
}

// newSelector adapts a function of two details to FunctionFilter.Select.
func newSelector(selectSymbols func(base, head *Detail) []string) func(base, head snapshot.Measurement) ([]string, bool) {
	return func(base, head snapshot.Measurement) ([]string, bool) {
		before, baseErr := snapshot.DetailOf[Detail](base)
		after, headErr := snapshot.DetailOf[Detail](head)
		if baseErr != nil || headErr != nil {
			return nil, false
		}
		return selectSymbols(before, after), true
	}
}
