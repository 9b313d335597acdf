package llvm

import (
	"context"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// compiler is one side's LLVM for a unit. It caches its results, because suspects in one function
// need the same ones.
type compiler struct {
	*llvm.Optimizer
	cache *cache.Cache
	// getInput returns the unit's IR before optimisation, and getOptimized returns it afterwards.
	getInput, getOptimized func() (*llvmir.Module, error)
	pipelineTraces         parallel.Once[*pipelineTrace]
	backEndTraces          parallel.Once[*backEndTrace]
}

// moduleOpener returns a unit's IR.
type moduleOpener func(context.Context, toolchain.Compiler, corpus.Unit) (*llvmir.Module, *llvm.Optimizer, error)

func openCompiler(ctx context.Context, execContext toolchain.ExecContext, driver toolchain.Compiler, unit corpus.Unit, open moduleOpener) (*compiler, error) {
	optimizer, err := llvm.OptimizerOf(ctx, driver, unit)
	if err != nil {
		return nil, err
	}
	c := &compiler{Optimizer: optimizer, cache: execContext.Cache}
	c.getInput = sync.OnceValues(func() (*llvmir.Module, error) {
		module, _, err := open(ctx, driver, unit)
		return module, err
	})
	c.getOptimized = sync.OnceValues(func() (*llvmir.Module, error) { return llvm.OptimizedFrom(ctx, driver, unit, c.getInput) })
	return c, nil
}

// runPipeline runs passes that are given as for opt's -passes.
func (c *compiler) runPipeline(ctx context.Context, input *llvmir.Module, pipeline string) (*llvmir.Module, error) {
	return c.MemoizeModule(func() (string, error) { return c.RunPipeline(ctx, input.IRText(), pipeline) }, "run", pipeline, input.IRText())
}

// RunPass implements replay.Runner.
func (c *compiler) RunPass(ctx context.Context, input *llvmir.Module, pass llvm.Pass) (*llvmir.Module, error) {
	return c.runPipeline(ctx, input, pass.Alone())
}
