package llvm

import (
	"context"
	"os"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
	"github.com/digate/digate/internal/toolchain"
)

// OpenInstrumented is Open, with synthetic debug info for an IR file that has none. The lines are
// those of the file, unless it is bitcode or digate cannot read it as written.
func OpenInstrumented(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit) (*llvmir.Module, *Optimizer, error) {
	module, o, err := Open(ctx, compiler, unit)
	if err != nil || module.HasDebugInfo() || unit.Lit != nil || unit.Language() != corpus.IR {
		return module, o, err
	}
	source, err := os.ReadFile(unit.Path())
	if err != nil {
		return nil, nil, err
	}
	options := instrument.Options{FileName: unit.Source, LLVMMajor: o.Major}
	module, err = o.MemoizeModule(func() (string, error) {
		result, err := instrument.AddDebugInfo(string(source), options)
		if err == nil && len(result.Skipped) == 0 && len(result.Functions) == len(module.AllFunctions()) {
			if output, err := o.Tool(ctx, "opt", []byte(result.Text), "-S"); !toolchain.Refused(err) {
				return string(output.Stdout), err
			}
		}
		if result, err = instrument.AddDebugInfo(module.IRText(), options); err != nil {
			return "", err
		}
		output, err := o.Tool(ctx, "opt", []byte(result.Text), "-S")
		return string(output.Stdout), err
	}, "instrumented", unit.Source, string(source))
	return module, o, err
}

// Instrument replaces the debug info of printed IR by synthetic debug info, ready for pass to run
// on it. The passes that LLVM runs before every loop pass come first, so that their losses are
// not charged to pass.
func (o *Optimizer) Instrument(ctx context.Context, module *llvmir.Module, pass Pass) (*llvmir.Module, error) {
	if pass.Scope == LoopScope {
		var err error
		module, err = o.MemoizeModule(func() (string, error) {
			output, err := o.opt(ctx, []byte(module.IRText()), sequence(implicitPasses), append(slices.Clone(fresh), "-S")...)
			return string(output.Stdout), err
		}, "canonical loops", module.IRText())
		if err != nil {
			return nil, err
		}
	}
	result, err := instrument.ReplaceDebugInfo(module, instrument.Options{LLVMMajor: o.Major})
	if err != nil {
		return nil, err
	}
	return llvmir.Parse(result.Text)
}
