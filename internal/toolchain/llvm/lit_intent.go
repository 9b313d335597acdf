package llvm

import (
	"context"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/toolchain"
)

// DropIntent tells which instructions of a run's output lack a location on purpose. The zero value
// knows of none.
type DropIntent struct {
	// isUnintended is nil if LLVM does not track intent.
	isUnintended map[unintendedDrop]bool
}

// inexactLinkages are those of the definitions that LLVM's preservation check skips.
var inexactLinkages = []string{"linkonce", "linkonce_odr", "weak", "weak_odr", "available_externally"}

// IsDeliberate reports whether the compiler marked an instruction's empty location with
// DebugLoc::getDropped or one of its kin.
func (d DropIntent) IsDeliberate(in *llvmir.Instruction) bool {
	function := in.Block.Function
	if d.isUnintended == nil || function.IsMachine || slices.ContainsFunc(inexactLinkages, function.Global.Has) {
		return false
	}
	drop := unintendedDrop{Function: function.Name, Block: llvmir.Unquote(in.Block.Label[1:]), Opcode: in.Opcode}
	if llvmir.IsNumbered(in.Block.Label) {
		drop.Block = "no-name"
	}
	return !d.isUnintended[drop]
}

// FindDropIntent repeats a run of opt under LLVM's own preservation check, if LLVM was built with
// LLVM_ENABLE_DEBUGLOC_COVERAGE_TRACKING. Printed IR does not show the marks of such a build.
func (l *Lit) FindDropIntent(ctx context.Context, unit corpus.Unit, input *llvmir.Module) (DropIntent, error) {
	execution, remove, err := l.startExecution(ctx, unit)
	if err != nil {
		return DropIntent{}, err
	}
	defer remove()
	if tracksIntent, err := execution.installed.optimizer.TracksIntent(ctx); err != nil || !tracksIntent || unit.Lit.Tool != "opt" {
		return DropIntent{}, err
	}
	drops, err := readPreservationReport(execution.directory, func(exportOption string) error {
		_, err := execution.runCommand(ctx, unit.Lit.Command, input.IRText(), "-verify-debuginfo-preserve", "-debugify-quiet", exportOption)
		return err
	})
	if toolchain.Refused(err) {
		return DropIntent{}, nil
	}
	intent := DropIntent{isUnintended: map[unintendedDrop]bool{}}
	for _, drop := range drops {
		intent.isUnintended[drop] = true
	}
	return intent, err
}
