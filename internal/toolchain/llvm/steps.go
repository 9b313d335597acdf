package llvm

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir/instrument"
)

// Step is one run of one middle-end pass.
type Step struct {
	Pass string
	// Function is empty when the pass ran on the module or on several functions.
	Function string
	// Number is LLVM's own for it.
	Number int
	// Unnamed means that Pass is a class, for which LLVM gives no pipeline name.
	Unnamed bool
}

// numbersPasses reports whether passes can be printed by number. Bisection, the
// older way, cannot stop at passes that declare themselves required.
func (o *Optimizer) numbersPasses() bool { return o.Major >= 19 }

var numberedStep = regexp.MustCompile(`(?m)^(?: Running pass |BISECT: running pass \()(\d+)\)? (.*?) on (.*)$`)

// Steps optimises IR, and lists the runs of passes that it took.
func (o *Optimizer) Steps(ctx context.Context, ir string) (steps []Step, optimized string, err error) {
	option := LimitOption(-1)
	if o.numbersPasses() {
		option = "-print-pass-numbers"
	}
	output, err := o.middleEnd(ctx, ir, option)
	if err != nil {
		return nil, "", err
	}
	steps, _ = o.readSteps(ctx, string(output.Stderr))
	return steps, string(output.Stdout), nil
}

// readSteps also gives the indexes of the steps that a dump follows.
func (o *Optimizer) readSteps(ctx context.Context, log string) (steps []Step, dumped []int) {
	var step Step
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, "*** IR Dump After ") && len(steps) > 0 {
			dumped = append(dumped, len(steps)-1)
		} else if !strings.HasPrefix(line, " Running pass ") && !strings.HasPrefix(line, "BISECT: ") {
			continue
		} else if match := numberedStep.FindStringSubmatch(line); match != nil {
			step = o.stepAfter(ctx, step, match[2], match[3])
			step.Number, _ = strconv.Atoi(match[1])
			steps = append(steps, step)
		}
	}
	return steps, slices.Compact(dumped)
}

// stepAfter reads the class and the unit that LLVM logs for a run of a pass.
// Without an opt to ask, the class stays as it is.
func (o *Optimizer) stepAfter(ctx context.Context, previous Step, class, unit string) Step {
	step := Step{Pass: className(class), Function: strings.TrimSuffix(strings.TrimPrefix(unit, "("), ")")}
	onLoop := strings.HasPrefix(strings.ToLower(unit), "loop ")
	if pipeline, err := o.Pipeline(ctx); err == nil {
		step.Pass = pipeline.Name(class)
		first := slices.IndexFunc(pipeline.Passes, func(p Pass) bool { return p.Name == step.Pass })
		onLoop = onLoop || first >= 0 && pipeline.Passes[first].Scope == LoopScope
	}
	step.Unnamed = step.Pass == className(class)
	if onLoop {
		// Older versions do not name a loop's function, but lcssa has just run on it.
		step.Function = previous.Function
	} else if strings.ContainsAny(step.Function, " [<") {
		step.Function = ""
	}
	return step
}

// Change is the module before and after one run of a pass.
type Change struct{ Before, After string }

// Changes optimises IR, and lists the runs of a pass that change a function. IR
// without debug info is instrumented first.
func (o *Optimizer) Changes(ctx context.Context, ir, pass, function string) (changes []Change, err error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(ir, "\n!llvm.dbg.cu = ") {
		instrumented, err := instrument.AddDebugInfo(ir, instrument.Options{LLVMMajor: o.Major})
		if err != nil {
			return nil, err
		}
		ir = instrumented.Text
	}
	class := pipeline.Class(pass)
	options := append(changesOf(pass, class), "-print-module-scope", "-filter-print-funcs="+function)
	if variants := pipeline.Variants(pass); len(variants) > 0 && !variants[0].Runnable {
		options = append(options, "-filter-passes=")
	}
	output, err := o.middleEnd(ctx, ir, options...)
	var before string
	for d := range dumps(string(output.Stderr)) {
		if d.after && className(d.pass) == class {
			changes = append(changes, Change{before, d.text})
		}
		before = d.text
	}
	return changes, err
}

// changesOf are the options that dump what passes change. LLVM 14 goes by their
// classes, and later versions by their names, of which a pass without one has the empty one.
func changesOf(names ...string) []string {
	options := []string{"-print-changed=quiet", "-print-before-changed"}
	for _, name := range names {
		options = append(options, "-filter-passes="+name+",(anonymous namespace)::"+name)
	}
	return options
}

// RunPipeline runs passes on IR and prints the result.
func (o *Optimizer) RunPipeline(ctx context.Context, ir, pipeline string) (string, error) {
	_, module, err := o.debugified(ctx, []byte(ir), pipeline, append(slices.Clone(unverified), "-S")...)
	return string(module), err
}
