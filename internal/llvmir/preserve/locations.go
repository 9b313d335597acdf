package preserve

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// LocationLoss is an instruction that a pass left without a location.
type LocationLoss struct {
	finding.Recovery
	Opcode llvmir.Opcode
	// Line is the line that the instruction should have had, if the loss was avoidable.
	Line int
	// Existed is true if the instruction itself was there before the pass.
	Existed bool
}

// IsMovedInstruction reports whether the instruction only lost its location by being moved to
// another block, as LLVM's rules require.
func (l LocationLoss) IsMovedInstruction() bool { return l.Existed && l.Means == finding.Moved }

// LacksLocation reports whether an instruction should have a location and has none.
func LacksLocation(in *llvmir.Instruction) bool {
	return in.Location == nil && !in.IsRecord() && !in.IsPhi() && in.Opcode != llvmir.OpAlloca && in.Opcode != llvmir.OpUnreachable
}

// ClassifyLocations lists the instructions that have no location after the pass, except those
// that had none before it. By LLVM's rules, an instruction must keep a location if it stays in
// its block or replaces one there.
func (c *Change) ClassifyLocations() (losses []LocationLoss) {
	inheritedCounts := map[llvmir.Opcode]int{}
	for in := range c.Before.Instructions() {
		if LacksLocation(in) {
			inheritedCounts[in.Opcode]++
		}
	}
	var finder *originFinder
	for in := range c.After.Instructions() {
		if !LacksLocation(in) {
			continue
		}
		if finder == nil {
			finder = newOriginFinder(c)
		}
		loss := c.classifyLocation(in, finder.takeOrigins(in))
		if !loss.Avoidable() && inheritedCounts[in.Opcode] > 0 {
			inheritedCounts[in.Opcode]--
		} else {
			losses = append(losses, loss)
		}
	}
	return losses
}

// classifyLocation judges an instruction without a location by origins, the instructions from
// before the pass that it is or replaces.
func (c *Change) classifyLocation(in *llvmir.Instruction, origins []*llvmir.Instruction) LocationLoss {
	loss := LocationLoss{Recovery: finding.Recovery{Means: finding.Created, Instruction: in.String()}, Opcode: in.Opcode}
	loss.Existed = c.Before.Definition(in.Result) != nil
	blockKey := getBlockKey(in.Block)
	switch isInOtherBlock := func(origin *llvmir.Instruction) bool { return getBlockKey(origin.Block) != blockKey }; {
	case !c.isUnderstood() || len(origins) > 0 && !c.isIdentifiable(blockKey):
		loss.Means = finding.Unexplained
	case slices.ContainsFunc(origins, isInOtherBlock):
		loss.Means = finding.Moved
	default:
		for _, origin := range origins {
			if origin.Location != nil {
				loss.Means, loss.Equal, loss.Line = finding.Locate, origin.String(), origin.Location.Line
			}
		}
	}
	return loss
}

// originFinder maps instructions after a pass to the ones before it that they are or replace.
type originFinder struct {
	change *Change
	// replaced has, for each value after the pass, the instructions whose variables it took over.
	replaced map[string][]*llvmir.Instruction
	// vanished has the instructions without a result that the pass removed and that no
	// replacement has claimed yet.
	vanished map[vanishedKey][]*llvmir.Instruction
}

// vanishedKey is a block and a kind of instruction, or else the text of an instruction.
type vanishedKey struct {
	block string
	kind  llvmir.OpcodeClass
	text  string
}

func newOriginFinder(c *Change) *originFinder {
	return &originFinder{change: c, replaced: c.findReplacedValues(), vanished: c.findVanishedInstructions()}
}

// takeOrigins must be called in program order, because each vanished instruction is given out once.
func (f *originFinder) takeOrigins(in *llvmir.Instruction) []*llvmir.Instruction {
	if original := f.change.Before.Definition(in.Result); original != nil && f.change.isIdentifiable(in.Result) {
		return []*llvmir.Instruction{original}
	}
	if in.Result != "" {
		return f.replaced[in.Result]
	}
	key := vanishedKey{text: in.Text}
	if in.Location != nil || len(f.vanished[key]) == 0 {
		key = vanishedKey{block: getBlockKey(in.Block), kind: getReplacementKind(in)}
	}
	candidates := f.vanished[key]
	if len(candidates) == 0 {
		return nil
	}
	f.vanished[key] = candidates[1:]
	return candidates[:1]
}

// getReplacementKind groups the instructions without a result that can replace one another.
func getReplacementKind(in *llvmir.Instruction) llvmir.OpcodeClass {
	switch {
	case in.Opcode == llvmir.OpStore || in.Opcode == llvmir.OpCall:
		return "side effect"
	case in.Opcode.Class() == llvmir.BranchClass:
		return llvmir.BranchClass
	}
	return llvmir.OpcodeClass(in.Opcode)
}

// variableUse is a variable with the expression through which a record describes it.
type variableUse struct {
	id         llvmir.VariableID
	expression string
}

// findDescribedValues lists the values of the records that name exactly one local value.
func findDescribedValues(function *llvmir.Function) map[variableUse][]string {
	described := map[variableUse][]string{}
	for in := range function.Instructions() {
		if in.IsRecord() && len(in.Operands) == 1 && in.Operands[0].Kind == llvmir.LocalValue {
			use := variableUse{in.Record.Variable.ID, in.Record.Expression.Text}
			described[use] = append(described[use], in.Operands[0].Text)
		}
	}
	return described
}

func (c *Change) findReplacedValues() map[string][]*llvmir.Instruction {
	replaced, valuesAfter := map[string][]*llvmir.Instruction{}, findDescribedValues(c.After)
	for use, values := range findDescribedValues(c.Before) {
		if original := c.Before.Definition(values[0]); len(values) == 1 && original != nil {
			for _, reference := range valuesAfter[use] {
				replaced[reference] = append(replaced[reference], original)
			}
		}
	}
	for _, origins := range replaced {
		slices.SortFunc(origins, func(a, b *llvmir.Instruction) int { return a.Span.Start - b.Span.Start })
	}
	return replaced
}

// findVanishedInstructions groups the instructions without a result that had no location, or whose
// location no instruction of their kind has after the pass. One that had no location and whose
// block is gone is keyed by its text, because the block may have been merged into another.
func (c *Change) findVanishedInstructions() map[vanishedKey][]*llvmir.Instruction {
	type position struct {
		line, column int
		kind         llvmir.OpcodeClass
	}
	getPosition := func(in *llvmir.Instruction) position {
		return position{in.Location.Line, in.Location.Column, getReplacementKind(in)}
	}
	isRemaining := map[position]bool{}
	for in := range c.After.Instructions() {
		if !in.IsRecord() && in.Result == "" && in.Location != nil {
			isRemaining[getPosition(in)] = true
		}
	}
	vanished := map[vanishedKey][]*llvmir.Instruction{}
	for in := range c.Before.Instructions() {
		if in.IsRecord() || in.Result != "" || in.Location != nil && isRemaining[getPosition(in)] {
			continue
		}
		key := vanishedKey{block: getBlockKey(in.Block), kind: getReplacementKind(in)}
		if in.Location == nil && findCounterpart(in.Block, c.After) == nil {
			key = vanishedKey{text: in.Text}
		}
		vanished[key] = append(vanished[key], in)
	}
	return vanished
}
