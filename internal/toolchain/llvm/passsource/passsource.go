// Package passsource tells which passes a file of a compiler's source holds.
package passsource

import (
	"path"
	"regexp"
	"strings"
)

var (
	sourceFile      = regexp.MustCompile(`\.(c|cc|cpp|cxx|h|hpp|inc|rs|go)$`)
	testFile        = regexp.MustCompile(`(^|/)(tests?|unittests|testsuite|testdata)/`)
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)
	// declaration matches the ways in which a pass's source gives its name.
	declaration = regexp.MustCompile(`(?:DEBUG_TYPE|PASS_NAME|\w+_NAME|Name\s*==|name\(\)\s*\{\s*return)\s*"([^"]+)"|(\w+)::run(?:On\w+)?\(|(?:struct|class)\s+(\w+)[^;{]*\b\w*Pass\w*\b[^;{]*\{`)
)

// IsSource reports whether a slash-separated path is that of code, and not of a test.
func IsSource(file string) bool { return sourceFile.MatchString(file) && !testFile.MatchString(file) }

// Key is the same for "loop-rotate", "llvm::LoopRotatePass" and "loop_rotate<prepare>".
func Key(pass string) string {
	pass, _, _ = strings.Cut(pass, "<")
	pass = pass[strings.LastIndexByte(pass, ':')+1:]
	return strings.TrimSuffix(notAlphanumeric.ReplaceAllString(strings.ToLower(pass), ""), "pass")
}

// FileKey is that of the pass that a file or folder is named after.
func FileKey(file string) string { return Key(strings.TrimSuffix(path.Base(file), path.Ext(file))) }

// Declared lists the keys of the passes that a file's text declares.
func Declared(text string) (keys []string) {
	for _, match := range declaration.FindAllStringSubmatch(text, -1) {
		if key := Key(match[1] + match[2] + match[3]); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
