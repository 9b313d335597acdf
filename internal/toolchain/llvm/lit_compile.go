package llvm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// litOutputKey is the cache key of the IR or MIR that Compile leaves for the later comparison.
const litOutputKey = "lit output"

// Compile implements toolchain.Compiler. The object is whatever the run writes. Many tests fail
// with some builds or with debug info, so a repeatable failure is an output, and not an error.
func (l *Lit) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	if reason, err := l.Unusable(ctx, unit); err != nil || reason != "" {
		return toolchain.CompileOutputs{}, err
	}
	installed, err := l.getInstallation(ctx, unit)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	execution := &litExecution{runner: l, installed: installed, unit: unit, directory: request.Dir}
	outputs := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "unit.o")}
	var output string
	if request.NoDebug {
		output, err = execution.runWithoutDebugInfo(ctx)
	} else {
		output, outputs.Functions, err = execution.runWithDebugInfo(ctx)
	}
	isRejected := false
	switch {
	case toolchain.Refused(err):
		crash := ReadCrash(ctx, l, unit, toolchain.AsFailure(err))
		isRejected = !hasCrashed(toolchain.AsFailure(err))
		outputs.FailureMessage = strings.TrimSuffix(crash.Outcome+": "+crash.ErrorMessage, ": ")
		outputs.IsRejected = crash.Outcome == OutcomeRejected
		output = crash.Outcome
	case errors.Is(err, lit.ErrInputUnavailable):
		outputs.FailureMessage = "cannot run it: " + err.Error()
	case err != nil:
		return toolchain.CompileOutputs{}, err
	case !request.NoDebug && !unit.Lit.EmitsObject():
		if fingerprint, err := l.Fingerprint(ctx, unit); err == nil {
			l.execContext.Cache.Put(cache.Key(litOutputKey, fingerprint), []byte(output))
		}
	}
	if err := os.WriteFile(outputs.Object, []byte(output), 0o600); err != nil {
		return toolchain.CompileOutputs{}, err
	}
	if unit.Lit.EmitsObject() && (isRejected || outputs.FailureMessage == "" && hasUnknownFormat(outputs.Object)) {
		return l.replaceObjectByMachineIR(ctx, unit, request, outputs)
	}
	return outputs, nil
}

// runUnit executes the run's own command on input.
func (e *litExecution) runUnit(ctx context.Context, input string) (toolResult, error) {
	if e.unit.Lit.EmitsObject() {
		return e.runCommand(ctx, e.unit.Lit.Command, e.requestDWARF(input), "-filetype=obj")
	}
	return e.runCommand(ctx, e.unit.Lit.Command, input)
}

func (e *litExecution) runWithoutDebugInfo(ctx context.Context) (string, error) {
	source, err := e.evaluate(ctx, e.unit.Lit.Input)
	if err != nil {
		return "", err
	}
	result, err := e.runUnit(ctx, source.Text)
	return result.output, err
}

// runWithDebugInfo executes the run on its instrumented input. That takes one process, unless
// LLVM rejects the instrumented text.
func (e *litExecution) runWithDebugInfo(ctx context.Context) (string, *gate.FunctionCounts, error) {
	source, err := e.evaluate(ctx, e.unit.Lit.Input)
	if err != nil {
		return "", nil, err
	}
	if input, err := e.instrumentSource(source); err == nil {
		result, runErr := e.runUnit(ctx, input.text)
		if !isRejection(result, runErr) {
			return result.output, &input.functions, runErr
		}
		// The passes are at fault if the tool can read the input.
		if printed, err := e.printModule(ctx, input.text); !isRejection(printed, err) {
			return result.output, &input.functions, errors.Join(runErr, err)
		}
	}
	input, err := e.instrumentNormalized(ctx, source)
	if err != nil {
		return "", nil, err
	}
	result, err := e.runUnit(ctx, input.text)
	return result.output, &input.functions, err
}

// isRejection reports whether a tool failed repeatably, or discarded the debug info of its input.
func isRejection(result toolResult, err error) bool {
	return toolchain.Refused(err) || result.discardedDebugInfo
}

// IR implements Source. It returns the instrumented input as LLVM prints it, which may be MIR.
func (l *Lit) IR(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error) {
	return cachedIR(ctx, l.execContext, l, unit, func() ([]byte, error) {
		execution, remove, err := l.startExecution(ctx, unit)
		if err != nil {
			return nil, err
		}
		defer remove()
		printed, err := execution.printInstrumentedInput(ctx)
		if errors.Is(err, lit.ErrInputUnavailable) {
			err = toolchain.Unsupported(err.Error())
		}
		return []byte(printed), err
	})
}

// getOutput returns the IR or MIR that the run writes for its instrumented input.
func (l *Lit) getOutput(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error) {
	if unit.Lit.EmitsObject() {
		unit = stopBeforeEmission(unit)
	}
	fingerprint, err := l.Fingerprint(ctx, unit)
	if err != nil {
		return nil, err
	}
	key := cache.Key(litOutputKey, fingerprint)
	if output, found := l.execContext.Cache.Get(key); found {
		return ParseCached(string(output))
	}
	execution, remove, err := l.startExecution(ctx, unit)
	if err != nil {
		return nil, err
	}
	defer remove()
	output, _, err := execution.runWithDebugInfo(ctx)
	if err != nil {
		return nil, err
	}
	l.execContext.Cache.Put(key, []byte(output))
	return ParseCached(output)
}
