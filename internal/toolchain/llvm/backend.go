package llvm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// BackEndPass is one place in the code generator's pipeline.
type BackEndPass struct {
	Name, Title string
	// Option is the name that options such as -stop-after know it by, and Run
	// counts the earlier places that have that name.
	Option string
	Run    int
	// OnIR means that it comes before instruction selection.
	OnIR bool
}

// onlookers change nothing. The last two run even when the back end is told to stop
// earlier, and so would make every stop look as if it had been ignored.
var onlookers = []string{"verify", "machineverifier", "DummyCGSCCPass", "stack-frame-layout"}

// These options make a code generator use the legacy pass manager.
const (
	llcLegacyOption   = "-enable-new-pm=false"
	clangLegacyOption = "-force-new-pm-codegen=false"
)

// backEndPipeline is the code generator's pipeline for one target.
type backEndPipeline struct {
	Passes []BackEndPass
	// Options select the legacy pass manager, if that is not the target's default.
	Options []string
}

// BackEnd lists the code generator's passes for the target of some IR.
func (o *Optimizer) BackEnd(ctx context.Context, ir string) ([]BackEndPass, error) {
	pipeline, err := o.getBackEndPipeline(ctx, ir)
	return pipeline.Passes, err
}

// getBackEndPipeline falls back to the legacy pass manager, which runs the same passes. Under the
// new one, clang prints no dumps, and llc's dumps lack the names that -stop-after takes.
func (o *Optimizer) getBackEndPipeline(ctx context.Context, ir string) (backEndPipeline, error) {
	target := string(targetTriple.Find([]byte(ir[:min(len(ir), 4096)])))
	return o.backEnds.Do(target, func() (backEndPipeline, error) {
		return cache.Memo(o.execContext.Cache, cache.Key("back end", o.Digest, target), func() (backEndPipeline, error) {
			passes, err := o.listBackEndPasses(ctx, target, nil)
			if len(passes) > 0 || err != nil && !toolchain.Refused(err) {
				return backEndPipeline{Passes: passes}, err
			}
			options := []string{llcLegacyOption}
			if o.HasDriver() {
				options = []string{clangLegacyOption}
			}
			legacyPasses, legacyErr := o.listBackEndPasses(ctx, target, options)
			if toolchain.Refused(legacyErr) {
				return backEndPipeline{}, err
			}
			return backEndPipeline{legacyPasses, options}, legacyErr
		})
	})
}

// listBackEndPasses reads the passes from the dumps of a probe for target, a "target triple" line.
func (o *Optimizer) listBackEndPasses(ctx context.Context, target string, options []string) ([]BackEndPass, error) {
	args := slices.Concat(throughClang(options...), throughClang("-print-after-all"), []string{"-S", "-o", "-"})
	output, err := o.backEnd(ctx, []byte(target+"\n"+probe), args...)
	var passes []BackEndPass
	runCounts, isSelected := map[string]int{}, false
	for d := range dumps(string(output.Stderr)) {
		isSelected = isSelected || strings.Contains(d.text, "# Machine code for function")
		if d.title != "" && d.pass != "" && !slices.Contains(onlookers, d.pass) && !strings.HasSuffix(d.pass, "asm-printer") {
			passes = append(passes, BackEndPass{Name: backEndName(d), Title: d.title, Option: d.pass, Run: runCounts[d.pass], OnIR: !isSelected})
			runCounts[d.pass]++
		}
	}
	return passes, err
}

// runListedBackEnd runs the back end on ir with the pass manager whose passes BackEnd lists.
func (o *Optimizer) runListedBackEnd(ctx context.Context, ir string, args ...string) (proc.Output, error) {
	pipeline, err := o.getBackEndPipeline(ctx, ir)
	if err != nil {
		return proc.Output{}, err
	}
	return o.backEnd(ctx, []byte(ir), append(throughClang(pipeline.Options...), args...)...)
}

// BackEndStop is a point of the back end at which a function and its debug info can be seen.
type BackEndStop struct {
	BackEndPass
	// FirstPass is set if the stop also stands for the passes since that one.
	FirstPass string
	// Allocated means that registers have been allocated, and Propagated that
	// livedebugvalues has run.
	Allocated, Propagated bool
}

// BackEndStops lists the stops for the target of some IR.
func (o *Optimizer) BackEndStops(ctx context.Context, ir string) (stops []BackEndStop, err error) {
	passes, err := o.BackEnd(ctx, ir)
	if err != nil {
		return nil, err
	}
	lastRewriter := -1
	for i, pass := range passes {
		if pass.Name == "virtregrewriter" {
			lastRewriter = i
		}
	}
	var next BackEndStop
	for i, pass := range passes {
		next.BackEndPass = pass
		switch {
		case pass.Name == "slotindexes" || pass.Name == "liveintervals":
			// An analysis changes nothing, and -stop-after counts its runs differently.
		case i < lastRewriter && (next.FirstPass != "" || pass.Name == "livedebugvars" || pass.Name == "greedy"):
			// Records are out of the function while registers are allocated.
			next.FirstPass = cmp.Or(next.FirstPass, pass.Name)
		default:
			next.Allocated, next.Propagated = next.Allocated || i == lastRewriter, next.Propagated || pass.Name == "livedebugvalues"
			stops, next.FirstPass = append(stops, next), ""
		}
	}
	if len(stops) == 0 {
		return nil, toolchain.Unsupported("the code generator prints nothing between its passes, and has no legacy pass manager for this target")
	}
	return stops, nil
}

// backEndName mends LLVM 14's name for instruction selection, which is that of
// whichever target registered first.
func backEndName(d dump) string {
	if target, _, _ := strings.Cut(d.title, " "); strings.HasSuffix(d.pass, "-isel") && strings.Contains(d.title, "Instruction Selection") {
		if !strings.HasPrefix(d.pass, strings.ToLower(target)) && d.pass == "amdgpu-isel" {
			return strings.ToLower(target) + "-isel"
		}
	}
	// LLVM 23 added the hyphen.
	return strings.Replace(d.pass, "prolog-epilog", "prologepilog", 1)
}

// After prints the module as it stands after a pass: IR or MIR, as the pass works on.
// That is empty if LLVM cannot stop there, or the pass had nothing to run on.
func (o *Optimizer) After(ctx context.Context, ir string, pass BackEndPass) (string, error) {
	pipeline, err := o.getBackEndPipeline(ctx, ir)
	if err != nil {
		return "", err
	}
	passes := pipeline.Passes
	return cache.Memo(o.execContext.Cache, cache.Key("after", o.Digest, pass.Option, strconv.Itoa(pass.Run), ir), func() (string, error) {
		stop := fmt.Sprintf("-stop-after=%s,%d", pass.Option, pass.Run)
		if pass.OnIR && strings.Count(ir, "\ndefine ") > 1 && o.Has("llc") == nil {
			// A dump would print the whole module for each function, with the earlier ones further on.
			args := []string{stop, "-o", "-"}
			if len(pipeline.Options) > 0 {
				args = append(args, llcLegacyOption)
			}
			output, err := o.llc(ctx, []byte(ir), args)
			if !toolchain.Refused(err) {
				return string(output.Stdout), err
			}
		}
		if pass.OnIR {
			return o.printAfter(ctx, ir, pass, passes)
		}
		output, err := o.runListedBackEnd(ctx, ir, append(throughClang(stop, "-debug-pass=Arguments"), "-S", "-o", "-")...)
		if toolchain.Refused(err) {
			return "", nil
		}
		// When it cannot stop there, it runs to the end and says nothing.
		if last := passes[len(passes)-1]; pass != last && slices.Contains(strings.Fields(string(output.Stderr)), "-"+last.Option) {
			return "", err
		}
		return string(output.Stdout), err
	})
}

// printAfter reads a dump, since clang crashes when told to stop at most passes on IR.
func (o *Optimizer) printAfter(ctx context.Context, ir string, pass BackEndPass, passes []BackEndPass) (string, error) {
	options := throughClang("-print-after="+pass.Option, "-print-module-scope", "-stop-after=finalize-isel")
	output, err := o.runListedBackEnd(ctx, ir, append(options, "-S", "-o", "-")...)
	printed := slices.Collect(dumps(string(output.Stderr)))
	// Each function goes through all of the pass's places in turn.
	later := len(slices.DeleteFunc(slices.Clone(passes), func(p BackEndPass) bool { return p.Option != pass.Option || p.Run <= pass.Run }))
	if err != nil || later >= len(printed) {
		return "", err
	}
	return printed[len(printed)-1-later].text, nil
}

// machinePasses are the target-independent passes that create, merge or move
// instructions. Dumping a pass costs a fifth of the whole back end's time, so
// the others are left out.
var machinePasses = []string{
	"finalize-isel", "early-tailduplication", "early-ifcvt", "machine-combiner", "early-machinelicm", "machine-cse", "machine-sink",
	"peephole-opt", "phi-node-elimination", "twoaddressinstruction", "register-coalescer", "virtregrewriter",
	"postra-machine-sink", "prologepilog", "branch-folder", "tailduplication", "block-placement",
}

// CheckMachine measures machine passes from dumps of the back end, and lists
// those that it leaves out. LLVM's own check, mir-check-debugify, writes outside
// its buffers on modules with more than one function.
func (o *Optimizer) CheckMachine(ctx context.Context, ir string, optimized []byte) (losses []Loss, leftOut []string, err error) {
	if o.Major < 16 {
		return nil, nil, toolchain.Unsupported("LLVM prints changed machine code from version 16")
	}
	pipeline, err := o.getBackEndPipeline(ctx, ir)
	if err != nil {
		return nil, nil, err
	}
	passes := pipeline.Passes
	selection := slices.IndexFunc(passes, func(pass BackEndPass) bool {
		return strings.HasSuffix(pass.Name, "-isel") || pass.Name == "instruction-select"
	})
	var names []string
	for i, pass := range passes {
		switch {
		case slices.Contains(names, pass.Option) || slices.Contains(leftOut, pass.Name):
		case i == selection || slices.Contains(machinePasses, pass.Name):
			names, losses = append(names, pass.Option), append(losses, Loss{Pass: pass.Name, Scope: MachineScope})
		default:
			leftOut = append(leftOut, pass.Name)
		}
	}
	args := append(throughClang("-print-changed=quiet", "-filter-passes="+strings.Join(names, ",")), "-S", "-o", "-")
	if match := targetTriple.FindStringSubmatch(ir[:min(len(ir), 4096)]); match != nil {
		args = append(args, "--target="+match[1])
	}
	output, err := o.backEnd(ctx, optimized, append(throughClang(pipeline.Options...), args...)...)
	if err != nil {
		return nil, nil, err
	}
	// The back end finishes one function before it starts the next.
	var function string
	var before llvmir.MachineLocations
	for d := range dumps(string(output.Stderr)) {
		index := slices.Index(names, d.pass)
		if index < 0 {
			continue
		}
		after := llvmir.ReadMachineDump(d.text)
		if d.unit != function {
			function, before = d.unit, llvmir.MachineLocations{}
		}
		losses[index].MissingLines += before.LinesMissingFrom(after)
		for _, instruction := range after.Empty[min(len(before.Empty), len(after.Empty)):] {
			losses[index].Empty = append(losses[index].Empty, EmptyLocation{function, instruction})
		}
		before = after
	}
	return losses, leftOut, nil
}

// IsMain reports whether a stop is at a pass that does much to code or to its debug info.
func (s BackEndStop) IsMain() bool {
	others := []string{"loop-reduce", "codegenprepare", "machine-scheduler", "machine-cp", "livedebugvalues"}
	return s.Name != "finalize-isel" && (strings.HasSuffix(s.Name, "-isel") || slices.Contains(machinePasses, s.Name) || slices.Contains(others, s.Name))
}
