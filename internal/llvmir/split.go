package llvmir

import "iter"

// entityExtent is the range of one top-level entity.
type entityExtent struct {
	Span
	// lastBraces is the last group in braces at depth 0, which in a definition is the body.
	lastBraces Span
	isBalanced bool
}

var (
	affectsExtent  = newByteSet("\"(){}[];/\n")
	entityKeywords = newStringSet("define", "declare", "attributes", "source_filename", "module", "uselistorder", "uselistorder_bb", "^")
)

// splitEntities yields the top-level entities of a module without reading most of their tokens.
// An entity ends before the next line that is outside all brackets and starts another entity.
func splitEntities(text string) iter.Seq[entityExtent] {
	return func(yield func(entityExtent) bool) {
		l := lexer{text: text}
		for start := l.readToken().Offset; start < len(text); {
			var extent entityExtent
			extent, start = scanEntity(text, start)
			if !yield(extent) {
				return
			}
		}
	}
}

// scanEntity returns the extent of the entity at start, and the offset of the next one.
func scanEntity(text string, start int) (extent entityExtent, next int) {
	extent.Start = start
	l, depth := lexer{text: text, offset: start}, 0
	for l.offset < len(text) {
		character := text[l.offset]
		if !affectsExtent[character] {
			l.offset++
			continue
		}
		switch character {
		case '"':
			l.skipString()
			continue
		case '(', '[', '{':
			if depth++; depth == 1 && character == '{' {
				extent.lastBraces.Start = l.offset
			}
		case ')', ']', '}':
			if depth--; depth == 0 && character == '}' {
				extent.lastBraces.End = l.offset + 1
			}
		default:
			end := l.offset
			if character != '\n' && !l.skipComment() {
				break
			}
			if depth > 0 {
				l.offset = max(l.offset, end+1)
				continue
			}
			first := l.readToken()
			if startsEntity(first, l) {
				extent.End, extent.isBalanced = trimEnd(text, start, end), true
				return extent, first.Offset
			}
			l.offset = first.Offset
			continue
		}
		l.offset++
	}
	extent.End, extent.isBalanced = trimEnd(text, start, len(text)), depth <= 0
	return extent, len(text)
}

func trimEnd(text string, start, end int) int {
	for end > start && text[end-1] <= ' ' {
		end--
	}
	return end
}

// startsEntity examines the first token of a line. The lexer rest is positioned after it.
func startsEntity(first Token, rest lexer) bool {
	switch first.Kind {
	case EndToken:
		return true
	case GlobalToken, LocalToken, DollarToken, MetadataToken:
		return rest.readToken().Text == "="
	}
	return entityKeywords[first.Text] || first.Text == "target" && rest.readToken().Kind == WordToken
}
