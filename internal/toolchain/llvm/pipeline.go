package llvm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// Pipeline is the middle end that a unit's flags select.
type Pipeline struct {
	// Passes are in running order, without those that only keep books.
	Passes []Pass
	// text is what makes opt run it.
	text  string
	facts pipelineFacts
	// classes has the first class of each pipeline name.
	classes map[string]string
}

// pipelineFacts are what had to be asked of the tools.
type pipelineFacts struct {
	Text, Printed string
	// Names has the pipeline name of each class.
	Names   map[string]string
	Unnamed []string
}

// probe is a function that every pass can run on and none can delete, written
// so that every version reads it.
const probe = `declare i1 @more()
define void @probe() {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}
`

// Pipeline works out which passes run, and their names.
func (o *Optimizer) Pipeline(ctx context.Context) (*Pipeline, error) {
	return o.pipeline.Do("", func() (*Pipeline, error) {
		facts, err := cache.Memo(o.execContext.Cache, cache.Key("pipeline", o.Digest), func() (pipelineFacts, error) { return o.askPipeline(ctx) })
		if err != nil {
			return nil, err
		}
		pipeline := &Pipeline{Passes: flatten(facts.Printed), text: facts.Text, facts: facts, classes: map[string]string{}}
		for class, name := range facts.Names {
			pipeline.classes[name] = min(class, cmp.Or(pipeline.classes[name], class))
		}
		for i, pass := range pipeline.Passes {
			pipeline.Passes[i].Runnable = !slices.Contains(facts.Unnamed, pass.Name)
		}
		return pipeline, nil
	})
}

// Name is the pipeline name of a pass that a tool printed, or its class name if
// it has none.
func (p *Pipeline) Name(printed string) string {
	class := className(printed)
	return cmp.Or(p.facts.Names[class], class)
}

// Class is the class of a pass, which opt's own CSV goes by.
func (p *Pipeline) Class(name string) string { return cmp.Or(p.classes[name], name) }

// Variants lists the different sets of parameters that a pass runs with.
func (p *Pipeline) Variants(name string) []Pass {
	var variants []Pass
	for _, pass := range slices.Concat(p.Passes, implicitPasses) {
		if pass.Name == name && !slices.Contains(variants, pass) {
			variants = append(variants, pass)
		}
	}
	return variants
}

// implicitPasses run before each group of loop passes without being listed.
var implicitPasses = flatten("function(loop-simplify,lcssa)")

func (o *Optimizer) askPipeline(ctx context.Context) (pipelineFacts, error) {
	facts := pipelineFacts{Text: o.Passes()}
	listing, err := o.Tool(ctx, "opt", nil, "--version")
	if err != nil {
		return facts, err
	}
	if !strings.Contains(string(listing.Stdout), "version "+o.version) {
		return facts, toolchain.Unsupported("the opt beside the compiler is not of version " + o.version)
	}
	// opt prints the pipeline, then fails if it cannot parse what it printed.
	printed, err := o.opt(ctx, []byte(probe), facts.Text, "-print-pipeline-passes", "-disable-output")
	if facts.Printed = string(printed.Stdout); facts.Printed == "" {
		return facts, fmt.Errorf("the pipeline %s: %w", facts.Text, cmp.Or[error](err, toolchain.Unsupported("opt does not print it")))
	}
	if own := o.clangPipeline(ctx, flatten(facts.Printed)); own != "" {
		facts.Text, facts.Printed = own, own
	}
	return facts, o.askNames(ctx, &facts)
}

// clangPipeline is clang's own pipeline, if flags such as -fsanitize add passes
// to the default one and opt can run it. Clang prints it from version 17.
func (o *Optimizer) clangPipeline(ctx context.Context, standard []Pass) string {
	if o.passes != "" || o.Major < 17 {
		return ""
	}
	printed, err := o.clang(ctx, []byte(probe), "-c", "-o", "-", "-mllvm", "-print-pipeline-passes")
	own := strings.TrimSpace(string(printed.Stdout))
	added := slices.ContainsFunc(flatten(own), func(pass Pass) bool {
		// declare-to-assign has nothing to do on the synthetic debug info.
		return pass.Name != "declare-to-assign" && !slices.ContainsFunc(standard, func(p Pass) bool { return p.Name == pass.Name })
	})
	if err != nil || !added {
		return ""
	}
	if _, err := o.opt(ctx, []byte(probe), own, "-disable-output"); err != nil {
		return ""
	}
	return own
}

var (
	unknownPass = regexp.MustCompile(`unknown [\w ]*pass(?: name)? '(.*)'`)
	runningPass = regexp.MustCompile(`(?m)^Running pass: (.*?) on `)
)

var scopeDepths = map[Scope]int{ModuleScope: 0, SCCScope: 1, FunctionScope: 2, LoopScope: 3}

// askNames pairs classes with pipeline names, which no tool lists, by running
// each pass once between markers.
func (o *Optimizer) askNames(ctx context.Context, facts *pipelineFacts) error {
	const marker, markerClass = "no-op-module", "NoOpModulePass"
	var distinct []Pass
	for _, pass := range slices.Concat(implicitPasses, flatten(facts.Printed)) {
		if !slices.ContainsFunc(distinct, func(p Pass) bool { return p.Name == pass.Name }) {
			distinct = append(distinct, pass)
		}
	}
	// A module pass may delete the probe's function, after which no other pass would run.
	slices.SortStableFunc(distinct, func(a, b Pass) int { return scopeDepths[b.Scope] - scopeDepths[a.Scope] })
	for {
		pipeline := []string{marker}
		for _, pass := range distinct {
			pipeline = append(pipeline, pass.Alone(), marker)
		}
		output, err := o.opt(ctx, []byte(probe), joinPipeline(pipeline...), "-disable-output", "-disable-verify", "-debug-pass-manager=quiet")
		if unknown := unknownPass.FindSubmatch(output.Stderr); unknown != nil {
			name := className(string(unknown[1]))
			if index := slices.IndexFunc(distinct, func(p Pass) bool { return p.Name == name }); index >= 0 {
				facts.Unnamed, distinct = append(facts.Unnamed, name), slices.Delete(distinct, index, index+1)
				continue
			}
		}
		if err != nil {
			return fmt.Errorf("naming the passes: %w", err)
		}
		facts.Names = map[string]string{}
		index := -1
		for _, match := range runningPass.FindAllStringSubmatch(string(output.Stderr), -1) {
			if class := className(match[1]); class == markerClass {
				index++
			} else if index >= 0 && index < len(distinct) && facts.Names[class] == "" {
				facts.Names[class] = distinct[index].Name
			}
		}
		return nil
	}
}

// Reads reports whether this LLVM can parse IR, which a newer one may have written.
func (o *Optimizer) Reads(ctx context.Context, ir string) (bool, error) {
	return cache.Memo(o.execContext.Cache, cache.Key("reads", o.program, ir), func() (bool, error) { return o.tryToRead(ctx, ir) })
}

func (o *Optimizer) tryToRead(ctx context.Context, ir string) (bool, error) {
	output, err := o.Tool(ctx, "opt", []byte(ir), "-disable-output")
	if toolchain.Refused(err) {
		return false, nil
	}
	// Debug info that it does not understand is dropped with only a warning.
	return err == nil && !strings.Contains(string(output.Stderr), "ignoring"), err
}
