package objfile

import (
	"github.com/ianlancetaylor/demangle"
)

// Demangle gives a C++ or Rust symbol as the source spells it, with its
// parameters, and any other name as it is.
func Demangle(symbol string) string {
	// A short symbol can stand for a name of exponential length.
	const maxSymbol, log2MaxLength = 16 << 10, 12
	if len(symbol) > maxSymbol {
		return symbol
	}
	return demangle.Filter(symbol, demangle.MaxLength(log2MaxLength))
}
