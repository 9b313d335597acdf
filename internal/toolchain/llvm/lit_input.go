package llvm

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
)

// instrumentedInput is the input of a run, with debug info.
type instrumentedInput struct {
	text      string
	functions gate.FunctionCounts
}

// derivedFileName is the source file in synthetic debug info whose lines are not the test's.
const derivedFileName = "<stdin>"

// instrumentSource adds debug info to source, without starting a process.
func (e *litExecution) instrumentSource(source lit.Source) (instrumentedInput, error) {
	options := instrument.Options{
		FileName: filepath.Base(e.unit.Source), FirstLine: source.FirstLine,
		LLVMMajor: e.installed.optimizer.Major, IsMIR: llvmir.IsMIR([]byte(source.Text)),
	}
	if source.FirstLine == 0 {
		options.FileName = derivedFileName
	}
	result, err := instrument.AddDebugInfo(source.Text, options)
	if err != nil {
		return instrumentedInput{}, err
	}
	input := instrumentedInput{text: result.Text, functions: gate.FunctionCounts{Compared: len(result.Functions)}}
	for _, function := range result.Skipped {
		input.functions.AddNotCompared(function.Reason, 1)
	}
	return input, nil
}

// instrumentNormalized adds debug info to source as LLVM prints it. It is the fallback for text
// that instrumentSource does not turn into valid input.
func (e *litExecution) instrumentNormalized(ctx context.Context, source lit.Source) (instrumentedInput, error) {
	var normalized toolResult
	var err error
	if llvmir.IsMIR([]byte(source.Text)) {
		normalized, err = e.runCommand(ctx, e.unit.Lit.WithMachinePass("mir-debugify"), source.Text)
	} else {
		normalized, err = e.printModule(ctx, source.Text)
	}
	if err != nil {
		return instrumentedInput{}, err
	}
	if input, err := e.instrumentSource(lit.Source{Text: normalized.output}); err == nil {
		return input, nil
	}
	input := instrumentedInput{text: normalized.output}
	input.functions.AddNotCompared("digate cannot parse its module", max(1, strings.Count(input.text, "\ndefine ")))
	return input, nil
}

// printModule returns text in the layout of LLVM's printer, after the verifier has accepted it.
func (e *litExecution) printModule(ctx context.Context, text string) (toolResult, error) {
	if llvmir.IsMIR([]byte(text)) {
		return e.runCommand(ctx, e.unit.Lit.WithMachinePass("none"), text)
	}
	return e.runTool(ctx, "opt", text, e.unit.Lit.TargetOptions())
}

// printInstrumentedInput prints the input that runWithDebugInfo selects.
func (e *litExecution) printInstrumentedInput(ctx context.Context) (string, error) {
	source, err := e.evaluate(ctx, e.unit.Lit.Input)
	if err != nil {
		return "", err
	}
	if input, err := e.instrumentSource(source); err == nil {
		if printed, err := e.printModule(ctx, e.requestDWARF(input.text)); !isRejection(printed, err) {
			return printed.output, err
		}
	}
	input, err := e.instrumentNormalized(ctx, source)
	if err != nil {
		return "", err
	}
	printed, err := e.printModule(ctx, e.requestDWARF(input.text))
	return printed.output, err
}

var codeViewFlag = regexp.MustCompile(`(?m)^([ \t]*)!\d+ = !\{ ?i32 \d+, !"CodeView", i32 1 ?\}`)

// requestDWARF makes a module that asks for CodeView alone ask for DWARF too, if the run writes an
// object. LLVM then emits both formats, and digate compares the DWARF.
func (e *litExecution) requestDWARF(text string) string {
	if !e.unit.Lit.EmitsObject() || !strings.Contains(text, `!"CodeView"`) || strings.Contains(text, `!"Dwarf Version"`) {
		return text
	}
	match := codeViewFlag.FindStringSubmatchIndex(text)
	if match == nil {
		return text
	}
	// LLVM concatenates named metadata that is defined twice. MIR needs the indentation.
	const unusedNode = "!2000000000"
	newline := "\n" + text[match[2]:match[3]]
	flag := newline + "!llvm.module.flags = !{" + unusedNode + "}" + newline + unusedNode + ` = !{i32 2, !"Dwarf Version", i32 4}`
	return text[:match[1]] + flag + text[match[1]:]
}
