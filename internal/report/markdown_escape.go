package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

// Limits on one piece of someone else's text, in characters.
const (
	longestProse = 400
	longestBlock = 12000
)

// backticks is a run of them longer than any in text, and at least shortest.
func backticks(text string, shortest int) string {
	run := strings.Repeat("`", shortest)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

// code is text as a code span, where nothing is markup or a mention.
func code(text string) string {
	if text = strings.TrimSpace(phrase.Shorten(escape.Plain(text), longestProse)); text == "" {
		return ""
	}
	// In a table, a backslash before a pipe would undo the pipe's own escape.
	text = strings.ReplaceAll(text, `\|`, "\\\u2060|")
	mark := backticks(text, 1)
	if len(mark) > 1 {
		text = " " + text + " "
	}
	return mark + text + mark
}

// htmlCode is code for use inside raw HTML.
func htmlCode(text string) string {
	return "<code>" + html.EscapeString(phrase.Shorten(escape.Plain(text), longestName)) + "</code>"
}

// prose is text that renders as it reads. GitHub finds mentions, references,
// links and emoji after it has undone escapes, so a word joiner breaks those up.
func prose(text string) string {
	var escaped strings.Builder
	runes := []rune(phrase.Shorten(escape.Plain(text), longestProse))
	for i, r := range runes {
		joined := i+1 < len(runes) && runes[i+1] != ' '
		switch {
		case strings.ContainsRune("\\`*_[]<>&|~$!", r):
			fmt.Fprintf(&escaped, "&#%d;", r)
		case joined && (r == '@' || r == '#' || r == ':' || r == '.' && i >= 3 && string(runes[i-3:i]) == "www"):
			escaped.WriteString(string(r) + "\u2060")
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// fence is text as a block of code, cut at a whole line if it is long.
func fence(language, text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if kept.Len() > longestBlock {
			kept.WriteString("…\n")
			break
		}
		line = escape.PlainLines(line)
		// Cutting out its middle could take a quote from a shell line.
		if start := fmt.Sprintf("%.*s", longestBlock/4, line); start != line {
			line = start + "…"
		}
		kept.WriteString(line + "\n")
	}
	mark := backticks(kept.String(), 3)
	return mark + language + "\n" + kept.String() + mark
}
