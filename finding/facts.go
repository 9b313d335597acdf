package finding

import "strings"

// Facts are what tracing observed about a finding. They hold no judgement.
type Facts struct {
	// Stage is the part of the compiler in which the loss was found.
	Stage Stage `json:"stage,omitempty"`
	// FirstPass is set if the loss is known only to lie in the passes from this
	// one to the finding's.
	FirstPass string `json:"first_pass,omitempty"`
	// Replay is what base does with the input on which head loses it.
	Replay Replay `json:"replay,omitempty"`
	// Recovery is what LLVM's rules for updating debug info make of the loss.
	Recovery Recovery `json:"recovery,omitzero"`
	// Precedent is a loss of the same kind, as avoidable, that base's pass makes
	// elsewhere in the unit.
	Precedent string `json:"precedent,omitempty"`
	// Utility names the function of LLVM's that has the precedent, if it is no one pass.
	Utility string `json:"utility,omitempty"`
	// Corrects says what base showed wrongly of the variable or the line that is lost.
	Corrects string `json:"corrects,omitempty"`
	// Policy names a deliberate difference between the sides, without which there
	// is no loss.
	Policy string `json:"policy,omitempty"`
	// IncompleteReason says why tracing could go no further.
	IncompleteReason string `json:"obstacle,omitempty"`
	// Sampled means that the finding was drawn at random from those that there was
	// no room to examine, and so speaks for them.
	Sampled bool `json:"sampled,omitempty"`
	// Account is all that a result saved without facts says of the finding.
	Account string `json:"account,omitempty"`
}

// Stage is a part of a compiler.
type Stage string

// The stages.
const (
	FrontEnd  Stage = "front end"
	MiddleEnd Stage = "middle end"
	BackEnd   Stage = "back end"
)

// Replay is the outcome of giving both sides one input. It is empty if that could
// not be done.
type Replay string

// The outcomes. In all but the first, only head has the loss.
const (
	BothLose Replay = "both-lose"
	// EqualCode means that both sides give the same code.
	EqualCode Replay = "equal-code"
	// EqualCodeEarlier means that both sides have the same code before the pass, and
	// that head's debug info already differs there.
	EqualCodeEarlier Replay = "equal-code-earlier"
	// OtherCode means that head transforms the input differently.
	OtherCode Replay = "other-code"
	// NewPass means that base has no such pass.
	NewPass Replay = "new-pass"
)

// Recovery says whether a loss could have been avoided. It is zero if that is not known.
type Recovery struct {
	Means Means `json:"means"`
	// Instruction is the one whose value or location is lost, and Equal a value
	// that can stand in for it.
	Instruction string `json:"instruction,omitempty"`
	Equal       string `json:"equal,omitempty"`
}

// Means is how a loss could have been avoided, or why it could not.
type Means string

// The means of avoiding a loss.
const (
	// Keep is for a value that is still there.
	Keep Means = "keep"
	// Replace is for a value that is gone while an equal one remains.
	Replace Means = "replace"
	// Salvage is for a value that an expression can compute from those that remain.
	Salvage Means = "salvage"
	// Remap is for a record that was cloned with its block, and still names the original's value.
	Remap Means = "remap"
	// Locate is for an instruction that stays in its block, or replaces one there.
	Locate Means = "locate"
)

// The reasons why there are none.
const (
	// Deleted is for a value or a block that is gone with nothing to compute it from.
	Deleted Means = "deleted"
	// Moved is for an instruction that was hoisted, sunk or merged.
	Moved Means = "moved"
	// Created is for a new instruction that replaces none.
	Created Means = "created"
	// Deliberate is for a location that the compiler marks as dropped on purpose.
	Deliberate Means = "deliberate"
	// Intact is for records that survive, in code that no longer holds their value there.
	Intact Means = "intact"
)

// Value is the name of the instruction's result, or if it has none, its opcode. A machine
// register is named without its class and type.
func (r Recovery) Value() string {
	name, _, named := strings.Cut(r.Instruction, " = ")
	if opcode, _, several := strings.Cut(name, " "); !named && several {
		return "the " + opcode
	}
	if register, _, hasClass := strings.Cut(name, ":"); hasClass && !strings.Contains(name, `"`) {
		return register
	}
	return name
}

// The results that leave open whether the loss could have been avoided.
const (
	// Rewritten is for records that now name other values, which do not last as long.
	Rewritten Means = "rewritten"
	// Unexplained is for a loss to which no rule applies.
	Unexplained Means = "unexplained"
)

// Avoidable reports whether there are means of avoiding the loss.
func (r Recovery) Avoidable() bool {
	return r.Means == Keep || r.Means == Replace || r.Means == Salvage || r.Means == Remap || r.Means == Locate
}

// Unavoidable reports whether there are known to be none.
func (r Recovery) Unavoidable() bool {
	return r.Means == Deleted || r.Means == Moved || r.Means == Created || r.Means == Deliberate || r.Means == Intact
}
