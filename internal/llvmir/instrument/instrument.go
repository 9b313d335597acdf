// Package instrument adds synthetic debug info to IR and MIR that has none.
//
// Every instruction gets the line and column at which it stands in its file, and every argument
// and result gets a variable that is named after it. Unnamed values and blocks are given their
// number as a name, so that they can be recognised after any number of passes.
//
// Unlike LLVM's debugify, this works on the text and starts no process. It also describes
// arguments, scalable vectors, and functions whose definition may be replaced at link time.
package instrument

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
)

// Options describe the input and the LLVM that will read the result.
type Options struct {
	// FileName is the name that the debug info gives the source file. The default is input.ll.
	FileName string
	// FirstLine is the line of that file at which the text starts. 0 means 1.
	FirstLine int
	// LLVMMajor selects debug records for 19 and later, and intrinsic calls for earlier versions.
	LLVMMajor int
	IsMIR     bool
}

// Result is an instrumented module. Each function definition is in Functions or in Skipped.
type Result struct {
	Text string
	// Functions have debug info in Text, either their own or synthetic.
	Functions []string
	Skipped   []SkippedFunction
}

// SkippedFunction is a function that has no debug info in the result.
type SkippedFunction struct{ Name, Reason string }

const (
	reasonNotUnderstood = "digate's parser does not understand one of its instructions"
	reasonMixed         = "it has no debug info, and the test uses it together with functions that have their own"
)

// AddDebugInfo instruments the functions of a module that have no debug info. Debug info that
// LLVM would discard, for want of a compile unit or a valid version flag, is replaced.
func AddDebugInfo(text string, options Options) (Result, error) {
	options.FileName, options.FirstLine = cmp.Or(options.FileName, "input.ll"), max(options.FirstLine, 1)
	if options.IsMIR {
		return instrumentMIR(text, options)
	}
	module, err := llvmir.ParseSource(text)
	if err != nil {
		return Result{}, err
	}
	if !hasValidDebugInfo(module) && hasAnyDebugInfo(module) {
		if module, err = llvmir.ParseSource(extract.StripDebugInfo(module)); err != nil {
			return Result{}, err
		}
	}
	return instrumentIR(module, options), nil
}

// ReplaceDebugInfo is AddDebugInfo after removing any debug info that the module has.
func ReplaceDebugInfo(module *llvmir.Module, options Options) (Result, error) {
	return AddDebugInfo(extract.StripDebugInfo(module), options)
}

func instrumentIR(module *llvmir.Module, options Options) (result Result) {
	builder := newIRBuilder(module, options, "\n")
	var instrumented llvmir.View
	for _, function := range module.AllFunctions() {
		if function.HasSubprogram() || len(function.Sources()) > 0 {
			result.Functions = append(result.Functions, function.Name)
		} else if reason := findSkipReason(function); reason != "" {
			result.Skipped = append(result.Skipped, SkippedFunction{function.Name, reason})
		} else {
			result.Functions, instrumented = append(result.Functions, function.Name), append(instrumented, function)
		}
	}
	if len(instrumented) == 0 {
		result.Text = NameValues(module)
		return result
	}
	// Names go first: a label that is inserted at the start of a function precedes its records.
	builder.edits = nameUnnamedValues(module)
	for _, function := range instrumented {
		builder.instrumentFunction(function)
	}
	result.Text = builder.print()
	return result
}

func findSkipReason(function *llvmir.Function) string {
	module := function.Module
	if !isUnderstood(function) {
		return reasonNotUnderstood
	}
	if !module.HasDebugInfo() {
		return ""
	}
	// Such a test may be about the function's lack of debug info, as with the nodebug attribute.
	neighbours := slices.Clone(module.Users(function.Global))
	for _, use := range module.Uses(function.Global) {
		neighbours = append(neighbours, use.Global)
	}
	hasSubprogram := func(global *llvmir.Global) bool { return global.HasBody() && global.Header().Attachment("!dbg") != "" }
	if slices.ContainsFunc(neighbours, hasSubprogram) {
		return reasonMixed
	}
	return ""
}

const (
	versionFlagName  = `!"Debug Info Version"`
	debugInfoVersion = 3
)

// findVersionFlag returns the reference of the module flag that gives the version of the debug
// info format, and that version. The reference is empty if there is no such flag.
func findVersionFlag(module *llvmir.Module) (reference string, version int) {
	for _, flag := range module.Node(module.NamedMetadata("!llvm.module.flags").Text).Elements() {
		if operands := module.Node(flag).Elements(); len(operands) == 3 && operands[1] == versionFlagName {
			value, _ := module.ParseTypedValue(operands[2])
			version, _ = strconv.Atoi(value.Text)
			return flag, version
		}
	}
	return "", 0
}

func hasValidDebugInfo(module *llvmir.Module) bool {
	_, version := findVersionFlag(module)
	return module.HasDebugInfo() && version == debugInfoVersion
}

func hasAnyDebugInfo(module *llvmir.Module) bool {
	for reference := range llvmir.References(module.IRText()) {
		isDebugReference := reference.Text == "!dbg" || reference.Text == "!llvm.dbg.cu" || reference.Text == "!DILocation" ||
			reference.Text == "@llvm.dbg.value" || reference.Text == "@llvm.dbg.declare"
		if isDebugReference {
			return true
		}
	}
	return false
}
