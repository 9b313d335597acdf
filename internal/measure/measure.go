// Package measure defines what a measurement is. Each subpackage is one.
package measure

import (
	"cmp"
	"context"
	"errors"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// Measurement is one way to look at a compiled unit.
type Measurement struct {
	Name    string
	Rules   []gate.Rule
	Metrics []gate.Metric
	// Tests has one for each rule whose findings can be traced.
	Tests map[string]Test
	// For picks the units that it is taken of. If nil, it is all but lit tests.
	For func(corpus.Unit) bool
	// Requires lists the inputs of Collect, which is called only if all are available.
	Requires Resources
	// Schedule says when a comparison collects it.
	Schedule Schedule
	// Filters give Job.Only: the functions that all of them select.
	Filters []FunctionFilter
	// Essential measurements look at debug info itself. A unit with none of
	// them on both sides has not been compared.
	Essential bool
	// Collect measures one side. An error that matches toolchain.ErrUnsupported
	// gives the status unsupported, and any other the status failed.
	Collect func(context.Context, Job) (snapshot.Metrics, snapshot.Detail, error)
	// Compare is pure, and is given only measurements with the status measured.
	// The caller fills in each finding's unit and group. It is nil for a
	// measurement that has only metrics.
	Compare func(base, head snapshot.Measurement) (Difference, error)
	// IsResolvedByOtherUnit, if set, reports whether other, which is head's result for another
	// unit of the group, contains what f reports as lost.
	IsResolvedByOtherUnit func(f finding.Finding, other snapshot.Measurement) bool
}

// Sources is the For of a measurement that only the compile of a source file can give.
func Sources(unit corpus.Unit) bool { return unit.Lit == nil && unit.Language() != corpus.IR }

// Files is Sources, less the programs that are linked from several.
func Files(unit corpus.Unit) bool { return Sources(unit) && !unit.Linked() }

// Applies reports whether the measurement is taken of a unit.
func (m Measurement) Applies(unit corpus.Unit) bool {
	if m.For == nil {
		return unit.Lit == nil
	}
	return m.For(unit)
}

// Job is one unit on one side.
type Job struct {
	Exec     toolchain.ExecContext
	Unit     corpus.Unit
	Compiler toolchain.Compiler
	Outputs  toolchain.CompileOutputs
	// Plain is the unit compiled without debug info.
	Plain func() (toolchain.CompileOutputs, error)
	// Failure is set, in place of Outputs, when the compiler failed.
	Failure *proc.Failure
	// PeakCounters are globs for the counters to take the maximum of.
	PeakCounters []string
	// Only, unless nil, names the functions that Measurement.Filters selected. A
	// measurement may leave out the others.
	Only []string
	// Advance, if set, is told of each further fraction of the work that is done.
	Advance func(fraction float64)
}

// Difference is what a measurement found between the two sides of one unit.
type Difference struct {
	Findings []finding.Finding
	Gains    []gate.Gain
	// Checked are the variables whose values in head were compared with the truth, and Wrong
	// those that are wrong there. Unchecked counts the others.
	Checked, Wrong []Variable
	Unchecked      int
	// Corrections are the values and lines that are wrong in base and not in head.
	Corrections []Correction
	// Incomparable, if set, says why the two records cannot be compared at all.
	Incomparable string
	// Empty, with Incomparable, means that neither record has anything to compare.
	Empty bool
	// Caveat, if set, says how the comparison falls short of a whole one.
	Caveat string
	// Lacking, if set, says what is missing from the whole of head's record.
	Lacking string
	// Base and Head, if set, replace the sides' metrics: they cover just what
	// both sides measured.
	Base, Head snapshot.Metrics
}

// Correction is a value or line that is wrong only in base.
type Correction struct {
	// Variable has no name for a line.
	Variable
	// DeclarationLine tells apart the variables of one name in a function. It is 0 if unknown.
	DeclarationLine int
	// WrongLines and CorrectLines are the source lines at which base was observed to be
	// wrong, and always correct. Other lines were not observed.
	WrongLines, CorrectLines []int
	// Message describes base's fault.
	Message string
}

// Variable is a variable of the function with a symbol.
type Variable struct {
	Symbol string `json:"symbol,omitempty"`
	Name   string `json:"name,omitempty"`
}

// Compare orders variables.
func (v Variable) Compare(other Variable) int {
	return cmp.Or(cmp.Compare(v.Symbol, other.Symbol), cmp.Compare(v.Name, other.Name))
}

// NewComparator makes a Compare from a function of the two sides' details.
func NewComparator[T any](compare func(base, head *T) Difference) func(base, head snapshot.Measurement) (Difference, error) {
	return func(base, head snapshot.Measurement) (Difference, error) {
		before, baseErr := snapshot.DetailOf[T](base)
		after, headErr := snapshot.DetailOf[T](head)
		if err := errors.Join(baseErr, headErr); err != nil {
			return Difference{}, err
		}
		return compare(before, after), nil
	}
}

// NewCollector makes a Collect from a function that returns the detail as it is.
func NewCollector[T any](take func(context.Context, Job) (snapshot.Metrics, *T, error)) func(context.Context, Job) (snapshot.Metrics, snapshot.Detail, error) {
	return func(ctx context.Context, job Job) (snapshot.Metrics, snapshot.Detail, error) {
		metrics, detail, err := take(ctx, job)
		if err != nil {
			return nil, snapshot.Detail{}, err
		}
		return metrics, snapshot.NewDetail(detail), nil
	}
}

// NewObjectCollector makes a Collect from a function that reads the unit's object.
func NewObjectCollector[T any](read func(object string) (*T, error)) func(context.Context, Job) (snapshot.Metrics, snapshot.Detail, error) {
	return NewCollector(func(_ context.Context, job Job) (snapshot.Metrics, *T, error) {
		detail, err := read(job.Outputs.Object)
		return nil, detail, err
	})
}
