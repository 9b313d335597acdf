package llvm

import (
	"context"
	"io/fs"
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

// ltoStage is one pipeline of link-time optimisation on one module, which opt and llc run.
type ltoStage struct {
	toolchain.Compiler
	optimizer *Optimizer
	ir        lazyIR
}

// lazyIR gives a module, which is read when it is first asked for.
type lazyIR func(context.Context) (*llvmir.Module, error)

func once(read lazyIR) lazyIR {
	var modules parallel.Once[*llvmir.Module]
	return func(ctx context.Context) (*llvmir.Module, error) {
		return modules.Do("", func() (*llvmir.Module, error) { return read(ctx) })
	}
}

func (s ltoStage) IR(ctx context.Context, _ corpus.Unit) (*llvmir.Module, error) { return s.ir(ctx) }

func (s ltoStage) Optimizer(context.Context, corpus.Unit) (*Optimizer, error) {
	return s.optimizer, nil
}

// withPipeline is the same LLVM with the same options, running a pipeline such as lto-pre-link.
func (o *Optimizer) withPipeline(name string) *Optimizer {
	level := o.level
	if !strings.HasSuffix(name, "pre-link") {
		// The linker has no level for size.
		level = strings.NewReplacer("Os", "O2", "Oz", "O2").Replace(level)
	}
	return &Optimizer{Major: o.Major, Digest: cache.Digest(o.Digest, name), execContext: o.execContext, version: o.version, bin: o.bin, process: o.process, triple: o.triple,
		level: level, passes: name + "<" + level + ">", options: o.options, tuning: o.tuning, plugins: o.plugins, libraries: o.libraries, program: o.program}
}

func prefixOf(mode string) string { return map[string]string{"thin": "thinlto", "full": "lto"}[mode] }

// LinkerFlags have clang link with its own lld, and give that its own options and plugins.
func (c *Clang) LinkerFlags(ctx context.Context, unit corpus.Unit) ([]string, error) {
	o, err := c.Optimizer(ctx, unit)
	if err != nil {
		return nil, err
	}
	flags := []string{"-fuse-ld=lld", "--ld-path=" + o.toolPath("ld.lld")}
	for _, option := range o.options {
		flags = append(flags, "-Xlinker", "-mllvm", "-Xlinker", option)
	}
	for _, plugin := range o.plugins {
		flags = append(flags, "-Xlinker", "--load-pass-plugin="+plugin)
	}
	return flags, o.Has("ld.lld")
}

// LinkObjects runs the driver on objects, with a unit's flags.
func (c *Clang) LinkObjects(ctx context.Context, unit corpus.Unit, args ...string) error {
	flags, err := c.LinkerFlags(ctx, unit)
	if err == nil {
		_, err = c.execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(), Args: slices.Concat(c.driver(unit), flags, args)})
	}
	return err
}

// FilePart is the job that compiles one file. With a mode of link-time optimisation, it is the
// pre-link pipeline.
func (c *Clang) FilePart(ctx context.Context, unit corpus.Unit, mode string) (toolchain.Part, error) {
	ir := once(func(ctx context.Context) (*llvmir.Module, error) { return c.IR(ctx, unit) })
	part := toolchain.Part{Unit: unit, Compiler: c, PreLink: mode != "", Defines: definer(ir)}
	o, err := c.Optimizer(ctx, unit)
	if err == nil && mode != "" {
		part.Compiler = ltoStage{c, o.withPipeline(prefixOf(mode) + "-pre-link"), ir}
	}
	return part, err
}

func definer(ir lazyIR) func(context.Context, string) bool {
	return func(ctx context.Context, symbol string) bool {
		module, err := ir(ctx)
		return err == nil && module.FindOriginalFunction(symbol) != nil && !module.FindOriginalFunction(symbol).Has("available_externally")
	}
}

// savedModules are the endings of what lld's --save-temps writes before the link-time pipeline.
var savedModules = map[string]string{".3.import.bc": "thin", ".0.2.internalize.bc": "full"}

var promoted = regexp.MustCompile(`\.llvm\.\d+`)

// LinkParts are the jobs of a link that was given --save-temps somewhere in a folder. Like is a
// unit with the link's flags.
func (c *Clang) LinkParts(ctx context.Context, like corpus.Unit, dir string) (parts []toolchain.Part, err error) {
	o, err := c.Optimizer(ctx, like)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		for ending, mode := range savedModules {
			if !strings.HasSuffix(path, ending) {
				continue
			}
			ir := once(func(ctx context.Context) (*llvmir.Module, error) {
				bitcode, err := os.ReadFile(path)
				if err != nil {
					return nil, err
				}
				return o.MemoizeModule(func() (string, error) {
					output, err := o.Tool(ctx, "opt", bitcode, "-S")
					// The hash in a promoted name differs between the sides.
					return promoted.ReplaceAllString(string(output.Stdout), ""), err
				}, "linked", string(bitcode))
			})
			unit := like
			unit.Name = strings.TrimPrefix(path, dir)
			parts = append(parts, toolchain.Part{Unit: unit, Compiler: ltoStage{c, o.withPipeline(prefixOf(mode)), ir}, Defines: definer(ir)})
		}
		return err
	})
	return parts, err
}
