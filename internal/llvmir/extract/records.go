package extract

import "github.com/digate/digate/internal/llvmir"

// FilterRecords prints a module with only the debug records that isKept selects.
func FilterRecords(module *llvmir.Module, isKept func(*llvmir.DebugRecord) bool) string {
	var edits []llvmir.Edit
	for in := range module.AllFunctions().Instructions() {
		if in.IsRecord() && !isKept(in.Record) {
			edits = append(edits, llvmir.Edit{Span: module.ExtendToLine(in.Span)})
		}
	}
	return module.Print(edits)
}

func redirectRecords(function *llvmir.Function, from, to string) (edits []llvmir.Edit) {
	for in := range function.Instructions() {
		if !in.IsRecord() {
			continue
		}
		for _, value := range in.Record.Values {
			if value.Text == from {
				edits = append(edits, llvmir.Edit{Span: llvmir.Span{Start: value.Offset, End: value.Offset + len(from)}, Text: to})
			}
		}
	}
	return edits
}

// RedirectRecords prints a module in which the records that named the value from name the value to.
func RedirectRecords(module *llvmir.Module, from, to string) string {
	var edits []llvmir.Edit
	for _, function := range module.AllFunctions() {
		edits = append(edits, redirectRecords(function, from, to)...)
	}
	return module.Print(edits)
}

// MoveRecordsToUnusedCopy prints a module in which the records of a value name an unused copy of
// its instruction. Deleting the copy shows what salvaging makes of the records.
func MoveRecordsToUnusedCopy(module *llvmir.Module, value string) string {
	const copyName = "%unused.copy"
	var edits []llvmir.Edit
	for _, function := range module.AllFunctions() {
		if definition := function.Definition(value); definition != nil {
			operation := llvmir.Span{Start: definition.OperationSpan.Start, End: definition.Span.End}.Slice(module.IRText())
			edits = append(edits, llvmir.Insert(definition.Span.Start, copyName+" = "+operation+"\n  "))
			edits = append(edits, redirectRecords(function, value, copyName)...)
		}
	}
	return module.Print(edits)
}
