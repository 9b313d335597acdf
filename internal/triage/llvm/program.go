package llvm

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/search"
)

// programRunner builds and runs variants of one compiler's program, each at most once.
type programRunner struct {
	job   measure.Job
	watch measure.Watcher
	runs  parallel.Once[programRun]
}

// programRun is what the debugger found in one variant of the program.
type programRun struct {
	findings []finding.Finding
	// compilerLog is what the compiler printed while it built the variant.
	compilerLog string
}

func (r programRun) shows(expected *finding.Finding) bool {
	return slices.ContainsFunc(r.findings, func(actual finding.Finding) bool {
		return actual.Key() == expected.Key() && (expected.Counterexample.OutOfStep || !actual.Counterexample.OutOfStep)
	})
}

// getProgramRunner returns the runner for driver. sideName is "base" or "head".
func (e *examination) getProgramRunner(ctx context.Context, sideName string, driver toolchain.Compiler) (*programRunner, error) {
	return e.programRunners.Do(sideName, func() (*programRunner, error) {
		job := measure.Job{Exec: e.comparison.Exec, Unit: e.comparison.Unit, Compiler: driver}
		watch, err := e.suspect.Test.Watch(ctx, job)
		return &programRunner{job: job, watch: watch}, err
	})
}

// runVariant links and runs the variant named key, whose link request prepare completes.
func (p *programRunner) runVariant(ctx context.Context, key string, prepare func(*toolchain.LinkRequest) error) (programRun, error) {
	return p.runs.Do(key, func() (programRun, error) {
		directory, remove, err := p.job.Exec.Scratch.Dir()
		if err != nil {
			return programRun{}, err
		}
		defer remove()
		request := toolchain.LinkRequest{Dir: directory}
		if err := prepare(&request); err != nil {
			return programRun{}, err
		}
		program, err := p.job.Compiler.(toolchain.Linker).Link(ctx, p.job.Unit, request) //nolint:forcetypeassert // The finding came from running this compiler's program.
		if err != nil {
			return programRun{}, err
		}
		findings, err := p.watch(ctx, program.Path)
		return programRun{findings, program.Log}, err
	})
}

// noPassLimit makes -opt-bisect-limit run and list every pass.
const noPassLimit = -1

func (p *programRunner) runWithPassLimit(ctx context.Context, passLimit int) (programRun, error) {
	return p.runVariant(ctx, strconv.Itoa(passLimit), func(request *toolchain.LinkRequest) error {
		request.Options = []string{llvm.LimitOption(passLimit)}
		return nil
	})
}

// runLowered runs what lower, which backEndName identifies, makes of module.
func (p *programRunner) runLowered(ctx context.Context, module *llvmir.Module, backEndName string, lower func(ctx context.Context, ir, object string) error) (programRun, error) {
	return p.runVariant(ctx, cache.Digest(backEndName, module.IRText()), func(request *toolchain.LinkRequest) error {
		request.Object = filepath.Join(request.Dir, "lowered.o")
		return lower(ctx, module.IRText(), request.Object)
	})
}

// findRequiredSteps returns the shortest prefix of the optional passes with which the program
// shows a finding. It is empty if the finding needs no optional pass.
func (p *programRunner) findRequiredSteps(ctx context.Context, expected *finding.Finding) ([]llvm.LimitedStep, error) {
	fullRun, err := p.runWithPassLimit(ctx, noPassLimit)
	if err != nil {
		return nil, err
	}
	if !fullRun.shows(expected) {
		return nil, triage.IncompleteError("it does not show when the program is built again")
	}
	// Without an optimizer, the steps keep the names that the compiler printed.
	optimizer, _ := llvm.OptimizerOf(ctx, p.job.Compiler, p.job.Unit)
	steps := llvm.LimitedSteps(ctx, optimizer, fullRun.compilerLog)
	stepCount, err := search.FindFirst(len(steps)+1, func(passLimit int) (bool, error) {
		run, err := p.runWithPassLimit(ctx, passLimit)
		return run.shows(expected), err
	})
	return steps[:stepCount], err
}
