// Package phrase words counts, line numbers and long names for people.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// Count is a number with a noun that takes a plain s: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Lines describes ascending line numbers as "lines 3-5, 9", cutting a long list.
func Lines(lines []int) string {
	const mostRanges = 5
	var ranges []string
	for start := 0; start < len(lines); {
		end := start
		for end+1 < len(lines) && lines[end+1] == lines[end]+1 {
			end++
		}
		if len(ranges) == mostRanges {
			ranges = append(ranges, fmt.Sprintf("and %d more", len(lines)-start))
			break
		}
		text := strconv.Itoa(lines[start])
		if end > start {
			text += "-" + strconv.Itoa(lines[end])
		}
		ranges, start = append(ranges, text), end+1
	}
	if len(lines) == 1 {
		return "line " + ranges[0]
	}
	return "lines " + strings.Join(ranges, ", ")
}

// Shorten cuts the middle out of text that is longer than limit characters.
func Shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	tail := (limit - 1) / 3
	return string(runes[:limit-1-tail]) + "…" + string(runes[len(runes)-tail:])
}
