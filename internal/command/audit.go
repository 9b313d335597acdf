package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compare"
	"github.com/digate/digate/internal/measure/executed"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/internal/triage/audit"
	"github.com/digate/digate/snapshot"
)

// audited is one unit's evidence, and the faults in its IR.
type audited struct {
	gate.Evidence
	audit.Report
}

// Audit lists what head alone gets wrong.
func (r *Run) Audit(ctx context.Context, options Options) (gate.Evidence, error) {
	compiler, err := r.Head.BuildCompiler(ctx)
	if err != nil {
		return gate.Evidence{}, err
	}
	sum := survey{options: options, examples: map[[3]string]example{}, lost: map[string]*gate.PassLoss{}}
	sum.Audit, sum.Head = true, gate.Side{Commit: r.Head.Commit.ID, Compiler: compiler.Identity().Version}
	sum.HasLit = slices.ContainsFunc(r.Units, func(u corpus.Unit) bool { return u.Lit != nil })
	if err := runner.ForEach(ctx, r.Engine, "auditing", r.Units, r.auditUnit, sum.add); err != nil {
		return gate.Evidence{}, err
	}
	for _, pass := range slices.Sorted(maps.Keys(sum.lost)) {
		sum.Ranking = append(sum.Ranking, *sum.lost[pass])
	}
	slices.SortStableFunc(sum.Ranking, func(a, b gate.PassLoss) int { return b.Lines - a.Lines })

	suspects := triage.Suspects(sum.Findings, measurements)
	if err := r.examine(ctx, suspects, true); err != nil {
		return gate.Evidence{}, err
	}
	suspects = nil
	for _, e := range sum.examples {
		sum.Findings[e.index].Exhibits = []finding.Exhibit{e.exhibit}
		suspects = append(suspects, &triage.Suspect{Finding: &sum.Findings[e.index], Reproducer: e.reproducer})
	}
	err = r.reduce(ctx, &sum.Evidence, suspects, options)
	triage.AddSources(sum.Findings, r.Units)
	triage.AddTests(sum.Findings, r.Units)
	return sum.Evidence, err
}

func (r *Run) auditUnit(ctx context.Context, unit corpus.Unit, advance func(float64)) (result audited, err error) {
	compiler, err := r.Head.CompilerFor(ctx, unit)
	if err != nil {
		return result, err
	}
	leaveOut := func(measurement string, status snapshot.Status, reason string) {
		result.Gaps = append(result.Gaps, gate.Gap{Measurement: measurement, Status: status, Reason: reason, Units: 1, Unit: unit.Name})
	}
	switch result.Report, err = audit.Unit(ctx, measure.Job{Exec: r.Engine.Exec, Unit: unit, Compiler: compiler}); {
	case errors.Is(err, toolchain.ErrUnsupported):
		leaveOut("IR", snapshot.Unsupported, err.Error())
	case toolchain.AsFailure(err) != nil:
		leaveOut("IR", snapshot.Failed, err.Error())
		return result, nil
	case err != nil:
		return result, err
	default:
		result.Units = 1
	}
	if len(result.IncompleteReasons) > 0 {
		leaveOut("some functions", snapshot.Failed, result.IncompleteReasons[0])
	}
	if unit.Execute == corpus.Never && (result.Units == 0 || !measure.Sources(unit)) {
		return result, nil
	}
	record, err := r.Head.Record(ctx, unit, advance)
	if err != nil {
		return result, err
	}
	defer record.Close()
	// The IR can be audited even if the object's debug info is in a format that is not read.
	if object := record.Measurements[getMandatoryMeasurement().Name]; object.Status == snapshot.Failed {
		leaveOut("emitted debug info", object.Status, object.Reason)
	}
	if unit.Execute == corpus.Never {
		return result, nil
	}
	name := executed.Measurement.Name
	if err := record.Collect(ctx, func(m measure.Measurement) bool { return m.Name == name }); err != nil {
		return result, err
	}
	taken := record.Measurements[name]
	detail, err := snapshot.DetailOf[executed.Detail](taken)
	switch {
	case err != nil:
		leaveOut(name, taken.Status, taken.Reason)
	case detail.Misbehaviour != "":
		leaveOut(name, snapshot.Unsupported, detail.Misbehaviour)
	default:
		result.Units, result.Findings = 1, newAtRunTime(detail.Findings(), result.Faults, unit)
	}
	return result, nil
}

// newAtRunTime leaves out what the IR shows too, and what may come of reordering alone.
func newAtRunTime(found []finding.Finding, faults []audit.Fault, unit corpus.Unit) (kept []finding.Finding) {
	for _, f := range found {
		if !f.Counterexample.OutOfStep && !slices.ContainsFunc(faults, func(fault audit.Fault) bool { return fault.Key() == f.Key() }) {
			f.Unit, f.Group, f.Measurement, f.Kind = unit.Name, unit.Group, executed.Measurement.Name, "at run time"
			kept = append(kept, f)
		}
	}
	return kept
}

// survey sums the units of an audit. It keeps the evidence only of each cause's smallest example.
type survey struct {
	gate.Evidence
	options  Options
	examples map[[3]string]example
	lost     map[string]*gate.PassLoss
}

type example struct {
	index      int
	exhibit    finding.Exhibit
	reproducer triage.Reproducer
}

func (s *survey) add(unit audited) error {
	unwanted := func(f finding.Finding) bool { return s.options.Focus != nil && !s.options.Focus(f) }
	unit.Findings = slices.DeleteFunc(unit.Findings, unwanted)
	compare.Add(&s.Evidence, unit.Evidence)
	for _, fault := range unit.Faults {
		if unwanted(fault.Finding) {
			continue
		}
		cause := [3]string{fault.Rule, cmp.Or(fault.Facts.Utility, fault.Pass), fault.Kind}
		if best, known := s.examples[cause]; !known || !fault.Follows && fault.Had < s.Findings[best.index].Had {
			next := example{index: len(s.Findings), exhibit: fault.Exhibit()}
			if s.options.ReduceFor > 0 {
				next.reproducer = fault.Reproducer()
			}
			s.examples[cause] = next
		}
		s.Findings = append(s.Findings, fault.Finding)
	}
	type share struct {
		pass string
		llvmir.VariableID
	}
	counted := map[share]bool{}
	for line, pass := range unit.Lost {
		loss := cmp.Or(s.lost[pass], &gate.PassLoss{Pass: pass})
		if loss.Lines++; !counted[share{pass, line.VariableID}] {
			loss.Variables++
		}
		s.lost[pass], counted[share{pass, line.VariableID}] = loss, true
	}
	return nil
}
