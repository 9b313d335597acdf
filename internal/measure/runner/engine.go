// Package runner is one of the compilers under test: its commit, its tools when they
// are first needed, and its stream of records.
package runner

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/sys/progress"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/gcc"
	"github.com/digate/digate/internal/toolchain/golang"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/toolchain/lto"
	"github.com/digate/digate/internal/toolchain/projectbuild"
	"github.com/digate/digate/internal/toolchain/rustc"
)

// Engine is what the sides of a project share.
type Engine struct {
	Exec         toolchain.ExecContext
	Project      *project.Project
	Measurements []measure.Measurement
	// Idle names the corpus groups that the change does not call for.
	Idle []string
	// Log gets progress, and the output of builds.
	Log      io.Writer
	head     *Side
	checkout *build.Checkout
	builders parallel.Once[toolchain.Compiler]
}

// NewEngine opens the cache. Close the engine when done with it.
func NewEngine(p *project.Project, measurements []measure.Measurement, jobs int, log io.Writer) (*Engine, error) {
	results, err := cache.Open()
	if err != nil {
		return nil, err
	}
	scratch, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	execContext := toolchain.ExecContext{Runner: proc.NewRunner(jobs), Cache: results, Scratch: scratch, Digester: results.NewDigester()}
	// A compiler that is stopped cannot remove its own temporary files.
	execContext.Runner.Env = []string{"TMPDIR=" + scratch.Named("")}
	execContext.Runner.Limits = p.Configs.Limits()
	return &Engine{Exec: execContext, Project: p, Measurements: measurements, Log: log}, nil
}

// Close removes temporary files and keeps the cache within its limit.
func (e *Engine) Close() {
	if e.checkout != nil {
		e.checkout.Release()
	}
	e.Exec.Scratch.Close()
	e.Exec.Cache.Trim(cache.DefaultLimit)
}

// Window is how many units to have under way, so that later ones go on while an
// earlier, larger one is compiled.
func (e *Engine) Window() int { return 4 * e.Exec.Runner.Jobs() }

// ForEach works on units with a meter of progress, and consumes the results in order.
func ForEach[T any](ctx context.Context, e *Engine, stage string, units []corpus.Unit, work func(context.Context, corpus.Unit, func(float64)) (T, error), consume func(T) error) error {
	meter := progress.Start(e.Log, stage, len(units))
	defer meter.Stop()
	return parallel.InOrder(ctx, e.Window(), parallel.Each(units), func(ctx context.Context, unit corpus.Unit) (T, error) {
		share := meter.Step()
		defer share.Finish()
		return work(ctx, unit, share.Advance)
	}, consume)
}

// families are the compilers that digate can drive. Each is given what the
// command printed for --version, and returns nil unless it is that family's.
var families = []func(ctx context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler{
	llvm.Recognize, llvm.RecognizeTools, gcc.Recognize, rustc.Recognize, golang.Recognize,
}

// recognize identifies the compiler that a command runs. Relative paths in the
// command start from dir.
func (s *Side) recognize(ctx context.Context, execContext toolchain.ExecContext, command []string, dir string) (toolchain.Compiler, error) {
	anchored, err := toolchain.Anchor(command, dir)
	if err != nil {
		return nil, fmt.Errorf("the compiler of %s: %w", s.Role, err)
	}
	output, err := execContext.Runner.Run(ctx, proc.Command{Args: append(slices.Clone(anchored), "--version")})
	for _, family := range families {
		if compiler := family(ctx, execContext, anchored, string(output.Stdout)); compiler != nil {
			return compiler, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the compiler of %s: asking %s for its version: %w", s.Role, command[0], err)
	}
	first, _, _ := strings.Cut(string(output.Stdout), "\n")
	return nil, fmt.Errorf("the compiler of %s: %s is not a compiler that digate knows: its version is %.100q", s.Role, command[0], first)
}

// CompilerFor is what compiles a unit on this side: the compiler itself, a project's
// build, the tools that run a lit test, or the clang beside those.
func (s *Side) CompilerFor(ctx context.Context, unit corpus.Unit) (toolchain.Compiler, error) {
	compiler, err := s.BuildCompiler(ctx)
	if err != nil {
		return nil, err
	}
	e := s.engine
	tools, isTools := compiler.(*llvm.Tools)
	switch {
	case unit.Lit != nil:
		return e.builders.Do(fmt.Sprintf("lit %p", compiler), func() (toolchain.Compiler, error) { return llvm.NewLit(e.Exec, compiler), nil })
	case unit.Project != nil:
		return e.builders.Do(fmt.Sprintf("project %p", compiler), func() (toolchain.Compiler, error) { return projectbuild.New(e.Exec, compiler), nil })
	case isTools && unit.Language() != corpus.IR:
		if compiler, err = tools.ForSource(ctx); err != nil {
			return nil, err
		}
	}
	if len(unit.Members) > 0 {
		return e.builders.Do(fmt.Sprintf("lto %p", compiler), func() (toolchain.Compiler, error) { return lto.New(e.Exec, compiler) })
	}
	return compiler, nil
}
