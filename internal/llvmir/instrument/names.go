package instrument

import (
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// getStableName returns the name for a value or a block of function. %7 becomes %"7", which LLVM
// treats as a name and therefore never renumbers. A suffix avoids a name that is in use.
func getStableName(function *llvmir.Function, reference string) string {
	if !llvmir.IsNumbered(reference) {
		return reference
	}
	for suffix := ""; ; suffix += "." {
		if name := `%"` + reference[1:] + suffix + `"`; !function.HasLocal(name) {
			return name
		}
	}
}

type renamer struct {
	text  string
	edits []llvmir.Edit
	// function holds the references that are being renamed.
	function *llvmir.Function
}

// rename replaces the numbered reference at offset. It reports whether the text has it there,
// which it does not if the number is implicit.
func (r *renamer) rename(reference string, offset int) (isExplicit bool) {
	if !strings.HasPrefix(r.text[offset:], reference) {
		return false
	}
	r.edits = append(r.edits, llvmir.Edit{Span: llvmir.Span{Start: offset, End: offset + len(reference)}, Text: getStableName(r.function, reference)})
	return true
}

// NameValues prints a module with a name for each unnamed value and block.
func NameValues(module *llvmir.Module) string { return module.Print(nameUnnamedValues(module)) }

func isUnderstood(function *llvmir.Function) bool {
	return function.Body().OpaqueCount == 0 && !function.Global.Header().IsOpaque
}

func nameUnnamedValues(module *llvmir.Module) []llvmir.Edit {
	r := &renamer{text: module.IRText()}
	for _, function := range module.AllFunctions() {
		if !isUnderstood(function) {
			continue
		}
		r.function = function
		for _, parameter := range function.Body().Parameters {
			if llvmir.IsNumbered(parameter.Text) && !r.rename(parameter.Text, parameter.Offset) {
				r.edits = append(r.edits, llvmir.Insert(parameter.Offset, " "+getStableName(r.function, parameter.Text)))
			}
		}
		for _, block := range function.Blocks() {
			r.nameBlock(block)
		}
	}
	r.renameBlockAddresses(module)
	return r.edits
}

func (r *renamer) nameBlock(block *llvmir.Block) {
	if llvmir.IsNumbered(block.Label) {
		label := getStableName(r.function, block.Label)[1:]
		if block.LabelSpan.IsEmpty() {
			label += ": "
		}
		r.edits = append(r.edits, llvmir.Edit{Span: block.LabelSpan, Text: label})
	}
	for _, in := range block.Instructions {
		if llvmir.IsNumbered(in.Result) && !r.rename(in.Result, in.Span.Start) {
			// Replacing the first byte keeps the name after anything else that is inserted here.
			first := llvmir.Span{Start: in.Span.Start, End: in.Span.Start + 1}
			r.edits = append(r.edits, llvmir.Edit{Span: first, Text: getStableName(r.function, in.Result) + " = " + first.Slice(r.text)})
		}
		uses := in.Uses()
		if in.IsRecord() {
			uses = llvmir.Flatten(slices.Concat(in.Record.Values, in.Record.Address))
		}
		for value := range uses {
			if value.Kind == llvmir.LocalValue && llvmir.IsNumbered(value.Text) {
				r.rename(value.Text, value.Offset)
			}
		}
		for _, target := range in.Targets {
			if llvmir.IsNumbered(target.Label) {
				r.rename(target.Label, target.Offset)
			}
		}
	}
}

// renameBlockAddresses handles blockaddress(@function, %7), which can stand anywhere in the module.
func (r *renamer) renameBlockAddresses(module *llvmir.Module) {
	if !strings.Contains(r.text, "blockaddress") {
		return
	}
	var previous llvmir.Token
	for reference := range llvmir.References(r.text) {
		global := module.GlobalByReference(previous.Text)
		isBlockAddress := global != nil && global.HasBody() && strings.HasSuffix(strings.TrimRight(r.text[:previous.Offset], "( "), "blockaddress")
		if isBlockAddress && llvmir.IsNumbered(reference.Text) && isUnderstood(module.Function(global.Name)) {
			r.function = module.Function(global.Name)
			r.rename(reference.Text, reference.Offset)
		}
		previous = reference
	}
}
