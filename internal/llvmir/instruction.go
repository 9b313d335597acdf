package llvmir

import (
	"iter"
	"strings"
)

// Instruction is an instruction or a debug record, in IR or in MIR.
type Instruction struct {
	// Opcode is empty for a debug record.
	Opcode Opcode
	// Result is the reference of the value that the instruction defines, such as %sum. An unnamed
	// result has its implicit number. In MIR it is set if one virtual register is defined.
	Result string
	// Type is the type that the instruction names apart from its operands: the type that it casts
	// to, loads, allocates or indexes, or that a call or a phi produces. ResultType is computed from it.
	Type *Type
	// Operands are in source order. For a call they are the arguments, for a switch the condition
	// and then the case values, and for a record the values through which a debugger reads.
	Operands []Value
	// Targets are the successors of a terminator in source order, or the incoming blocks of a phi.
	Targets []Target
	// Attributes are flags such as nuw and volatile, the alignment, the atomic orderings, and the
	// return and function attributes of a call.
	Attributes Attributes
	// Predicate is the condition of a comparison, or the operation of an atomicrmw.
	Predicate string
	// Indices are those of extractvalue and insertvalue.
	Indices []int
	// Call is set for call, invoke and callbr.
	Call *Call
	// Definitions are the registers before the equals sign of a machine instruction.
	Definitions []Value
	// Attachments are the metadata attachments, including !dbg.
	Attachments []Attachment
	// Location is nil if the instruction has no debug location.
	Location *Location
	// Record is nil unless this is a debug record.
	Record *DebugRecord
	// IsOpaque is true if the parser did not understand the instruction. Only its Opcode, Result,
	// Location and text can then be relied on.
	IsOpaque bool

	// Block holds the instruction at Index. It is nil for a constant expression.
	Block *Block
	Index int
	// Text is the instruction without its result and its attachments, on one line.
	Text string
	// Span covers the whole instruction in the module's text, and OperationSpan the part that Text has.
	Span, OperationSpan Span
}

// Target is a reference to a block in an instruction.
type Target struct {
	Label  string
	Offset int
	// Block is nil if the function has no block with Label.
	Block *Block
}

// Call has the parts of a call that other instructions lack.
type Call struct {
	Callee Value
	// BundleOperands are the operands of all operand bundles.
	BundleOperands []Value
}

// Attachment is metadata that is attached to an instruction or a global.
type Attachment struct {
	// Name includes the sigil, as in !range. Node is an operand for Module.Node.
	Name, Node string
	// Span includes the separator before the attachment.
	Span Span
}

func findAttachment(attachments []Attachment, name string) string {
	for _, attachment := range attachments {
		if attachment.Name == name {
			return attachment.Node
		}
	}
	return ""
}

// Attachment returns the node operand that is attached under a name such as !range, or "".
func (in *Instruction) Attachment(name string) string { return findAttachment(in.Attachments, name) }

// IsRecord reports whether this is a debug record.
func (in *Instruction) IsRecord() bool { return in.Record != nil }

// CalleeName returns the name of a directly called function without its sigil, or "".
func (in *Instruction) CalleeName() string {
	if in.Call == nil || in.Call.Callee.Kind != GlobalValue {
		return ""
	}
	return in.Call.Callee.Text[1:]
}

// IsPhi reports whether this is a phi of IR or of MIR.
func (in *Instruction) IsPhi() bool {
	return in.Opcode == OpPhi || in.Opcode == machinePhi || in.Opcode == genericPhi
}

// EmitsNoCode reports whether the instruction seldom becomes machine code that a debugger stops at.
func (in *Instruction) EmitsNoCode() bool {
	switch in.Opcode {
	case OpBr:
		return len(in.Targets) == 1
	case OpCall:
		callee := in.CalleeName()
		return strings.HasPrefix(callee, "llvm.lifetime.") || callee == "llvm.assume"
	}
	return in.IsPhi()
}

// Uses yields every value that the instruction reads, including nested ones and the callee.
func (in *Instruction) Uses() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		if !yieldNested(in.Operands, yield) || in.Call == nil {
			return
		}
		callee := &in.Call.Callee
		if !yield(callee) || callee.Expression != nil && !yieldNested(callee.Expression.Operands, yield) {
			return
		}
		yieldNested(in.Call.BundleOperands, yield)
	}
}

// String returns the instruction as a report quotes it: with its result, and without attachments.
func (in *Instruction) String() string {
	if in.Result == "" || len(in.Definitions) > 0 {
		return in.Text
	}
	return in.Result + " = " + in.Text
}

// ParseOpcode returns the opcode of one printed instruction of IR or MIR that is outside any
// module, such as a line of a tool's diagnostics. It returns "" if text is no instruction.
func ParseOpcode(text string) Opcode {
	if in := newTextParser(&Module{}, text).parseInstruction(); opcodeTable[in.Opcode] != nil {
		return in.Opcode
	}
	return newTextParser(&Module{}, text).parseMachineInstruction().Opcode
}
