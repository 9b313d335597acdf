package lit

import "slices"

// Reason is why a run is not measured. Snapshots and reports contain its text.
type Reason string

// Reasons for a run in which no debug info can be lost, or whose measurement is another run's.
const (
	NoTool          Reason = "the RUN line runs neither opt nor llc"
	Duplicate       Reason = "an earlier RUN line has the same command and input"
	ExpectsFailure  Reason = "it expects the tool to fail"
	NoTransform     Reason = "it transforms nothing"
	NoInput         Reason = "it has no input"
	NoFunction      Reason = "its input defines no function"
	NoFunctionLeft  Reason = "its passes delete every function"
	OtherBranchRuns Reason = "another branch of its %if applies to this build"
)

// Reasons for a run that lit does not execute with the build, or expects to fail.
const (
	TargetNotBuilt  Reason = "the test needs a target that is not built"
	MissingFeature  Reason = "the test needs another build or system"
	ExpectedFailure Reason = "the test is expected to fail"
)

// Reasons for a run that digate cannot reproduce.
const (
	InvalidSyntax       Reason = "it is not a shell command"
	GeneratedInput      Reason = "another program makes its input"
	GeneratedOptionFile Reason = "another program makes a file that it reads"
	LoadsPlugin         Reason = "it loads a plugin"
	UnknownSubstitution Reason = "it uses a substitution of its suite's own"
	TooManyCommands     Reason = "too many commands make its input"
	TooManyConditions   Reason = "the test has too many distinct %if conditions"
	MissingLLC          Reason = "there is no llc beside opt"
)

// IsHarmless reports whether leaving out a run for this reason cannot hide a loss of debug info.
func (r Reason) IsHarmless() bool {
	return slices.Contains([]Reason{NoTool, Duplicate, ExpectsFailure, NoTransform, NoInput, NoFunction, NoFunctionLeft, OtherBranchRuns}, r)
}
