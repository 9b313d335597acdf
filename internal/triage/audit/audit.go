// Package audit finds what one compiler gets wrong today: its wrong values and lines, and the
// debug info that its passes lose although they could keep it.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/evaluated"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	tracing "github.com/digate/digate/internal/triage/llvm"
)

// Report is one unit's audit.
type Report struct {
	Faults []Fault
	// Lost has the pass that took each line from a variable of the source.
	Lost map[Line]string
	// IncompleteReasons say why some functions were left out.
	IncompleteReasons []string
}

// Unit audits the IR of one unit. An error that matches toolchain.ErrUnsupported says why it has none.
func Unit(ctx context.Context, job measure.Job) (Report, error) {
	if run := job.Unit.Lit; run != nil {
		reason, err := job.Compiler.(*llvm.Lit).Unusable(ctx, job.Unit) //nolint:forcetypeassert // That is what runs a lit test.
		if reason == "" && run.Tool != "opt" {
			reason = "only runs of opt are audited"
		}
		if err != nil || reason != "" {
			return Report{}, cmp.Or[error](err, toolchain.Unsupported(reason))
		}
	}
	inspector, err := tracing.NewInspector(ctx, job.Exec, job.Compiler, job.Unit)
	if err != nil {
		return Report{}, err
	}
	a := auditor{job, inspector}
	if job.Unit.Lit != nil {
		return a.auditLitRun(ctx)
	}
	return a.auditFile(ctx)
}

type auditor struct {
	job       measure.Job
	inspector tracing.Inspector
}

// auditLitRun examines a run as a whole. If it has several passes, it then examines each pass in
// the functions that have a fault.
func (a auditor) auditLitRun(ctx context.Context) (Report, error) {
	run := a.job.Unit.Lit
	before, after, err := llvm.Transformation(ctx, a.job.Compiler, a.job.Unit)
	if toolchain.Refused(err) {
		return Report{}, toolchain.Unsupported("opt fails on it")
	} else if err != nil {
		return Report{}, err
	}
	pass := run.SolePass()
	if pipeline, _ := run.Pipeline(); pipeline == "" {
		// Passes that are given as options cannot be followed one by one.
		pass = strings.Join(run.Passes(), ",")
	}
	step := passRun{pass, before, after}
	faults := step.findLosses(before.AllFunctions())
	for _, wrong := range evaluated.FindFaults(before, after, nil) {
		faults = append(faults, step.newFault(wrong))
	}
	if pass != "" {
		return a.finishReport(ctx, Report{Faults: faults})
	}
	var functions []string
	for _, fault := range faults {
		functions = append(functions, fault.Hosts[0])
	}
	slices.Sort(functions)
	return a.auditFunctions(ctx, slices.Compact(functions), false)
}

func (a auditor) auditFile(ctx context.Context) (Report, error) {
	input, err := a.inspector.GetInput()
	if err != nil {
		return Report{}, err
	}
	hasSourceLines := a.job.Unit.Language() != corpus.IR || !input.HasOnlySyntheticDebugInfo()
	report, err := a.auditFunctions(ctx, input.AllFunctions().Names(), hasSourceLines)
	if err != nil || !hasSourceLines || a.job.Unit.Passes != "" {
		return report, err
	}
	states, err := a.inspector.ListBackEndStates(ctx)
	if err == nil {
		err = chargeLines(ctx, report.Lost, states, nil)
	}
	err = report.recordIncomplete(err)
	return report, err
}

// recordIncomplete adds to IncompleteReasons an error that only leaves something out. It returns any other.
func (r *Report) recordIncomplete(err error) error {
	if errors.As(err, new(triage.IncompleteError)) || toolchain.CannotGive(err) {
		r.IncompleteReasons = append(r.IncompleteReasons, err.Error())
		return nil
	}
	return err
}

func (a auditor) auditFunctions(ctx context.Context, functions []string, countsLines bool) (Report, error) {
	auditFunction := func(ctx context.Context, function string) (Report, error) {
		report := Report{Lost: map[Line]string{}}
		states, err := a.inspector.ListMiddleEndStates(ctx, function)
		if err == nil {
			report.Faults, err = findFaults(states, function)
		}
		if err == nil && countsLines {
			err = chargeLines(ctx, report.Lost, states, []string{function})
		}
		err = report.recordIncomplete(err)
		return report, err
	}
	total := Report{Lost: map[Line]string{}}
	err := parallel.InOrder(ctx, a.job.Exec.Runner.Jobs(), parallel.Each(functions), auditFunction, func(report Report) error {
		total.Faults, total.IncompleteReasons = append(total.Faults, report.Faults...), append(total.IncompleteReasons, report.IncompleteReasons...)
		for line, pass := range report.Lost {
			total.Lost[line] = cmp.Or(total.Lost[line], pass)
		}
		return nil
	})
	if err != nil {
		return total, err
	}
	total.Faults = removeDuplicates(total.Faults)
	return a.finishReport(ctx, total)
}

// removeDuplicates keeps one fault for each key. A fault that came with an inlined function is also
// found in that function itself, with the right pass, so that one is preferred.
func removeDuplicates(faults []Fault) (unique []Fault) {
	isKept := map[finding.Key]bool{}
	for _, takesInlined := range []bool{false, true} {
		for _, fault := range faults {
			if isInlined := fault.Hosts[0] != fault.Symbol; isInlined == takesInlined && !isKept[fault.Key()] {
				isKept[fault.Key()], unique = true, append(unique, fault)
			}
		}
	}
	return unique
}

// finishReport gives each fault its unit and its kind.
func (a auditor) finishReport(ctx context.Context, report Report) (Report, error) {
	for i := range report.Faults {
		fault := &report.Faults[i]
		fault.Unit, fault.Group, fault.inspector = a.job.Unit.Name, a.job.Unit.Group, a.inspector
	}
	return a.classify(ctx, report)
}
