package extract

import (
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// StripDebugInfo prints a module without its debug info. Every remaining instruction stays on its
// line. opt could do the same, but it takes longer to parse the debug info than all the rest.
func StripDebugInfo(module *llvmir.Module) string {
	var edits []llvmir.Edit
	remove := func(span llvmir.Span) {
		span = module.ExtendToLine(span)
		edits = append(edits, llvmir.Edit{Span: span, Text: strings.Repeat("\n", strings.Count(span.Slice(module.IRText()), "\n"))})
	}
	removeAttachments := func(attachments []llvmir.Attachment) {
		for _, attachment := range attachments {
			if attachment.Name == "!dbg" || module.Node(attachment.Node).IsDebugInfo() {
				remove(attachment.Span)
			}
		}
	}
	for _, global := range module.Globals {
		removeAttachments(global.Header().Attachments)
	}
	for _, function := range module.AllFunctions() {
		if function.IsMachine {
			continue
		}
		for _, marker := range function.Body().Markers {
			remove(marker.Span)
		}
		for in := range function.Instructions() {
			if in.IsRecord() {
				remove(in.Span)
			} else {
				removeAttachments(in.Attachments)
			}
		}
	}
	for _, entity := range slices.AppendSeq(slices.Clone(module.NamedNodes), module.NumberedNodes()) {
		node := module.Node(entity.Text)
		if node.IsDebugInfo() || entity.Name == "!llvm.dbg.cu" || entity.Name == "!llvm.debugify" {
			remove(entity.Span)
			continue
		}
		// A loop identifier, for example, lists locations among its operands.
		text := node.RemoveFields(func(field llvmir.Field) bool { return module.Node(field.Value).IsDebugInfo() })
		if text != node.Text && !llvmir.IsNumbered(entity.Text) {
			edits = append(edits, llvmir.Edit{Span: entity.Span, Text: entity.Name + " = " + text})
		}
	}
	return module.Print(edits)
}

// StripDebugInfoText is StripDebugInfo for IR that has not been parsed yet.
func StripDebugInfoText(ir string) (string, error) {
	module, err := llvmir.ParseSource(ir)
	if err != nil {
		return "", err
	}
	return StripDebugInfo(module), nil
}
