package llvmir

import (
	"iter"
	"strings"
)

// ValueKind classifies a Value.
type ValueKind uint8

// The value kinds.
const (
	// OtherOperand is a machine operand that has no kind of its own, or an unnamed parameter.
	OtherOperand ValueKind = iota
	// LocalValue is an argument, the result of an instruction, or a virtual register.
	LocalValue
	GlobalValue
	// IntegerConstant is decimal, u0x or s0x hexadecimal, true or false.
	IntegerConstant
	// FloatConstant is decimal, 0x hexadecimal with an optional format letter, or one of the
	// spellings of LLVM 23: f0x with the type's own bits, inf, qnan, nan() and snan().
	FloatConstant
	// ZeroConstant is null, none or zeroinitializer.
	ZeroConstant
	UndefValue
	PoisonValue
	// AggregateConstant is a struct, array or vector whose members are in Elements.
	AggregateConstant
	// SplatConstant has its one lane in Elements.
	SplatConstant
	// StringConstant is c"...". Unquote decodes Text[1:].
	StringConstant
	ConstantExpression
	// SymbolicConstant is blockaddress, dso_local_equivalent, no_cfi or ptrauth.
	SymbolicConstant
	InlineAsm
	// MetadataValue is a node, or wraps the values in Elements as "metadata i32 %x" and DIArgList do.
	MetadataValue
	// PhysicalRegister is a machine register such as $eax. $noreg is an UndefValue.
	PhysicalRegister
	// InstructionReference is dbg-instr-ref(N, M), with Text N.
	InstructionReference
	// BlockReference is a machine operand such as %bb.2.
	BlockReference
)

// Value is an operand or a parameter.
type Value struct {
	Kind ValueKind
	// Type is nil in MIR.
	Type *Type
	// Text is the value as written, without its type and attributes.
	Text string
	// Offset is the position of Text in the module's text.
	Offset int
	// Attributes are those of an argument or a parameter, or the flags of a register.
	Attributes Attributes
	Elements   []Value
	// Expression is set for a ConstantExpression.
	Expression *Instruction
}

// IsUndefined reports whether the value is undef or poison.
func (v *Value) IsUndefined() bool { return v.Kind == UndefValue || v.Kind == PoisonValue }

// Attribute is a flag, an attribute or a keyword of a declaration.
type Attribute struct {
	// Name is quoted for a string attribute, and is a reference such as #3 for an attribute group.
	Name string
	// Argument is the text in its parentheses, or the word or string that follows it.
	Argument string
}

// Attributes is a list of attributes in source order.
type Attributes []Attribute

// Find returns the argument of the first attribute that has a name.
func (a Attributes) Find(name string) (argument string, isFound bool) {
	for _, attribute := range a {
		if attribute.Name == name {
			return attribute.Argument, true
		}
	}
	return "", false
}

// Has reports whether the list contains an attribute.
func (a Attributes) Has(name string) bool {
	_, isFound := a.Find(name)
	return isFound
}

var takesBareArgument = newStringSet("align", "cc", "section", "partition", "gc", "code_model")

func (p *parser) parseAttribute() Attribute {
	name := p.advance()
	attribute := Attribute{Name: name.Text}
	switch {
	case p.isAt("("):
		attribute.Argument = p.parseGroup()
	case p.accept("=") || takesBareArgument[name.Text]:
		attribute.Argument = p.advance().Text
	}
	return attribute
}

var keywordValueKinds = map[string]ValueKind{
	"true": IntegerConstant, "false": IntegerConstant, "null": ZeroConstant, "none": ZeroConstant, "zeroinitializer": ZeroConstant,
	"undef": UndefValue, "poison": PoisonValue, "c": StringConstant, "splat": SplatConstant, "asm": InlineAsm,
	"blockaddress": SymbolicConstant, "dso_local_equivalent": SymbolicConstant, "no_cfi": SymbolicConstant, "ptrauth": SymbolicConstant,
}

// classifyWord returns the kind of the value that starts with word, or OtherOperand if none does.
func classifyWord(word string) ValueKind {
	switch {
	case strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x"):
		return IntegerConstant
	case strings.HasPrefix(word, "f0x"):
		return FloatConstant
	case isDigit(word[0]) || word[0] == '-' || word[0] == '+':
		if len(word) == 1 || IsNumbered(word) {
			return IntegerConstant
		}
		return FloatConstant
	case opcodeTable[Opcode(word)] != nil:
		return ConstantExpression
	}
	return keywordValueKinds[word]
}

// parseAttributes reads attributes up to the next type, value or punctuation.
func (p *parser) parseAttributes() (attributes Attributes) {
	for p.token.Kind == StringToken || p.token.Kind == WordToken && !p.isAtType() && classifyWord(p.token.Text) == OtherOperand {
		attributes = append(attributes, p.parseAttribute())
	}
	return attributes
}

func (p *parser) parseTypedValue() Value {
	valueType := p.parseType()
	if valueType.Kind == MetadataType && !p.hasFailed {
		return p.parseMetadataValue()
	}
	attributes := p.parseAttributes()
	value := p.parseValue(valueType)
	value.Attributes = attributes
	return value
}

func (p *parser) parseTypedValues(closing string) (values []Value) {
	p.parseList(closing, func() { values = append(values, p.parseTypedValue()) })
	return values
}

func (p *parser) parseValue(valueType *Type) Value {
	value := Value{Type: valueType, Offset: p.token.Offset}
	p.enterNesting()
	switch p.token.Kind {
	case LocalToken:
		value.Kind, value.Text = LocalValue, normalizeReference(p.advance().Text)
	case GlobalToken:
		value.Kind, value.Text = GlobalValue, normalizeReference(p.advance().Text)
	case WordToken:
		p.parseKeywordValue(&value)
		value.Text = p.textFrom(value.Offset)
	default:
		value.Kind, value.Elements = AggregateConstant, p.parseAggregateMembers()
		value.Text = p.textFrom(value.Offset)
	}
	p.depth--
	return value
}

func (p *parser) parseAggregateMembers() (members []Value) {
	switch {
	case p.accept("{"):
		return p.parseTypedValues("}")
	case p.accept("["):
		return p.parseTypedValues("]")
	}
	p.expect("<")
	if !p.accept("{") {
		return p.parseTypedValues(">")
	}
	members = p.parseTypedValues("}")
	p.expect(">")
	return members
}

func (p *parser) parseKeywordValue(value *Value) {
	word := p.advance().Text
	switch value.Kind = classifyWord(word); value.Kind {
	case OtherOperand:
		p.fail()
	case FloatConstant:
		if strings.HasSuffix(word, "nan") && p.isAt("(") {
			p.skipElement()
		}
	case StringConstant:
		p.expectKind(StringToken)
	case SplatConstant:
		p.expect("(")
		value.Elements = []Value{p.parseTypedValue()}
		p.expect(")")
	case SymbolicConstant:
		p.skipElement()
	case InlineAsm:
		for p.token.Kind == WordToken {
			p.advance()
		}
		p.expectKind(StringToken)
		p.expect(",")
		p.expectKind(StringToken)
	case ConstantExpression:
		value.Expression = p.parseConstantExpression(Opcode(word))
	}
}

// parseConstantExpression reads what follows the opcode. Unlike in an instruction, the operands
// are in parentheses and each has a type.
func (p *parser) parseConstantExpression(opcode Opcode) *Instruction {
	expression := &Instruction{Opcode: opcode}
	p.parseFlags(expression)
	if opcode.Class() == ComparisonClass {
		expression.Predicate = p.expectKind(WordToken).Text
	}
	p.expect("(")
	if opcode.Class() == ComparisonClass || opcode.Class() == ArithmeticClass && opcode != "fneg" {
		withOperandCount(2)(p, expression)
	} else {
		opcode.info().parse(p, expression)
	}
	p.expect(")")
	return expression
}

// parseMetadataValue reads a metadata operand: a node, a DIArgList or a wrapped value.
func (p *parser) parseMetadataValue() Value {
	value := Value{Kind: MetadataValue, Type: primitiveTypes["metadata"], Offset: p.token.Offset}
	p.enterNesting()
	switch {
	case p.accept("!DIArgList"):
		p.expect("(")
		value.Elements = append([]Value{}, p.parseTypedValues(")")...)
	case p.token.Kind == MetadataToken || p.isAt("!"):
		p.parseNodeOperand()
	default:
		value.Elements = []Value{p.parseTypedValue()}
	}
	p.depth--
	value.Text = p.textFrom(value.Offset)
	return value
}

// parseNodeOperand reads a node reference, an inline node or a metadata string, and returns its text.
func (p *parser) parseNodeOperand() string {
	start := p.token.Offset
	if p.accept("!") || !IsNumbered(p.expectKind(MetadataToken).Text) {
		p.skipElement()
	}
	return p.textFrom(start)
}

// ParseTypedValue parses text such as "i32 7", as it stands in a metadata tuple.
func (m *Module) ParseTypedValue(text string) (value Value, isValid bool) {
	p := newTextParser(m, text)
	value = p.parseTypedValue()
	return value, !p.hasFailed && p.isAtEnd()
}

// Flatten yields values, and the values nested in their aggregates, expressions and metadata.
func Flatten(values []Value) iter.Seq[*Value] {
	return func(yield func(*Value) bool) { yieldNested(values, yield) }
}

func yieldNested(values []Value, yield func(*Value) bool) bool {
	for i := range values {
		value := &values[i]
		if !yield(value) || !yieldNested(value.Elements, yield) {
			return false
		}
		if value.Expression != nil && !yieldNested(value.Expression.Operands, yield) {
			return false
		}
	}
	return true
}
