package llvm

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/toolchain"
)

// Some runs of llc cannot give an object to compare: NVPTX has no object format, digate does not
// read XCOFF or SPIR-V, and inline assembly in a test need not assemble. Their final machine IR is
// compared instead.

// lastPassOption stops llc at a pass that every target runs shortly before its printer, from LLVM 16.
const lastPassOption = "-stop-after=machine-sanmd"

// stopBeforeEmission returns unit with a command that prints its final machine IR.
func stopBeforeEmission(unit corpus.Unit) corpus.Unit {
	run := *unit.Lit
	run.Args = slices.Concat(run.Args, []string{lastPassOption})
	unit.Lit = &run
	return unit
}

// replaceObjectByMachineIR returns the outputs of the run without emission if that succeeds, and
// otherwise objectOutputs.
func (l *Lit) replaceObjectByMachineIR(ctx context.Context, unit corpus.Unit, request toolchain.Request, objectOutputs toolchain.CompileOutputs) (toolchain.CompileOutputs, error) {
	object, err := os.ReadFile(objectOutputs.Object)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	outputs, err := l.Compile(ctx, stopBeforeEmission(unit), request)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	if outputs.FailureMessage != "" {
		return objectOutputs, os.WriteFile(objectOutputs.Object, object, 0o600)
	}
	outputs.Substitution = &toolchain.ObjectSubstitution{FailureMessage: objectOutputs.FailureMessage}
	return outputs, nil
}

// hasUnknownFormat reports whether the file at path is in no object format that digate reads.
func hasUnknownFormat(path string) bool {
	input, _, err := objfile.OpenOne(path)
	if err == nil {
		defer input.Close()
	}
	return errors.Is(err, objfile.ErrNotObject)
}
