package llvmir

import (
	"iter"
	"strconv"
	"strings"
)

// TokenKind classifies a token of IR or MIR.
type TokenKind uint8

// The token kinds.
const (
	EndToken TokenKind = iota
	// WordToken is a keyword, a primitive type or a number.
	WordToken
	// StringToken includes its quotes.
	StringToken
	// LabelToken is a word or a string that a colon follows. Its text excludes the colon.
	LabelToken
	// LocalToken starts with %. It is a value, a block, a named type or a virtual register.
	LocalToken
	// GlobalToken starts with @.
	GlobalToken
	// DollarToken starts with $. It is a comdat or a physical register.
	DollarToken
	// HashToken starts with #. It is an attribute group or the keyword of a debug record.
	HashToken
	// MetadataToken starts with !. It is a node number, a node class or an attachment name.
	MetadataToken
	// PunctuationToken is any other single byte.
	PunctuationToken
)

// Token is one lexical element.
type Token struct {
	Text   string
	Offset int
	Kind   TokenKind
	// StartsLine is true if a line break precedes the token.
	StartsLine bool
}

// Span returns the byte range of the token.
func (t Token) Span() Span { return Span{t.Offset, t.Offset + len(t.Text)} }

// bracketDepthChange is 1 for an opening bracket and -1 for a closing one.
func (t Token) bracketDepthChange() int {
	if t.Kind != PunctuationToken {
		return 0
	}
	switch t.Text[0] {
	case '(', '[', '{', '<':
		return 1
	case ')', ']', '}', '>':
		return -1
	}
	return 0
}

var sigilKinds = [256]TokenKind{'%': LocalToken, '@': GlobalToken, '$': DollarToken, '#': HashToken, '!': MetadataToken}

var isNameByte = newByteSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._$-")

func newByteSet(members string) (set [256]bool) {
	for _, member := range []byte(members) {
		set[member] = true
	}
	return set
}

func isDigit(character byte) bool { return character >= '0' && character <= '9' }

// lexer splits IR or MIR into tokens. It accepts any input.
type lexer struct {
	text   string
	offset int
}

// skipComment advances past a comment at the current offset, and reports whether there was one.
func (l *lexer) skipComment() bool {
	rest := l.text[l.offset:]
	switch {
	case rest[0] == ';':
		l.offset += lengthBefore(rest, "\n")
	case strings.HasPrefix(rest, "/*"):
		l.offset = min(len(l.text), l.offset+lengthBefore(rest, "*/")+len("*/"))
	default:
		return false
	}
	return true
}

// lengthBefore returns the index of terminator in text, or len(text) if it is absent.
func lengthBefore(text, terminator string) int {
	if index := strings.Index(text, terminator); index >= 0 {
		return index
	}
	return len(text)
}

// skipString advances past the string at the current offset. LLVM escapes a quote as \22,
// so the next quote ends the string.
func (l *lexer) skipString() {
	l.offset = min(len(l.text), l.offset+lengthBefore(l.text[l.offset+1:], `"`)+2)
}

func (l *lexer) skipName() {
	for l.offset < len(l.text) && isNameByte[l.text[l.offset]] {
		l.offset++
	}
}

func (l *lexer) isAt(character byte) bool {
	return l.offset < len(l.text) && l.text[l.offset] == character
}

func (l *lexer) readToken() Token {
	startsLine := false
	for l.offset < len(l.text) {
		switch character := l.text[l.offset]; {
		case character <= ' ':
			startsLine = startsLine || character == '\n'
			l.offset++
		case (character == ';' || character == '/') && l.skipComment():
		default:
			token := l.readTokenAtOffset()
			token.StartsLine = startsLine
			return token
		}
	}
	return Token{Offset: len(l.text), StartsLine: true}
}

func (l *lexer) readTokenAtOffset() Token {
	start := l.offset
	first := l.text[start]
	kind := sigilKinds[first]
	switch {
	case kind != EndToken:
		l.offset++
		if l.isAt('"') && kind != MetadataToken {
			l.skipString()
		} else {
			l.skipName()
		}
		if l.offset == start+1 {
			kind = PunctuationToken
		}
	case first == '"':
		kind = StringToken
		l.skipString()
	case isNameByte[first] || first == '+':
		kind = WordToken
		l.offset++
		l.skipName()
		if !l.isAt(':') {
			l.offset = start + getWordLength(l.text[start:l.offset])
		}
		if l.isAt('+') && (isDigit(first) || first == '-' || first == '+') {
			// The sign of an exponent, as in 1.0e+10.
			l.offset++
			l.skipName()
		}
	default:
		kind = PunctuationToken
		l.offset++
	}
	token := Token{Text: l.text[start:l.offset], Offset: start, Kind: kind}
	mayBeLabel := kind == WordToken || kind == StringToken || kind == DollarToken
	if mayBeLabel && l.isAt(':') && !strings.HasPrefix(l.text[l.offset:], "::") {
		token.Kind = LabelToken
		l.offset++
	}
	return token
}

// getWordLength returns the length of the first word in a run of name bytes. LLVM needs no space
// after a number in "<4x i32>", or after a type in "i16-1".
func getWordLength(run string) int {
	if run[0] != 'i' && (run[0] == '0' || !isDigit(run[0])) {
		return len(run)
	}
	end := 1
	for end < len(run) && isDigit(run[end]) {
		end++
	}
	if rest := run[end:]; run[0] != 'i' && rest == "x" || run[0] == 'i' && end > 1 && strings.HasPrefix(rest, "-") {
		return end
	}
	return len(run)
}

var startsReference = newByteSet(`%@$#!";/`)

// References yields the tokens of text that start with a sigil. It is several times as fast as
// reading every token.
func References(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{text: text}
		for l.offset < len(text) {
			if !startsReference[text[l.offset]] {
				l.offset++
				continue
			}
			if l.skipComment() {
				continue
			}
			if token := l.readTokenAtOffset(); token.Kind >= LocalToken && token.Kind <= MetadataToken && !yield(token) {
				return
			}
		}
	}
}

// IsNumbered reports whether a reference such as %7 or !12 is a number and not a name.
func IsNumbered(reference string) bool {
	if len(reference) < 2 {
		return false
	}
	for _, character := range []byte(reference[1:]) {
		if !isDigit(character) {
			return false
		}
	}
	return true
}

// Unquote decodes a quoted name or string. It returns unquoted text unchanged.
func Unquote(text string) string {
	if len(text) < 2 || text[0] != '"' {
		return text
	}
	text = text[1 : len(text)-1]
	if !strings.Contains(text, `\`) {
		return text
	}
	var decoded strings.Builder
	for i := 0; i < len(text); i++ {
		character := text[i]
		if strings.HasPrefix(text[i:], `\\`) {
			i++
		} else if character == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				character = byte(code)
				i += 2
			}
		}
		decoded.WriteByte(character)
	}
	return decoded.String()
}

// normalizeReference removes quotes that a name does not need, so that %"x" equals %x.
func normalizeReference(reference string) string {
	if len(reference) < 4 || reference[1] != '"' || isDigit(reference[2]) {
		return reference
	}
	name := reference[2 : len(reference)-1]
	for _, character := range []byte(name) {
		if !isNameByte[character] {
			return reference
		}
	}
	return reference[:1] + name
}
