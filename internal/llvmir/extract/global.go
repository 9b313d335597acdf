package extract

import (
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

func (b *sliceBuilder) addGlobal(global *llvmir.Global) {
	if b.globals[global] != "" {
		return
	}
	role, owner := b.roles[global], global
	var text string
	switch optimized := b.source.OptimizedBody(global); {
	case !global.IsDefined || global.Kind == llvmir.AliasGlobal && role != 0:
		text = global.Text()
	case global.Kind == llvmir.AliasGlobal:
		text = declareAlias(global)
	case global.Kind == llvmir.VariableGlobal:
		text = b.printVariable(global)
	case role == 0:
		text = declareFunction(global)
	case (role == Borrowed || role == Frozen) && optimized != nil:
		owner, text = optimized, printBorrowedFunction(optimized, role == Frozen)
	case role == Borrowed || role == Frozen:
		text = printBorrowedFunction(global, false)
	case role == Exported || global.IsLocal() && !b.hasAllUsers(global):
		text = printWithoutComdat(global, makeExternal(global))
	default:
		text = printWithoutComdat(global)
	}
	b.globals[global] = b.enqueue(owner.Module(), text)
}

// hasAllUsers reports whether every global that refers to global has a role.
func (b *sliceBuilder) hasAllUsers(global *llvmir.Global) bool {
	users := global.Module().Users(global)
	return global.Module() != b.source.Module || !slices.ContainsFunc(users, func(user *llvmir.Global) bool { return b.roles[user] == 0 })
}

func printWithoutComdat(global *llvmir.Global, edits ...llvmir.Edit) string {
	return llvmir.Print(global.Module().IRText(), global.Span, append(edits, llvmir.Edit{Span: global.Header().ComdatSpan}))
}

// makeExternal removes the linkage. A local symbol becomes dso_local, so that it is still
// addressed directly.
func makeExternal(global *llvmir.Global) llvmir.Edit {
	edit := llvmir.Edit{Span: global.Header().LinkageSpan}
	if global.IsLocal() {
		edit.Text = "dso_local "
	}
	return edit
}

func printBorrowedFunction(function *llvmir.Global, addsOptNone bool) string {
	header := function.Header()
	edits := []llvmir.Edit{{Span: header.LinkageSpan, Text: "available_externally "}}
	if addsOptNone {
		edits = append(edits, llvmir.Insert(header.AttributeGroupOffset, "optnone "))
	}
	return printWithoutComdat(function, edits...)
}

func (b *sliceBuilder) printVariable(variable *llvmir.Global) string {
	header := variable.Header()
	switch {
	case variable.Has("appending") || b.hasAllUsers(variable):
	case strings.Contains(header.InitializerSpan.Slice(variable.Module().IRText()), "blockaddress("):
		// The function that has the block may be only declared.
		return variable.Reference + " = external global " + header.Type.Text
	case variable.IsLocal() && !variable.Has("constant"):
		return printWithoutComdat(variable, makeExternal(variable))
	}
	return printWithoutComdat(variable)
}

func declareFunction(function *llvmir.Global) string {
	header := function.Header()
	signature := llvmir.Span{Start: header.LinkageSpan.Start, End: max(header.LinkageSpan.Start, header.SignatureEnd)}
	return "declare " + llvmir.Print(function.Module().IRText(), signature, []llvmir.Edit{makeExternal(function), {Span: header.ComdatSpan}})
}

// declareAlias declares an alias as a function or a variable of its type, because the slice may
// lack the body of its target.
func declareAlias(alias *llvmir.Global) string {
	valueType := alias.Header().Type
	if valueType.Kind != llvmir.FunctionType {
		return alias.Reference + " = external global " + valueType.Text
	}
	parameters := strings.TrimSpace(strings.TrimPrefix(valueType.Text, valueType.Element.Text))
	return "declare " + valueType.Element.Text + " " + alias.Reference + parameters
}
