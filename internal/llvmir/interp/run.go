package interp

import "slices"

// runStatus is whether a run has stopped, and why.
type runStatus int

const (
	running runStatus = iota
	// unwinding lasts until a landing pad is reached, and is final if there is none.
	unwinding
	returned
	// exited is the status after a call that does not return.
	exited
	// undefinedBehavior includes what may be undefined, such as a branch on an unknown value.
	undefinedBehavior
	// unmodeled is the status at an instruction whose effects are not known, and at a call that
	// the reference did not make.
	unmodeled
	outOfSteps
)

// run is one execution of a function.
type run struct {
	comparison *comparison
	program    *program
	inputs     *inputState
	// reference is the run before the passes, or nil if this is that run.
	reference *run

	memory         memory
	freed          map[*object]bool
	stackTop       uint64
	stepLimit      int
	remainingSteps int
	depth          int
	status         runStatus
	result         value
	// exception is the value of the next landing pad.
	exception value
	// position is the current instruction of the outermost function.
	position *instruction
	entered  map[*function]bool

	// isApproximate is true if the run made poison, or may have violated an assumption. Such a run
	// shows a wrong value only if no sample shows that variable to be correct.
	isApproximate bool
	// hasGuessed is true once the run has chosen a result that passes may know more about. The run
	// is approximate from the assignment at guessIndex.
	hasGuessed bool
	guessIndex int
	// isUnderspecified is true if a correct pass may have changed the results of the run.
	isUnderspecified bool

	callLog
	observations
}

type frame struct {
	*function
	registers []value
	// bindings has the records in force, by their slot.
	bindings [][]binding
	// pendingRecords are those since the last instruction, and declarations those in this block.
	pendingRecords []*record
	declarations   []binding
	// scratch holds the operands of the current instruction.
	scratch []value
}

func (c *comparison) newRun(inputs *inputState, reference *run, stepLimit int) *run {
	r := &run{comparison: c, program: c.after, inputs: inputs, reference: reference, stepLimit: stepLimit, remainingSteps: stepLimit,
		memory: memory{}, freed: map[*object]bool{}, entered: map[*function]bool{}}
	r.lines, r.snapshotBudget = map[lineKey]*instruction{}, stepLimit
	if reference == nil {
		r.program = c.before
	}
	return r
}

func (r *run) start(f *function, arguments []value) {
	r.result = r.enter(f, arguments)
	r.stop(returned)
}

func (r *run) stop(status runStatus) {
	if r.status == running {
		r.status = status
	}
}

func (r *run) hasFinished() bool {
	return r.status == returned || r.status == exited || r.status == unwinding
}

func (r *run) countSteps() int { return r.stepLimit - r.remainingSteps }

func (r *run) isReference() bool { return r.reference == nil }

// makePoison returns the value of an instruction that gives poison, where the machine computes
// inRegister. Before the passes any value would be correct. After them, a debugger shows inRegister.
func (r *run) makePoison(inRegister value) value {
	if r.isReference() {
		r.isApproximate = true
		return value{}
	}
	return inRegister
}

func (r *run) markGuess() {
	if !r.hasGuessed {
		r.hasGuessed, r.guessIndex, r.isUnderspecified = true, len(r.assignments), true
	}
}

// constrain applies the constraints on a computed value.
func (r *run) constrain(v value, t *irType, allowed constraints) value {
	if allowed.allows(v, t) {
		return v
	}
	// With noundef the violation is undefined behaviour, and without it poison.
	if r.isReference() {
		r.stop(undefinedBehavior)
	}
	return v
}

func (r *run) evaluateConstant(p *program, o *operand) value {
	switch {
	case o.global != "" && o.typ.kind == pointerType:
		return r.resolveGlobal(p, o.global)
	case o.lanes != nil && len(o.lanes) == o.typ.count:
		return buildAggregate(o.typ, func(i int) value { return r.evaluateConstant(p, &o.lanes[i]) })
	case o.expression != nil:
		args := make([]value, len(o.expression.operands))
		for i := range args {
			args[i] = r.evaluateConstant(p, &o.expression.operands[i])
		}
		return o.expression.operation(r, o.expression, args)
	}
	return o.constant
}

func (r *run) readOperand(f *frame, o *operand) value {
	if o.register > 0 {
		return f.registers[o.register]
	}
	return r.evaluateConstant(f.program, o)
}

// enter executes the body of callee.
func (r *run) enter(callee *function, args []value) value {
	const maxCallDepth = 32
	if r.depth == maxCallDepth || len(args) < len(callee.parameters) || len(callee.blocks) == 0 {
		r.stop(unmodeled)
		return value{}
	}
	r.depth++
	r.entered[callee] = true
	f := &frame{function: callee, registers: make([]value, len(callee.definitions)), bindings: make([][]binding, len(callee.slots))}
	r.remainingSteps -= len(f.registers) / 16
	for i, parameter := range callee.parameters {
		f.registers[parameter.register] = r.constrain(args[i], parameter.typ, parameter.constraints)
		if parameter.byValueType != nil {
			f.registers[parameter.register] = r.allocate(parameter.byValueType.size)
			r.copyMemory(f.registers[parameter.register], args[i], parameter.byValueType.size)
		}
	}
	var result value
	for previous, current := 0, 0; r.status == running && current >= 0; {
		next := r.runBlock(f, current, previous, &result)
		r.leaveBlock(f)
		previous, current = current, next
	}
	r.depth--
	return result
}

// runBlock returns the index of the next block. If there is none it returns -1, and may set result.
func (r *run) runBlock(f *frame, current, previous int, result *value) int {
	instructions := f.blocks[current]
	r.enterBlock(f, current)
	phiCount := r.assignPhis(f, instructions, previous)
	for _, in := range instructions[phiCount:] {
		if r.status != running {
			return -1
		}
		if in.IsRecord() {
			r.remainingSteps--
			if in.record != nil {
				r.bindRecord(f, in.record)
			}
			continue
		}
		if r.depth == 1 {
			r.position = in
		}
		r.observeInstruction(f, in)
		if r.remainingSteps--; r.remainingSteps < 0 {
			r.stop(outOfSteps)
			return -1
		}
		args := f.scratch[:0]
		for i := range in.operands {
			args = append(args, r.readOperand(f, &in.operands[i]))
		}
		f.scratch = args
		if in.isTerminator {
			return r.executeTerminator(f, in, args, result)
		}
		v := r.execute(f, in, args)
		if in.result > 0 {
			r.setResult(f, in, v)
		}
	}
	r.stop(unmodeled)
	return -1
}

func (r *run) setResult(f *frame, in *instruction, v value) {
	f.registers[in.result] = v
	// Unknown lanes are usual while a vector or an aggregate is being built.
	if v.n == nil && r.isReference() && !in.isRearrangement && !v.isFullyKnown() {
		r.isUnderspecified = true
	}
}

// assignPhis assigns the phis at the start of a block simultaneously, and returns their count.
func (r *run) assignPhis(f *frame, instructions []*instruction, previous int) int {
	incoming := f.scratch[:0]
	for _, in := range instructions {
		if in.opcode != "phi" {
			break
		}
		var v value
		if index := slices.Index(in.targets, previous); index >= 0 {
			v = r.readOperand(f, &in.operands[index])
		}
		incoming = append(incoming, v)
	}
	for i, v := range incoming {
		r.setResult(f, instructions[i], v)
		r.observeInstruction(f, instructions[i])
	}
	f.scratch = incoming
	r.remainingSteps -= len(incoming)
	return len(incoming)
}

func (r *run) executeTerminator(f *frame, in *instruction, args []value, result *value) int {
	next := -1
	switch in.opcode {
	case "ret":
		r.takeSnapshot(f, in)
		if len(args) > 0 {
			*result = r.constrain(args[0], f.resultType, f.resultConstraints)
		}
	case "br", "switch":
		next = r.selectSuccessor(in, args)
	case "invoke":
		r.lastThrowingCall = ""
		if v := r.call(f, in, args); in.result > 0 {
			r.setResult(f, in, v)
		}
		next = in.targets[0]
		if r.status == unwinding {
			r.status, next = running, in.targets[1]
		}
	case "resume":
		r.exception = args[0]
		r.stop(unwinding)
	case "unreachable":
		r.stop(undefinedBehavior)
	default:
		r.stop(unmodeled)
	}
	if !r.isReference() && r.depth == 1 && r.status == running && next >= 0 {
		r.comparison.search.observeBranch(r, f, in, next, r.lastThrowingCall)
	}
	return next
}

func (r *run) selectSuccessor(in *instruction, args []value) int {
	switch {
	case len(args) == 0:
	case args[0].n == nil:
		r.stop(undefinedBehavior)
	case in.opcode == "br":
		return in.targets[1-args[0].n.Bit(0)]
	default:
		r.remainingSteps -= len(args) / 8
		for i, option := range args {
			if i > 0 && option.n != nil && option.n.Cmp(args[0].n) == 0 {
				return in.targets[i]
			}
		}
	}
	return in.targets[0]
}

func (r *run) execute(f *frame, in *instruction, args []value) value {
	if in.operation != nil {
		return inheritOrigin(in.operation(r, in, args), args)
	}
	if in.isVolatile {
		r.effectCount++
		r.takeSnapshot(f, in)
	}
	switch in.opcode {
	case "load":
		return r.load(args[0], in.typ, in.alignment, in.constraints)
	case "store":
		r.store(args[1], args[0], in.operands[0].typ, in.alignment)
	case "call":
		return r.call(f, in, args)
	case "alloca":
		return r.executeAlloca(in, args)
	case "atomicrmw":
		return r.executeAtomicUpdate(in, args)
	case "cmpxchg":
		return r.executeCompareExchange(in, args)
	case "landingpad":
		return r.exception
	case "va_arg":
		return r.callExternal(f, in, "va_arg", args)
	case "fence":
	default:
		r.stop(unmodeled)
	}
	return value{}
}
