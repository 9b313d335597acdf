package llvmir

import (
	"strconv"
	"strings"
)

// maxNestingDepth bounds the recursion in types and constants. Deeper input is not understood.
const maxNestingDepth = 256

// parser is a recursive-descent parser over a lexer. After a syntax error it reports only
// EndToken, so that every loop ends, and the caller marks the construct as opaque.
type parser struct {
	lexer  lexer
	module *Module
	// token is the next unread token, and previousEnd is the end offset of the token before it.
	token       Token
	previousEnd int
	depth       int
	hasFailed   bool
}

// newParser parses a span of text. Offsets in its results are relative to text.
func newParser(module *Module, text string, span Span) *parser {
	p := &parser{lexer: lexer{text: text[:span.End]}, module: module}
	p.seek(span.Start)
	return p
}

func newTextParser(module *Module, text string) *parser {
	return newParser(module, text, Span{0, len(text)})
}

// seek restarts parsing at offset and clears any syntax error.
func (p *parser) seek(offset int) {
	p.lexer.offset, p.previousEnd, p.depth, p.hasFailed = offset, offset, 0, false
	p.token = p.lexer.readToken()
}

func (p *parser) fail() {
	p.hasFailed = true
	p.lexer.offset = len(p.lexer.text)
	p.token = p.lexer.readToken()
}

// advance consumes the next token and returns it.
func (p *parser) advance() Token {
	token := p.token
	if token.Kind != EndToken {
		p.previousEnd = p.lexer.offset
		p.token = p.lexer.readToken()
	}
	return token
}

// peekSecond returns the token after the next one.
func (p *parser) peekSecond() Token {
	copied := p.lexer
	return copied.readToken()
}

func (p *parser) isAtEnd() bool { return p.token.Kind == EndToken }

func (p *parser) isAt(text string) bool { return p.token.Text == text && p.token.Kind != LabelToken }

// accept consumes the next token if its text is text.
func (p *parser) accept(text string) bool {
	if !p.isAt(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail()
	}
}

func (p *parser) expectKind(kind TokenKind) Token {
	if p.token.Kind != kind {
		p.fail()
	}
	return p.advance()
}

func (p *parser) expectInteger() int {
	digits, base := p.expectKind(WordToken).Text, 10
	if hexDigits, isHex := strings.CutPrefix(digits, "u0x"); isHex {
		digits, base = hexDigits, 16
	}
	value, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		p.fail()
	}
	return int(value)
}

// spanFrom returns the range from start to the end of the last consumed token.
func (p *parser) spanFrom(start int) Span { return Span{start, max(start, p.previousEnd)} }

func (p *parser) textFrom(start int) string { return p.spanFrom(start).Slice(p.lexer.text) }

// skipElement consumes one token or, at an opening bracket, everything up to the matching one.
func (p *parser) skipElement() {
	depth := p.advance().bracketDepthChange()
	for depth > 0 {
		if p.isAtEnd() {
			p.fail()
			return
		}
		depth += p.advance().bracketDepthChange()
	}
}

// skipListItem consumes tokens up to a comma or a closing bracket, and returns their text.
func (p *parser) skipListItem() string {
	start := p.token.Offset
	for !p.isAtEnd() && !p.isAt(",") && p.token.bracketDepthChange() >= 0 {
		p.skipElement()
	}
	return p.textFrom(start)
}

// parseGroup consumes a bracketed group and returns the text between the brackets.
func (p *parser) parseGroup() string {
	start := p.token.Offset
	p.skipElement()
	group := p.textFrom(start)
	if len(group) < 2 {
		p.fail()
		return ""
	}
	return group[1 : len(group)-1]
}

// parseList calls parseItem for each comma-separated item, and consumes the closing token.
func (p *parser) parseList(closing string, parseItem func()) {
	if p.hasFailed || p.accept(closing) {
		return
	}
	parseItem()
	for p.accept(",") {
		parseItem()
	}
	p.expect(closing)
}

// enterNesting increments the depth, which the caller must decrement.
func (p *parser) enterNesting() {
	if p.depth++; p.depth > maxNestingDepth {
		p.fail()
	}
}

func newStringSet(members ...string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
