package llvm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// unverified has opt skip the verifier, which a pass that drops locations can fail
// and frozen bodies always do. The second option is for textual IR only.
var unverified = []string{"-disable-verify", "-disable-upgrade-debug-info"}

// fresh also has it start with no debug info.
var fresh = append([]string{"-strip-debug"}, unverified...)

// debugified is opt for a pipeline with debugify in it. It also returns the
// resulting module.
func (o *Optimizer) debugified(ctx context.Context, ir []byte, pipeline string, args ...string) (proc.Output, []byte, error) {
	dir, remove, err := o.execContext.Scratch.Dir()
	if err != nil {
		return proc.Output{}, nil, err
	}
	defer remove()
	path := filepath.Join(dir, "module")
	output, err := o.opt(ctx, ir, pipeline, slices.Concat(args, []string{"-o", path})...)
	module, readErr := os.ReadFile(path)
	if err == nil || isTokenCrash(ir, err) && len(module) > 0 {
		return output, module, readErr
	}
	return output, nil, err
}

// isTokenCrash reports whether err may be a known crash that follows the writing of the output:
// debugify describes values of type token, and opt then crashes as it frees the module.
func isTokenCrash(ir []byte, err error) bool {
	failure := toolchain.AsFailure(err)
	// The bitcode between two stages is not searched. The first stage has had the same functions as text.
	mayHaveTokens := bytes.Contains(ir, []byte("token")) || bytes.HasPrefix(ir, []byte("BC"))
	return failure != nil && failure.Kind == proc.Signaled && failure.Repeatable() && mayHaveTokens
}

// CheckEach runs the real pipeline under -debugify-each, which checks module
// and function passes. It also returns opt's own totals.
func (o *Optimizer) CheckEach(ctx context.Context, ir string) ([]Loss, []Exported, error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, nil, err
	}
	output, _, err := o.debugified(ctx, []byte(ir), pipeline.text, slices.Concat(fresh,
		[]string{"-debugify-each", "-debugify-export=-", "-debug-pass-manager=quiet"})...)
	losses := parseDebugifyLog(string(output.Stderr))
	for i := range losses {
		losses[i].Pass = pipeline.Name(losses[i].Class)
	}
	var totals []Exported
	for line := range strings.Lines(string(output.Stdout)) {
		if row, err := ParseExported(strings.Split(line, ",")); err == nil {
			totals = append(totals, row)
		}
	}
	return losses, totals, err
}

// Simplify optimises IR as far as callees are before they are inlined. It returns
// nothing where the pipeline has no such point.
func (o *Optimizer) Simplify(ctx context.Context, ir string) (string, error) {
	if o.passes != "" || o.level == "O0" {
		return "", nil
	}
	output, err := o.opt(ctx, []byte(ir), "thinlto-pre-link<"+o.level+">", slices.Concat(fresh, []string{"-S"})...)
	return string(output.Stdout), err
}

// unchecked reports whether -debugify-each passes over a pass.
func (p Pass) unchecked() bool { return p.Scope == LoopScope || p.Scope == SCCScope }

// stage is one run of opt: some passes, then debugify, then passes that are each
// followed by a check. No pass can undo debugify, so each stage is a process.
type stage struct {
	before []Pass
	// checked has the passes between one check and the next.
	checked [][]Pass
}

// longestGap is the most passes that a stage runs between two that it measures.
// What they lose is printed again by every later check.
const longestGap = 4

// largeInput is a size in bytes that only a shard with a large function has.
const largeInput = 600 << 10

// planStages lays a pipeline out one pass after another over the whole module.
// It also returns the passes after the last that is measured.
//
// licm empties many locations, and printing one takes time in proportion to its
// function, so with a large function no check follows licm's in the same stage.
func planStages(passes []Pass, large bool) (stages []stage, tail []Pass) {
	spent := true
	for _, pass := range passes {
		if !pass.Runnable {
			continue
		}
		if !pass.unchecked() {
			tail = append(tail, pass)
			continue
		}
		if spent || len(tail) > longestGap {
			stages = append(stages, stage{})
		}
		spent = large && pass.Name == "licm"
		current := &stages[len(stages)-1]
		if pass.Scope == LoopScope && (len(tail) > 0 || len(current.checked) == 0) {
			// Otherwise their losses would be charged to the first loop pass.
			tail = append(tail, implicitPasses...)
		}
		if len(current.checked) == 0 {
			current.before = tail
		} else if len(tail) > 0 {
			current.checked = append(current.checked, tail)
		}
		current.checked, tail = append(current.checked, []Pass{pass}), nil
	}
	return stages, tail
}

func joinPipeline(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ",")
}

// CheckStaged measures the loop and call-graph passes that opt can run by name.
// With lower set it also returns the optimised IR, with locations, as input for
// CheckMachine.
//
// Callees are inlined before their simplification rather than after it, so the
// passes see IR close to that of the real pipeline, not identical to it.
func (o *Optimizer) CheckStaged(ctx context.Context, ir string, lower bool) (losses []Loss, optimized []byte, err error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, nil, err
	}
	stages, tail := planStages(pipeline.Passes, len(ir) > largeInput)
	if len(stages) == 0 && lower {
		stages = []stage{{}}
	}
	optimized = []byte(ir)
	for i, s := range stages {
		parts := []string{sequence(s.before), "debugify"}
		for _, passes := range s.checked {
			parts = append(parts, sequence(passes), "check-debugify")
		}
		// Borrowed bodies have been inlined by now, or never will be.
		parts = append(parts, "elim-avail-extern")
		if lower && i == len(stages)-1 {
			parts = append(parts, sequence(tail), "strip-nonlinetable-debuginfo")
		}
		result, module, err := o.debugified(ctx, optimized, joinPipeline(parts...), "-strip-debug", "-strip-named-metadata", "-disable-verify")
		if err != nil {
			return nil, nil, err
		}
		optimized = module
		checks := parseDebugifyLog(string(result.Stderr))
		if len(checks) != len(s.checked) {
			return nil, nil, fmt.Errorf("opt reported %d checks where %d were asked for", len(checks), len(s.checked))
		}
		var earlier Loss
		for j, passes := range s.checked {
			if loss := checks[j].since(earlier); passes[0].unchecked() {
				loss.Pass, loss.Scope = passes[0].Name, passes[0].Scope
				losses = append(losses, loss)
			}
			earlier = checks[j]
		}
	}
	return losses, optimized, nil
}

// CheckPass measures one pass on IR as it stands, and prints the result.
func (o *Optimizer) CheckPass(ctx context.Context, ir string, pass Pass) (Loss, string, error) {
	var before []Pass
	if pass.Scope == LoopScope {
		before = implicitPasses
	}
	output, module, err := o.debugified(ctx, []byte(ir), joinPipeline(sequence(before), "debugify", pass.Alone(), "check-debugify"), append(slices.Clone(fresh), "-S")...)
	checks := parseDebugifyLog(string(output.Stderr))
	if err == nil && len(checks) != 1 {
		err = fmt.Errorf("opt reported %d checks of %s", len(checks), pass.Name)
	}
	if err != nil {
		return Loss{}, "", err
	}
	return checks[0], string(module), nil
}

// CheckUnnamed measures the loop and call-graph passes that opt cannot run by
// name, from dumps of the real pipeline around them. That is slow, and sees
// only empty locations.
func (o *Optimizer) CheckUnnamed(ctx context.Context, ir string) ([]Loss, error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, err
	}
	var losses []Loss
	var names []string
	for _, pass := range pipeline.Passes {
		if !pass.Runnable && pass.unchecked() && !slices.Contains(names, pass.Name) {
			names, losses = append(names, pass.Name), append(losses, Loss{Pass: pass.Name, Scope: pass.Scope})
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	options := append(changesOf(names...), "-debugify-level=locations", "-filter-passes=")
	if slices.ContainsFunc(losses, func(l Loss) bool { return l.Scope == LoopScope }) {
		// A loop's own dump does not always name its function.
		options = append(options, "-print-module-scope")
	}
	output, _, err := o.debugified(ctx, []byte(ir), "debugify,"+pipeline.text, slices.Concat(fresh, options)...)
	if err != nil {
		return nil, err
	}
	var before []EmptyLocation
	for dump := range dumps(string(output.Stderr)) {
		index := slices.Index(names, className(dump.pass))
		if index < 0 {
			continue
		}
		module, err := llvmir.Parse(dump.text)
		if err != nil {
			return nil, err
		}
		var empty []EmptyLocation
		for _, function := range module.AllFunctions() {
			for _, instruction := range function.FindUnlocatedInstructions() {
				empty = append(empty, EmptyLocation{function.Name, instruction.String()})
			}
		}
		if dump.after {
			losses[index].Empty = append(losses[index].Empty, newEmpties(before, empty)...)
		}
		before = empty
	}
	return losses, nil
}
