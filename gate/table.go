package gate

import (
	"cmp"
	"fmt"

	"github.com/digate/digate/finding"
)

// loss is a finding, with what the other findings say about it.
type loss struct {
	finding.Finding
	facts finding.Facts
	rule  Rule
	// clearedBySample means that it was not examined, and that a sample of those like it,
	// by rule and by whether the code is the same, was harmless.
	clearedBySample bool
	// outweighs means that the unsettled losses are more than the gains explain.
	outweighs bool
}

// row is one line of the table.
type row struct {
	applies func(loss) bool
	// blames gives the finding its rule's level; otherwise it is a note.
	blames bool
	origin finding.Origin
	why    func(loss) string
}

// table judges every finding but a threshold's. The first row that applies decides.
// docs/verdict.md has it in words.
var table = []row{
	{applies: func(l loss) bool { return l.facts.Corrects != "" }, origin: finding.Fix, why: func(l loss) string { return "This is a fix: " + l.facts.Corrects + "." }},
	{applies: func(l loss) bool { return l.lies() && l.SameCode }, blames: true, origin: finding.Introduced, why: whyLie},
	{applies: func(l loss) bool { return l.facts.Policy != "" }, origin: finding.ByPolicy, why: whyPolicy},
	{applies: func(l loss) bool { return l.facts.Replay == finding.BothLose || l.facts.Precedent != "" }, origin: finding.Exposed, why: whyExposed},
	{applies: func(l loss) bool { return l.lies() && l.Counterexample.OutOfStep }, origin: finding.Unavoidable, why: says("The code is in another order, and the variable has that value a little earlier or later.")},
	{applies: func(l loss) bool {
		return l.lies() && l.facts.Replay == "" && l.Facts != nil && l.Counterexample.InBase != ""
	}, origin: finding.Exposed, why: whyAlike},
	{applies: func(l loss) bool { return l.lies() && l.clearedBySample }, why: says("Not traced; every one like it that was traced is a fault of base too.")},
	{applies: loss.lies, blames: true, origin: finding.Introduced, why: whyLie},
	{applies: func(l loss) bool { return l.rule.Basis == Fixed }, blames: true, why: whyFixed},
	{applies: func(l loss) bool { return l.facts.Recovery.Avoidable() }, blames: true, origin: finding.Introduced, why: whyAvoidable},
	{applies: func(l loss) bool { return l.Unobservable }, why: says("Nothing is shown to be lost where a debugger stops or a call returns.")},
	{applies: loss.inEqualCode, blames: true, origin: finding.Introduced, why: whyEqualCode},
	{applies: func(l loss) bool { return l.facts.Recovery.Unavoidable() }, origin: finding.Unavoidable, why: whyUnavoidable},
	{applies: func(l loss) bool { return l.SameCode && l.clearedBySample }, why: says("Not traced; every loss like it that was traced is harmless.")},
	{applies: func(l loss) bool { return l.SameCode }, blames: true, origin: finding.Unknown, why: whyUnsettled},
	{applies: func(l loss) bool { return l.rule.Basis == ByFactsAndBalance && l.outweighs }, blames: true, origin: finding.Unknown, why: whyOutweighs},
	{applies: func(loss) bool { return true }, origin: finding.Unknown, why: whyUnsettled},
}

func (l loss) row() row {
	for _, r := range table {
		if r.applies(l) {
			return r
		}
	}
	panic("the last row applies to everything")
}

func (l loss) lies() bool { return l.rule.Basis == ByWitness && l.Counterexample != nil }

func (l loss) inEqualCode() bool {
	return l.facts.Replay == finding.EqualCode || l.facts.Replay == finding.EqualCodeEarlier
}

// standing is how far the facts alone settle a loss.
type standing int

const (
	harmless standing = iota
	harmful
	unsettled
)

func (l loss) standing() standing {
	switch r := l.row(); {
	case r.blames:
		return harmful
	case r.origin == finding.Unknown:
		return unsettled
	}
	return harmless
}

func says(text string) func(loss) string { return func(loss) string { return text } }

// culprit names the pass as exactly as the facts do.
func (l loss) culprit() string {
	if l.facts.FirstPass != "" {
		return "passes from " + l.facts.FirstPass + " to " + l.Pass
	}
	return cmp.Or(l.Pass, string(l.facts.Stage), "compiler")
}

func whyPolicy(l loss) string {
	return fmt.Sprintf("Only one side uses %s, and without that neither loses it.", l.facts.Policy)
}

func whyExposed(l loss) string {
	if l.facts.Precedent != "" {
		return fmt.Sprintf("Base's %s has the same fault, as on %s.", cmp.Or(l.facts.Utility, l.culprit()), l.facts.Precedent)
	}
	return fmt.Sprintf("Given the same input, base's %s does the same.", l.culprit())
}

func whyAlike(l loss) string {
	return fmt.Sprintf("The code differs, base cannot be given the same input, and base has such faults too: %s.", l.Counterexample.InBase)
}

func whyLie(l loss) string {
	switch {
	case l.facts.IncompleteReason != "" && l.Pass == "":
		return "Base does not show this. No pass is named, since " + l.facts.IncompleteReason + "."
	case l.Pass == "" && l.SameCode:
		return "The code is the same on both sides, and base does not show this."
	case l.Pass == "":
		return "Base does not show this."
	case l.facts.Replay == "":
		return fmt.Sprintf("It first shows after head's %s, and base does not show it.", l.culprit())
	}
	return fmt.Sprintf("It first shows after head's %s. Given the same input, base's does not show it.", l.culprit())
}

func whyEqualCode(l loss) string {
	switch {
	case l.facts.Stage == finding.FrontEnd:
		return "Head's IR lacks it before any pass has run, and base's has it."
	case l.facts.Replay == finding.EqualCodeEarlier:
		return fmt.Sprintf("Both sides give %s the same code, but head's debug info is already different.", l.culprit())
	case l.facts.IncompleteReason != "":
		return fmt.Sprintf("Given the same input, the code is the same and only head's %s loses it. No pass is named, since %s.", l.culprit(), l.facts.IncompleteReason)
	}
	return fmt.Sprintf("Given the same input, the code is the same and only head's %s loses it.", l.culprit())
}

func whyAvoidable(l loss) string {
	if l.inEqualCode() {
		return whyEqualCode(l)
	}
	return fmt.Sprintf("Head's %s loses it, though %s.", l.culprit(), avoidableBecause[l.facts.Recovery.Means])
}

var avoidableBecause = map[finding.Means]string{
	finding.Keep:    "what it describes is still there",
	finding.Replace: "an equal value remains",
	finding.Salvage: "it can be computed from values that remain",
	finding.Remap:   "the cloned block has its own copy of the value",
	finding.Locate:  "the instruction stays in its block, or replaces one there that had a location",
}

func whyUnavoidable(l loss) string {
	return fmt.Sprintf("Head's %s %s.", l.culprit(), map[finding.Means]string{
		finding.Deleted:    "removes " + cmp.Or(l.facts.Recovery.Instruction, "the code that gave the value") + ", and leaves nothing to describe it with",
		finding.Moved:      "moves or merges code between blocks, which is meant to drop its location",
		finding.Created:    "adds code that replaces none, and so has no location to keep",
		finding.Deliberate: "drops the location on purpose",
		finding.Intact:     "gives other code, in which the value or the line does not last as long",
	}[l.facts.Recovery.Means])
}

func whyUnsettled(l loss) string {
	switch {
	case l.facts.IncompleteReason != "":
		return "Not settled: " + l.facts.IncompleteReason + "."
	case l.facts.Recovery.Means == finding.Rewritten:
		return fmt.Sprintf("Head's %s describes it by other values, which do not last as long.", l.culprit())
	case l.facts.Recovery.Means == finding.Unexplained && l.facts.Replay != finding.OtherCode:
		return fmt.Sprintf("Head's %s loses it, and none of LLVM's rules for updating debug info says whether it had to.", l.culprit())
	case l.facts.Replay == finding.OtherCode:
		return fmt.Sprintf("Given the same input, head's %s gives other code, and loses it.", l.culprit())
	case l.SameCode:
		return "The machine code is the same on both sides."
	case l.Facts == nil && l.rule.Why == "":
		return "The code differs, and this loss was not traced."
	}
	return l.rule.Why
}

func whyOutweighs(l loss) string {
	return cmp.Or(whyUnsettled(l), "Not settled.") + " Such losses outweigh the gains."
}

// whyFixed adds what tracing found to a finding that needs no judging.
func whyFixed(l loss) string {
	switch {
	case l.Facts == nil:
		return ""
	case l.facts.IncompleteReason != "":
		return "No pass is named, since " + l.facts.IncompleteReason + "."
	}
	return fmt.Sprintf("It first shows in the %s, after %s.", l.facts.Stage, l.culprit())
}

// lookCloser is the next step where the facts give no remedy.
const lookCloser = "Run digate explain on it for the evidence. If the loss is intended, add a waiver."

// remedy says what the author of the change should do.
func (l loss) remedy() string {
	recovery := l.facts.Recovery
	switch {
	case l.lies() && l.Counterexample.IsMiscompile:
		return "Fix the transformation: it changes what the function computes on these inputs. The debug info is not the cause."
	case l.lies() && l.Variable != "":
		return "Make the debug record give the variable's value there, or kill it with setKillLocation: no value is better than a wrong one."
	case l.lies():
		return "Call dropLocation on an instruction that moves to where it runs on more paths, or merge the locations of those that it replaces."
	case recovery.Means == finding.Salvage:
		return fmt.Sprintf("Call salvageDebugInfo on %s before erasing it.", recovery.Value())
	case recovery.Means == finding.Replace:
		return fmt.Sprintf("Call replaceAllDbgUsesWith to describe %s by %s.", recovery.Value(), recovery.Equal)
	case recovery.Means == finding.Remap:
		return fmt.Sprintf("Call RemapDbgRecordRange on the cloned instructions: their record still names %s.", recovery.Value())
	case recovery.Means == finding.Locate:
		return fmt.Sprintf("Call setDebugLoc on %s with the location of the instruction that it replaces.", recovery.Value())
	case recovery.Means == finding.Keep:
		return "Do not drop this debug info: the code that it describes is still there."
	case l.inEqualCode() && recovery.Instruction != "" && l.Variable == "":
		return fmt.Sprintf("Call setDebugLoc on %s with the location that base gives it.", recovery.Value())
	case l.inEqualCode():
		return "Update the debug info as base does for the same code."
	}
	return ""
}
