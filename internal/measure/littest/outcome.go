package littest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// Outcome is whether a run succeeds, and whether its output has debug info to compare.
type Outcome struct {
	// FailureMessage says how the tool fails, if it does.
	FailureMessage string `json:"refusal,omitempty"`
	// IsRejected means that the failure was an error diagnostic, and no crash.
	IsRejected bool `json:"rejected,omitempty"`
	// FailsOnlyWithDebugInfo means that the tool succeeds on the test as it is written.
	FailsOnlyWithDebugInfo bool `json:"needs_debug,omitempty"`
	// IsBaseVersion means that the change edits or deletes the test, and may intend it to fail.
	IsBaseVersion bool `json:"obsolete,omitempty"`
	IsObject      bool `json:"is_object,omitempty"`
	// Substitution is set if the final machine IR is compared in place of an object.
	Substitution *toolchain.ObjectSubstitution `json:"substitution,omitempty"`
	// HasCodeView means that the object has CodeView records, which are not read.
	HasCodeView bool `json:"has_codeview,omitempty"`
	// Defect says why the output cannot be compared, if the tool succeeds.
	Defect Defect `json:"defect,omitempty"`
	// Functions accounts for the functions of the input.
	Functions *gate.FunctionCounts `json:"functions,omitempty"`
}

// Defect is why the output of a successful run cannot be compared.
type Defect string

const (
	defectNotModule      Defect = "its output is not a module that digate can read"
	defectNoDebugInfo    Defect = "its output has no debug info"
	defectNoFunction            = Defect(lit.NoFunction)
	defectAllDeleted            = Defect(lit.NoFunctionLeft)
	defectNoInstrumented Defect = "none of its functions could be given debug info"
	defectEmptyDWARF     Defect = "its DWARF describes no function and no variable"
)

const (
	reasonUnreadableObject = "its object cannot be read"
	reasonOneObject        = "only one side gives an object"
	reasonNoCode           = "the DWARF describes no code for it"
)

func collectOutcome(ctx context.Context, job measure.Job) (snapshot.Metrics, *Outcome, error) {
	runner, isLit := job.Compiler.(*llvm.Lit)
	if !isLit {
		return nil, nil, fmt.Errorf("%s is not a run of a lit test", job.Unit.Name)
	}
	reason, err := runner.Unusable(ctx, job.Unit)
	if err != nil {
		return nil, nil, err
	}
	if reason != "" {
		return nil, nil, toolchain.Unsupported(reason)
	}
	outcome := &Outcome{
		FailureMessage: job.Outputs.FailureMessage, IsRejected: job.Outputs.IsRejected, IsBaseVersion: job.Unit.Lit.AsInBase,
		IsObject: writesObject(job), Substitution: job.Outputs.Substitution, Functions: &gate.FunctionCounts{},
	}
	if job.Outputs.Functions != nil {
		outcome.Functions.Add(*job.Outputs.Functions)
	}
	if outcome.FailureMessage != "" {
		plain, err := job.Plain()
		outcome.FailsOnlyWithDebugInfo = plain.FailureMessage == ""
		return nil, outcome, err
	}
	if outcome.IsObject {
		outcome.Defect = checkObject(job.Outputs.Object, outcome.Functions)
		outcome.HasCodeView = hasCodeView(job.Outputs.Object)
	} else {
		output, err := os.ReadFile(job.Outputs.Object)
		if err != nil {
			return nil, nil, err
		}
		outcome.Defect = checkModule(string(output), outcome.Functions)
	}
	if outcome.Defect != "" {
		return nil, outcome, nil
	}
	return snapshot.Metrics{metricRuns: 1}, outcome, nil
}

// checkModule returns the defect of the IR or MIR that a run wrote. inputFunctions is of its input.
func checkModule(output string, inputFunctions *gate.FunctionCounts) Defect {
	module, err := llvmir.ParseEither(output)
	if err != nil || !strings.HasPrefix(output, "; ModuleID") && !strings.HasPrefix(output, "--- |") {
		return defectNotModule
	}
	hasFunctions := len(module.AllFunctions()) > 0
	switch {
	case inputFunctions.Total() == 0 && (!hasFunctions || !module.HasDebugInfo()):
		return defectNoFunction
	case !hasFunctions && hasDeletedAllFunctions(module, output):
		return defectAllDeleted
	case !hasFunctions:
		return defectNotModule
	case inputFunctions.Compared == 0 && inputFunctions.Total() > 0:
		return defectNoInstrumented
	case !module.HasDebugInfo() && !slices.ContainsFunc(module.AllFunctions(), hasLocations):
		return defectNoDebugInfo
	}
	return ""
}

func hasLocations(function *llvmir.Function) bool { return len(function.Sources()) > 0 }

// hasDeletedAllFunctions distinguishes a module without functions from a truncated one, and from
// one whose functions are in a syntax that the parser does not know.
func hasDeletedAllFunctions(module *llvmir.Module, output string) bool {
	hasBody := strings.Contains(output, " {\n") && strings.Contains(output, "}\n")
	return module.HasDebugInfo() && !hasBody
}

// checkObject returns the defect of a run's object, and excludes from functions those that its
// DWARF does not describe.
func checkObject(objectPath string, functions *gate.FunctionCounts) Defect {
	dwarf := readDWARF(objectPath)
	describedCount := 0
	if dwarf.Coverage != nil {
		for _, body := range dwarf.Coverage.Bodies {
			if len(body.Copies) > 0 {
				describedCount++
			}
		}
	}
	switch {
	case describedCount > 0 || dwarf.Coverage != nil && len(dwarf.Coverage.Globals) > 0:
		functions.Exclude(reasonNoCode, functions.Compared-describedCount)
		return ""
	case functions.Total() == 0:
		return defectNoFunction
	case dwarf.Coverage == nil:
		return Defect(dwarf.Unreadable)
	}
	return defectEmptyDWARF
}

func compareOutcomes(base, head *Outcome) measure.Difference {
	notCompared := func(reason string) measure.Difference { return measure.Difference{Incomparable: reason, Empty: true} }
	if head.FailureMessage != "" {
		switch {
		case base.FailureMessage != "" && head.FailsOnlyWithDebugInfo:
			return notCompared("the tool fails on it once it has debug info, and base's fails too")
		case base.FailureMessage != "":
			return notCompared("the tool fails on it on both sides")
		case head.IsBaseVersion && !head.FailsOnlyWithDebugInfo:
			return notCompared("head fails on base's version of a test that the change edits")
		}
		crash := finding.Finding{Rule: compiles.RuleCrash, Failure: finding.Crash, Message: "head " + head.FailureMessage}
		if head.FailsOnlyWithDebugInfo {
			// Debug info is no reason to reject a test, so this counts as a crash.
			crash.Message = "with debug info, " + crash.Message
		} else if head.IsRejected {
			crash.Failure = finding.Rejection
		}
		return measure.Difference{Findings: []finding.Finding{crash}}
	}
	isBaseComparable := base.FailureMessage == "" && base.Defect == ""
	switch {
	case isBaseComparable && base.IsObject && head.Substitution != nil && head.Substitution.FailureMessage != "":
		return measure.Difference{Findings: []finding.Finding{{Rule: compiles.RuleCrash, Message: "head " + head.Substitution.FailureMessage}}}
	case isBaseComparable && base.IsObject && head.Substitution != nil:
		return measure.Difference{Lacking: reasonUnreadableObject}
	case head.Defect == "" && head.IsObject && (!isBaseComparable || !base.IsObject):
		return notCompared(reasonOneObject)
	case head.Defect == "" && head.HasCodeView:
		return measure.Difference{Caveat: "CodeView is not read, so DWARF was emitted beside it and compared"}
	case head.Defect == "" && head.Substitution != nil:
		return measure.Difference{Caveat: "Where llc gives no object that digate reads, its final machine IR was compared"}
	case head.Defect == "":
		return measure.Difference{}
	case head.Defect == defectNoDebugInfo && isBaseComparable:
		// The comparison of the IR reports what is lost.
		return measure.Difference{}
	case head.Defect == defectAllDeleted || head.Defect == base.Defect:
		return notCompared(string(head.Defect))
	case isBaseComparable || head.Defect == defectNotModule:
		return measure.Difference{Lacking: string(head.Defect)}
	}
	return notCompared(string(head.Defect))
}
