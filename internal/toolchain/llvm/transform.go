package llvm

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// MemoizeModule parses the IR that a tool prints, which is cached under some words.
func (o *Optimizer) MemoizeModule(printIR func() (string, error), key ...string) (*llvmir.Module, error) {
	text, err := cache.Memo(o.execContext.Cache, cache.Key(append(key, o.Digest)...), printIR)
	if err != nil {
		return nil, err
	}
	return llvmir.ParseEither(text)
}

// optimizedKey is that of a source file's optimised IR, which compiling it leaves in the cache.
const optimizedKey = "optimized unit"

// Optimized is a unit's IR as the back end gets it.
func Optimized(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit) (*llvmir.Module, error) {
	return OptimizedFrom(ctx, compiler, unit, func() (*llvmir.Module, error) {
		module, _, err := OpenInstrumented(ctx, compiler, unit)
		return module, err
	})
}

// OptimizedFrom is Optimized for a caller that has its own way to the unit's IR.
func OptimizedFrom(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit, input func() (*llvmir.Module, error)) (*llvmir.Module, error) {
	o, err := OptimizerOf(ctx, compiler, unit)
	if err != nil {
		return nil, err
	}
	if clang, isClang := compiler.(*Clang); isClang {
		fingerprint, err := clang.Fingerprint(ctx, unit)
		if text, found := o.execContext.Cache.Get(cache.Key(optimizedKey, fingerprint)); err == nil && found {
			return ParseCached(string(text))
		}
	}
	module, err := input()
	if err != nil {
		return nil, err
	}
	return o.MemoizeModule(func() (string, error) { return o.Optimize(ctx, module.IRText()) }, "optimized", module.IRText())
}

// recent has the last large modules that were parsed, since several measurements and then
// tracing ask for the same ones, and a module keeps what has been worked out about it.
var recent struct {
	sync.Mutex
	modules []*llvmir.Module
}

// ParseCached reads printed IR or MIR. For a large text that was read recently, it returns the same module.
func ParseCached(text string) (*llvmir.Module, error) {
	const large, most = 256 << 10, 6
	if len(text) < large {
		return llvmir.ParseEither(text)
	}
	recent.Lock()
	defer recent.Unlock()
	if at := slices.IndexFunc(recent.modules, func(m *llvmir.Module) bool { return m.Text() == text }); at >= 0 {
		return recent.modules[at], nil
	}
	module, err := llvmir.ParseEither(text)
	if err == nil {
		recent.modules = append(recent.modules[max(0, len(recent.modules)-most+1):], module)
	}
	return module, err
}

// Transformation is a unit's IR, with debug info, and what its passes make of that.
func Transformation(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit) (before, after *llvmir.Module, err error) {
	before, _, err = OpenInstrumented(ctx, compiler, unit)
	if err != nil {
		return nil, nil, err
	}
	if runner, isLit := compiler.(*Lit); isLit {
		after, err = runner.getOutput(ctx, unit)
	} else {
		after, err = OptimizedFrom(ctx, compiler, unit, func() (*llvmir.Module, error) { return before, nil })
	}
	return before, after, err
}

// LimitOption makes LLVM skip every optional pass after the first few; with -1 it skips none.
func LimitOption(passes int) string { return "-opt-bisect-limit=" + strconv.Itoa(passes) }

// LimitedStep is a run of a pass that LimitOption can skip.
type LimitedStep struct {
	Step
	InBackEnd bool
}

var backEndUnit = regexp.MustCompile(`^(function|module|SCC) \(|^loop$`)

// LimitedSteps reads what a compilation with LimitOption printed. O may be nil, which leaves
// passes with the names that were printed.
func LimitedSteps(ctx context.Context, o *Optimizer, log string) (steps []LimitedStep) {
	names := map[string]string{}
	if o != nil {
		passes, _ := o.BackEnd(ctx, "")
		for _, pass := range passes {
			names[pass.Title] = pass.Name
		}
	}
	var step LimitedStep
	for _, match := range numberedStep.FindAllStringSubmatch(log, -1) {
		if step.InBackEnd = step.InBackEnd || backEndUnit.MatchString(match[3]); !step.InBackEnd && o != nil {
			step.Step = o.stepAfter(ctx, step.Step, match[2], match[3])
		} else if step.Step = (Step{Pass: match[2], Function: strings.Trim(strings.TrimPrefix(match[3], "function "), "()")}); names[step.Pass] != "" {
			step.Pass = names[step.Pass]
		}
		steps = append(steps, step)
	}
	return steps
}

// LowerWithoutOptimizing is Lower with no optional pass.
func (o *Optimizer) LowerWithoutOptimizing(ctx context.Context, ir, object string) error {
	_, err := o.backEnd(ctx, []byte(ir), append(throughClang(LimitOption(0)), "-c", "-o", object)...)
	return err
}

// Program digests LLVM itself, without a unit's options.
func (o *Optimizer) Program() string { return o.program }

// RunWithoutOptions runs passes with none of a unit's options.
func (o *Optimizer) RunWithoutOptions(ctx context.Context, ir, pipeline string) (string, error) {
	output, err := o.Tool(ctx, "opt", []byte(ir), "-S", "-passes="+pipeline)
	return string(output.Stdout), err
}
