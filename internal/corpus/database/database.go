// Package database lists the entries of a JSON compilation database.
package database

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/disk"
)

// Kind takes a group that names a database.
var Kind = input.Kind{Takes: func(g input.Group) bool { return g.CompileCommands != "" }, List: list}

// compileCommand is an entry of a JSON compilation database.
type compileCommand struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
	Command   string   `json:"command"`
}

var (
	compiledSource = regexp.MustCompile(`(?i)\.(c|cc|cp|cpp|cxx|c\+\+|m|mm|cu|hip)$`)
	// What a build system adds that would write outside digate's folder, hide
	// the debug info, or make a new warning look like a rejected file.
	droppedFlag      = regexp.MustCompile(`^(--|-c|-MM?D|-MP|-M[FTQJ].+|-g[0-3]?|-ggdb[01]|-gline-(tables|directives)-only|-gmlt|-gsplit-dwarf.*|-Werror.*|-Wp,-MM?D,.*|--?save-temps.*|-f(file|debug|macro)-prefix-map=.*)$`)
	droppedWithValue = []string{"-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"}
	// linkTimeFlag leaves code generation to the linker, or is refused without a flag that does.
	linkTimeFlag = regexp.MustCompile(`^(-flto.*|-fwhole-program-vtables|-fvirtual-function-elimination|-fsanitize=cfi[\w-]*)$`)
)

const separator = string(filepath.Separator)

func list(g input.Group, at input.Place) ([]input.Unit, error) {
	root := at.Root
	entries, err := readCompileCommands(disk.Resolve(root, g.CompileCommands))
	if err != nil {
		return nil, err
	}
	written := writtenRoot(root, entries)
	var units []input.Unit
	for i, entry := range entries {
		// rebase takes a path from the entry's folder to the root.
		rebase := func(path string) string {
			return input.RelativeIfInside(written, disk.Resolve(disk.Resolve(written, entry.Directory), path))
		}
		source := rebase(entry.File)
		if !compiledSource.MatchString(source) || len(g.Files) > 0 && !input.MatchesAny(g.Files, filepath.ToSlash(source)) {
			continue
		}
		flags, setAside, err := entry.flags(func(argument string) bool { return rebase(argument) == source })
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d: %w", g.CompileCommands, i+1, err)
		}
		portable := moveRoot(input.MapValues(flags, slices.Concat(input.FolderFlags, input.InputFlags), rebase), written, "")
		unit := input.NewUnit(root, source, slices.Concat(portable, g.Flags), "")
		chosen := g.Flags
		if dir := disk.Resolve(root, rebase(".")); input.IsFolder(dir) {
			// Headers are found by absolute paths, which debug info then has from the root.
			flags = input.MapValues(flags, input.FolderFlags, func(path string) string { return disk.Resolve(written, rebase(path)) + separator })
			flags = moveRoot(flags, written, root+separator)
			chosen = input.AnchorFlags(chosen, root)
			unit.BuildDir, unit.Portable, unit.Flags = dir, unit.Flags, input.WithLevel(slices.Concat(flags, chosen))
		}
		unit.Implied, unit.SetAside = input.Without(unit.Flags, chosen), setAside
		units = append(units, unit)
	}
	units = g.Kept(units)
	for _, unit := range units {
		if _, err := os.Stat(unit.Path()); err != nil {
			return nil, fmt.Errorf("%s lists a source that is not there; build or exclude it: %w", g.CompileCommands, err)
		}
	}
	return units, nil
}

// Sources lists the files that one command of a project's build compiles, given its arguments,
// the folder that it ran in, and the flags that the user adds.
func Sources(root, dir string, arguments, chosen []string) (units []input.Unit) {
	if slices.ContainsFunc(arguments, func(word string) bool { return word == "-E" || word == "-M" || word == "-MM" }) {
		return nil
	}
	isInput := func(word string) bool {
		return !strings.HasPrefix(word, "-") && linkerInput.MatchString(word) || compiledSource.MatchString(word)
	}
	flags, setAside, _ := compileCommand{Arguments: append([]string{"-c"}, arguments...)}.flags(isInput)
	for i, word := range arguments {
		if compiledSource.MatchString(word) && !strings.HasPrefix(word, "-") && (i == 0 || !slices.Contains(droppedWithValue, arguments[i-1])) {
			unit := input.NewUnit(root, disk.Resolve(dir, word), slices.Concat(flags, setAside, chosen), "")
			unit.BuildDir, unit.Implied, unit.Portable = dir, input.Without(unit.Flags, chosen), moveRoot(unit.Flags, root, "")
			units = append(units, unit)
		}
	}
	return units
}

var linkerInput = regexp.MustCompile(`\.(o|a|so[.\d]*)$`)

// moveRoot replaces a folder at the start of every path in flags.
func moveRoot(flags []string, from, to string) []string {
	moved := make([]string, len(flags))
	for i, flag := range flags {
		moved[i] = strings.ReplaceAll(flag, from+separator, to)
	}
	return moved
}

func readCompileCommands(path string) ([]compileCommand, error) {
	const largest = 1 << 30
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largest) {
		return nil, fmt.Errorf("%s is not a file of up to %d MiB", path, largest>>20)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var entries []compileCommand
	err = json.Unmarshal(text, &entries)
	line := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", path, line(fault.Offset), err)
	}
	if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s:%d: a compilation database has no %s here", path, line(fault.Offset), fault.Value)
	}
	for i, entry := range entries {
		if entry.File == "" {
			return nil, fmt.Errorf(`%s: entry %d has no "file"`, path, i+1)
		}
	}
	return entries, err
}

// writtenRoot is the root's path when the database was written, which differs
// when the workspace is mounted in a container or has been moved.
func writtenRoot(root string, entries []compileCommand) string {
	for _, entry := range entries {
		file := disk.Resolve(disk.Resolve(root, entry.Directory), entry.File)
		if filepath.IsLocal(input.RelativeIfInside(root, file)) {
			return root
		}
		for i := range len(file) {
			if !os.IsPathSeparator(file[i]) || i == 0 {
				continue
			}
			if _, err := os.Stat(filepath.Join(root, file[i:])); err == nil {
				return file[:i]
			}
		}
	}
	return root
}

// flags is the command without its compiler, source and outputs.
func (c compileCommand) flags(isSource func(string) bool) (flags, setAside []string, err error) {
	arguments := c.Arguments
	if len(arguments) == 0 {
		if arguments, err = shell.Split(c.Command); err != nil {
			return nil, nil, err
		}
	}
	if len(arguments) == 0 {
		return nil, nil, errors.New(`it has neither "arguments" nor "command"`)
	}
	// The compiler may follow a launcher such as ccache.
	for len(arguments) > 0 && !strings.HasPrefix(arguments[0], "-") && !strings.HasPrefix(arguments[0], "@") {
		arguments = arguments[1:]
	}
	for i, argument := range arguments {
		isDroppedValue := i > 0 && slices.Contains(droppedWithValue, arguments[i-1])
		switch {
		case isDroppedValue || slices.Contains(droppedWithValue, argument) || droppedFlag.MatchString(argument) || isSource(argument):
		case linkTimeFlag.MatchString(argument):
			setAside = append(setAside, argument)
		default:
			flags = append(flags, argument)
		}
	}
	return flags, setAside, nil
}
