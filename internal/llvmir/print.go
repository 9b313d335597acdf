package llvmir

import (
	"cmp"
	"slices"
	"strings"
)

// Span is a range of byte offsets. End is exclusive.
type Span struct{ Start, End int }

// Slice returns the part of text that the span covers.
func (s Span) Slice(text string) string { return text[s.Start:s.End] }

// IsEmpty reports whether the span covers nothing.
func (s Span) IsEmpty() bool { return s.Start == s.End }

// Edit replaces a span of the source by Text. Printing through edits keeps everything else as it
// was written, including comments and what the parser did not understand.
type Edit struct {
	Span Span
	Text string
}

// Insert returns an edit that adds text at offset.
func Insert(offset int, text string) Edit { return Edit{Span{offset, offset}, text} }

// Print returns a span of source with edits applied. Insertions at one offset keep their order
// and precede a replacement there. An edit outside span, or inside an earlier edit, is ignored.
func Print(source string, span Span, edits []Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Span.Start-b.Span.Start, min(1, a.Span.End-a.Span.Start)-min(1, b.Span.End-b.Span.Start))
	})
	var printed strings.Builder
	printed.Grow(span.End - span.Start)
	copied := span.Start
	for _, edit := range edits {
		if edit.Span.Start < copied || edit.Span.End > span.End {
			continue
		}
		printed.WriteString(source[copied:edit.Span.Start])
		printed.WriteString(edit.Text)
		copied = edit.Span.End
	}
	printed.WriteString(source[copied:span.End])
	return printed.String()
}

// Print returns the module's IR with edits applied.
func (m *Module) Print(edits []Edit) string { return Print(m.text, Span{0, len(m.text)}, edits) }

// ExtendToLine returns the whole line of a span in the module's IR, including the line break, if
// only white space shares the line. Otherwise it returns span.
func (m *Module) ExtendToLine(span Span) Span {
	before := strings.TrimRight(m.text[:span.Start], " \t")
	after := strings.TrimLeft(m.text[span.End:], " \t\r")
	if before != "" && !strings.HasSuffix(before, "\n") || !strings.HasPrefix(after, "\n") {
		return span
	}
	return Span{len(before), len(m.text) - len(after) + 1}
}

// ReplaceReferences returns text with each reference replaced by the result of replace.
func ReplaceReferences(text string, replace func(Token) string) string {
	var replaced strings.Builder
	copied := 0
	for reference := range References(text) {
		if replacement := replace(reference); replacement != reference.Text {
			replaced.WriteString(text[copied:reference.Offset])
			replaced.WriteString(replacement)
			copied = reference.Span().End
		}
	}
	if copied == 0 {
		return text
	}
	replaced.WriteString(text[copied:])
	return replaced.String()
}

// Quote returns text as a string literal of IR.
func Quote(text string) string {
	const hexDigits = "0123456789ABCDEF"
	quoted := []byte{'"'}
	for _, character := range []byte(text) {
		if character < ' ' || character > '~' || character == '"' || character == '\\' {
			quoted = append(quoted, '\\', hexDigits[character>>4], hexDigits[character&15])
		} else {
			quoted = append(quoted, character)
		}
	}
	return string(append(quoted, '"'))
}
