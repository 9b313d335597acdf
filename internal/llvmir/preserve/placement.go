package preserve

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// Placement says where an instruction's location comes from. Its values are stored in snapshots.
type Placement byte

// The placements.
const (
	// Own is the location that the instruction, or the one that it replaces, had.
	Own Placement = 'o'
	// Local is a line that its block had, or any line in a new block.
	Local Placement = 'l'
	// Foreign is a line from another block.
	Foreign Placement = 'f'
	// Merged is line 0.
	Merged Placement = '0'
	// Dropped is no location, on an instruction that was moved to another block or that the
	// compiler marked as dropped on purpose.
	Dropped Placement = 'd'
	// Missing is no location on any other instruction.
	Missing Placement = '-'
)

// IsWorseThan reports whether p has lost a location that base gives the same instruction. LLVM's
// rules ask for Merged and Dropped, so those are never worse.
func (p Placement) IsWorseThan(base Placement) bool {
	worstFirst := []Placement{Missing, Foreign, Local, Own}
	rank := slices.Index(worstFirst, p)
	return rank >= 0 && rank < slices.Index(worstFirst, base) || p == Missing && base == Merged
}

// blockLineSets has the lines of each block of a function before a pass, by block key.
type blockLineSets map[string]map[int]bool

// newBlockLineSets returns nil across instruction selection, which makes blocks of its own.
func newBlockLineSets(before, after *llvmir.Function) blockLineSets {
	if before == nil || before.IsMachine != after.IsMachine {
		return nil
	}
	sets := blockLineSets{}
	for _, block := range before.Blocks() {
		lines := map[int]bool{}
		for _, in := range block.Instructions {
			if in.Location != nil {
				lines[in.Location.Line] = true
			}
		}
		sets[getBlockKey(block)] = lines
	}
	return sets
}

// getPlacement does not tell Own from Local, or Dropped from Missing.
func (s blockLineSets) getPlacement(in *llvmir.Instruction) Placement {
	switch lines, blockExisted := s[getBlockKey(in.Block)]; {
	case in.Location == nil:
		return Missing
	case in.Location.Line == 0:
		return Merged
	case blockExisted && !lines[in.Location.Line]:
		return Foreign
	}
	return Local
}

type placedInstruction struct {
	instruction *llvmir.Instruction
	placement   Placement
}

func findFunction(view llvmir.View, name string) *llvmir.Function {
	if len(view) == 0 {
		return nil
	}
	return view[0].Module.Function(name)
}

func placeInstructions(before, after llvmir.View) (placed []placedInstruction) {
	for _, function := range after {
		sets := newBlockLineSets(findFunction(before, function.Name), function)
		for in := range function.Instructions() {
			if !in.IsRecord() && in.Opcode != llvmir.OpBitcast {
				placed = append(placed, placedInstruction{in, sets.getPlacement(in)})
			}
		}
	}
	return placed
}

// findMovedShapes returns the shapes of IR instruction that some block has fewer of after a pass.
func findMovedShapes(before, after llvmir.View) map[string]bool {
	type key struct{ function, block, shape string }
	counts := map[key]int{}
	addCounts := func(view llvmir.View, increment int) {
		for in := range view.Instructions() {
			if function := in.Block.Function; !in.IsRecord() && !function.IsMachine {
				counts[key{function.Name, getBlockKey(in.Block), in.Shape()}] += increment
			}
		}
	}
	addCounts(before, -1)
	addCounts(after, 1)
	shapes := map[string]bool{}
	for instruction, count := range counts {
		if count < 0 {
			shapes[instruction.shape] = true
		}
	}
	return shapes
}

// FindMislocatedInstruction compares two results of a pass that have the same code. It finds an
// instruction to which base gives a line that its block had before the pass, and head gives no
// line or one from another block. The result is zero if base has as many such instructions.
func FindMislocatedInstruction(before, base, head llvmir.View) finding.Recovery {
	inBase, inHead, isMoved := placeInstructions(before, base), placeInstructions(before, head), findMovedShapes(before, head)
	var worse []*llvmir.Instruction
	betterCount := 0
	for i, current := range inHead[:min(len(inBase), len(inHead))] {
		switch original := inBase[i].placement; {
		case current.placement == Missing && isMoved[current.instruction.Shape()]:
			// A moved instruction is meant to lose its location, whatever base does.
		case original == Local && current.placement.IsWorseThan(original):
			worse = append(worse, current.instruction)
		case current.placement == Local && original.IsWorseThan(Local):
			betterCount++
		}
	}
	if len(worse) <= betterCount {
		return finding.Recovery{}
	}
	return finding.Recovery{Means: finding.Locate, Instruction: worse[0].String()}
}

// OnlyDropsLocations reports whether head has the code and the lines of base, except that some
// instructions have no location.
func OnlyDropsLocations(base, head llvmir.View) bool {
	if base.Code(llvmir.Dataflow) != head.Code(llvmir.Dataflow) {
		return false
	}
	listCode := func(view llvmir.View) []*llvmir.Instruction {
		return slices.DeleteFunc(slices.Collect(view.Instructions()), (*llvmir.Instruction).IsRecord)
	}
	hasDropped := false
	isCompatible := slices.EqualFunc(listCode(base), listCode(head), func(inBase, inHead *llvmir.Instruction) bool {
		if inHead.Location == nil {
			hasDropped = hasDropped || inBase.Location != nil
			return true
		}
		return inBase.Location != nil && inBase.Location.Line == inHead.Location.Line
	})
	return isCompatible && hasDropped
}
