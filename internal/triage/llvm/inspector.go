package llvm

import (
	"context"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
)

// Inspector lists the states of one unit after every pass of one compiler, for an audit.
type Inspector struct{ pair *compilerPair }

// State is a module after a pass that changed it. The first state of a list is the input, which
// has no pass.
type State struct {
	Pass      string
	GetModule func() (*llvmir.Module, error)
}

// NewInspector adds synthetic debug info to IR that has none.
func NewInspector(ctx context.Context, execContext toolchain.ExecContext, driver toolchain.Compiler, unit corpus.Unit) (Inspector, error) {
	comparison := triage.Comparison{Exec: execContext, Unit: unit, Base: driver, Head: driver, HasOneCompiler: true}
	pair := openCompilerPair(ctx, comparison, llvm.OpenInstrumented)
	return Inspector{pair}, pair.openErr
}

// GetInput returns the unit's IR.
func (i Inspector) GetInput() (*llvmir.Module, error) { return i.pair.head.getInput() }

// ListMiddleEndStates lists the states of a function, in an extract that has what it inlines.
func (i Inspector) ListMiddleEndStates(ctx context.Context, function string) ([]State, error) {
	input, err := i.getExtract(function)
	if err != nil {
		return nil, err
	}
	ir := instrument.NameValues(input)
	dumps, err := i.pair.head.States(ctx, ir, function)
	states := []State{{GetModule: parseLazily(ir)}}
	for _, dump := range dumps {
		states = append(states, State{dump.Pass, parseLazily(dump.Text)})
	}
	return states, err
}

func (i Inspector) getExtract(function string) (*llvmir.Module, error) {
	// The functions of a test are written for each other, so a test is used whole if that is cheap.
	const maxWholeTestSize = 2000
	if input, err := i.GetInput(); err != nil || i.pair.comparison.Unit.Lit != nil && sumSizes(input.Globals) <= maxWholeTestSize {
		return input, err
	}
	ir, err := i.pair.head.extractWithLikelyInlined(function)
	if err != nil {
		return nil, err
	}
	return llvmir.Parse(ir)
}

func parseLazily(ir string) func() (*llvmir.Module, error) {
	return sync.OnceValues(func() (*llvmir.Module, error) { return llvmir.Parse(ir) })
}

// ListBackEndStates lists the module's states after the back end's main passes. Each also stands
// for the minor passes before it, because every state costs a run of the back end.
func (i Inspector) ListBackEndStates(ctx context.Context) ([]State, error) {
	head := i.pair.head
	optimized, err := head.getOptimized()
	if err != nil {
		return nil, err
	}
	trace, err := head.traceBackEnd(ctx, optimized.IRText())
	if err != nil {
		return nil, err
	}
	states := []State{{GetModule: head.getOptimized}}
	for index, stop := range trace.stops {
		if stop.IsMain() {
			states = append(states, State{stop.Name, func() (*llvmir.Module, error) { return trace.readState(ctx, index+1) }})
		}
	}
	return states, nil
}

// FindFaultySalvageOperations maps each DWARF operation with which the compiler's salvaging gives
// wrong values to an instruction that shows it.
func (i Inspector) FindFaultySalvageOperations(ctx context.Context, test measure.Test) (map[string]string, error) {
	return i.pair.head.findFaultySalvageOperations(ctx, test)
}

// NewReproducer returns the reproducer of a fault that pass makes on input.
func (i Inspector) NewReproducer(input *llvmir.Module, pass string) triage.Reproducer {
	return &reproducer{compilerPair: i.pair, ir: input.IRText(), pass: pass}
}
