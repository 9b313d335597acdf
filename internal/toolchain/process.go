package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
)

// Uncached is the environment in which a compiler cache inside a wrapper reuses nothing.
var Uncached = []string{"CCACHE_DISABLE=1", "SCCACHE_RECACHE=1"}

// Process is how the real compiler runs, behind any launcher or wrapper.
type Process struct {
	Dir string
	// Env is what the command adds to digate's own environment.
	Env []string
	// Args are the compiler's arguments, where the system shows them.
	Args []string
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	// bookkeeping is what shells and drivers set for themselves.
	bookkeeping = regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|COLLECT_\w+|OFFLOAD_TARGET_\w+)=`)
)

const spy = `#!/bin/sh
/bin/cat /proc/$PPID/cmdline > "$0.args"
exec /usr/bin/env -0 > "$0.env"
`

// Observe learns the compiler's environment by having it run a script in place of
// one of its own tools. Args are what makes the command do that, in dir.
func (w ExecContext) Observe(ctx context.Context, dir string, command []string, args func(script string) []string) (Process, error) {
	scratch, remove, err := w.Scratch.Dir()
	if err != nil {
		return Process{}, err
	}
	defer remove()
	script := filepath.Join(scratch, "tool")
	if err := WriteScript(script, []byte(spy)); err != nil {
		return Process{}, err
	}
	_, err = w.Runner.Run(ctx, proc.Command{Dir: dir, Env: Uncached, Args: slices.Concat(command, args(script)), Stdin: []byte{}})
	if err != nil && AsFailure(err) == nil {
		return Process{}, err
	}
	// Where the script cannot run, only what the command itself shows is known.
	variables := command
	if seen, _ := os.ReadFile(script + ".env"); len(seen) > 0 {
		variables = strings.Split(string(seen), "\x00")
	}
	process, inherited := Process{Dir: dir}, slices.Concat(proc.Environ(), w.Runner.Env, Uncached)
	for _, variable := range variables {
		if assignment.MatchString(variable) && !bookkeeping.MatchString(variable) && !slices.Contains(inherited, variable) {
			process.Env = append(process.Env, variable)
		}
	}
	slices.Sort(process.Env)
	arguments, _ := os.ReadFile(script + ".args")
	process.Args = strings.Split(string(arguments), "\x00")
	return process, nil
}

// WriteScript writes a program that is about to be run. A child that was forked
// meanwhile would hold it open for writing, and the system would refuse to run it.
func WriteScript(path string, text []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, text, 0o700)
}

// Locate finds a plugin as the dynamic loader would.
func (p Process) Locate(library string) string {
	var folders []string
	for _, variable := range slices.Concat(proc.Environ(), p.Env) {
		if list, found := strings.CutPrefix(variable, "LD_LIBRARY_PATH="); found && filepath.Base(library) == library {
			folders = filepath.SplitList(list)
		}
	}
	for _, folder := range append(folders, ".") {
		path := disk.Resolve(disk.Resolve(p.Dir, folder), library)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return library
}

// DigestPrograms digests programs or plugins with the shared libraries that
// they load in a process, the programs that scripts among them run, and the inherited environment.
func (w ExecContext) DigestPrograms(ctx context.Context, process Process, paths ...string) (string, error) {
	files := slices.Clone(paths)
	for _, path := range paths {
		libraries, err := w.listDependencies(ctx, process, path)
		if err != nil {
			return "", fmt.Errorf("listing the libraries of %s: %w", path, err)
		}
		files = append(files, libraries...)
	}
	digest, err := w.DigestWords(process.Dir, files)
	return cache.Digest(digest, DigestEnvironment()), err
}

// DigestLibraries digests the shared libraries of program whose file name contains substring.
// The digest is empty if there is none.
func (w ExecContext) DigestLibraries(ctx context.Context, process Process, program, substring string) (string, error) {
	libraries, err := w.listDependencies(ctx, process, program)
	libraries = slices.DeleteFunc(slices.Clone(libraries), func(path string) bool { return !strings.Contains(filepath.Base(path), substring) })
	if err != nil || len(libraries) == 0 {
		return "", err
	}
	return w.DigestWords(process.Dir, libraries)
}

// listDependencies is libraries, computed once for each program and process.
func (w ExecContext) listDependencies(ctx context.Context, process Process, program string) ([]string, error) {
	key := fmt.Sprintf("%q %q %q", program, process.Dir, process.Env)
	return w.Digester.Libraries.Do(key, func() ([]string, error) { return w.libraries(ctx, process, program) })
}

var loadedLibrary = regexp.MustCompile(`(?m)^\t(?:.* => )?(.+) \(0x`)

func (w ExecContext) libraries(ctx context.Context, process Process, program string) (paths []string, err error) {
	if isScript(program) {
		return w.observeScript(ctx, process, program)
	}
	if runtime.GOOS != "linux" {
		// With no ldd, take the libraries that a toolchain installs with it.
		for _, pattern := range []string{"../lib/*.dylib", "../lib/*.so", "*.dll"} {
			beside, _ := filepath.Glob(filepath.Join(filepath.Dir(program), pattern))
			paths = append(paths, beside...)
		}
		return paths, nil
	}
	// ldd fails on a static program, which loads nothing.
	output, err := w.Runner.Run(ctx, proc.Command{Dir: process.Dir, Env: process.Env, Args: []string{"ldd", program}})
	if err != nil && !Refused(err) {
		return nil, err
	}
	for _, match := range loadedLibrary.FindAllSubmatch(output.Stdout, -1) {
		paths = append(paths, string(match[1]))
	}
	return paths, nil
}
