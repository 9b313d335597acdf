// Package glob matches the patterns of a configuration, in which ** crosses
// folders, within a bound on the work.
package glob

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matching tries every combination of a pattern's {a,b} alternatives.
const (
	maxBytes        = 4096
	maxCombinations = 1024
)

// Check says what is wrong with a pattern, as a phrase that follows it.
func Check(pattern string) error {
	switch {
	case !affordable(pattern):
		return fmt.Errorf("is over a glob's limit of %d bytes or %d combinations of alternatives", maxBytes, maxCombinations)
	case pattern == "" || !doublestar.ValidatePattern(pattern):
		return errors.New("is not a valid glob")
	}
	return nil
}

// Match reports whether name fits pattern. A name always matches itself, though
// C++ names are full of glob characters.
func Match(pattern, name string) bool {
	return pattern == name || affordable(pattern) && doublestar.MatchUnvalidated(pattern, name)
}

// MatchName is Match for a name that is not a path, such as "net/url.Parse" or
// "operator/". A wildcard in pattern also matches "/".
func MatchName(pattern, name string) bool {
	hideSeparators := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return Match(pattern, name) || Match(hideSeparators(pattern), hideSeparators(name))
}

// affordable errs on the high side: it takes every comma after a brace to count.
func affordable(pattern string) bool {
	combinations := 1
	_, groups, _ := strings.Cut(pattern, "{")
	for group := range strings.SplitSeq(groups, "{") {
		combinations = min(combinations*(1+strings.Count(group, ",")), maxCombinations+1)
	}
	return len(pattern) <= maxBytes && combinations <= maxCombinations
}
