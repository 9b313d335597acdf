package lit

import (
	"slices"
	"strings"
)

// Placeholders for the paths that differ between checkouts and between executions.
const (
	placeholderPrefix = "\x01"
	testDirectory     = placeholderPrefix + "directory"
	testFile          = placeholderPrefix + "test"
	// temporaryPrefix starts the path of every file that a test creates.
	temporaryPrefix = placeholderPrefix + temporaryName
	temporaryName   = "temporary"
)

// Paths are the locations that a test's placeholders stand for. Temporary files are relative to
// the working directory, so that their names are the same on both sides.
type Paths struct {
	// Directory is the value of %S, and Test is the value of %s.
	Directory, Test string
}

// Expand replaces the placeholders in text.
func (p Paths) Expand(text string) string {
	if !strings.Contains(text, placeholderPrefix) {
		return text
	}
	return strings.NewReplacer(testDirectory, p.Directory, testFile, p.Test, temporaryPrefix, temporaryName).Replace(text)
}

// definition is a substitution from DEFINE or REDEFINE.
type definition struct{ name, value string }

// substitutions expands the percent sequences of a RUN line.
type substitutions struct {
	// definitions are in the order in which lit applies them: the latest first.
	definitions []definition
	fileName    string
}

var pathReplacer = newPathReplacer()

func newPathReplacer() *strings.Replacer {
	pairs := []string{"%%", "%", "%llc_dwarf", "llc", "%{fs-sep}", "/", "%{pathsep}", ":", "%T", temporaryPrefix + ".directory"}
	for _, path := range []definition{{"s", testFile}, {"S", testDirectory}, {"p", testDirectory}, {"t", temporaryPrefix}} {
		for _, form := range []string{"%X", "%/X", "%:X", "%{X:real}", "%{/X:real}", "%{/X:regex_replacement}"} {
			pairs = append(pairs, strings.Replace(form, "X", path.name, 1), path.value)
		}
	}
	return strings.NewReplacer(pairs...)
}

// define adds or replaces the definition "NAME = VALUE".
func (s *substitutions) define(text string) {
	name, value, _ := strings.Cut(text, "=")
	added := definition{strings.TrimSpace(name), strings.TrimSpace(value)}
	index := slices.IndexFunc(s.definitions, func(d definition) bool { return d.name == added.name })
	if index >= 0 {
		s.definitions[index] = added
	} else if added.name != "" {
		s.definitions = slices.Insert(s.definitions, 0, added)
	}
}

func (s *substitutions) expand(line string) string {
	for _, d := range s.definitions {
		if len(line)+strings.Count(line, d.name)*len(d.value) <= maxCommandBytes {
			line = strings.ReplaceAll(line, d.name, d.value)
		}
	}
	for _, name := range []string{"%basename_t", "%{s:basename}", "%{t:stem}"} {
		line = strings.ReplaceAll(line, name, s.fileName)
	}
	return pathReplacer.Replace(line)
}
