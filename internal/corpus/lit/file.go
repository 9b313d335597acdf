package lit

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file, without a byte order mark.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("%s is over the limit of %d MiB on a test", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
}

var partSeparator = regexp.MustCompile(`(?m)^(?:.|//)--- +(\S+)[ \t]*\r?(?:\n|\z)`)

// extractPart returns what split-file writes to the file name.
func extractPart(text, name string) (Source, error) {
	separators := partSeparator.FindAllStringSubmatchIndex(text, -1)
	for i, separator := range separators {
		if path.Clean(text[separator[2]:separator[3]]) != name {
			continue
		}
		start, end := separator[1], len(text)
		if i+1 < len(separators) {
			end = separators[i+1][0]
		}
		return Source{text[start:end], 1 + strings.Count(text[:start], "\n")}, nil
	}
	return Source{}, fmt.Errorf("%w: the test has no such part", ErrInputUnavailable)
}

// listParts returns the names of the files that split-file writes.
func listParts(text string) []string {
	var names []string
	for _, match := range partSeparator.FindAllStringSubmatch(text, -1) {
		names = append(names, path.Clean(match[1]))
	}
	return names
}
