package llvmir

import (
	"strconv"
)

// TypeKind classifies a Type.
type TypeKind uint8

// The type kinds of the LangRef's "Type System".
const (
	// UnknownType is the kind of a type that could not be parsed or resolved.
	UnknownType TypeKind = iota
	VoidType
	IntegerType
	// ByteType is bN, which LLVM 23 adds for raw memory.
	ByteType
	FloatType
	PointerType
	VectorType
	ArrayType
	StructType
	// NamedType is a reference such as %struct.S. Module.ResolveType gives its definition.
	NamedType
	FunctionType
	LabelType
	MetadataType
	TokenType
	// TargetType is a target extension type, x86_mmx or x86_amx.
	TargetType
)

// Type is an IR type. Types are immutable and may be shared.
type Type struct {
	Kind TypeKind
	// Text is the type as written.
	Text string
	// Bits is the width of an integer, byte or floating-point type.
	Bits int
	// Count is the length of an array or a vector. If IsScalable, it is the minimum length.
	Count                int
	IsScalable, IsPacked bool
	// AddressSpace is the argument of a pointer's addrspace(), or empty for the default.
	AddressSpace string
	// Element is the element type of an array or a vector, the return type of a function type,
	// or the pointee of a typed pointer.
	Element *Type
	// Fields are the members of a struct type, or the parameters of a function type.
	Fields []*Type
}

var unknownType = &Type{}

var primitiveTypes = func() map[string]*Type {
	types := map[string]*Type{}
	add := func(kind TypeKind, text string, bits int) { types[text] = &Type{Kind: kind, Text: text, Bits: bits} }
	for text, kind := range map[string]TypeKind{"void": VoidType, "ptr": PointerType, "label": LabelType, "metadata": MetadataType,
		"token": TokenType, "x86_mmx": TargetType, "x86_amx": TargetType} {
		add(kind, text, 0)
	}
	for text, bits := range map[string]int{"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128} {
		add(FloatType, text, bits)
	}
	for _, bits := range []int{1, 8, 16, 32, 64, 128} {
		add(IntegerType, "i"+strconv.Itoa(bits), bits)
	}
	return types
}()

// findPrimitiveType returns the type that word names, or nil.
func findPrimitiveType(word string) *Type {
	if primitive := primitiveTypes[word]; primitive != nil {
		return primitive
	}
	if word[0] != 'i' && word[0] != 'b' || !IsNumbered(word) {
		return nil
	}
	bits, err := strconv.ParseUint(word[1:], 10, 24)
	if err != nil || bits == 0 {
		return nil
	}
	if word[0] == 'b' {
		return &Type{Kind: ByteType, Text: word, Bits: int(bits)}
	}
	return &Type{Kind: IntegerType, Text: word, Bits: int(bits)}
}

func (p *parser) isAtType() bool {
	switch p.token.Kind {
	case WordToken:
		return p.token.Text == "target" || findPrimitiveType(p.token.Text) != nil
	case PunctuationToken:
		return p.isAt("[") || p.isAt("{") || p.isAt("<")
	}
	return p.token.Kind == LocalToken
}

func (p *parser) parseType() *Type {
	p.enterNesting()
	start, outerDepth := p.token.Offset, p.depth-1
	parsed := p.parseBaseType()
	for {
		var derived *Type
		switch {
		case p.accept("addrspace"):
			derived = &Type{Kind: PointerType, AddressSpace: p.parseGroup()}
			if p.accept("*") {
				derived.Element = parsed
			}
		case p.accept("*"):
			derived = &Type{Kind: PointerType, Element: parsed}
		case p.accept("("):
			derived = &Type{Kind: FunctionType, Element: parsed, Fields: p.parseTypeList(")")}
		default:
			p.depth = outerDepth
			return parsed
		}
		p.enterNesting()
		derived.Text = p.textFrom(start)
		parsed = derived
	}
}

func (p *parser) parseTypeList(closing string) (types []*Type) {
	p.parseList(closing, func() {
		if !p.accept("...") {
			types = append(types, p.parseType())
		}
	})
	return types
}

func (p *parser) parseBaseType() *Type {
	first := p.advance()
	var parsed *Type
	switch {
	case first.Kind == LocalToken:
		return &Type{Kind: NamedType, Text: normalizeReference(first.Text)}
	case first.Text == "target":
		p.parseGroup()
		parsed = &Type{Kind: TargetType}
	case first.Kind == WordToken:
		if primitive := findPrimitiveType(first.Text); primitive != nil {
			return primitive
		}
	case first.Text == "{":
		parsed = &Type{Kind: StructType, Fields: p.parseTypeList("}")}
	case first.Text == "<" && p.accept("{"):
		parsed = &Type{Kind: StructType, IsPacked: true, Fields: p.parseTypeList("}")}
		p.expect(">")
	case first.Text == "<":
		parsed = p.parseSequenceType(VectorType, ">")
	case first.Text == "[":
		parsed = p.parseSequenceType(ArrayType, "]")
	}
	if parsed == nil || p.hasFailed {
		p.fail()
		return unknownType
	}
	parsed.Text = p.textFrom(first.Offset)
	return parsed
}

func (p *parser) parseSequenceType(kind TypeKind, closing string) *Type {
	sequence := &Type{Kind: kind, IsScalable: p.accept("vscale")}
	if sequence.IsScalable {
		p.expect("x")
	}
	if sequence.Count = p.expectInteger(); sequence.Count < 0 {
		p.fail()
	}
	p.expect("x")
	sequence.Element = p.parseType()
	p.expect(closing)
	return sequence
}

// ResolveType replaces a named type by its definition, and returns any other type unchanged.
// The result has the kind UnknownType for an opaque or undefined name.
func (m *Module) ResolveType(t *Type) *Type {
	for depth := 0; t.Kind == NamedType; depth++ {
		if depth == maxNestingDepth {
			return unknownType
		}
		name := t.Text
		t, _ = m.namedTypes.Do(name, func() (*Type, error) {
			p := newTextParser(m, m.Definition(name))
			p.expect("type")
			return p.parseType(), nil
		})
	}
	return t
}

// MemberType returns the type of the member of aggregate at index.
func (m *Module) MemberType(aggregate *Type, index int) *Type {
	switch aggregate = m.ResolveType(aggregate); {
	case aggregate.Kind == ArrayType || aggregate.Kind == VectorType:
		return aggregate.Element
	case aggregate.Kind == StructType && index >= 0 && index < len(aggregate.Fields):
		return aggregate.Fields[index]
	}
	return unknownType
}
