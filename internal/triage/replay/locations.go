package replay

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir/preserve"
)

// LocationLosses are the locations that one or more runs of a pass lost.
type LocationLosses []preserve.LocationLoss

// Avoidable selects the losses that LLVM's rules do not allow.
func (l LocationLosses) Avoidable() LocationLosses {
	return slices.DeleteFunc(slices.Clone(l), func(loss preserve.LocationLoss) bool { return !loss.Avoidable() })
}

// WithoutMoves omits the instructions that lost their location by being moved to another block.
func (l LocationLosses) WithoutMoves() LocationLosses {
	return slices.DeleteFunc(slices.Clone(l), preserve.LocationLoss.IsMovedInstruction)
}

// SelectExtraLosses returns as many losses as l has more than base, preferring the instructions
// that base does not list.
func (l LocationLosses) SelectExtraLosses(base LocationLosses) LocationLosses {
	isInBase := map[string]bool{}
	for _, loss := range base {
		isInBase[loss.Instruction] = true
	}
	var unlike, alike LocationLosses
	for _, loss := range l {
		if isInBase[loss.Instruction] {
			alike = append(alike, loss)
		} else {
			unlike = append(unlike, loss)
		}
	}
	return append(unlike, alike...)[:max(0, len(l)-len(base))]
}

// LocationComparison says how head's lost locations relate to base's.
type LocationComparison struct {
	// Replay is BothLose if head loses no more than base.
	Replay   finding.Replay
	Recovery finding.Recovery
	// Regressions are the losses that base's output or LLVM's rules show to be avoidable.
	Regressions LocationLosses
}

// CompareLocationLosses compares two runs of a pass. relation is EqualCode, OtherCode or NewPass,
// according to the code that the runs produced.
func CompareLocationLosses(base, head LocationLosses, relation finding.Replay) LocationComparison {
	regressions := head.Avoidable().SelectExtraLosses(base.Avoidable())
	if relation == finding.EqualCode {
		unmoved := head.WithoutMoves().SelectExtraLosses(base.WithoutMoves())
		if regressions = append(regressions, unmoved...); len(unmoved) == 0 {
			// Equal code proves nothing about a moved instruction, which is meant to lose its location.
			relation = finding.OtherCode
		}
	}
	if len(regressions) > 0 {
		return LocationComparison{relation, regressions[0].Recovery, regressions}
	}
	if extra := head.SelectExtraLosses(base); len(extra) > 0 && !extra[0].Avoidable() {
		return LocationComparison{Replay: relation, Recovery: extra[0].Recovery}
	}
	return LocationComparison{Replay: finding.BothLose}
}
