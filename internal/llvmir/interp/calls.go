package interp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// externalCall is a call, made by the reference run, of a function whose body is not executed.
// The reference chooses what the callee does, and the transformed run replays that.
type externalCall struct {
	*callSummary
	// name identifies the call in the names of inputs.
	name      string
	site      *instruction
	arguments []value
	// position is the instruction of the outermost function during which the call was made.
	position *instruction

	result        value
	outputs       []outputRange
	throws, exits bool

	// isMatched is true if the transformed run made the call too. If it made the call with other
	// arguments, mismatch describes them.
	isMatched bool
	mismatch  *difference
	// reference and actual are how far each run had got at the call.
	reference, actual progress
}

// outputRange is memory that a callee writes, relative to one of its arguments.
type outputRange struct {
	argumentIndex int
	offset, size  int64
}

// callLog is the state of a run's external calls.
type callLog struct {
	// calls, callCounts and pureCalls are kept by the reference. A pure call is listed once for
	// each set of arguments.
	calls      []*externalCall
	callCounts map[string]int
	pureCalls  map[string]*externalCall
	// nextCall is the index, in the reference's calls, from which the transformed run matches.
	nextCall int
	// effectCount counts the operations that no pass may reorder.
	effectCount      int
	lastThrowingCall string
	// retainedDepth counts the active calls that were not inlined by the passes.
	retainedDepth int
}

func (r *run) call(f *frame, in *instruction, args []value) value {
	if in.intrinsic != nil {
		return r.constrain(inheritOrigin(in.intrinsic(r, in, args), args), in.typ, in.constraints)
	}
	callee := in.callee.global
	if in.isInlineAssembly {
		callee = in.Call.Callee.Text
	} else if callee == "" {
		target := r.readOperand(f, &in.callee)
		if target.object == nil {
			r.stop(undefinedBehavior)
			return value{}
		}
		callee = target.object.name
	}
	for i := range in.operands {
		r.constrain(args[i], in.operands[i].typ, in.operands[i].constraints)
		r.isUnderspecified = r.isUnderspecified || r.isReference() && !args[i].isFullyKnown()
	}
	snapshotCount, effectCount := len(r.snapshots), r.effectCount
	r.takeSnapshot(f, in)
	hasSnapshot := len(r.snapshots) > snapshotCount
	var result value
	if body := r.findCalleeBody(callee); body != nil {
		result = r.callInternal(body, args)
	} else {
		result = r.callExternal(f, in, callee, args)
	}
	// A pass may move a call that has no effects.
	if hasSnapshot && r.effectCount == effectCount {
		r.snapshots[snapshotCount] = variableSnapshot{}
	}
	return r.constrain(result, in.typ, in.constraints)
}

// findCalleeBody returns nil for a function that is treated as external. The module before the
// passes also has the functions that an extract of it leaves out.
func (r *run) findCalleeBody(reference string) *function {
	if r.retainedDepth == 0 && r.comparison.summarized[reference] {
		return nil
	}
	if body := r.program.findExactBody(reference); body != nil {
		return body
	}
	return r.comparison.before.findExactBody(reference)
}

func (r *run) callInternal(callee *function, args []value) value {
	if len(r.comparison.transformed.callsByCallee[callee.Reference]) > 0 && !r.comparison.transformed.source.Sources()[callee.Name] {
		r.retainedDepth++
		defer func() { r.retainedDepth-- }()
	}
	return r.enter(callee, args)
}

func (r *run) callExternal(f *frame, in *instruction, callee string, args []value) value {
	if result, isModeled := r.callLibraryFunction(callee, in, args); isModeled {
		return result
	}
	summary := r.comparison.summarizeCall(f.program, in, callee)
	var call *externalCall
	switch {
	case summary.isPure:
		call = r.findPureCall(summary, in, args)
	case r.isReference():
		if r.callCounts == nil {
			r.callCounts = map[string]int{}
		}
		r.callCounts[callee]++
		call = r.recordCall(summary, callee+"() #"+strconv.Itoa(r.callCounts[callee]), in, args)
	default:
		call = r.matchNextCall(summary, in, args)
	}
	if call == nil {
		return value{}
	}
	if !r.isReference() {
		// If the result has lost its uses, a pass may know what it is.
		call.isMatched = in.isResultUsed || !call.site.isResultUsed || in.typ.kind == otherType || call.returnedIndex >= 0 || !call.isLibraryCandidate
		if !summary.resultConstraints.allows(call.result, in.typ) {
			call.isMatched = false
		}
	}
	return r.applyCall(call, args)
}

// findPureCall returns nil if the result is unknown.
func (r *run) findPureCall(summary *callSummary, in *instruction, args []value) *externalCall {
	var name strings.Builder
	name.WriteString(summary.callee + "(")
	for i, arg := range args {
		if i > 0 {
			name.WriteString(", ")
		}
		if !writeArgument(&name, arg, in.operands[i].typ) {
			return nil
		}
	}
	name.WriteString(")")
	if !r.isReference() {
		return r.reference.pureCalls[name.String()]
	}
	if r.pureCalls == nil {
		r.pureCalls = map[string]*externalCall{}
	}
	if r.pureCalls[name.String()] == nil {
		r.pureCalls[name.String()] = r.recordCall(summary, name.String(), in, args)
	}
	return r.pureCalls[name.String()]
}

// writeArgument formats v, and reports whether it is known.
func writeArgument(text *strings.Builder, v value, t *irType) bool {
	for i, lane := range v.lanes {
		member, _ := t.member(int64(i))
		writeArgument(text, lane, member)
		text.WriteByte(' ')
	}
	if v.n != nil {
		text.WriteString(v.describeScalar(t))
	} else if v.lanes == nil {
		text.WriteByte('?')
	}
	return v.n != nil || v.lanes != nil || t.kind == otherType
}

// recordCall chooses what a callee does.
func (r *run) recordCall(summary *callSummary, name string, in *instruction, args []value) *externalCall {
	call := &externalCall{callSummary: summary, name: name, site: in, arguments: slices.Clone(args), position: r.position, reference: r.measureProgress()}
	r.calls = append(r.calls, call)
	call.throws = summary.mayThrow && (r.inputs.overrides[name].throws || summary.alwaysThrows)
	call.exits = summary.isNoReturn && !call.throws
	if summary.isIntrinsic && in.isResultUsed {
		r.markGuess()
	}
	// Passes know what a library function returns and writes, and what a function with a body does.
	hasPointerArgument := slices.ContainsFunc(args, func(v value) bool { return v.object != nil })
	r.isUnderspecified = r.isUnderspecified || summary.isIntrinsic || summary.hasBody || in.isResultUsed || hasPointerArgument
	if call.throws {
		exception := r.inputs.findOrCreateObject("the exception of "+name, resultObject)
		call.result = value{lanes: []value{exception.pointerAt(0), {n: one}}}
		return call
	}
	call.result = r.generateResult(call, in.typ)
	for i, arg := range args {
		call.outputs = append(call.outputs, r.selectOutputs(summary, i, arg)...)
	}
	return call
}

func (r *run) generateResult(call *externalCall, t *irType) value {
	switch {
	case call.returnedIndex >= 0:
		return value{}
	case call.allocation != noAllocation && t.kind == pointerType:
		o := r.inputs.findOrCreateObject(call.name, heapObject)
		o.isZeroed = call.allocation == zeroedAllocation
		return o.pointerAt(0)
	case call.isIntrinsic && r.inputs.seed%2 == 0 && t.scalar().kind != pointerType && call.resultConstraints.allows(newZero(t), t):
		// Nearly every intrinsic can return zero, whatever a pass knows about its bits.
		r.inputs.count++
		return newZero(t)
	}
	result := r.inputs.generate(call.name, t, call.resultConstraints)
	if result.object != nil && result.object.name == call.name {
		result.object.kind = resultObject
	}
	return result
}

// selectOutputs returns what a callee writes through an argument: the ranges that it is declared
// to initialize, or else the uninitialized bytes of a local or a new allocation.
func (r *run) selectOutputs(summary *callSummary, index int, pointer value) (outputs []outputRange) {
	const maxOutputSize = 512
	offset, isInside := pointer.findOffset(0)
	if !isInside || summary.isPure || summary.frees || index >= len(summary.parameters) {
		return nil
	}
	parameter, o := summary.parameters[index], pointer.object
	for _, initialized := range parameter.initializedRanges {
		outputs = append(outputs, outputRange{index, initialized[0], initialized[1] - initialized[0]})
	}
	if outputs != nil || parameter.isReadOnly || o.kind != stackObject && o.kind != heapObject {
		return outputs
	}
	size := parameter.dereferenceableSize
	if o.kind == stackObject {
		size = o.size - offset
	}
	for i := range min(size, maxOutputSize) {
		if r.peekCell(o, offset+i).state != unsetCell {
			continue
		}
		if last := len(outputs) - 1; last >= 0 && outputs[last].offset+outputs[last].size == i {
			outputs[last].size++
		} else {
			outputs = append(outputs, outputRange{index, i, 1})
		}
	}
	return outputs
}

// matchNextCall returns the reference's next call with effects if it is this call. Otherwise it
// stops the run.
func (r *run) matchNextCall(summary *callSummary, in *instruction, args []value) *externalCall {
	calls := r.reference.calls
	for r.nextCall < len(calls) && calls[r.nextCall].isPure {
		r.nextCall++
	}
	if r.nextCall == len(calls) || calls[r.nextCall].callee != summary.callee || len(calls[r.nextCall].arguments) != len(args) {
		r.stop(unmodeled)
		return nil
	}
	call := calls[r.nextCall]
	for i, expected := range call.arguments {
		if isCompatible(expected, args[i]) {
			continue
		}
		t := call.site.operands[i].typ
		if found, isDifferent := findValueDifference(fmt.Sprintf("argument %d of %s", i+1, call.name), expected, args[i], t); isDifferent {
			if t.bits == in.operands[i].typ.bits && r.reference.callCounts[call.callee] == 1 {
				call.mismatch = &found
			}
			r.stop(unmodeled)
			return nil
		}
	}
	for i, expected := range call.arguments {
		pairStackAddresses(args[i], expected)
	}
	r.nextCall++
	call.actual = r.measureProgress()
	return call
}

// applyCall performs the effects that were chosen for a call, and returns its result.
func (r *run) applyCall(call *externalCall, args []value) value {
	if !call.isPure {
		r.effectCount++
	}
	if call.mayThrow {
		r.lastThrowingCall = call.name
	}
	switch {
	case call.exits:
		r.stop(exited)
		return value{}
	case call.throws:
		r.exception = call.result
		r.stop(unwinding)
		return value{}
	case call.frees && len(args) > 0 && args[0].object != nil:
		r.freed[args[0].object] = true
	}
	for _, output := range call.outputs {
		source := r.inputs.findOrCreateObject(call.name+" argument "+strconv.Itoa(output.argumentIndex+1), resultObject)
		r.writeOutput(args[output.argumentIndex], output, source)
	}
	if call.returnedIndex >= 0 && call.returnedIndex < len(args) {
		return args[call.returnedIndex]
	}
	return call.result
}
