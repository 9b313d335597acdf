package toolchain

import (
	"context"

	"github.com/digate/digate/internal/corpus"
)

// Composite is a compiler whose unit is made in several jobs, each of which can be traced alone.
type Composite interface {
	Parts(ctx context.Context, unit corpus.Unit) ([]Part, error)
}

// Part is one of those jobs.
type Part struct {
	// Unit has the same name on both sides.
	Unit     corpus.Unit
	Compiler Compiler
	// PreLink means that its output is IR, which another part goes on with.
	PreLink bool
	// Defines reports whether it has the body of a function.
	Defines func(ctx context.Context, symbol string) bool
}
