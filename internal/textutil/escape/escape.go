// Package escape keeps other people's text from being obeyed by a terminal, a shell,
// a spreadsheet or a workflow's runner.
package escape

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Plain makes someone else's text safe to show on one line. Control and direction
// characters and invalid UTF-8 become escapes such as \x1b, and white space a space.
// A workflow's runner would obey "##[" anywhere in its log, so that is broken up.
func Plain(text string) string {
	var plain strings.Builder
	for text = strings.ReplaceAll(text, "##[", "## ["); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		switch character := text[:size]; {
		case r == '\n' || r == '\t' || r == '\r':
			plain.WriteByte(' ')
		case unicode.IsControl(r) || r >= utf8.RuneSelf && (size == 1 || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
			plain.WriteString(strings.Trim(strconv.QuoteToASCII(character), `"`))
		default:
			plain.WriteString(character)
		}
		text = text[size:]
	}
	return plain.String()
}

// Line is Plain for the whole of a line, where a runner would also obey a leading "::".
func Line(text string) string {
	if text = Plain(text); strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", "\\::", 1)
	}
	return text
}

// PlainLines is Line for text that keeps its lines.
func PlainLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Cell keeps a spreadsheet from taking text for a formula, and a runner for a command.
func Cell(text string) string {
	if text = Plain(text); strings.IndexAny(strings.TrimSpace(text), "=+-@:") == 0 {
		return "'" + text
	}
	return text
}

// Shell writes a command as one line that a shell splits into the same words.
func Shell(command []string) string {
	quoted := make([]string, len(command))
	for i, word := range command {
		quoted[i] = word
		// An = matters only in the first word, and options are full of them.
		if probe := strings.ReplaceAll(word, "=", "-"); i == 0 || quote(probe) != probe {
			quoted[i] = quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func quote(word string) (quoted string) {
	// Only a NUL cannot be quoted, and no command can hold one. The pieces are quoted
	// apart so that Plain has no "##[" to alter.
	for piece := range strings.SplitSeq(strings.ReplaceAll(strings.ReplaceAll(word, "\x00", ""), "##[", "##\x00["), "\x00") {
		text, _ := syntax.Quote(piece, syntax.LangBash)
		quoted += text
	}
	return quoted
}

// JSON writes a value for people and programs, with nothing in it that a workflow's
// runner would obey.
func JSON[T any](w io.Writer, value T, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(bytes.ReplaceAll(text.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}
