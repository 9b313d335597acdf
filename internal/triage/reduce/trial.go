// Package reduce shrinks IR on which a compiler has a finding, with llvm-reduce, and writes it as
// a test for LLVM's own suite.
package reduce

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/evaluated"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Output is what a trial's commands print, and so how they are judged.
type Output string

// The outputs.
const (
	// IR is judged by its records and locations.
	IR Output = "ir"
	// Object is judged by its DWARF.
	Object Output = "object"
	// Status is only whether the command succeeds.
	Status Output = "status"
)

// Trial is a way to show a finding: a command for each side that reads IR on standard input.
// Base is empty if there is no good compiler.
type Trial struct {
	Base, Head       []string
	BaseEnv, HeadEnv []string
	Dir              string
	Output           Output
	Finding          finding.Finding
	// Hazards is how many signs of undefined behaviour the IR may have, of each kind.
	Hazards []int
}

// trialTimeout is for candidates on which a compiler no longer finishes.
const trialTimeout = time.Minute

// outputs runs both sides. Head's failure is returned apart, as it may be the point.
func (t Trial) outputs(ctx context.Context, runner *proc.Runner, input string) (base, head string, headFailure *proc.Failure, err error) {
	run := func(command, env []string) (string, error) {
		if len(command) == 0 {
			return "", nil
		}
		output, err := runner.Run(ctx, proc.Command{Args: command, Env: env, Dir: t.Dir, Stdin: []byte(input), Limits: proc.Limits{Timeout: trialTimeout}})
		return string(output.Stdout), err
	}
	var group errgroup.Group
	group.Go(func() (err error) { base, err = run(t.Base, t.BaseEnv); return err })
	head, err = run(t.Head, t.HeadEnv)
	if headFailure = toolchain.AsFailure(err); headFailure != nil {
		err = nil
	}
	return base, head, headFailure, errors.Join(group.Wait(), err)
}

// hazardKinds are what llvm-reduce puts in place of the values that it deletes, where that makes
// behaviour undefined or gives a reviewer pause. They are counted apart, or deleting a harmless
// "unreachable" would pay for a load from null.
var (
	hazardKinds = []*regexp.Regexp{
		regexp.MustCompile(`\b(undef|poison)\b`),
		regexp.MustCompile(`\bunreachable\b`),
		regexp.MustCompile(`(ptr|\*) null(, align|, i\d+ |\()| null\(`),
		regexp.MustCompile(`(div|rem) .*, 0\b|assume\(i1 false`),
	}
	code = regexp.MustCompile(`(?m)^  [^ ].*`)
)

func hazards(ir string) []int {
	counts := make([]int, len(hazardKinds))
	for _, line := range code.FindAllString(ir, -1) {
		if !strings.Contains(line, " @llvm.dbg.") {
			for kind, hazard := range hazardKinds {
				counts[kind] += len(hazard.FindAllString(line, -1))
			}
		}
	}
	return counts
}

// shows reports whether head has the finding on some IR, and base has not. It may write files in dir.
func (t Trial) shows(ctx context.Context, runner *proc.Runner, ir, dir string) (bool, error) {
	for kind, count := range hazards(ir) {
		if count > t.Hazards[kind] {
			return false, nil
		}
	}
	base, head, failure, err := t.outputs(ctx, runner, ir)
	switch {
	case toolchain.AsFailure(err) != nil:
		return false, nil
	case err != nil:
		return false, err
	case t.Output == Status:
		// Status 1 is a complaint about the IR, which a newer LLVM may have of an older one's.
		return failure != nil && failure.Repeatable() && failure.Status != 1, nil
	case failure != nil:
		return false, nil
	case t.Output == IR:
		_, shown := t.inIR(ir, base, head)
		return shown, nil
	}
	return t.lostInDWARF(base, head, dir)
}

func (t Trial) variable() llvmir.VariableID {
	return llvmir.VariableID{Symbol: t.Finding.Symbol, Name: t.Finding.Variable, Line: t.Finding.Line}
}

// inIR gives the finding as it shows on some input, whose values may have other names by now.
func (t Trial) inIR(inputText, baseText, headText string) (f finding.Finding, shown bool) {
	input, inputErr := llvmir.Parse(inputText)
	base, baseErr := llvmir.Parse(baseText)
	head, headErr := llvmir.Parse(headText)
	if errors.Join(inputErr, baseErr, headErr) != nil {
		return f, false
	}
	f, id, alone := t.Finding, t.variable(), len(t.Base) == 0
	switch {
	case f.Counterexample != nil:
		lie := func(output *llvmir.Module) (finding.Finding, bool) {
			lies := evaluated.FindFaults(input, output, nil)
			at := slices.IndexFunc(lies, func(l finding.Finding) bool {
				return l.Key() == f.Key() && l.Counterexample.Stale == f.Counterexample.Stale
			})
			return append(lies, f)[max(at, 0)], at >= 0
		}
		inHead, shown := lie(head)
		_, inBase := lie(base)
		f.Counterexample, f.Message = inHead.Counterexample, inHead.Message
		return f, shown && !inBase
	case f.Rule == coverage.RuleGlobalLost:
		return f, dataflow.FindGlobalVariable(base, id).HasValue() && !dataflow.FindGlobalVariable(head, id).HasValue()
	}
	if f.Facts != nil && f.Facts.Recovery.Avoidable() {
		alike := func(output *llvmir.Module) []preserve.Loss {
			return slices.DeleteFunc(preserve.FindAvoidableLosses(input.AllFunctions(), output), func(l preserve.Loss) bool {
				return l.Name != id.Name || id.Name == "" && llvmir.ParseOpcode(l.Instruction) != llvmir.ParseOpcode(f.Facts.Recovery.Instruction) ||
					alone && l.Means != f.Facts.Recovery.Means
			})
		}
		if lost := alike(head); len(lost) > len(alike(base)) {
			f.Facts = &finding.Facts{Recovery: lost[0].Recovery}
			return f, true
		}
		if t.strict() {
			return f, false
		}
	}
	if id.Name == "" {
		sameCode := base.AllFunctions().Code(llvmir.Dataflow) == head.AllFunctions().Code(llvmir.Dataflow)
		return f, sameCode && preserve.FindMislocatedInstruction(input.AllFunctions(), base.AllFunctions(), head.AllFunctions()).Avoidable()
	}
	return f, lostAtALine(dataflow.Follow(base, id), dataflow.Follow(head, id))
}

// strict reports whether the loss must stay an avoidable one, which it need not in the same code.
func (t Trial) strict() bool {
	return len(t.Base) == 0 || t.Finding.Facts.Replay == finding.OtherCode && t.Finding.Variable != ""
}

func lostAtALine(base, head dataflow.ModuleAvailability) bool {
	for function, stops := range base {
		for line, had := range stops {
			if has, present := head[function][line]; present && has.Bits < had.Bits {
				return true
			}
		}
	}
	return false
}

func (t Trial) lostInDWARF(base, head, dir string) (bool, error) {
	dir, err := os.MkdirTemp(dir, "trial-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	var details []*coverage.Detail
	for name, object := range []string{base, head} {
		path := filepath.Join(dir, string(rune('a'+name))+".o")
		if err := os.WriteFile(path, []byte(object), 0o600); err != nil {
			return false, err
		}
		if _, detail, err := coverage.Read(path); err == nil {
			details = append(details, detail)
		}
	}
	return len(details) == 2 && slices.ContainsFunc(coverage.Compare(details[0], details[1]).Findings, func(f finding.Finding) bool {
		return f.Rule == t.Finding.Rule && f.Symbol == t.Finding.Symbol && f.Variable == t.Finding.Variable
	}), nil
}

// TestCommand is the subcommand of digate that calls Interesting for llvm-reduce.
const TestCommand = "reduce-test"

// Interesting runs the trial saved at trialPath on one of llvm-reduce's candidates.
func Interesting(ctx context.Context, trialPath, candidatePath string) (bool, error) {
	saved, trialErr := os.ReadFile(trialPath)
	candidate, candidateErr := os.ReadFile(candidatePath)
	var trial Trial
	if err := errors.Join(trialErr, candidateErr, json.Unmarshal(saved, &trial)); err != nil {
		return false, err
	}
	return trial.shows(ctx, proc.NewRunner(2), string(candidate), filepath.Dir(trialPath))
}
