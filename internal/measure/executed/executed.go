// Package executed finds wrong values and lines by running a program at -O0 and optimised, and
// reading its variables at each stop. A value is wrong if the variable has it neither before nor
// after that line at -O0, and a line is wrong if -O0 never reaches it.
package executed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// The rules of this measurement alone.
const (
	RuleValuesDiffer = "values-differ"
	RuleMisbehaves   = "program-misbehaves"
)

// Measurement is the truth of what a debugger shows at run time.
var Measurement = measure.Measurement{
	Name: "execution",
	Rules: []gate.Rule{
		{Name: RuleValuesDiffer, Title: "values differ at -O0", Level: finding.Warn,
			Why:    "Neither side is known to be right.",
			Remedy: "Compare both values with what the source says."},
		{Name: RuleMisbehaves, Title: "program misbehaves", Level: finding.Warn,
			Why:    "Its values and lines could not be checked.",
			Remedy: "Run the program by hand: it has undefined behaviour, or head compiles it wrongly."},
	},
	Tests:    map[string]measure.Test{wrong.RuleValue: test, wrong.RuleLine: test},
	For:      func(u corpus.Unit) bool { return u.Execute != corpus.Never },
	Requires: measure.CompiledUnit,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail is what one side's program showed.
type Detail struct {
	wrong.Detail
	// Misbehaviour says why nothing could be checked.
	Misbehaviour string `json:"misbehaviour,omitempty"`
	// Unoptimized has the variables at -O0, in order.
	Unoptimized []History `json:"unoptimized,omitempty"`
}

// History is the values that a variable, or one field of it, has in a run.
type History struct {
	measure.Variable
	Line  int    `json:"line,omitempty"`
	Field string `json:"field,omitempty"`
	// Values describes them, and Digest stands for all of them.
	Values string `json:"values"`
	Digest string `json:"digest"`
}

func (h History) compare(other History) int {
	return cmp.Or(h.Compare(other.Variable), h.Line-other.Line, cmp.Compare(h.Field, other.Field))
}

// linkerFor says why a unit cannot be run, if it cannot.
func linkerFor(job measure.Job) (toolchain.Linker, error) {
	linker, links := job.Compiler.(toolchain.Linker)
	if !links || job.Unit.Language() == corpus.IR {
		return nil, toolchain.Unsupported("only C, C++ and Rust files are run")
	}
	input, file, err := objfile.OpenOne(job.Outputs.Object)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	functions, err := file.Functions()
	switch {
	case err != nil:
		return nil, err
	case file.Format != debugger.Format:
		return nil, toolchain.Unsupported("programs are run only on Linux, on x86-64 or arm64, and only those for the machine itself")
	case !slices.ContainsFunc(functions, func(s *objfile.Symbol) bool { return s.Name == "main" }):
		return nil, toolchain.Unsupported("it has no main")
	}
	return linker, nil
}

func take(ctx context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	detail, err := examine(ctx, job)
	switch {
	case errors.As(err, new(debugger.Misbehaviour)):
		return nil, &Detail{Misbehaviour: err.Error()}, nil
	case job.Unit.Execute == corpus.IfPossible && (errors.Is(err, proc.ErrNoPtrace) || toolchain.Refused(err)):
		return nil, nil, toolchain.Unsupported(err.Error())
	}
	return nil, detail, err
}

func examine(ctx context.Context, job measure.Job) (*Detail, error) {
	linker, err := linkerFor(job)
	if err != nil {
		return nil, err
	}
	dir, remove, err := job.Exec.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	program, err := linker.Link(ctx, job.Unit, toolchain.LinkRequest{Dir: dir, Object: job.Outputs.Object})
	if err != nil {
		return nil, fmt.Errorf("it does not link: %w", err)
	}
	truth, err := findTruth(ctx, job, linker)
	if err != nil {
		return nil, err
	}
	if err := truth.discardSetjmpLocals(job.Outputs.Object); err != nil {
		return nil, err
	}
	found, err := truth.checkAndConfirm(ctx, job, linker, program.Path)
	if err != nil {
		return nil, err
	}
	digests, err := objfile.FunctionDigests(job.Outputs.Object)
	for symbol, host := range found.Hosts {
		host.Code = digests[symbol]
		found.Hosts[symbol] = host
	}
	return &Detail{Detail: *found, Unoptimized: truth.histories()}, err
}

// histories leave out the lines before a variable's declaration, and what is not known in full.
// A program that reads the clock has none, since the other side may run on another day.
func (t *truth) histories() (all []History) {
	if t.ReadsClock {
		return nil
	}
	settled := map[variable][]values{}
	for key, fields := range t.Cells {
		if key.At.Number <= key.Of.Line {
			continue
		}
		if settled[key.Of] == nil {
			settled[key.Of] = make([]values, len(fields))
		}
		for i, f := range fields[:min(len(fields), len(settled[key.Of]))] {
			settled[key.Of][i].merge(f)
		}
	}
	for v, fields := range settled {
		for i, f := range t.Fields[v][:min(len(fields), len(t.Fields[v]))] {
			if held := fields[i]; !held.Anything && !f.Pointer && len(held.Set) > 0 {
				all = append(all, History{v.Variable, v.Line, f.Path, held.describe(f), cache.Digest(fmt.Sprint(slices.Sorted(maps.Keys(held.Set))))[:12]})
			}
		}
	}
	slices.SortFunc(all, History.compare)
	return all
}

func compare(base, head *Detail) measure.Difference {
	switch {
	case head.Misbehaviour != "" && base.Misbehaviour == "":
		return measure.Difference{Findings: []finding.Finding{{Rule: RuleMisbehaves, Message: "with head, " + head.Misbehaviour + ", so its values were not checked"}}}
	case head.Misbehaviour != "":
		return measure.Difference{Incomparable: head.Misbehaviour}
	case base.Misbehaviour != "":
		return measure.Difference{Incomparable: "with base, " + base.Misbehaviour}
	}
	difference := wrong.Compare(&base.Detail, &head.Detail)
	var last measure.Variable
	for _, now := range head.Unoptimized {
		at, found := slices.BinarySearchFunc(base.Unoptimized, now, History.compare)
		if !found || base.Unoptimized[at].Digest == now.Digest || now.Variable == last {
			continue
		}
		last = now.Variable
		// Neither side is the truth.
		difference.Findings = slices.DeleteFunc(difference.Findings, func(f finding.Finding) bool { return f.Symbol == now.Symbol && f.Variable == now.Name })
		difference.Findings = append(difference.Findings, finding.Finding{Rule: RuleValuesDiffer, Symbol: now.Symbol, Function: objfile.Demangle(now.Symbol),
			Variable: now.Name, Line: now.Line, Message: fmt.Sprintf("at -O0, %s is shown as %s by head and as %s by base", now.Name+now.Field, now.Values, base.Unoptimized[at].Values)})
	}
	return difference
}

var test = measure.Test{
	Kind:    measure.AtRunTime,
	Applies: func(f finding.Finding) bool { return f.SameCode || !f.Counterexample.OutOfStep },
	Watch: func(ctx context.Context, job measure.Job) (measure.Watcher, error) {
		linker, _ := job.Compiler.(toolchain.Linker)
		truth, err := findTruth(ctx, job, linker)
		return func(ctx context.Context, program string) ([]finding.Finding, error) {
			found, err := truth.check(ctx, job, program)
			if errors.As(err, new(debugger.Misbehaviour)) {
				return nil, toolchain.Unsupported(err.Error())
			} else if err != nil {
				return nil, err
			}
			return found.Findings(), nil
		}, err
	},
}
