package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/proc"
)

// litExecution starts the processes of one run, in a working directory of its own.
type litExecution struct {
	runner    *Lit
	installed *installation
	unit      corpus.Unit
	directory string
	// longestDuration is the wall time of the slowest process so far.
	longestDuration time.Duration
}

// startExecution returns an execution of unit in a new directory, and a function that removes it.
func (l *Lit) startExecution(ctx context.Context, unit corpus.Unit) (*litExecution, func(), error) {
	installed, err := l.getInstallation(ctx, unit)
	if err != nil {
		return nil, nil, err
	}
	directory, remove, err := l.execContext.Scratch.Dir()
	return &litExecution{runner: l, installed: installed, unit: unit, directory: directory}, remove, err
}

// toolResult is what a successful opt or llc wrote.
type toolResult struct {
	output string
	// discardedDebugInfo means that the tool removed the debug info of its input as invalid.
	discardedDebugInfo bool
}

// outputName is the same on both sides, because CodeView records it.
const outputName = "output"

// stableWorkingDirectory hides the scratch path from passes that record it, such as gcov's. LLVM
// takes its working directory from PWD if that names the same directory, as this does on Linux.
const stableWorkingDirectory = "PWD=/proc/self/cwd"

// runTool passes input to opt or llc. A tool that exits with a signal has failed, whatever it wrote.
func (e *litExecution) runTool(ctx context.Context, tool, input string, args []string) (toolResult, error) {
	optimizer := e.installed.optimizer
	if tool == "opt" {
		args = slices.Concat(optimizer.pluginOptions(), args, []string{"-S"})
	} else if llvmir.IsMIR([]byte(input)) && !slices.Contains(args, "-x=mir") {
		args = slices.Concat(args, []string{"-x=mir"})
	}
	outputPath := filepath.Join(e.directory, outputName)
	defer os.Remove(outputPath)
	streams, err := optimizer.Run(ctx, proc.Command{
		Args:   slices.Concat([]string{tool}, args, []string{"-o", outputName}),
		Dir:    e.directory,
		Env:    []string{stableWorkingDirectory},
		Stdin:  []byte(input),
		Limits: proc.Limits{Timeout: getLitTimeout(ctx)},
	})
	e.longestDuration = max(e.longestDuration, streams.Duration)
	if err != nil {
		return toolResult{}, err
	}
	output, err := os.ReadFile(outputPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return toolResult{}, err
	}
	isDiscarded := bytes.Contains(streams.Stderr, []byte("ignoring invalid debug info")) ||
		bytes.Contains(streams.Stderr, []byte("ignoring debug info with an invalid version"))
	return toolResult{numberNodeAddresses(string(output)), isDiscarded}, nil
}

// nodeAddress is how MIR prints a metadata node that the IR module does not reach.
var nodeAddress = regexp.MustCompile(`<0x[0-9a-f]+>`)

// numberNodeAddresses replaces each node address in MIR by its order of first appearance, so that
// the output is the same in every process. It returns any other output unchanged.
func numberNodeAddresses(output string) string {
	if !strings.HasPrefix(output, "--- |") || !strings.Contains(output, "<0x") {
		return output
	}
	numbers := map[string]int{}
	return nodeAddress.ReplaceAllStringFunc(output, func(address string) string {
		if numbers[address] == 0 {
			numbers[address] = len(numbers) + 1
		}
		return fmt.Sprintf("<0x%x>", numbers[address])
	})
}

// runCommand executes a command of the test, with extraArgs after its own.
func (e *litExecution) runCommand(ctx context.Context, command lit.Command, input string, extraArgs ...string) (toolResult, error) {
	if err := e.writeOptionFiles(ctx, command); err != nil {
		return toolResult{}, err
	}
	args := e.runner.prependCompilerOptions(e.installed, command.Tool, command.ExpandArgs(e.unit.LitPaths()))
	return e.runTool(ctx, command.Tool, input, slices.Concat(args, extraArgs))
}

// evaluate computes content, with no debug info added.
func (e *litExecution) evaluate(ctx context.Context, content lit.Content) (lit.Source, error) {
	runTool := func(command lit.Command, input string) (string, error) {
		result, err := e.runCommand(ctx, command, input)
		return result.output, err
	}
	return lit.Evaluator{Paths: e.unit.LitPaths(), RunTool: runTool}.Evaluate(content)
}

// writeOptionFiles creates the temporary files that command reads, and the directories of those that it writes.
func (e *litExecution) writeOptionFiles(ctx context.Context, command lit.Command) error {
	for _, path := range command.ListTemporaryPaths() {
		if !filepath.IsLocal(path) {
			return fmt.Errorf("%w: %s is outside the test's temporary directory", lit.ErrInputUnavailable, path)
		}
		if err := os.MkdirAll(filepath.Join(e.directory, filepath.Dir(path)), 0o700); err != nil {
			return wrapFileError(err)
		}
	}
	for _, file := range command.Files {
		source, err := e.evaluate(ctx, file.Content)
		if err != nil {
			return err
		}
		path := filepath.Join(e.directory, e.unit.LitPaths().Expand(file.Path))
		if err := os.WriteFile(path, []byte(source.Text), 0o600); err != nil {
			return wrapFileError(err)
		}
	}
	return nil
}

// wrapFileError blames the test for an error such as a file name that is too long.
func wrapFileError(err error) error {
	if proc.MachineFault(err) {
		return err
	}
	return fmt.Errorf("%w: a temporary file cannot be created", lit.ErrInputUnavailable)
}
