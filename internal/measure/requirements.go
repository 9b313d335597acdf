package measure

import (
	"slices"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/snapshot"
)

// Resources is a set of the inputs that Collect can depend on.
type Resources uint8

const (
	// Compiler is Job.Compiler, Job.Unit and Job.Exec. A prebuilt object has none of them.
	Compiler Resources = 1 << iota
	// SuccessfulCompile means that Job.Failure is nil.
	SuccessfulCompile
	// ObjectFile is Job.Outputs.Object. IR without debug info is not compiled to one.
	ObjectFile
	// HostTools are programs outside the compiler's fingerprint. A measurement that
	// requires them is not cached.
	HostTools

	// CompiledUnit is a unit that compiled, with its compiler.
	CompiledUnit = Compiler | SuccessfulCompile
	// CompiledObject is an object file, whether it is prebuilt or compiled in this run.
	CompiledObject = SuccessfulCompile | ObjectFile
)

// Has reports whether r contains every resource of subset.
func (r Resources) Has(subset Resources) bool { return r&subset == subset }

// Schedule is the condition under which a comparison collects a measurement.
// A snapshot, or a comparison with --full, collects all of them.
type Schedule uint8

const (
	// Always is for measurements that only read the outputs of the compile.
	Always Schedule = iota
	// IfObjectsDiffer is for measurements that run more tools, and that can find
	// nothing where the two objects are identical.
	IfObjectsDiffer
	// HeadFirst is for measurements whose faults need not change the object. They are
	// collected in head if the inputs differ, and then in base if head's MayHaveFault.
	HeadFirst
	// OnDemand is for measurements that are only the Source of a FunctionFilter.
	OnDemand
)

// FunctionFilter restricts a measurement to the functions in which it can find a
// regression. It decides from the results of another measurement.
type FunctionFilter struct {
	// Source is collected on both sides before Select is called with its results.
	Source *Measurement
	// Select returns function symbols. If known is false, the filter is ignored.
	Select func(base, head snapshot.Measurement) (symbols []string, known bool)
	// SkipReason is recorded for the measurement if the filter leaves no function.
	SkipReason string
}

// NeedsOnlyObject reports whether m can be collected from a prebuilt object.
func (m Measurement) NeedsOnlyObject() bool { return m.Requires == CompiledObject }

// IsMandatory reports whether a unit counts as compared only if m was. Such a measurement
// fails only on a damaged object, so a failure in head is not excused by another in base.
func (m Measurement) IsMandatory() bool { return m.Essential && m.NeedsOnlyObject() }

// MayHaveFault reports whether result is not measured, or has a nonzero value for
// one of m's metrics for which lower is better.
func (m Measurement) MayHaveFault(result snapshot.Measurement) bool {
	if result.Status != snapshot.Measured {
		return true
	}
	return slices.ContainsFunc(m.Metrics, func(metric gate.Metric) bool {
		return metric.Better == gate.Lower && result.Metrics[metric.Name] > 0
	})
}
