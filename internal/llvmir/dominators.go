package llvmir

import "slices"

// dominatorTree numbers the blocks so that a dominance query takes constant time. Its slices are
// indexed by Block.Index.
type dominatorTree struct {
	// entry and exit are the times at which a depth-first traversal of the tree enters and leaves
	// a block. Both are 0 for an unreachable block.
	entry, exit []int
}

func computePostorder(blocks []*Block) (postorder []*Block) {
	isVisited := make([]bool, len(blocks))
	var visit func(*Block)
	visit = func(block *Block) {
		isVisited[block.Index] = true
		for _, successor := range block.Successors {
			if !isVisited[successor.Index] {
				visit(successor)
			}
		}
		postorder = append(postorder, block)
	}
	visit(blocks[0])
	return postorder
}

// computeImmediateDominators is the algorithm of Cooper, Harvey and Kennedy, "A Simple, Fast
// Dominance Algorithm". An unreachable block gets -1, and the entry block gets itself.
func computeImmediateDominators(blocks []*Block) []int {
	postorder := computePostorder(blocks)
	rank := make([]int, len(blocks))
	for i, block := range postorder {
		rank[block.Index] = i
	}
	parents := slices.Repeat([]int{-1}, len(blocks))
	parents[0] = 0
	intersect := func(left, right int) int {
		for left != right {
			if rank[left] < rank[right] {
				left = parents[left]
			} else {
				right = parents[right]
			}
		}
		return left
	}
	for hasChanged := true; hasChanged; {
		hasChanged = false
		for _, block := range slices.Backward(postorder[:len(postorder)-1]) {
			parent := -1
			// Later predecessors are usually deeper, and starting with them keeps the walks short.
			for _, predecessor := range slices.Backward(block.Predecessors) {
				switch {
				case parents[predecessor.Index] < 0:
				case parent < 0:
					parent = predecessor.Index
				default:
					parent = intersect(parent, predecessor.Index)
				}
			}
			hasChanged = hasChanged || parents[block.Index] != parent
			parents[block.Index] = parent
		}
	}
	return parents
}

func newDominatorTree(blocks []*Block) dominatorTree {
	children := make([][]int, len(blocks))
	for index, parent := range computeImmediateDominators(blocks) {
		if index > 0 && parent >= 0 {
			children[parent] = append(children[parent], index)
		}
	}
	tree := dominatorTree{entry: make([]int, len(blocks)), exit: make([]int, len(blocks))}
	clock := 0
	var visit func(int)
	visit = func(index int) {
		clock++
		tree.entry[index] = clock
		for _, child := range children[index] {
			visit(child)
		}
		tree.exit[index] = clock
	}
	visit(0)
	return tree
}

func (f *Function) getDominatorTree() dominatorTree {
	f.dominatorsOnce.Do(func() { f.dominators = newDominatorTree(f.Blocks()) })
	return f.dominators
}

// IsReachable reports whether a path leads from the entry block to the block.
func (b *Block) IsReachable() bool { return b.Function.getDominatorTree().entry[b.Index] > 0 }

// Dominates reports whether every path from the entry block to other passes through b. As in
// LLVM, every block dominates an unreachable block.
func (b *Block) Dominates(other *Block) bool {
	tree := b.Function.getDominatorTree()
	entry := tree.entry[other.Index]
	return entry == 0 || tree.entry[b.Index] <= entry && entry <= tree.exit[b.Index]
}

// Point is the position before the instruction of Block at Index.
type Point struct {
	Block *Block
	Index int
}

// Point returns the position before the instruction.
func (in *Instruction) Point() Point { return Point{in.Block, in.Index} }

// Dominates reports whether the instruction has been executed on every path to point.
func (in *Instruction) Dominates(point Point) bool {
	if in.Block == point.Block {
		return in.Index < point.Index
	}
	return in.Block.Dominates(point.Block)
}

// FindUndominatedOperand returns the definition of a value that a debug record names although the
// value has not been computed on every path to the record, or nil. The back end gives the variable
// of such a record no location, or a stale one.
func (in *Instruction) FindUndominatedOperand() *Instruction {
	for _, value := range in.Record.Values {
		if value.Kind != LocalValue {
			continue
		}
		if definition := in.Block.Function.Definition(value.Text); definition != nil && !definition.Dominates(in.Point()) {
			return definition
		}
	}
	return nil
}
