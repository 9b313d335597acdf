package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

func (s *sample) compareLines() {
	var isEntered map[string]bool
	for key, in := range s.actual.lines {
		if _, isClaimed := s.wrongLines[key]; isClaimed || s.reference.lines[key] != nil {
			continue
		}
		if isEntered == nil {
			isEntered = map[string]bool{}
			for _, reached := range s.reference.lines {
				isEntered[reached.Location.Scope.Symbol] = true
			}
		}
		// Where equal functions are merged, one runs in place of another, with its own name and lines.
		if at := in.Location; isEntered[at.Outermost().Scope.Symbol] && s.before.hasLine(at.Scope.Symbol, key) {
			s.wrongLines[key] = Claim{
				Kind: WrongLine, VariableID: llvmir.VariableID{Symbol: at.Scope.Symbol}, At: at.Line, File: at.Scope.File,
				Counterexample: finding.Counterexample{Inputs: s.inputs.describe(), Statement: in.String(), Opcode: in.opcode},
			}
		}
	}
}

// hasLine reports whether the source function symbol has code on a line.
func (p *program) hasLine(symbol string, key lineKey) bool {
	return slices.ContainsFunc(p.ViewOfSource(symbol), func(f *llvmir.Function) bool { return p.lowerFunction(f.Global).lines[key] })
}

func (s *sample) indexExpectedValues() {
	s.expected, s.isGuessed = map[variableKey][]piece{}, map[variableKey]bool{}
	for i, a := range s.reference.assignments {
		if s.reference.hasGuessed && i >= s.reference.guessIndex {
			s.isGuessed[a.record.variable.key] = true
		}
		s.expected[a.record.variable.key] = append(s.expected[a.record.variable.key], a.piece)
	}
}

// compareSnapshots compares the variables at the same visit to the same stop point.
func (s *sample) compareSnapshots(reference, actual []variableSnapshot) {
	visits, actualCounts := map[stopPoint][]variableSnapshot{}, map[stopPoint]int{}
	for _, snapshot := range reference {
		if snapshot.at != nil {
			visits[snapshot.at.stopPoint()] = append(visits[snapshot.at.stopPoint()], snapshot)
		}
	}
	actual = slices.DeleteFunc(slices.Clone(actual), func(snapshot variableSnapshot) bool { return snapshot.at == nil })
	for _, snapshot := range actual {
		actualCounts[snapshot.at.stopPoint()]++
	}
	for _, snapshot := range actual {
		point := snapshot.at.stopPoint()
		if len(visits[point]) == actualCounts[point] {
			s.compareSnapshot(visits[point][0], snapshot)
			visits[point] = visits[point][1:]
			actualCounts[point]--
		}
	}
}

func (s *sample) compareSnapshot(reference, actual variableSnapshot) {
	byVariable := func(a assignment, key variableKey) int { return int(a.record.variable.key - key) }
	slices.SortStableFunc(reference.values, func(a, b assignment) int { return byVariable(a, b.record.variable.key) })
	for _, shown := range actual.values {
		key := shown.record.variable.key
		start, _ := slices.BinarySearchFunc(reference.values, key, byVariable)
		end, _ := slices.BinarySearchFunc(reference.values, key+1, byVariable)
		candidates := reference.values[start:end]
		// The members of a parameter pack have one name and line, so any of them may be meant.
		isAmbiguous := slices.ContainsFunc(candidates, func(a assignment) bool { return a.record.variable != candidates[0].record.variable })
		for _, expected := range candidates {
			switch result := shown.compare(expected.piece); {
			case result == equal:
				s.recordCorrect(shown, actual.at.Location.Line)
			case result == unequal && !isAmbiguous && s.holdsOnEveryPath(shown.record, actual.at):
				s.recordWrong(shown, []piece{expected.piece}, actual.at.Location.Line, true)
			}
		}
	}
}

// compareAssignments looks for each value that a record gives among all that its variable takes.
func (s *sample) compareAssignments(assignments []assignment) {
	cursors, isRefuted := map[variableKey]int{}, map[variableKey]bool{}
	for _, shown := range assignments {
		key := shown.record.variable.key
		if shown.n == nil || isRefuted[key] {
			continue
		}
		candidates := s.expected[key]
		index, result := s.findValue(shown, candidates, cursors[key])
		cursors[key] = index
		switch result {
		case equal:
			s.recordCorrect(shown, 0)
		case unequal, probablyUnequal:
			isRefuted[key] = result == unequal
			if _, isSuspected := s.suspectedValues[key]; result == unequal || !isSuspected {
				expected := slices.DeleteFunc(slices.Clone(candidates), func(p piece) bool { return shown.compare(p) != unequal })
				s.recordWrong(shown, expected, 0, result == unequal)
			}
		}
	}
}

// findValue searches candidates from index start, since values mostly come in the same order.
// The result is unequal only if shown differs from every candidate that it overlaps.
func (s *sample) findValue(shown assignment, candidates []piece, start int) (int, comparisonResult) {
	const maxIncomparableCount = 256
	unequalCount, incomparableCount, unknownCount := 0, 0, 0
	hasCommonObject := false
	for i := range candidates {
		index := (start + i) % len(candidates)
		if !shown.overlaps(candidates[index]) {
			continue
		}
		switch shown.compare(candidates[index]) {
		case equal:
			return index, equal
		case unequal:
			unequalCount++
			hasCommonObject = hasCommonObject || shown.translateAddress(candidates[index].value).object == candidates[index].object
		default:
			if incomparableCount++; incomparableCount == maxIncomparableCount {
				return start, incomparable
			}
			if candidates[index].n == nil {
				unknownCount++
			}
		}
	}
	switch {
	case unequalCount == 0 || unknownCount > 0:
		return start, incomparable
	case incomparableCount == 0:
		return start, unequal
	case shown.object != nil && hasCommonObject:
		return start, probablyUnequal
	}
	return start, incomparable
}

func (s *sample) recordCorrect(shown assignment, line int) {
	v := shown.record.variable
	s.checked[variableInFunction{shown.record.function, v.key}], s.wasCorrect[v.key] = true, true
	s.lineResults.add(v.VariableID, line, true)
}

func (s *sample) recordWrong(shown assignment, expected []piece, line int, isCertain bool) {
	d, claims := shown.record, s.wrongValues
	if !isCertain || s.reference.isApproximate || s.isGuessed[d.variable.key] {
		claims = s.suspectedValues
	}
	s.checked[variableInFunction{d.function, d.variable.key}] = true
	s.lineResults.add(d.variable.VariableID, line, false)
	if _, isClaimed := claims[d.variable.key]; isClaimed {
		return
	}
	claims[d.variable.key] = Claim{
		Kind: WrongValue, VariableID: d.variable.VariableID, At: line, File: d.Location.Scope.File,
		Counterexample: finding.Counterexample{
			Inputs:        s.inputs.describe(),
			ExpectedValue: describeAlternatives(expected, shown),
			ActualValue:   shown.describe(expected[0], d.variable),
			Statement:     fmt.Sprintf("#dbg_%s(%s, %s)", d.Record.Kind, d.Record.ValueText, d.Record.Expression.Text),
			Opcode:        d.findSourceOpcode(),
			Operations:    d.operationNames,
			Stale:         slices.ContainsFunc(s.expected[d.variable.key], func(p piece) bool { return shown.compare(p) == equal }),
		},
	}
}

func describeAlternatives(expected []piece, shown assignment) string {
	const maxListedCount = 3
	var values []string
	for _, p := range expected {
		text := p.describe(shown.piece, shown.record.variable)
		if slices.Contains(values, text) {
			continue
		}
		if len(values) == maxListedCount {
			return strings.Join(values, ", ") + " or another value"
		}
		values = append(values, text)
	}
	return strings.Join(values, " or ")
}

// holdsOnEveryPath reports whether d, or an identical one, is the last of its variable
// on every path to target. Where paths disagree, a debugger shows nothing.
func (c *comparison) holdsOnEveryPath(d *record, target *instruction) bool {
	if d.isDeclaration() {
		return true
	}
	if d.function.recordCounts[d.slot] == 1 {
		return d.Dominates(target.Point())
	}
	blocks, isVisited := d.function.blocks, map[int]bool{}
	var holdsAt func(block *llvmir.Block, end int) bool
	holdsAt = func(block *llvmir.Block, end int) bool {
		if c.pathBudget -= end + 1; c.pathBudget < 0 {
			return false
		}
		for _, in := range slices.Backward(blocks[block.Index][:end]) {
			if other := in.record; other != nil && other.slot == d.slot && other.overlaps(d) {
				return in.Record.Kind == d.Record.Kind && in.Record.ValueText == d.Record.ValueText && in.Record.Expression.Text == d.Record.Expression.Text
			}
		}
		for _, predecessor := range block.Predecessors {
			if isVisited[predecessor.Index] {
				continue
			}
			isVisited[predecessor.Index] = true
			if !holdsAt(predecessor, len(predecessor.Instructions)) {
				return false
			}
		}
		return block.Index != 0
	}
	return holdsAt(target.Block, target.Index)
}
