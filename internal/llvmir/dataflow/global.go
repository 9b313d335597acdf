package dataflow

import (
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/textutil/phrase"
)

// GlobalVariable is how a module describes a global or static variable.
type GlobalVariable struct {
	module *llvmir.Module
	// expressions are the references of its DIGlobalVariableExpression nodes.
	expressions []string
	// Storage lists the globals that hold it.
	Storage []*llvmir.Global
}

// FindGlobalVariable looks a variable up by its name and line.
func FindGlobalVariable(module *llvmir.Module, id llvmir.VariableID) GlobalVariable {
	found := GlobalVariable{module: module}
	for entity := range module.NumberedNodes() {
		if node := module.Node(entity.Text); node.Class == "DIGlobalVariableExpression" {
			if variable := module.Node(node.Field("var")); variable.StringField("name") == id.Name && variable.IntField("line") == id.Line {
				found.expressions = append(found.expressions, entity.Name)
			}
		}
	}
	slices.Sort(found.expressions)
	describesVariable := func(attachment llvmir.Attachment) bool { return slices.Contains(found.expressions, attachment.Node) }
	for _, global := range module.Globals {
		if global.Kind == llvmir.VariableGlobal && slices.ContainsFunc(global.Header().Attachments, describesVariable) {
			found.Storage = append(found.Storage, global)
		}
	}
	return found
}

// HasValue reports whether the variable has storage or a constant value.
func (g GlobalVariable) HasValue() bool {
	for _, reference := range g.expressions {
		for _, operation := range g.module.Expression(g.module.Node(reference).Field("expr")).Operations {
			if operation.Name == "constu" || operation.Name == "consts" {
				return true
			}
		}
	}
	return len(g.Storage) > 0
}

// Excerpt lists the variable's storage and its description.
func (g GlobalVariable) Excerpt() string {
	const maxLineLength = 200
	var text strings.Builder
	for _, global := range g.Storage {
		text.WriteString(phrase.Shorten(global.Text(), maxLineLength) + "\n")
	}
	for _, reference := range g.expressions {
		text.WriteString(reference + " = " + g.module.Node(reference).Text + "\n")
	}
	return text.String()
}
