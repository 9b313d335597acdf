package llvm

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Tools is an LLVM that is named by its opt or its llc. It takes IR itself, and
// leaves source files to the clang beside it, if there is one.
type Tools struct {
	execContext toolchain.ExecContext
	identity    toolchain.Identity
	version     string
	// named is the tool that the command runs, and flags are that command's own.
	named, bin  string
	environment []string
	flags       []string
	optimizers  parallel.Once[*Optimizer]
	clang       parallel.Once[toolchain.Compiler]
}

var (
	toolsBanner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`LLVM version ((\d+)[\d.]*)(?s:.*)Default target: (\S*)`)
	})
	toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(opt|llc)(-\d+)?(\.exe)?$`) })
)

// RecognizeTools returns the LLVM whose opt or llc a command runs, or nil.
func RecognizeTools(_ context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler {
	version := toolsBanner().FindStringSubmatch(banner)
	program, flags := toolchain.SplitCommand(command)
	if version == nil || len(program) == 0 {
		return nil
	}
	path, err := exec.LookPath(program[len(program)-1])
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	name := toolName().FindStringSubmatch(filepath.Base(path))
	if err != nil || name == nil {
		return nil
	}
	environment := slices.DeleteFunc(slices.Clone(program[:len(program)-1]), func(word string) bool { return !strings.Contains(word, "=") })
	return &Tools{execContext: execContext, version: version[1], named: name[1], bin: filepath.Dir(path), environment: environment, flags: flags,
		identity: toolchain.Identity{Version: "LLVM " + version[1], Target: version[3]}}
}

// Identity implements toolchain.Compiler.
func (t *Tools) Identity() toolchain.Identity { return t.identity }

// ForSource is the clang beside the tools, with their command's own options.
func (t *Tools) ForSource(ctx context.Context) (toolchain.Compiler, error) {
	return t.clang.Do("", func() (toolchain.Compiler, error) {
		options, plugins := t.optionsAndPlugins()
		command := append([]string{filepath.Join(t.bin, "clang")}, throughClang(options...)...)
		for _, plugin := range plugins {
			command = append(command, "-fpass-plugin="+plugin)
		}
		if _, err := exec.LookPath(command[0]); err != nil {
			return nil, fmt.Errorf("there is no clang beside %s to compile source files with; give IR files or --lit", filepath.Join(t.bin, t.named))
		}
		if len(t.environment) > 0 {
			command = slices.Concat([]string{"env"}, t.environment, command)
		}
		output, err := t.execContext.Runner.Run(ctx, proc.Command{Args: append(slices.Clone(command), "--version")})
		clang := Recognize(ctx, t.execContext, command, string(output.Stdout))
		if clang == nil {
			return nil, fmt.Errorf("the clang beside %s does not give its version: %w", t.named, err)
		}
		return clang, nil
	})
}

func (t *Tools) optionsAndPlugins() (options, plugins []string) {
	for _, flag := range t.flags {
		if plugin, found := strings.CutPrefix(strings.TrimLeft(flag, "-"), "load-pass-plugin="); found {
			plugins = append(plugins, plugin)
		} else {
			options = append(options, flag)
		}
	}
	return options, plugins
}

// Optimizer implements Source.
func (t *Tools) Optimizer(ctx context.Context, unit corpus.Unit) (*Optimizer, error) {
	level := "O2"
	for _, flag := range unit.Flags {
		if !corpus.IsLevel(flag) {
			return nil, fmt.Errorf("%s takes no flag of clang's, such as %s; put LLVM's options in its command", t.named, flag)
		}
		level = flag[1:]
	}
	return t.optimizers.Do(cache.Digest(unit.Dir, level, unit.Passes), func() (*Optimizer, error) {
		o := &Optimizer{execContext: t.execContext, version: t.version, bin: t.bin, process: toolchain.Process{Dir: unit.Dir, Env: t.environment}, level: level, passes: unit.Passes}
		major, _, _ := strings.Cut(t.version, ".")
		o.Major, _ = strconv.Atoi(major)
		o.options, o.plugins = t.optionsAndPlugins()
		return o, o.identify(ctx, o.toolPath(t.named), append([]string{level}, o.options...))
	})
}

// Fingerprint implements toolchain.Compiler.
func (t *Tools) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	optimizer, err := t.Optimizer(ctx, unit)
	if err != nil {
		return "", err
	}
	source, err := t.execContext.Digester.File(unit.Path())
	return cache.Digest(optimizer.Digest, unit.Source, source), err
}

// CommandLine implements toolchain.Compiler.
func (t *Tools) CommandLine(unit corpus.Unit) []string {
	return slices.Concat([]string{filepath.Join(t.bin, "opt")}, t.flags, []string{"-passes=" + cmp.Or(unit.Passes, "default<O2>"), "-S", unit.Source})
}

// Compile implements toolchain.Compiler.
func (t *Tools) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	return compileIR(ctx, t, unit, request)
}

// IR implements Source.
func (t *Tools) IR(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error) {
	return cachedIR(ctx, t.execContext, t, unit, func() ([]byte, error) { return printIR(ctx, t, unit) })
}

// Tools implements toolchain.Compiler.
func (t *Tools) Tools(ctx context.Context, dir string, flags []string) ([]toolchain.Tool, error) {
	clang, err := t.ForSource(ctx)
	if err != nil {
		return nil, err
	}
	return clang.Tools(ctx, dir, flags)
}
