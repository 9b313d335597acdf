package llvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
)

// Lit executes the runs of lit tests with one compiler's opt and llc, in a scratch directory. It
// adds synthetic debug info to inputs that have none.
type Lit struct {
	toolchain.Compiler
	execContext   toolchain.ExecContext
	installations parallel.Once[*installation]
	// traceDirectories has, by fingerprint, the directory that holds the files that a run's options name.
	traceDirectories parallel.Once[string]
}

// installation is the state that all runs share.
type installation struct {
	// optimizer has the options of the compiler's own command.
	optimizer *Optimizer
	features  []string
	directory string
}

// NewLit returns a Lit that uses the LLVM tools of compiler.
func NewLit(execContext toolchain.ExecContext, compiler toolchain.Compiler) *Lit {
	return &Lit{Compiler: compiler, execContext: execContext}
}

func (l *Lit) getInstallation(ctx context.Context, unit corpus.Unit) (*installation, error) {
	return l.installations.Do("", func() (*installation, error) {
		directory, _, err := l.execContext.Scratch.Dir()
		if err != nil {
			return nil, err
		}
		// Clang prints the options of its command only for a file that exists.
		emptyUnit := corpus.Unit{Dir: unit.Dir, Source: filepath.Join(directory, "empty.ll")}
		if err := os.WriteFile(emptyUnit.Source, nil, 0o600); err != nil {
			return nil, err
		}
		optimizer, err := OptimizerOf(ctx, l.Compiler, emptyUnit)
		if err == nil {
			err = optimizer.Has("opt")
		}
		if err != nil {
			return nil, fmt.Errorf("lit tests need LLVM's opt: %v", err) //nolint:errorlint // ErrUnsupported would not stop the comparison.
		}
		// Without llc no target is known, and the tests that require one are counted as not measured.
		version, _ := optimizer.Tool(ctx, "llc", nil, "--version")
		return &installation{optimizer, lit.ListFeatures(string(version.Stdout), l.Identity().Target), directory}, nil
	})
}

// Unusable returns why this LLVM cannot measure the run, or an empty string if it can.
func (l *Lit) Unusable(ctx context.Context, unit corpus.Unit) (string, error) {
	installed, err := l.getInstallation(ctx, unit)
	if err != nil {
		return "", err
	}
	reason := unit.Lit.CheckFeatures(installed.features)
	if reason == "" && unit.Lit.Tool == "llc" && installed.optimizer.Has("llc") != nil {
		reason = lit.MissingLLC
	}
	return string(reason), nil
}

// Fingerprint implements toolchain.Compiler.
func (l *Lit) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	installed, err := l.getInstallation(ctx, unit)
	if err != nil {
		return "", err
	}
	run := unit.Lit
	settings := fmt.Sprint(filepath.Base(unit.Source), run.Unusable, run.Conditions, run.AsInBase)
	if run.Unusable != "" {
		return cache.Digest(installed.optimizer.Digest, settings), nil
	}
	// The digester is not used for the test, since it would retain an entry for each of many thousands.
	testDigest, testErr := cache.FileDigest(run.Path)
	filesDigest, filesErr := l.execContext.DigestWords(installed.directory, run.ListSourceFiles(unit.LitPaths()))
	return cache.Digest(installed.optimizer.Digest, settings, run.Key(), testDigest, filesDigest), errors.Join(testErr, filesErr)
}

// CommandLine implements toolchain.Compiler.
func (*Lit) CommandLine(unit corpus.Unit) []string {
	return append([]string{unit.Lit.Tool}, unit.Lit.ExpandArgs(getDisplayPaths(unit))...)
}

// Optimizer implements Source. For a run of llc, its middle end does nothing.
func (l *Lit) Optimizer(ctx context.Context, unit corpus.Unit) (*Optimizer, error) {
	installed, err := l.getInstallation(ctx, unit)
	if err != nil {
		return nil, err
	}
	shared := installed.optimizer
	command := lit.Command{Tool: unit.Lit.Tool, Args: unit.Lit.ExpandArgs(unit.LitPaths())}
	optimizer := &Optimizer{
		Major: shared.Major, execContext: l.execContext, version: shared.version, bin: shared.bin, process: shared.process,
		plugins: shared.plugins, libraries: shared.libraries, program: shared.program,
		options: command.Args, onlyLowers: command.Tool == "llc",
	}
	if !optimizer.onlyLowers {
		optimizer.passes, optimizer.options = command.Pipeline()
	}
	optimizer.options = l.prependCompilerOptions(installed, command.Tool, optimizer.options)
	if optimizer.scratchDir, err = l.getTraceDirectory(ctx, installed, unit); err != nil {
		return nil, err
	}
	optionsDigest, err := l.execContext.DigestWords(optimizer.scratchDir, command.Args)
	optimizer.Digest = cache.Digest(shared.Digest, command.Tool, optionsDigest)
	return optimizer, err
}

// getTraceDirectory returns a working directory in which the run's options are valid until the
// scratch space is removed.
func (l *Lit) getTraceDirectory(ctx context.Context, installed *installation, unit corpus.Unit) (string, error) {
	if len(unit.Lit.ListTemporaryPaths()) == 0 {
		return installed.directory, nil
	}
	fingerprint, err := l.Fingerprint(ctx, unit)
	if err != nil {
		return "", err
	}
	return l.traceDirectories.Do(fingerprint, func() (string, error) {
		directory, _, err := l.execContext.Scratch.Dir()
		if err != nil {
			return "", err
		}
		execution := litExecution{runner: l, installed: installed, unit: unit, directory: directory}
		return directory, execution.writeOptionFiles(ctx, unit.Lit.Command)
	})
}

// prependCompilerOptions adds the options of the compiler's own command to args. A command that
// names opt may have options that llc rejects, and conversely.
func (l *Lit) prependCompilerOptions(installed *installation, tool string, args []string) []string {
	if tools, isTools := l.Compiler.(*Tools); isTools && tools.named != tool {
		return args
	}
	return slices.Concat(installed.optimizer.options, args)
}
