package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Fault is something wrong at one place in a file. Line and Column count from 1,
// and are 0 when unknown.
type Fault struct {
	File         string
	Line, Column int
	Message      string
}

func (f Fault) String() string {
	switch {
	case f.Line == 0:
		return fmt.Sprintf("%s: %s", f.File, f.Message)
	case f.Column == 0:
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
}

// Faults is the error for a bad configuration, in the order of the file.
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

const longestQuoted = 80

func quote(text string) string { return fmt.Sprintf("%.*q", longestQuoted, text) }

// lookUp finds name among the valid ones, in any letter case.
func lookUp(name string, valid []string) (string, bool) {
	if slices.Contains(valid, name) {
		return name, true
	}
	index := slices.IndexFunc(valid, func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(name)) })
	if index < 0 {
		return name, false
	}
	return valid[index], true
}

// unknown says that name is not among the valid ones, and offers the nearest.
func unknown(kind, name string, valid []string) string {
	const mostListed = 12
	message := fmt.Sprintf("unknown %s %s", kind, quote(name))
	if len(valid) == 0 {
		return message + "; none is defined"
	}
	typed := strings.ToLower(name[:min(len(name), longestQuoted)])
	distance := func(v string) int { return levenshtein.ComputeDistance(typed, v) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	message += fmt.Sprintf("; did you mean %q?", nearest)
	if distance(nearest) > 2 && len(valid) > 1 && len(valid) <= mostListed {
		message += " (valid: " + strings.Join(valid, ", ") + ")"
	}
	return message
}
