package command

import (
	"context"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
)

// selectReplayable returns the suspects for which a replay can tell the sides apart, and
// records in each of the others why it was not traced.
func (r *Run) selectReplayable(ctx context.Context, suspects []*triage.Suspect) (replayable []*triage.Suspect) {
	const reason = "the sides have different builds of LLVM, and only one opt from PATH for both; install each toolchain's own llvm-tools"
	for _, suspect := range suspects {
		unit, _ := corpus.Find(r.Units, suspect.Unit)
		base, head := findOptimizer(ctx, r.Base, unit), findOptimizer(ctx, r.Head, unit)
		if base != nil && head != nil && base.HidesDifference(head) {
			suspect.Facts = &finding.Facts{IncompleteReason: reason}
		} else {
			replayable = append(replayable, suspect)
		}
	}
	return replayable
}

// findOptimizer returns nil if side has no optimizer for unit. Triage reports any error.
func findOptimizer(ctx context.Context, side *runner.Side, unit corpus.Unit) *llvm.Optimizer {
	compiler, err := side.CompilerFor(ctx, unit)
	if err != nil {
		return nil
	}
	optimizer, err := llvm.OptimizerOf(ctx, compiler, unit)
	if err != nil {
		return nil
	}
	return optimizer
}
