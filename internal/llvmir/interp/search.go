package interp

import (
	"maps"
	"math/big"
	"slices"
)

// inputSearch derives inputs that lead to unchecked variables. Where a run does not take an edge,
// it changes the inputs on which the branch condition depends.
type inputSearch struct {
	evaluator *Evaluator
	function  *function
	isVisited []bool
	// candidates has the latest proposal for each edge, in order of discovery.
	candidates []*candidate
	edges      map[edge]*candidate
	// remainingCount bounds the recipes that are still to be taken.
	remainingCount int
}

type edge struct {
	branch *instruction
	target int
}

type candidate struct {
	edge
	// parent is the sample that reached the branch, and changes is nil once they have been tried.
	parent       inputRecipe
	changes      map[string]override
	attemptCount int
}

const maxAttemptsPerEdge = 2

func newInputSearch(e *Evaluator, f *function) *inputSearch {
	return &inputSearch{evaluator: e, function: f, isVisited: make([]bool, len(f.blocks)), edges: map[edge]*candidate{}, remainingCount: 32}
}

// takeRecipe returns the untried recipe that leads to the most unchecked variables, if any does.
func (s *inputSearch) takeRecipe() (inputRecipe, bool) {
	var best *candidate
	bestScore := 0
	for _, c := range s.candidates {
		if c.changes == nil || s.remainingCount == 0 {
			continue
		}
		if score := s.countUncheckedRecords(c.target) >> (2 * c.attemptCount); score > bestScore {
			best, bestScore = c, score
		}
	}
	if best == nil {
		return inputRecipe{}, false
	}
	recipe := inputRecipe{seed: best.parent.seed, overrides: map[string]override{}}
	maps.Copy(recipe.overrides, best.parent.overrides)
	maps.Copy(recipe.overrides, best.changes)
	best.changes = nil
	best.attemptCount++
	s.remainingCount--
	return recipe, true
}

// countUncheckedRecords looks at the nearest unvisited blocks from start. It scales the count so
// that the division for each failed attempt leaves it positive.
func (s *inputSearch) countUncheckedRecords(start int) (count int) {
	const maxBlockCount = 12
	queue := append(make([]int, 0, maxBlockCount), start)
	for i := 0; i < len(queue); i++ {
		if s.isVisited[queue[i]] {
			continue
		}
		instructions := s.function.blocks[queue[i]]
		for _, in := range instructions {
			if in.record != nil && in.record.isLive && !s.evaluator.isChecked(in.record) {
				count++
			}
		}
		for _, successor := range s.function.source.Blocks()[queue[i]].Successors {
			if len(queue) < maxBlockCount && !slices.Contains(queue, successor.Index) {
				queue = append(queue, successor.Index)
			}
		}
	}
	return count << (2 * maxAttemptsPerEdge)
}

// observeBranch proposes inputs for the edges of a terminator that no run has taken.
// throwingCall is the name of a call that could have made an invoke unwind.
func (s *inputSearch) observeBranch(r *run, f *frame, branch *instruction, taken int, throwingCall string) {
	s.isVisited[taken] = true
	for i, target := range branch.targets {
		if s.isVisited[target] {
			continue
		}
		c := s.edges[edge{branch, target}]
		if c != nil && (c.changes != nil || c.attemptCount == maxAttemptsPerEdge) {
			continue
		}
		if c == nil {
			c = &candidate{edge: edge{branch, target}}
			s.edges[c.edge], s.candidates = c, append(s.candidates, c)
		}
		solver := conditionSolver{run: r, frame: f, changes: map[string]override{}, isRetry: c.attemptCount > 0}
		switch branch.opcode {
		case "br":
			solver.solveCondition(&branch.operands[0], i == 0, 0)
		case "switch":
			solver.solveSwitch(branch, i)
		case "invoke":
			if i == 1 && throwingCall != "" {
				solver.changes[throwingCall] = override{throws: true}
			}
		}
		if len(solver.changes) > 0 {
			c.parent, c.changes = r.inputs.inputRecipe, solver.changes
		}
	}
}

// conditionSolver guesses changes to inputs. It assumes that a value varies as the latest input
// on which it depends does. A wrong guess only wastes a sample.
type conditionSolver struct {
	run     *run
	frame   *frame
	changes map[string]override
	// isRetry selects the other operand of a comparison, or the opposite direction.
	isRetry bool
}

func (s conditionSolver) solveCondition(condition *operand, goal bool, depth int) {
	const maxDepth = 6
	current := s.run.readOperand(s.frame, condition)
	if current.n == nil || current.origin == nil || (current.n.Sign() != 0) == goal || depth > maxDepth {
		return
	}
	definition := s.frame.definitions[condition.register]
	if definition == nil {
		s.adjustInput(current, newBoolean(goal).n)
		return
	}
	switch definition.opcode {
	case "and", "or", "select", "freeze":
		for i := range definition.operands {
			s.solveCondition(&definition.operands[i], goal, depth+1)
		}
	case "xor":
		s.solveCondition(&definition.operands[0], !goal, depth+1)
	case "icmp":
		s.solveComparison(definition, goal)
	default:
		s.adjustInput(current, newBoolean(goal).n)
	}
}

func (s conditionSolver) solveComparison(comparison *instruction, goal bool) {
	values := []value{s.run.readOperand(s.frame, &comparison.operands[0]), s.run.readOperand(s.frame, &comparison.operands[1])}
	if values[0].n == nil || values[1].n == nil {
		return
	}
	side := 0
	if selectLatest(values[0].origin, values[1].origin) != values[0].origin {
		side = 1
	}
	if s.isRetry && values[1-side].origin != nil {
		side = 1 - side
	}
	current, other, bits := values[side], values[1-side].n, comparison.operandBits()
	step := one
	if current.object != nil || comparison.operands[0].typ.kind == pointerType {
		step = newNumber(96)
	}
	if definition := s.frame.definitions[comparison.operands[side].register]; definition != nil && definition.opcode == "and" {
		if mask := definition.operands[1].constant.n; mask != nil {
			step = powerOfTwo(int(mask.TrailingZeroBits()))
		}
	}
	for _, target := range []*big.Int{other, new(big.Int).Add(other, step), new(big.Int).Sub(other, step)} {
		values[side].n = truncate(target, bits)
		if evaluatePredicate(comparison.Predicate, values[0].n, values[1].n, bits) == goal {
			s.adjustInput(current, target)
			return
		}
	}
}

// solveSwitch aims at the target of a switch with an index. 0 is the default.
func (s conditionSolver) solveSwitch(branch *instruction, index int) {
	target := branch.operands[index].constant.n
	if last := branch.operands[len(branch.operands)-1].constant.n; index == 0 && last != nil {
		target = new(big.Int).Add(last, one)
	}
	if current := s.run.readOperand(s.frame, &branch.operands[0]); current.n != nil && target != nil {
		s.adjustInput(current, target)
	}
}

// adjustInput changes the origin of current by as much as current is to change.
func (s conditionSolver) adjustInput(current value, target *big.Int) {
	origin := current.origin
	if origin == nil {
		return
	}
	adjusted := new(big.Int).Sub(target, current.n)
	if s.isRetry && current.n.Cmp(origin.value.n) != 0 && current.object == nil {
		adjusted.Neg(adjusted)
	}
	adjusted = truncate(adjusted.Add(adjusted, origin.value.n), origin.typ.bits)
	if origin.typ.kind == integerType || origin.typ.kind == pointerType && adjusted.Sign() == 0 {
		s.changes[origin.name] = override{n: adjusted}
		return
	}
	if origin.typ.kind != pointerType {
		return
	}
	if o := s.run.inputs.findObjectAt(adjusted); o != nil && o.kind == inputObject && !o.isNoAlias {
		s.changes[origin.name] = override{objectName: o.name, n: big.NewInt(int64(adjusted.Uint64() - o.address))}
	} else if origin.value.object == nil {
		s.changes[origin.name] = override{objectName: origin.name, n: zero}
	}
}
