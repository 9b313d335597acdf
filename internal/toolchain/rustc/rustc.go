// Package rustc drives the Rust compiler. A unit is the root of a crate.
package rustc

import (
	"context"
	"errors"
	"maps"
	"os"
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
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Rustc is a rustc command.
type Rustc struct {
	execContext toolchain.ExecContext
	command     []string
	// wrapped are the options that a wrapper adds.
	wrapped  options
	identity toolchain.Identity
	// llvmMajor is 0 for a rustc with another back end.
	llvmMajor int

	processes    parallel.Once[toolchain.Process]
	sysroots     parallel.Once[sysroot]
	optimizers   parallel.Once[*llvm.Optimizer]
	fingerprints parallel.Once[string]
}

var description = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^host: (\S+)\s+release: (\S+)(?:\s+LLVM version: (\d+))?`)
})

// Recognize returns the rustc that command runs, or nil.
func Recognize(ctx context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler {
	if !strings.HasPrefix(banner, "rustc ") {
		return nil
	}
	output, _ := execContext.Runner.Run(ctx, proc.Command{Args: slices.Concat(command, []string{"-vV"})})
	match := description().FindStringSubmatch(string(output.Stdout))
	if match == nil {
		return nil
	}
	r := &Rustc{execContext: execContext, command: command, identity: toolchain.Identity{Version: "rustc " + match[2], Target: match[1]}}
	if targets := joinOptions(command).values("--target="); len(targets) > 0 {
		r.identity.Target = targets[0]
	}
	// If this fails, so will the same question in a unit's folder.
	process, _ := r.process(ctx, "")
	r.wrapped = slices.DeleteFunc(joinOptions(process.Args), func(word string) bool {
		return !wrappedOption.MatchString(word) || slices.Contains(joinOptions(command), word)
	})
	r.llvmMajor, _ = strconv.Atoi(match[3])
	return r
}

// Identity implements toolchain.Compiler.
func (r *Rustc) Identity() toolchain.Identity { return r.identity }

// CommandLine implements toolchain.Compiler.
func (r *Rustc) CommandLine(unit corpus.Unit) []string {
	return append(r.driver(unit), "--emit=obj", unit.Source)
}

// Tools implements toolchain.Compiler. Cargo's release profile would leave the
// debug info out, and strip the rest. The user's options replace the build's.
func (r *Rustc) Tools(_ context.Context, dir string, flags []string) ([]toolchain.Tool, error) {
	own := slices.Sorted(maps.Values(r.all(joinOptions(r.command)).settings()))
	after := joinOptions(slices.Concat(own, r.withoutPlainG(flags)))
	after = r.withDefault(r.withDefault(after, "-Cdebuginfo=", "2"), "-Cstrip=", "none")
	// A binary finds its .dwo files by the folder that it records.
	if !slices.Contains(after, "-Csplit-debuginfo=unpacked") {
		after = append(after, "--remap-path-prefix="+dir+"=.")
	}
	return []toolchain.Tool{{Name: "rustc", Variable: "RUSTC", Before: r.command, After: after}}, r.checkAgreement(flags)
}

// emit has rustc write one kind of output into dir, and returns its path.
func (r *Rustc) emit(ctx context.Context, unit corpus.Unit, kind, dir string, args ...string) (path, log string, err error) {
	root, err := r.sysroot(ctx, unit)
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(dir, "unit."+kind)
	// One codegen unit gives one object. Of the maps, the last that matches wins.
	output, err := r.execContext.Runner.Run(ctx, proc.Command{Dir: unit.Dir, Env: toolchain.Uncached, Args: slices.Concat(r.driver(unit), []string{
		"-Ccodegen-units=1", "--remap-path-prefix=" + unit.Dir + "=.", "--remap-path-prefix=" + root.path + "=/rust",
		"-Awarnings", "--emit=" + kind, "-o", path}, args, []string{unit.Source})})
	return path, string(output.Stderr), err
}

// read is emit for output that is wanted in memory.
func (r *Rustc) read(ctx context.Context, unit corpus.Unit, kind string, args ...string) ([]byte, error) {
	dir, remove, err := r.execContext.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	path, _, err := r.emit(ctx, unit, kind, dir, args...)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Fingerprint implements toolchain.Compiler.
func (r *Rustc) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	return r.fingerprints.Do(unit.Name, func() (string, error) {
		root, err := r.sysroot(ctx, unit)
		if err != nil {
			return "", err
		}
		rule, err := r.read(ctx, unit, "dep-info")
		if err != nil {
			return "", err
		}
		// The rule ends with the variables that env! read.
		_, environment, _ := strings.Cut(string(rule), "\n# env-dep:")
		words := r.all(r.driver(unit))
		sources, sourcesErr := r.execContext.DigestSources(unit.Dir, rule, strings.NewReplacer())
		flags, flagsErr := r.execContext.DigestWords(unit.Dir, slices.Concat(words, words.plugins(), words.libraries(unit.Dir)))
		// Per-pass loss is stored under this too, and depends on opt.
		var opt string
		if optimizer, err := r.Optimizer(ctx, unit); err == nil {
			opt = optimizer.Digest
		}
		return cache.Digest(root.digest, flags, opt, unit.Source, sources, environment), errors.Join(sourcesErr, flagsErr)
	})
}

// Compile implements toolchain.Compiler.
func (r *Rustc) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	if request.NoDebug {
		return toolchain.CompileOutputs{}, toolchain.Unsupported("rustc does not promise the same code with and without debug info")
	}
	object, _, err := r.emit(ctx, unit, "obj", request.Dir)
	return toolchain.CompileOutputs{Object: object}, err
}

// Link implements toolchain.Linker.
func (r *Rustc) Link(ctx context.Context, unit corpus.Unit, request toolchain.LinkRequest) (program toolchain.Program, err error) {
	var args []string
	if request.Unoptimized {
		// Without optimisation, these would turn the checks for overflow on.
		args = slices.Concat(r.withDefault(r.driver(unit), "-Cdebug-assertions=", "off")[len(r.driver(unit)):], []string{"-Copt-level=0"})
	}
	if request.Padding > 0 {
		// rustc puts its own objects first, but unused sections displace them.
		args = append(args, "-Clink-arg=-Wl,--no-gc-sections")
	}
	for _, option := range request.Options {
		args = append(args, "-Cllvm-args="+option)
	}
	program.Path, program.Log, err = r.emit(ctx, unit, "link", request.Dir, args...)
	return program, err
}

// IR implements llvm.Source. What rustc inlines itself is already inlined.
func (r *Rustc) IR(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error) {
	fingerprint, err := r.Fingerprint(ctx, unit)
	if err != nil {
		return nil, err
	}
	text, err := cache.Memo(r.execContext.Cache, cache.Key("ir", fingerprint), func() (string, error) {
		printed, err := r.read(ctx, unit, "llvm-ir", "-Cno-prepopulate-passes")
		if err != nil {
			return "", err
		}
		optimizer, err := r.Optimizer(ctx, unit)
		if err != nil {
			return "", err
		}
		// Printing it again drops rustc's annotations, and shows that opt reads it.
		output, err := optimizer.Tool(ctx, "opt", printed, "-S")
		if toolchain.Refused(err) {
			err = toolchain.Unsupported("this opt cannot read rustc's IR; install the toolchain's own llvm-tools")
		}
		return string(output.Stdout), err
	})
	if err != nil {
		return nil, err
	}
	return llvmir.Parse(text)
}

// Optimizer implements llvm.Source.
func (r *Rustc) Optimizer(ctx context.Context, unit corpus.Unit) (*llvm.Optimizer, error) {
	if r.llvmMajor == 0 {
		return nil, toolchain.Unsupported(r.identity.Version + " does not use LLVM")
	}
	root, err := r.sysroot(ctx, unit)
	if err != nil {
		return nil, err
	}
	words := r.driver(unit)
	return r.optimizers.Do(cache.Digest(append([]string{unit.Dir}, words...)...), func() (*llvm.Optimizer, error) {
		return llvm.Bare{
			Major: r.llvmMajor, Folders: root.toolFolders(), LibraryDigest: root.llvmDigest,
			Process: root.toolProcess(), Level: "O" + r.all(words).level(),
			Options: r.all(words).list("-Cllvm-args="), Plugins: r.all(words).plugins(),
		}.Optimizer(ctx, r.execContext)
	})
}
