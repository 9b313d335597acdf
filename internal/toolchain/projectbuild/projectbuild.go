// Package projectbuild runs a project's own build with the compiler under test,
// and offers the binaries as if each had been compiled alone.
package projectbuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Builder is a compiler for units that belong to projects.
type Builder struct {
	toolchain.Compiler
	execContext toolchain.ExecContext
	// builds holds the folder in which each project was built.
	builds parallel.Once[string]
	parts  parallel.Once[[]toolchain.Part]
}

// New builds projects with a compiler.
func New(execContext toolchain.ExecContext, compiler toolchain.Compiler) *Builder {
	return &Builder{Compiler: compiler, execContext: execContext}
}

// Fingerprint implements toolchain.Compiler. A script may read anything, so the
// project is built in every run, and only the binary itself can stand for it.
func (b *Builder) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	binary, err := b.binary(ctx, unit)
	if err != nil {
		return "", err
	}
	return b.execContext.Digester.File(binary)
}

// Compile implements toolchain.Compiler.
func (b *Builder) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	if request.NoDebug {
		return toolchain.CompileOutputs{}, toolchain.Unsupported("a project is not built again without -g")
	}
	binary, err := b.binary(ctx, unit)
	return toolchain.CompileOutputs{Object: binary}, err
}

// built is the folder in which the unit's project has been built.
func (b *Builder) built(ctx context.Context, unit corpus.Unit) (string, error) {
	return b.builds.Do(fmt.Sprintf("%p %q", unit.Project, unit.Flags), func() (string, error) { return b.build(ctx, unit) })
}

func (b *Builder) binary(ctx context.Context, unit corpus.Unit) (string, error) {
	dir, err := b.built(ctx, unit)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, unit.Source)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("the project's build wrote no file %s", unit.Source)
	}
	return path, nil
}

// build works in a copy, since the two sides build at once.
func (b *Builder) build(ctx context.Context, unit corpus.Unit) (string, error) {
	home, _, err := b.execContext.Scratch.Dir()
	if err != nil {
		return "", err
	}
	dir, bin, log := filepath.Join(home, "project"), filepath.Join(home, "bin"), filepath.Join(home, logFolder)
	tools, err := b.Tools(ctx, dir, unit.Flags)
	if err := errors.Join(err, os.Mkdir(bin, 0o700), os.Mkdir(log, 0o700), copyProject(unit, dir)); err != nil {
		return "", err
	}
	environment := []string{"PWD=" + dir, "PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"), "RUSTC_WRAPPER=", "TMPDIR=" + home}
	environment = append(environment, toolchain.Uncached...)
	var variables []string
	for _, tool := range tools {
		path := filepath.Join(bin, tool.Name)
		if err := toolchain.WriteScript(path, wrapper(tool, log, b.linkerFlags(ctx, unit, home))); err != nil {
			return "", err
		}
		environment, variables = append(environment, tool.Variable+"="+path), append(variables, "$"+tool.Variable)
	}
	_, err = b.execContext.Runner.Run(ctx, proc.Command{Dir: dir, Env: environment, Args: []string{"bash", "-e", "-o", "pipefail", "-c", unit.Project.Script, "run"}})
	if commands, _ := os.ReadDir(log); err == nil && len(commands) == 0 {
		err = fmt.Errorf("the project's build never ran the compiler under test; have it use %s", strings.Join(variables, " or "))
	}
	return dir, err
}

// logFolder is beside the project's copy, and has a file for each command that the build ran.
const logFolder = "commands"

// linkerFlags are for a link with link-time optimisation: the compiler's own lld does it, and
// saves its modules for tracing. They are nil for a compiler that has none.
func (b *Builder) linkerFlags(ctx context.Context, unit corpus.Unit, dir string) []string {
	clang, isClang := b.Compiler.(*llvm.Clang)
	// Clang says what its command's options are only for a file that exists.
	empty := corpus.Unit{Dir: unit.Dir, Source: filepath.Join(dir, "empty.c"), Flags: unit.Flags, Implied: unit.Implied, InProgram: true}
	if !isClang || os.WriteFile(empty.Source, nil, 0o600) != nil {
		return nil
	}
	flags, err := clang.LinkerFlags(ctx, empty)
	if err != nil {
		return nil
	}
	return append(flags, "-Wl,--save-temps")
}

// wrapper is a script that logs its arguments, and runs a tool. It restores PATH, on which the
// tool could otherwise find the script itself.
func wrapper(tool toolchain.Tool, log string, linkerFlags []string) []byte {
	before := escape.Shell(slices.Concat([]string{"env", "PATH=" + os.Getenv("PATH")}, tool.Before))
	return fmt.Appendf(nil, `#!/bin/sh
printf '%%s\0' "$PWD" "$@" > %s/$$
case "$* "%s in
*-fuse-ld=bfd* | *-fuse-ld=gold* | *-fuse-ld=mold*) ;;
*-flto*) set -- "$@" %s ;;
esac
exec %s "$@" %s
`, escape.Shell([]string{log}), escape.Shell([]string{strings.Join(slices.Concat(tool.Before, tool.After), " ")}), escape.Shell(linkerFlags), before, escape.Shell(tool.After))
}
