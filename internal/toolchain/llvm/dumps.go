package llvm

import (
	"iter"
	"strings"
)

// dump is what LLVM printed before or after one run of a pass.
type dump struct {
	after bool
	// pass is a class in the middle end. In the back end it is the pass's name,
	// and title its description.
	pass, title string
	// unit is what it ran on, if the banner says.
	unit string
	text string
}

// dumps splits the output of -print-before, -print-after and -print-changed.
func dumps(log string) iter.Seq[dump] {
	return func(yield func(dump) bool) {
		const opening = "*** IR Dump "
		for {
			_, rest, found := strings.Cut(log, opening)
			if !found {
				return
			}
			banner, text, _ := strings.Cut(rest, "\n")
			log = ""
			if next := strings.Index(text, opening); next >= 0 {
				text, log = text[:strings.LastIndexByte(text[:next], '\n')+1], text[next:]
			}
			banner, _, _ = strings.Cut(banner, " ***")
			when, subject, _ := strings.Cut(banner, " ")
			if !yield(parseBanner(when == "After", subject, text)) {
				return
			}
		}
	}
}

// parseBanner reads "Class on unit", "Title (name) on unit" or "Title (name)".
func parseBanner(after bool, subject, text string) dump {
	d := dump{after: after, text: text}
	if open := strings.LastIndex(subject, " ("); open >= 0 && !strings.HasSuffix(subject[:open], " on") {
		if name, rest, closed := strings.Cut(subject[open+2:], ")"); closed && name != "invalidated" && !strings.Contains(name, " ") {
			d.pass, d.title, d.unit = name, subject[:open], strings.TrimPrefix(rest, " on ")
			return d
		}
	}
	d.pass, d.unit, _ = strings.Cut(subject, " on ")
	return d
}
