package interp

import "slices"

// observations are what a debugger could have seen of a run.
type observations struct {
	// lines has the first instruction that was executed of each line.
	lines    map[lineKey]*instruction
	lastLine lineKey
	// assignments are the values that records gave to variables, in order.
	assignments []assignment
	snapshots   []variableSnapshot
	// snapshotBudget bounds the number of variables that are still to be read for snapshots.
	snapshotBudget int
	// path has the first blocks that the outermost function entered.
	path []blockVisit
	// storage has the stack addresses at which the reference declared each variable.
	storage map[variableKey][]value
}

// progress is a position in a run's observations.
type progress struct{ assignmentCount, snapshotCount int }

type blockVisit struct {
	label string
	// stepCount and assignmentCount are those of the run before the block.
	stepCount, assignmentCount int
}

// assignment is a piece of a variable, with the record that gave it.
type assignment struct {
	piece
	record *record
}

// stopPoint is the source position of a call, a volatile access or a return, which no pass moves.
type stopPoint struct {
	line     lineKey
	column   int
	isReturn bool
}

// variableSnapshot has the variables in scope at one visit to a stop point. If the visit turned out
// to have no effects, at is nil.
type variableSnapshot struct {
	at     *instruction
	values []assignment
}

func (in *instruction) stopPoint() stopPoint {
	return stopPoint{in.line, in.Location.Column, in.opcode == "ret"}
}

// collectStopPoints returns the stop points of f and of the local functions that it calls.
func collectStopPoints(f *function) map[stopPoint]bool {
	points := map[stopPoint]bool{}
	add := func(f *function) {
		for _, point := range f.stopPoints {
			points[point] = true
		}
	}
	add(f)
	for reference := range f.callsByCallee {
		if callee := f.program.findExactBody(reference); callee != nil && callee.IsLocal() {
			add(callee)
		}
	}
	return points
}

func (r *run) measureProgress() progress { return progress{len(r.assignments), len(r.snapshots)} }

// bindRecord puts a record in force.
func (r *run) bindRecord(f *frame, d *record) {
	b := binding{record: d, values: make([]value, len(d.operands))}
	for i := range d.operands {
		if !d.isUndominated {
			b.values[i] = r.readOperand(f, &d.operands[i])
		}
	}
	remaining := slices.DeleteFunc(f.bindings[d.slot], func(old binding) bool { return old.overlaps(d) })
	f.bindings[d.slot] = append(remaining, b)
	if r.isReference() {
		r.recordExpectedValue(f, b)
		return
	}
	if d.storage != nil {
		r.pairStorage(d, r.readOperand(f, d.storage))
	}
	if !d.isDeclaration() && d.isLive {
		f.pendingRecords = append(f.pendingRecords, d)
	}
}

// pairStorage pairs a variable's address after the passes with its addresses before them.
func (r *run) pairStorage(d *record, address value) {
	for _, expected := range r.reference.storage[d.variable.key] {
		if start, isInside := expected.findOffset(0); isInside {
			pairStackAddresses(address, expected.object.pointerAt(start+int64(d.offset/8)))
		}
	}
}

// recordExpectedValue adds to the values that the reference's variables have held. A variable
// whose changes cannot all be followed may have held anything.
func (r *run) recordExpectedValue(f *frame, b binding) {
	const maxStorageCount = 8
	start := len(r.assignments)
	switch o := findObject(b.values); {
	case b.isDeclaration() && len(b.ops) == 0 && o != nil && o.kind == stackObject && b.values[0].n.Uint64() == o.address:
		if !slices.Contains(o.declarations, b.record) {
			o.declarations = append(o.declarations, b.record)
			if r.storage == nil {
				r.storage = map[variableKey][]value{}
			}
			if key := b.variable.key; b.offset == 0 && len(r.storage[key]) < maxStorageCount {
				r.storage[key] = append(r.storage[key], b.values[0])
			}
		}
		r.assignments = r.appendPieces(r.assignments, b)
		if slices.ContainsFunc(r.assignments[start:], isUnknown) {
			f.declarations = append(f.declarations, b)
			r.assignments = r.assignments[:start+len(slices.DeleteFunc(r.assignments[start:], isUnknown))]
		}
	case b.isPlainValue():
		r.assignments = r.appendPieces(r.assignments, b)
	default:
		r.assignments = append(r.assignments, b.newUnknown())
	}
}

func isUnknown(a assignment) bool { return a.n == nil }

// observeWrite records the new value of the variables that are declared in o.
func (r *run) observeWrite(o *object, offset int64, cells []cell) {
	for _, d := range o.declarations {
		r.assignments = r.appendCells(r.assignments, d, cells, d.offset+8*int(offset))
	}
}

func (r *run) enterBlock(f *frame, index int) {
	const maxPathLength = 32
	if r.depth == 1 && len(r.path) < maxPathLength {
		r.path = append(r.path, blockVisit{f.source.Blocks()[index].Label, r.countSteps(), len(r.assignments)})
	}
}

// leaveBlock records the variables that their own block did not initialize. Passes may give such
// a variable any value.
func (r *run) leaveBlock(f *frame) {
	for _, b := range f.declarations {
		r.assignments = r.appendPieces(r.assignments, b)
	}
	f.declarations = f.declarations[:0]
}

// observeInstruction is called before an instruction is executed. Only then can a debugger see the
// records that precede it.
func (r *run) observeInstruction(f *frame, in *instruction) {
	for _, d := range f.pendingRecords {
		for _, b := range f.bindings[d.slot] {
			if b.record == d {
				r.assignments = r.appendPieces(r.assignments, b)
			}
		}
	}
	f.pendingRecords = f.pendingRecords[:0]
	if in.line != 0 && in.line != r.lastLine && (in.emitsCode || r.isReference()) {
		r.lastLine = in.line
		if r.lines[in.line] == nil {
			r.lines[in.line] = in
		}
	}
}

// takeSnapshot reads the variables that are in scope at an instruction.
func (r *run) takeSnapshot(f *frame, in *instruction) {
	if in.line == 0 || !r.comparison.stopPoints[in.stopPoint()] {
		return
	}
	snapshot := variableSnapshot{at: in}
	if slots := f.slotsByInlinedAt[in.Location.InlinedAt]; len(slots) <= r.snapshotBudget {
		r.snapshotBudget -= len(slots)
		snapshot.values = make([]assignment, 0, len(slots))
		for _, slot := range slots {
			for _, b := range f.bindings[slot] {
				if b.isShownAt(in) {
					snapshot.values = r.appendPieces(snapshot.values, b)
				}
			}
		}
	}
	r.snapshots = append(r.snapshots, snapshot)
}
