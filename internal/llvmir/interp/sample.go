package interp

import "slices"

// sample is the two runs on one set of inputs. Its methods decide which parts are comparable.
type sample struct {
	*comparison
	inputs            *inputState
	reference, actual *run
	// expected has the values that each variable takes in the reference run.
	expected map[variableKey][]piece
	// isGuessed has the variables that were assigned after the reference guessed a result.
	isGuessed map[variableKey]bool
}

func (s *sample) compare() {
	divergence := slices.IndexFunc(s.reference.calls, func(call *externalCall) bool { return !call.isMatched })
	if divergence >= 0 || !s.reference.hasFinished() || s.actual.status != s.reference.status {
		s.comparePrefix(divergence)
		return
	}
	if difference, isDifferent := s.findDifference(); isDifferent {
		s.reportMiscompile(difference)
		return
	}
	s.indexExpectedValues()
	if !s.reference.isApproximate && !s.reference.hasGuessed {
		s.compareLines()
	}
	s.compareSnapshots(s.reference.snapshots, s.actual.snapshots)
	s.compareAssignments(s.actual.assignments)
}

// comparePrefix compares runs of which one stopped early, or which made different calls.
// divergence is the index of the first call that only the reference made, or -1.
func (s *sample) comparePrefix(divergence int) {
	s.indexExpectedValues()
	matched, boundary := s.reference.calls, s.reference.position
	if divergence >= 0 {
		matched, boundary = matched[:divergence], matched[divergence].position
		if call := s.reference.calls[divergence]; call.mismatch != nil {
			s.reportMiscompile(*call.mismatch)
			return
		}
	}
	// Both runs have done the same when they make the same call, and no pass moves such a call.
	assignmentCount := 0
	for _, call := range slices.Backward(matched) {
		if !call.isPure {
			assignmentCount = call.actual.assignmentCount
			s.compareSnapshots(s.reference.snapshots[:call.reference.snapshotCount], s.actual.snapshots[:call.actual.snapshotCount])
			break
		}
	}
	if divergence < 0 && s.reference.status == outOfSteps {
		s.compareFirstIterations()
	}
	s.compareAssignments(s.actual.assignments[:assignmentCount])
	if boundary != nil {
		isFinal := s.original.findFinalVariables(boundary)
		s.compareAssignments(slices.DeleteFunc(s.actual.assignments[assignmentCount:], func(a assignment) bool {
			return !isFinal[a.record.variable.key]
		}))
	}
}

// compareFirstIterations compares the start of a loop that is too long to finish, as far as both
// runs took the same path at the same pace. An unrolled loop gets further in as many blocks, so
// it is not compared.
func (s *sample) compareFirstIterations() {
	var reference, actual blockVisit
	for i := range min(len(s.reference.path), len(s.actual.path)) {
		if s.actual.path[i].label != s.reference.path[i].label {
			break
		}
		reference, actual = s.reference.path[i], s.actual.path[i]
	}
	if actual.stepCount > reference.stepCount {
		return
	}
	prefix := *s
	prefix.expected = map[variableKey][]piece{}
	for _, a := range s.reference.assignments[:reference.assignmentCount] {
		prefix.expected[a.record.variable.key] = append(prefix.expected[a.record.variable.key], a.piece)
	}
	assignments, counts := slices.Clone(s.actual.assignments[:actual.assignmentCount]), map[variableKey]int{}
	for _, a := range assignments {
		counts[a.record.variable.key]++
	}
	prefix.compareAssignments(slices.DeleteFunc(assignments, func(a assignment) bool {
		return counts[a.record.variable.key] != len(prefix.expected[a.record.variable.key])
	}))
}

// findFinalVariables returns the function's own variables that no record can change once
// execution has reached position.
func (f *function) findFinalVariables(position *instruction) map[variableKey]bool {
	isFinal := map[variableKey]bool{}
	if f.mayRecurse() {
		return isFinal
	}
	isReachable := make([]bool, len(f.blocks))
	for pending := slices.Clone(position.Block.Successors); len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !isReachable[next.Index] {
			isReachable[next.Index] = true
			pending = append(pending, next.Successors...)
		}
	}
	for d := range f.listRecords() {
		isAhead := isReachable[d.Block.Index] || d.Block == position.Block && d.Index > position.Index
		wasFinal, isKnown := isFinal[d.variable.key]
		isFinal[d.variable.key] = (wasFinal || !isKnown) && !isAhead && d.isPlainValue() && d.Location.InlinedAt == nil
	}
	return isFinal
}

// mayRecurse is false if nothing refers to the function, or if it calls no function that has a body.
func (f *function) mayRecurse() bool {
	if len(f.program.Users(f.Global)) == 0 && len(f.callsByCallee[f.Reference]) == 0 {
		return false
	}
	for reference := range f.callsByCallee {
		if g := f.program.GlobalByReference(reference); g != nil && g.HasBody() {
			return true
		}
	}
	return false
}

// discardAfterLastExitPoint shortens a run that ended in undefined behaviour. Passes may assume
// that such a point is not reached, except before a call that need not return. So the inputs
// are changed to those in which the last such call does not return.
func (r *run) discardAfterLastExitPoint() {
	if r.status != undefinedBehavior {
		return
	}
	for len(r.calls) > 0 && !r.calls[len(r.calls)-1].mayExit {
		r.calls = r.calls[:len(r.calls)-1]
	}
	r.position = nil
	if len(r.calls) > 0 {
		last := r.calls[len(r.calls)-1]
		last.exits, r.position = true, last.position
	}
}
