package toolchain

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
)

// SourceArgs names a unit's source to clang or GCC. A header is compiled, not
// precompiled.
func SourceArgs(unit corpus.Unit) []string {
	path := unit.Source
	if unit.BuildDir != "" {
		path = unit.Path()
	}
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		path = "./" + path
	}
	extension := strings.ToLower(filepath.Ext(path))
	explicit := slices.ContainsFunc(unit.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-x") })
	if !explicit && (extension == ".h" || extension == ".hpp") {
		return []string{"-x", string(unit.Language()), path}
	}
	return []string{path}
}

// DigestIncludes digests a unit's source and headers. Preprocess runs clang or
// GCC on the unit with more arguments.
func (w ExecContext) DigestIncludes(unit corpus.Unit, rename *strings.Replacer, preprocess func(args ...string) (proc.Output, error)) (string, error) {
	if unit.Language() == corpus.IR || slices.Contains([]string{".i", ".ii"}, filepath.Ext(unit.Source)) {
		return w.Digester.File(unit.Path())
	}
	// Asking every time notices a new header that shadows an old one.
	rule, err := preprocess("-M", "-MT", "unit", "-MF", "-", "-o", "-")
	if err != nil {
		return "", err
	}
	sources, err := w.DigestSources(unit.WorkDir(), rule.Stdout, rename)
	return cache.Digest(append([]string{sources}, unit.SetAside...)...), err
}

// PrefixMaps keep the place of the corpus out of an object.
func PrefixMaps(unit corpus.Unit) []string {
	flags := []string{"-ffile-prefix-map=" + unit.Dir + "=."}
	if unit.BuildDir != "" {
		flags = append(flags, "-ffile-prefix-map="+unit.Dir+string(filepath.Separator)+"=")
	}
	return flags
}

// moduleFolder is an option whose value is a folder of files that the compiler
// reads, and that -M does not list.
var moduleFolder = regexp.MustCompile(`^-f(?:prebuilt-module-path|profile-use|profile-dir)=(.+)`)

// PrebuiltInputs lists the modules and profiles that a compiler's job may read.
func PrebuiltInputs(dir string, job []string) []string {
	var folders, paths []string
	for _, word := range job {
		if match := moduleFolder.FindStringSubmatch(word); match != nil {
			folders = append(folders, match[1])
		} else if strings.HasPrefix(word, "-fmodules") {
			folders = append(folders, "gcm.cache")
		}
	}
	for _, folder := range folders {
		folder = disk.Resolve(dir, folder)
		names, _ := doublestar.Glob(os.DirFS(folder), "**/*.{pcm,gcm,gcda}")
		for _, name := range names {
			paths = append(paths, "-input="+name+"="+filepath.Join(folder, name))
		}
	}
	return paths
}

// RunDriver runs clang or GCC. What "-o -" would print is written in a scratch
// folder and read back, since the other files that flags ask for go beside it.
func (w ExecContext) RunDriver(ctx context.Context, command proc.Command) (proc.Output, error) {
	command.Env = slices.Concat(Uncached, command.Env)
	index := len(command.Args) - 1
	for index > 0 && (command.Args[index-1] != "-o" || command.Args[index] != "-") {
		index--
	}
	if index == 0 {
		return w.Runner.Run(ctx, command)
	}
	dir, remove, err := w.Scratch.Dir()
	if err != nil {
		return proc.Output{}, err
	}
	defer remove()
	command.Args = slices.Clone(command.Args)
	command.Args[index] = filepath.Join(dir, "unit.out")
	output, err := w.Runner.Run(ctx, command)
	if err != nil {
		return output, err
	}
	written, err := os.ReadFile(command.Args[index])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return output, err
	}
	output.Stdout = slices.Concat(output.Stdout, written)
	return output, nil
}
