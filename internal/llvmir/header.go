package llvmir

import "strconv"

// Header is a global without its body: a function's signature, or a variable's declaration.
// Its spans are offsets in the module's text, and are empty where the part is absent.
type Header struct {
	// Keywords precede the type. They include the linkage and a function's return attributes.
	Keywords Attributes
	// Type is the return type of a function, or the value type of a variable or an alias.
	Type *Type
	// Parameters have their implicit numbers if they are unnamed in a definition.
	Parameters []Value
	// Attributes follow the parameters or the initializer.
	Attributes  Attributes
	Attachments []Attachment
	// IsOpaque is true if the parser did not understand all of the header.
	IsOpaque bool

	// LinkageSpan is empty, and at the position of a linkage, if the linkage is the default.
	LinkageSpan     Span
	ComdatSpan      Span
	InitializerSpan Span
	// AttributeGroupOffset is the position of the first attribute group, or 0.
	AttributeGroupOffset int
	// SignatureEnd is where the parts that only a function definition may have begin.
	SignatureEnd int

	// nextNumber is the implicit number of the first unnamed block or value in the body.
	nextNumber int
}

var (
	linkages = newStringSet("private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
		"common", "appending", "extern_weak", "external")
	definitionOnlyKeywords = newStringSet("prefix", "prologue", "personality")
)

// Header parses the global's header on the first call.
func (g *Global) Header() *Header {
	g.headerOnce.Do(func() {
		g.header = &Header{}
		p := newParser(g.module, g.module.text, g.HeaderSpan)
		if g.Kind == FunctionGlobal {
			p.parseFunctionHeader(g.header)
		} else {
			p.parseVariableHeader(g.header)
		}
		g.header.IsOpaque = p.hasFailed || !p.isAtEnd()
	})
	return g.header
}

// Attachment returns the node operand that is attached under a name such as !dbg, or "".
func (h *Header) Attachment(name string) string { return findAttachment(h.Attachments, name) }

// ParseInitializer parses a variable's initializer, or the target of an alias.
func (g *Global) ParseInitializer() (initializer Value, isValid bool) {
	header := g.Header()
	p := newParser(g.module, g.module.text, header.InitializerSpan)
	if g.Kind == AliasGlobal && p.isAtType() {
		initializer = p.parseTypedValue()
	} else {
		initializer = p.parseValue(header.Type)
	}
	return initializer, !p.hasFailed && p.isAtEnd()
}

func (p *parser) parseKeywords(header *Header) Attributes {
	header.LinkageSpan = Span{p.token.Offset, p.token.Offset}
	if linkages[p.token.Text] {
		header.LinkageSpan.End = p.peekSecond().Offset
	}
	return p.parseAttributes()
}

func (p *parser) parseVariableKeywords(header *Header) Attributes {
	p.advance()
	p.expect("=")
	return p.parseKeywords(header)
}

func (p *parser) parseVariableHeader(header *Header) {
	header.Keywords = p.parseVariableKeywords(header)
	header.Type = p.parseType()
	if header.Keywords.Has("alias") || header.Keywords.Has("ifunc") {
		p.expect(",")
	}
	start := p.token.Offset
	for !p.isAtEnd() && !p.isAt(",") && p.token.Kind != HashToken {
		p.skipElement()
	}
	header.InitializerSpan = p.spanFrom(start)
	for !p.isAtEnd() {
		start := p.previousEnd
		p.accept(",")
		p.parseTrailer(header, start)
	}
}

func (p *parser) parseFunctionHeader(header *Header) {
	p.advance()
	for p.token.Kind == MetadataToken {
		header.Attachments = append(header.Attachments, p.parseAttachment(p.previousEnd))
	}
	header.Keywords = p.parseKeywords(header)
	header.Type = p.parseType()
	p.expectKind(GlobalToken)
	p.expect("(")
	p.parseList(")", func() { p.parseParameter(header) })
	header.SignatureEnd = p.previousEnd
	for isInSignature := true; !p.isAtEnd(); {
		isInSignature = isInSignature && p.token.Kind != MetadataToken && !definitionOnlyKeywords[p.token.Text]
		p.parseTrailer(header, p.previousEnd)
		if isInSignature {
			header.SignatureEnd = p.previousEnd
		}
	}
}

func (p *parser) parseParameter(header *Header) {
	if p.accept("...") {
		return
	}
	parameter := Value{Kind: LocalValue, Type: p.parseType()}
	parameter.Attributes = p.parseAttributes()
	parameter.Offset = p.previousEnd
	if p.token.Kind == LocalToken {
		parameter.Offset = p.token.Offset
		parameter.Text = normalizeReference(p.advance().Text)
	}
	parameter.Text = assignNumber(parameter.Text, &header.nextNumber)
	header.Parameters = append(header.Parameters, parameter)
}

// assignNumber returns reference, or the next implicit number if reference is empty. It keeps
// nextNumber above every number that it has seen.
func assignNumber(reference string, nextNumber *int) string {
	if reference == "" {
		reference = "%" + strconv.Itoa(*nextNumber)
	}
	if IsNumbered(reference) {
		*nextNumber = parseInt(reference[1:]) + 1
	}
	return reference
}

// parseTrailer reads one attribute or attachment after the parameters or the initializer.
// The span of that part begins at start, so that it includes its separator.
func (p *parser) parseTrailer(header *Header, start int) {
	switch {
	case p.token.Kind == MetadataToken:
		header.Attachments = append(header.Attachments, p.parseAttachment(start))
	case definitionOnlyKeywords[p.token.Text]:
		p.advance()
		p.parseValue(p.parseType())
	case p.isAt("comdat"):
		p.parseAttribute()
		header.ComdatSpan = p.spanFrom(start)
	case p.token.Kind == WordToken || p.token.Kind == StringToken || p.token.Kind == HashToken:
		if p.token.Kind == HashToken && header.AttributeGroupOffset == 0 {
			header.AttributeGroupOffset = p.token.Offset
		}
		header.Attributes = append(header.Attributes, p.parseAttribute())
	default:
		p.fail()
	}
}
