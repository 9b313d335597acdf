// Package llvm drives clang, opt and their sibling tools, versions 14 and
// later. Everything that differs between versions is settled here.
package llvm

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Source is a compiler whose input to LLVM can be had, and run through LLVM
// again. Per-pass loss and blame need one.
type Source interface {
	toolchain.Compiler
	// IR is the unit before optimisation, with its debug info.
	IR(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error)
	// Optimizer runs IR through LLVM as the unit's flags would.
	Optimizer(ctx context.Context, unit corpus.Unit) (*Optimizer, error)
}

// OptimizerOf returns a unit's optimizer, or an unsupported error for a compiler
// that is no Source.
func OptimizerOf(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit) (*Optimizer, error) {
	if _, inParts := compiler.(toolchain.Composite); inParts {
		return nil, toolchain.Unsupported("a linked program has no one module of IR")
	}
	source, ok := compiler.(Source)
	if !ok {
		return nil, toolchain.Unsupported(compiler.Identity().Version + " does not use LLVM")
	}
	return source.Optimizer(ctx, unit)
}

// Open is OptimizerOf, with the unit's IR.
func Open(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit) (*llvmir.Module, *Optimizer, error) {
	optimizer, err := OptimizerOf(ctx, compiler, unit)
	if err != nil {
		return nil, nil, err
	}
	module, err := compiler.(Source).IR(ctx, unit) //nolint:forcetypeassert // OptimizerOf has checked.
	return module, optimizer, err
}

// Clang is a clang command.
type Clang struct {
	execContext toolchain.ExecContext
	command     toolchain.CCommand
	identity    toolchain.Identity
	version     string

	processes    parallel.Once[toolchain.Process]
	optimizers   parallel.Once[*Optimizer]
	fingerprints parallel.Once[string]
}

var clangBanner = regexp.MustCompile(`clang version (\d+\.\d+\.\d+)(?s:.*)Target: (\S+)`)

// Recognize returns the clang that command runs, or nil if what it printed for
// --version is not clang's.
func Recognize(ctx context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler {
	match := clangBanner.FindStringSubmatch(banner)
	if match == nil {
		return nil
	}
	ask := func(words []string) []string { return passedFlags(ctx, execContext, words) }
	return &Clang{execContext: execContext, command: toolchain.NewCCommand(command, ask), version: match[1],
		identity: toolchain.Identity{Version: "clang " + match[1], Target: match[2]}}
}

// Identity implements toolchain.Compiler.
func (c *Clang) Identity() toolchain.Identity { return c.identity }

func driverMode(unit corpus.Unit) string {
	if unit.Language() == corpus.CXX {
		return "--driver-mode=g++"
	}
	return "--driver-mode=gcc"
}

// driver is the command for a unit, less its input and what to produce.
func (c *Clang) driver(unit corpus.Unit) []string {
	// The object must not differ by the compiler's revision or the place of the checkout.
	flags := c.command.Flags(unit, "-fno-ident", "-fdebug-compilation-dir=.")
	if c.command.SplitsDWARF(unit) {
		// Both halves go in one file, which is what is stored and compared.
		flags = append(flags, "-gsplit-dwarf=single")
	}
	return slices.Concat(c.command.Words, []string{driverMode(unit)}, flags, []string{"-fno-crash-diagnostics", "-fno-color-diagnostics", "-Qunused-arguments", "-w"})
}

// CommandLine implements toolchain.Compiler.
func (c *Clang) CommandLine(unit corpus.Unit) []string {
	return slices.Concat(c.command.Words, c.command.Flags(unit), []string{"-c"}, toolchain.SourceArgs(unit))
}

// Tools implements toolchain.Compiler.
func (c *Clang) Tools(_ context.Context, dir string, flags []string) ([]toolchain.Tool, error) {
	driver := func(mode string) []string {
		return slices.Concat(c.command.Words, []string{"--driver-mode=" + mode, "-Qunused-arguments"})
	}
	return c.command.Tools(driver("gcc"), driver("g++"), dir, flags)
}

// frontEnd runs clang on a unit's source.
func (c *Clang) frontEnd(ctx context.Context, unit corpus.Unit, args ...string) (proc.Output, error) {
	return c.streamFrontEnd(ctx, unit, nil, args...)
}

// streamFrontEnd sends the output to log, if there is one.
func (c *Clang) streamFrontEnd(ctx context.Context, unit corpus.Unit, log io.Writer, args ...string) (proc.Output, error) {
	optimizer, err := c.Optimizer(ctx, unit)
	if err != nil {
		return proc.Output{}, err
	}
	if optimizer.scratchDir != "" {
		// These names reach the IR and the object, and would be those of a scratch folder.
		args = append(args, "-Xclang", "-coverage-notes-file="+os.DevNull, "-Xclang", "-coverage-data-file=unit.gcda")
	}
	return c.execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(), Log: log, Args: slices.Concat(c.driver(unit),
		toolchain.PrefixMaps(unit), []string{"-ffile-prefix-map=" + optimizer.resources + "=" + resourcesAlias},
		args, toolchain.SourceArgs(unit))})
}

// resourcesAlias stands for the folder of clang's own headers, which each side
// has in a different place.
const resourcesAlias = "/clang"

// Fingerprint implements toolchain.Compiler.
func (c *Clang) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	return c.fingerprints.Do(unit.Name, func() (string, error) {
		optimizer, err := c.Optimizer(ctx, unit)
		if err != nil {
			return "", err
		}
		sources, err := c.execContext.DigestIncludes(unit, strings.NewReplacer(optimizer.resources, resourcesAlias), func(args ...string) (proc.Output, error) {
			return c.frontEnd(ctx, unit, args...)
		})
		return cache.Digest(optimizer.Digest, unit.Source, sources), err
	})
}

// Compile implements toolchain.Compiler.
func (c *Clang) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	if unit.Language() == corpus.IR {
		return compileIR(ctx, c, unit, request)
	}
	optimizer, err := c.Optimizer(ctx, unit)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	products := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "unit.o")}
	dumpDir := filepath.Join(request.Dir, "dumps")
	args := []string{keepNames, "-c", "-o", products.Object}
	if request.NoDebug {
		args = append(args, "-g0")
	} else {
		products.Remarks, products.Counters = filepath.Join(request.Dir, "remarks.yaml"), filepath.Join(request.Dir, "counters.json")
		passes := "inline|sample-profile.*|pgo-icall-prom"
		if optimizer.GlobalISel {
			passes += "|gisel-.*|asm-printer"
		}
		args = append(args, "-fsave-optimization-record=yaml", "-foptimization-record-file="+products.Remarks,
			"-foptimization-record-passes=^("+passes+")$", "-Xclang", "-stats-file="+products.Counters)
		if optimizer.numbersPasses() && !unit.InProgram {
			args = append(args, throughClang("-print-after="+lastModulePass, "-ir-dump-directory="+dumpDir)...)
		}
	}
	if optimizer.splitsDWARF {
		// The object would otherwise record the scratch folder.
		args = append(args, "-Xclang", "-split-dwarf-file", "-Xclang", filepath.Base(products.Object))
	}
	if _, err = c.frontEnd(ctx, unit, args...); err != nil {
		return products, err
	}
	return products, c.rememberOptimized(ctx, unit, dumpDir)
}

// lastModulePass ends the default pipelines. Printing the module after it costs a tenth of
// optimising it again.
const lastModulePass = "rel-lookup-table-converter"

func (c *Clang) rememberOptimized(ctx context.Context, unit corpus.Unit, dumpDir string) error {
	// There is none at -O0, and there are several where a device has code too.
	files, _ := os.ReadDir(dumpDir)
	if len(files) != 1 {
		return nil
	}
	fingerprint, fingerprintErr := c.Fingerprint(ctx, unit)
	ir, err := os.ReadFile(filepath.Join(dumpDir, files[0].Name()))
	if err = cmp.Or(fingerprintErr, err); err == nil {
		c.execContext.Cache.Put(cache.Key(optimizedKey, fingerprint), ir)
	}
	return err
}

// compileIR gives an object only for IR with debug info: other IR is often
// written for one pass, and not for any back end.
func compileIR(ctx context.Context, c Source, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	module, optimizer, err := Open(ctx, c, unit)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	if !module.HasDebugInfo() {
		_, err = optimizer.Optimize(ctx, module.IRText())
		return toolchain.CompileOutputs{}, err
	}
	products := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "unit.o")}
	return products, optimizer.Compile(ctx, module.IRText(), products.Object)
}

// IR implements Source.
func (c *Clang) IR(ctx context.Context, unit corpus.Unit) (*llvmir.Module, error) {
	return cachedIR(ctx, c.execContext, c, unit, func() ([]byte, error) {
		if unit.Language() == corpus.IR {
			return printIR(ctx, c, unit)
		}
		output, err := c.frontEnd(ctx, unit, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", keepNames, "-o", "-")
		return output.Stdout, err
	})
}

func cachedIR(ctx context.Context, execContext toolchain.ExecContext, source Source, unit corpus.Unit, emit func() ([]byte, error)) (*llvmir.Module, error) {
	fingerprint, err := source.Fingerprint(ctx, unit)
	if err != nil {
		return nil, err
	}
	text, err := cache.Memo(execContext.Cache, cache.Key("ir", fingerprint), func() (string, error) {
		printed, err := emit()
		return string(printed), err
	})
	if err != nil {
		return nil, err
	}
	return ParseCached(text)
}

// printIR gives handwritten IR and bitcode the printer's layout.
func printIR(ctx context.Context, source Source, unit corpus.Unit) ([]byte, error) {
	optimizer, err := source.Optimizer(ctx, unit)
	if err != nil {
		return nil, err
	}
	output, err := optimizer.Tool(ctx, "opt", nil, "-S", "-o", "-", unit.Path())
	return output.Stdout, err
}

// Link implements toolchain.Linker.
func (c *Clang) Link(ctx context.Context, unit corpus.Unit, request toolchain.LinkRequest) (toolchain.Program, error) {
	compile := func(args ...string) (proc.Output, error) { return c.frontEnd(ctx, unit, args...) }
	return c.command.Link(ctx, c.execContext, unit, request, compile, driverMode(unit), "-Qunused-arguments")
}
