package input

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// DefaultLevel is the optimisation level of a unit whose flags name none.
const DefaultLevel = "-O2"

// ProfileFlag starts the flag that names a sample profile.
const ProfileFlag = "-fprofile-sample-use="

// Flags whose value is a folder of headers, a file that the compiler reads, and a
// folder of the compiler's own parts.
var (
	FolderFlags = []string{"-I", "-iquote", "-isystem", "-idirafter"}
	InputFlags  = []string{"-include-pch", "-include", "-imacros", ProfileFlag, "-fprofile-use=", "-fprofile-instr-use=", "@"}
	toolFlags   = []string{"-B", "-L", "--sysroot=", "--sysroot", "-isysroot", "-resource-dir=", "-resource-dir", "--gcc-toolchain=", "-fprebuilt-module-path="}
)

var levelFlag = regexp.MustCompile(`^-O([0-9]+|[sgz]|fast)?$`)

// IsLevel reports whether a flag sets the optimisation level.
func IsLevel(flag string) bool { return levelFlag.MatchString(flag) }

// WithLevel adds the default level to flags that have none.
func WithLevel(flags []string) []string {
	if slices.ContainsFunc(flags, IsLevel) {
		return flags
	}
	return slices.Concat([]string{DefaultLevel}, flags)
}

// MapValues rewrites the values of the named flags, joined or separate.
func MapValues(flags, names []string, rewrite func(string) string) []string {
	flags = slices.Clone(flags)
	awaited := false
	for i, flag := range flags {
		match := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(flag, name) })
		switch {
		case flag == "-Xclang":
		case awaited:
			flags[i], awaited = rewrite(flag), false
		case match < 0:
		case flag == names[match]:
			awaited = true
		default:
			flags[i] = names[match] + rewrite(flag[len(names[match]):])
		}
	}
	return flags
}

// Without lists the flags that are not among the others.
func Without(flags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return slices.Contains(others, flag) })
}

// AnchorFlags makes absolute the value of every flag that names something under dir.
func AnchorFlags(flags []string, dir string) []string {
	anchor := func(path string) string {
		if _, err := os.Stat(filepath.Join(dir, path)); err != nil || path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	flags = MapValues(flags, slices.Concat(FolderFlags, InputFlags, toolFlags), anchor)
	for i, flag := range flags {
		// Of any other flag, a bare word is more likely a name than a file.
		if prefix, path := SplitOption(flag); strings.ContainsAny(path, `./\`) && !strings.HasPrefix(flag, "-D") {
			flags[i] = prefix + anchor(path)
		}
	}
	return flags
}

// SplitOption separates -name= or a one-letter option such as -B from the path
// that may follow it.
func SplitOption(word string) (prefix, path string) {
	split := strings.LastIndexByte(word, '=') + 1
	switch {
	case split > 0:
	case strings.HasPrefix(word, "@"):
		split = 1
	case strings.HasPrefix(word, "-"):
		split = min(2, len(word))
	}
	return word[:split], word[split:]
}
