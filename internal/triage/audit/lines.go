package audit

import (
	"cmp"
	"context"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/sys/parallel"
	tracing "github.com/digate/digate/internal/triage/llvm"
)

// Line is a source line at which a variable is in scope.
type Line struct {
	llvmir.VariableID
	Number int
}

// chargeLines follows some functions, or all, through their states. A line that still has code
// and no longer has a variable is charged to the pass, unless a later one gives it back.
func chargeLines(ctx context.Context, lost map[Line]string, states []tracing.State, functions []string) error {
	type copyOf struct {
		function string
		llvmir.VariableID
	}
	had, charged := map[copyOf]dataflow.LineAvailability{}, map[copyOf]map[int]string{}
	var order []copyOf
	type read struct {
		pass   string
		module *llvmir.Module
	}
	// A state of the back end takes a process, so the next ones are made meanwhile.
	const ahead = 2
	err := parallel.InOrder(ctx, ahead, parallel.Each(states), func(_ context.Context, state tracing.State) (read, error) {
		module, err := state.GetModule()
		return read{state.Pass, module}, err
	}, func(state read) error {
		module := state.module
		if functions == nil {
			functions = module.AllFunctions().Names()
		}
		for _, function := range functions {
			for _, id := range module.View(function).Variables() {
				if key := (copyOf{function, id}); charged[key] == nil {
					charged[key], order = map[int]string{}, append(order, key)
				}
			}
		}
		for key, passes := range charged {
			has := dataflow.ComputeAvailability(module.Function(key.function), key.VariableID)
			for number, available := range has {
				if available.Bits > 0 {
					delete(passes, number)
				} else if had[key][number].Bits > 0 && number > key.Line {
					passes[number] = state.pass
				}
			}
			had[key] = has
		}
		return nil
	})
	for _, key := range order {
		for number, pass := range charged[key] {
			line := Line{key.VariableID, number}
			lost[line] = cmp.Or(lost[line], pass)
		}
	}
	return err
}
