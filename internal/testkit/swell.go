package testkit

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// FuzzText fuzzes a parser of text from some seeds. A fuzzer's inputs are too short
// to show time that grows with the square of the size, so a part between « and » is
// repeated, with a number for each §. With SWELL set, that goes to 480 KiB, and each line and word
// of the seeds has a turn at that.
func FuzzText(f *testing.F, parse func(t *testing.T, text string), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
		f.Add("«" + seed + "»")
		if os.Getenv("SWELL") != "" {
			addSwollenParts(f, seed)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { parse(t, swell(text)) })
}

func addSwollenParts(f *testing.F, seed string) {
	shortName := regexp.MustCompile(`\b(\d+|[a-zA-Z])\b`)
	for _, separator := range []string{"\n", " ", ","} {
		parts := strings.SplitAfter(seed, separator)
		for i, part := range parts {
			for _, repeated := range []string{part, shortName.ReplaceAllString(part, "${1}§")} {
				f.Add(strings.Join(parts[:i], "") + "«" + repeated + "»" + strings.Join(parts[i:], ""))
			}
		}
	}
}

func swell(text string) string {
	before, rest, _ := strings.Cut(text, "«")
	part, after, closed := strings.Cut(rest, "»")
	if !closed || part == "" {
		return text
	}
	// A fuzzer gets through few inputs of the size that shows quadratic time.
	size := 1 << 10
	if os.Getenv("SWELL") != "" {
		size = 480 << 10
	}
	var swollen strings.Builder
	for i := 0; swollen.Len() < size; i++ {
		swollen.WriteString(strings.ReplaceAll(part, "§", strconv.Itoa(i)))
	}
	return before + swollen.String() + after
}
