package measure

import (
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/snapshot"
)

// Test tells tracing how to see a rule's findings in the code between passes.
type Test struct {
	Kind TestKind
	// Applies, if set, picks the findings that are worth tracing.
	Applies func(finding.Finding) bool

	// Symptoms lists the ways in which an InObject finding may show in one of its
	// hosts, given base's optimised IR. The surest come first.
	Symptoms func(f finding.Finding, host string, base *llvmir.Module) []Symptom
	// FunctionLines, if set, gives the first and last source line of the function
	// that declares the finding's variable, from head's record. They are 0 if unknown.
	FunctionLines func(f finding.Finding, head snapshot.Measurement) (first, last int)

	// DescribeExample returns the message of an InPass finding with another instruction as its example.
	DescribeExample func(f finding.Finding, instruction string) string

	// Between lists the InPipeline findings, with their facts, in what each side made of one input.
	Between func(before *llvmir.Module, base, head llvmir.View) []finding.Finding

	// Against gives the symptom of an Evaluated finding, for which the unit's input is the truth.
	// Faults lists all such findings in what some passes made of any input.
	Against func(f finding.Finding, input *llvmir.Module) Symptom
	Faults  func(before, after *llvmir.Module) []finding.Finding

	// Watch readies the running of a unit's programs, for an AtRunTime finding.
	Watch func(context.Context, Job) (Watcher, error)
}

// Watcher runs one build of a unit, and lists what it shows.
type Watcher func(ctx context.Context, program string) ([]finding.Finding, error)

// TestKind is the way in which a finding shows.
type TestKind int

// The kinds of test.
const (
	// InObject findings come from comparing two objects, and may arise in any pass.
	InObject TestKind = iota + 1
	// InPass findings name their pass already.
	InPass
	// InPipeline findings come from giving both sides the same IR.
	InPipeline
	// WithAndWithoutDebug findings are a difference that debug info makes to code.
	WithAndWithoutDebug
	// Evaluated findings show when the IR is evaluated.
	Evaluated
	// AtRunTime findings show when the program is run.
	AtRunTime
	// InFailure findings are a compiler's failure.
	InFailure
)

// Symptom is a loss stated so that any state of the IR or MIR can be tested for it.
type Symptom interface {
	ShownBy(*llvmir.Module) bool
	// Latent means that it only makes the loss likely, later on.
	Latent() bool
	// Roots are the functions of the unit's own IR that an extract must have.
	Roots(*llvmir.Module) []*llvmir.Global
	// Within selects the functions that bear on it.
	Within(*llvmir.Module) llvmir.View
	// Footprint is their code, with the debug info that bears on it.
	Footprint(llvmir.View, llvmir.Precision) string
	// Recovery says whether a pass that changes the code could have avoided it.
	Recovery(before, after *llvmir.Module) finding.Recovery
	// Excerpt shows it to a person, in a function if it can.
	Excerpt(module *llvmir.Module, function string) string
}
