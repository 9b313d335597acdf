package llvm

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/toolchain"
)

// PrintsSeveral reports whether Before takes more than one step.
func (o *Optimizer) PrintsSeveral() bool { return o.Major >= 22 }

// Before prints the module as it stands before each of some steps, which are in order.
func (o *Optimizer) Before(ctx context.Context, ir string, steps ...Step) ([]string, error) {
	last := steps[len(steps)-1].Number
	if !o.numbersPasses() {
		output, err := o.middleEnd(ctx, ir, LimitOption(last-1))
		return []string{string(output.Stdout)}, err
	}
	// The limit counts fewer passes than the numbers do, so it skips only later ones.
	return o.printBefore(ctx, ir, steps, LimitOption(last))
}

func (o *Optimizer) printBefore(ctx context.Context, ir string, steps []Step, option string) (states []string, err error) {
	var numbers []string
	for _, step := range steps {
		numbers = append(numbers, strconv.Itoa(step.Number))
	}
	log, err := o.dumping(ctx, ir, numbers, option, "-print-before-pass-number="+strings.Join(numbers, ","), "-print-module-scope")
	for d := range dumps(log) {
		text, _, _ := strings.Cut(d.text, "\nBISECT: ")
		states = append(states, text+"\n")
	}
	if err == nil && len(states) != len(steps) {
		err = toolchain.Unsupported("LLVM printed no IR before " + steps[0].Pass)
	}
	return states, err
}

// dumping gives the dumps of the passes with some numbers. LLVM writes them to standard error a word
// at a time, and to files five times as fast.
func (o *Optimizer) dumping(ctx context.Context, ir string, numbers []string, options ...string) (string, error) {
	if !o.PrintsSeveral() {
		output, err := o.middleEnd(ctx, ir, options...)
		return string(output.Stderr), err
	}
	dir, remove, err := o.execContext.Scratch.Dir()
	if err != nil {
		return "", err
	}
	defer remove()
	if _, err := o.middleEnd(ctx, ir, append(options, "-ir-dump-directory="+dir)...); err != nil {
		return "", err
	}
	files, err := os.ReadDir(dir)
	var log strings.Builder
	for _, number := range numbers {
		if at := slices.IndexFunc(files, func(f os.DirEntry) bool { return strings.HasPrefix(f.Name(), number+"-") }); at >= 0 {
			text, readErr := os.ReadFile(filepath.Join(dir, files[at].Name()))
			log.Write(text)
			err = cmp.Or(err, readErr)
		}
	}
	return log.String(), err
}

// State is the module after a run of a pass.
type State struct{ Pass, Text string }

// States optimises IR, and prints it after each pass that changes a function.
func (o *Optimizer) States(ctx context.Context, ir, function string) (states []State, err error) {
	if o.PrintsSeveral() {
		return o.statesByNumber(ctx, ir, function)
	}
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, err
	}
	output, err := o.middleEnd(ctx, ir, "-print-changed=quiet", "-print-module-scope", "-filter-print-funcs="+function)
	for d := range dumps(string(output.Stderr)) {
		if text, _, _ := strings.Cut(d.text, "\n*** IR "); d.after && strings.Contains(text, "\ndefine ") {
			states = append(states, State{pipeline.Name(d.pass), text})
		}
	}
	return states, err
}

// statesByNumber first finds which passes change the function. To find that with the whole module
// in view, LLVM prints the module twice for every pass.
func (o *Optimizer) statesByNumber(ctx context.Context, ir, function string) (states []State, err error) {
	// Only the passes that the filter lets through are numbered.
	filter := "-filter-print-funcs=" + function
	output, err := o.middleEnd(ctx, ir, "-print-pass-numbers", "-print-changed=quiet", filter)
	if err != nil {
		return nil, err
	}
	steps, changing := o.readSteps(ctx, string(output.Stderr))
	var following []Step
	for _, index := range changing {
		following = append(following, steps[index+1:min(index+2, len(steps))]...)
	}
	var texts []string
	if len(following) > 0 {
		if texts, err = o.printBefore(ctx, ir, following, filter); err != nil {
			return nil, err
		}
	}
	if len(texts) < len(changing) {
		// No pass follows the last change. The filtered run prints the function without its metadata.
		optimized, err := o.Optimize(ctx, ir)
		if err != nil {
			return nil, err
		}
		texts = append(texts, optimized)
	}
	for i, index := range changing {
		states = append(states, State{steps[index].Pass, texts[i]})
	}
	return states, nil
}
