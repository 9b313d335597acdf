package command

import (
	"context"
	"fmt"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
)

// maxRepeatedRuns bounds the cost of discountUnrepeatableRuns. With more changed runs, a few
// unrepeatable ones do not affect whether the change was exercised.
const maxRepeatedRuns = 20

// discountUnrepeatableRuns subtracts from evidence.Changed each of the changed lit runs for which
// head's output also differs from itself, as when a pass reads uninitialised memory.
// changedRuns were compared and have no finding.
func (r *Run) discountUnrepeatableRuns(ctx context.Context, evidence *gate.Evidence, changedRuns []corpus.Unit) error {
	if len(changedRuns) > maxRepeatedRuns || r.Head.Stored != "" {
		return nil
	}
	for _, unit := range changedRuns {
		isRepeatable, err := r.isRepeatable(ctx, unit)
		if err != nil {
			return err
		}
		if !isRepeatable {
			evidence.Changed--
			evidence.Notices = append(evidence.Notices, fmt.Sprintf("%s is not counted as changed: its output differs each time that head runs it.", unit.Name))
		}
	}
	return nil
}

// isRepeatable executes unit without the cache, and compares the output with head's record.
func (r *Run) isRepeatable(ctx context.Context, unit corpus.Unit) (bool, error) {
	record, err := r.Head.Record(ctx, unit, func(float64) {})
	if err != nil {
		return false, err
	}
	defer record.Close()
	compiler, err := r.Head.CompilerFor(ctx, unit)
	if err != nil {
		return false, err
	}
	directory, remove, err := r.Engine.Exec.Scratch.Dir()
	if err != nil {
		return false, err
	}
	defer remove()
	outputs, err := compiler.Compile(ctx, unit, toolchain.Request{Dir: directory})
	if err != nil {
		return false, err
	}
	digest, err := cache.FileDigest(outputs.Object)
	return digest == record.Object, err
}
