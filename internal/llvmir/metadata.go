package llvmir

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Node is a metadata node. Its fields are parsed on demand, because a large module has hundreds
// of thousands of nodes and few are read.
type Node struct {
	// Class is a name such as DILocation. It is empty for a tuple and for an undefined node.
	Class string
	// Text is the node as written, such as !DILocation(line: 3, scope: !7).
	Text string
}

// Field is a field of a specialised node, or an element of a tuple.
type Field struct {
	// Name is empty for an element, and Value is the text of the value.
	Name, Value string
	// Span is the range of the field in Node.Text, including the comma before it.
	Span Span
}

func newNode(text string) Node {
	l := lexer{text: text}
	token := l.readToken()
	if token.Text == "distinct" {
		token = l.readToken()
	}
	if token.Kind != MetadataToken {
		return Node{Text: text}
	}
	return Node{Class: token.Text[1:], Text: text}
}

// Node resolves an operand, which is a reference such as !7 or an inline node.
func (m *Module) Node(operand string) Node {
	if !IsNumbered(operand) {
		return newNode(operand)
	}
	id, _ := strconv.Atoi(operand[1:])
	return newNode(m.nodes[id].Text)
}

// IsDebugInfo reports whether the node is of one of the DI classes.
func (n Node) IsDebugInfo() bool { return strings.HasPrefix(n.Class, "DI") }

// Fields yields the fields or elements of the node in order.
func (n Node) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		p := parser{lexer: lexer{text: n.Text}}
		p.seek(0)
		p.accept("distinct")
		p.advance()
		if !p.accept("(") && !p.accept("{") {
			return
		}
		for !p.isAtEnd() && p.token.bracketDepthChange() >= 0 {
			var field Field
			start := p.token.Offset
			p.accept(",")
			if p.token.Kind == LabelToken {
				field.Name = p.advance().Text
			}
			field.Value = p.skipListItem()
			field.Span = p.spanFrom(start)
			if !yield(field) {
				return
			}
		}
	}
}

// Field returns the text of a field's value, or "" if the node lacks the field.
func (n Node) Field(name string) string {
	for field := range n.Fields() {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

// StringField returns the decoded value of a string field.
func (n Node) StringField(name string) string { return Unquote(n.Field(name)) }

// IntField returns the value of an integer field. LLVM omits a field whose value is 0.
func (n Node) IntField(name string) int { return parseInt(n.Field(name)) }

func parseInt(text string) int {
	if text == "" {
		return 0
	}
	value, _ := strconv.Atoi(text)
	return value
}

// WithoutFields returns the text of the node without the fields that have one of names.
func (n Node) WithoutFields(names ...string) string {
	return n.RemoveFields(func(field Field) bool { return slices.Contains(names, field.Name) })
}

// RemoveFields returns the text of the node without the fields or elements that isRemoved selects.
func (n Node) RemoveFields(isRemoved func(Field) bool) string {
	var edits []Edit
	hasKeptField := false
	for field := range n.Fields() {
		if isRemoved(field) {
			edits = append(edits, Edit{Span: field.Span})
			continue
		}
		if !hasKeptField && len(edits) > 0 {
			edits = append(edits, Edit{field.Span, strings.TrimLeft(field.Span.Slice(n.Text), ", ")})
		}
		hasKeptField = true
	}
	if len(edits) == 0 {
		return n.Text
	}
	return Print(n.Text, Span{0, len(n.Text)}, edits)
}

// Elements returns the operands of a tuple.
func (n Node) Elements() (elements []string) {
	for field := range n.Fields() {
		elements = append(elements, field.Value)
	}
	return elements
}

// Expression is a DIExpression.
type Expression struct {
	Text       string
	Operations []Operation
}

// Operation is one operation of a DIExpression.
type Operation struct {
	// Name has no DW_OP_ prefix, as in "plus_uconst" and "LLVM_fragment".
	Name      string
	Arguments []uint64
	// Encoding is the DW_ATE_ argument of LLVM_convert.
	Encoding string
}

// Fragment returns the range of bits that the expression describes, if it is a part of a variable.
func (e *Expression) Fragment() (offsetInBits, sizeInBits int, isFragment bool) {
	for _, operation := range e.Operations {
		if operation.Name == "LLVM_fragment" && len(operation.Arguments) == 2 {
			return int(operation.Arguments[0]), int(operation.Arguments[1]), true
		}
	}
	return 0, 0, false
}

func parseExpression(node Node) *Expression {
	expression := &Expression{Text: node.Text}
	for field := range node.Fields() {
		if name, isOperation := strings.CutPrefix(field.Value, "DW_OP_"); isOperation || len(expression.Operations) == 0 {
			expression.Operations = append(expression.Operations, Operation{Name: name})
			continue
		}
		operation := &expression.Operations[len(expression.Operations)-1]
		if argument, err := strconv.ParseUint(field.Value, 10, 64); err == nil {
			operation.Arguments = append(operation.Arguments, argument)
		} else {
			operation.Encoding = field.Value
		}
	}
	return expression
}
