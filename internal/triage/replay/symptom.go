package replay

import (
	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/measure"
)

// SymptomClassifier compares modules with respect to one symptom.
type SymptomClassifier struct {
	Symptom   measure.Symptom
	Precision llvmir.Precision
}

// CountFaults is 1 if output shows the symptom. It serves as Request.CountFaults.
func (c SymptomClassifier) CountFaults(output *llvmir.Module) (int, error) {
	if c.Symptom.ShownBy(output) {
		return 1, nil
	}
	return 0, nil
}

// HasEqualCode compares the code that bears on the symptom.
func (c SymptomClassifier) HasEqualCode(base, head *llvmir.Module) bool {
	return c.Symptom.Within(base).Code(c.Precision) == c.Symptom.Within(head).Code(c.Precision)
}

// HasDifferentFootprint compares that code together with the symptom's debug info in it.
func (c SymptomClassifier) HasDifferentFootprint(base, head *llvmir.Module) bool {
	return c.Symptom.Footprint(c.Symptom.Within(base), c.Precision) != c.Symptom.Footprint(c.Symptom.Within(head), c.Precision)
}

// IsOnlyInHead reports whether head shows the symptom and base does not.
func (c SymptomClassifier) IsOnlyInHead(base, head *llvmir.Module) bool {
	return c.Symptom.ShownBy(head) && !c.Symptom.ShownBy(base)
}

// ClassifyOutcome classifies an outcome whose head output shows the symptom.
func (c SymptomClassifier) ClassifyOutcome(outcome Outcome) (finding.Replay, finding.Recovery) {
	replay := finding.OtherCode
	switch {
	case outcome.Base == nil:
		replay = finding.NewPass
	case c.Symptom.ShownBy(outcome.Base):
		return finding.BothLose, finding.Recovery{}
	case c.HasEqualCode(outcome.Base, outcome.Head):
		replay = finding.EqualCode
	}
	return replay, c.ClassifyRecovery(outcome.Input, outcome.Head)
}

// ClassifyRecovery says whether the pass between two modules could have avoided the symptom. A
// pass that leaves all code unchanged always could have.
func (c SymptomClassifier) ClassifyRecovery(before, after *llvmir.Module) finding.Recovery {
	recovery := c.Symptom.Recovery(before, after)
	if recovery.Avoidable() || c.Symptom.Latent() || len(c.Symptom.Within(before)) == 0 {
		return recovery
	}
	if len(before.Globals) == len(after.Globals) && before.AllFunctions().Code(llvmir.Dataflow) == after.AllFunctions().Code(llvmir.Dataflow) {
		return finding.Recovery{Means: finding.Keep}
	}
	return recovery
}
