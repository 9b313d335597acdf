// Package toolchain says what digate needs from a compiler. Its subpackages
// know how to drive each family.
package toolchain

import (
	"context"
	"errors"
	"fmt"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
)

// Compiler is a compiler under test.
type Compiler interface {
	Identity() Identity
	// Fingerprint digests everything that the unit's output depends on: the
	// compiler with its libraries and plugins, the flags, the source and its
	// headers.
	Fingerprint(ctx context.Context, unit corpus.Unit) (string, error)
	// CommandLine is how a person would compile the unit, in its folder.
	CommandLine(unit corpus.Unit) []string
	// Compile builds the unit. When the compiler itself fails, the error wraps
	// a *proc.Failure.
	Compile(ctx context.Context, unit corpus.Unit, request Request) (CompileOutputs, error)
	// Tools are how a project's own build in dir runs the compiler, with debug
	// info and the flags.
	Tools(ctx context.Context, dir string, flags []string) ([]Tool, error)
}

// Tool is a command that a build finds by Name on PATH, or in a Variable. The
// build's arguments go between Before and After.
type Tool struct {
	Name, Variable string
	Before, After  []string
}

// Identity describes a compiler for people and for manifests.
type Identity struct {
	// Version is its name and version, such as "clang 19.1.7".
	Version string
	Target  string
}

// HidesDeletedCallees reports whether the remark on a function's last inlining may lack its
// location. Before LLVM 22, the inliner emptied a function that it was done with, and then reported.
func (i Identity) HidesDeletedCallees() bool {
	var major int
	_, _ = fmt.Sscanf(i.Version, "clang %d", &major)
	return major < 22
}

// Request says how to compile a unit.
type Request struct {
	// Dir is an empty folder for the products.
	Dir string
	// NoDebug leaves debug info out.
	NoDebug bool
}

// CompileOutputs are the paths of what a compilation wrote; empty where this
// compiler gives no such thing.
type CompileOutputs struct {
	Object string
	// Remarks are LLVM's optimisation remarks, in YAML.
	Remarks string
	// Counters is one flat JSON object of numbers, in which keys may repeat.
	Counters string
	// FailureMessage says how the tool failed on a lit test, whose object then holds nothing of use.
	FailureMessage string
	// IsRejected means that the failure was an error diagnostic, and no crash.
	IsRejected bool
	// Functions accounts for the functions in the input of a lit test. Those with debug info count as compared.
	Functions *gate.FunctionCounts
	// Substitution is set if a lit test's run of llc gives no readable object. Object is then its final machine IR.
	Substitution *ObjectSubstitution
}

// ObjectSubstitution says why a run has no object.
type ObjectSubstitution struct {
	// FailureMessage says how llc refuses to write one. It is empty if the object has an unknown format.
	FailureMessage string `json:"failure,omitempty"`
}

// AllCounters is a key that a toolchain puts among a unit's counters to say that
// those absent are 0.
const AllCounters = "enabled"

// ErrUnsupported marks, by wrapping, what a compiler or an input cannot give.
var ErrUnsupported = errors.ErrUnsupported

// Unsupported is an error that matches ErrUnsupported and reads as its reason.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// Is implements the protocol of errors.Is.
func (Unsupported) Is(target error) bool { return target == ErrUnsupported }

// AsFailure returns the failed command inside err, or nil if err is of another
// kind, such as an interrupt or a full disk.
func AsFailure(err error) *proc.Failure {
	failure, _ := errors.AsType[*proc.Failure](err)
	return failure
}

// Refused reports whether err is a tool's answer to its input, which would be the
// same on any machine.
func Refused(err error) bool {
	failure := AsFailure(err)
	return failure != nil && failure.Repeatable()
}

// CannotGive reports whether err is a tool's own lack or failure, which a run can
// go on without, rather than an interrupt or a fault of the machine.
func CannotGive(err error) bool { return errors.Is(err, ErrUnsupported) || AsFailure(err) != nil }
