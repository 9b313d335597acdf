// Package expr evaluates DWARF expressions as a debugger does, whether they come from an
// object or from a DIExpression. Section numbers are those of the DWARF 5 standard.
package expr

// Code is an operation (7.7.1). A decoder folds each family, such as the constants or the
// registers, into one of these.
type Code uint16

// The operations.
const (
	Unknown       Code = 0x00
	Address       Code = 0x03
	Deref         Code = 0x06
	Constant      Code = 0x10
	Dup           Code = 0x12
	Drop          Code = 0x13
	Over          Code = 0x14
	Pick          Code = 0x15
	Swap          Code = 0x16
	Rot           Code = 0x17
	Abs           Code = 0x19
	And           Code = 0x1a
	Div           Code = 0x1b
	Minus         Code = 0x1c
	Mod           Code = 0x1d
	Mul           Code = 0x1e
	Neg           Code = 0x1f
	Not           Code = 0x20
	Or            Code = 0x21
	Plus          Code = 0x22
	PlusConstant  Code = 0x23
	Shl           Code = 0x24
	Shr           Code = 0x25
	Shra          Code = 0x26
	Xor           Code = 0x27
	Bra           Code = 0x28
	Eq            Code = 0x29
	Ge            Code = 0x2a
	Gt            Code = 0x2b
	Le            Code = 0x2c
	Lt            Code = 0x2d
	Ne            Code = 0x2e
	Skip          Code = 0x2f
	InRegister    Code = 0x90
	FrameBase     Code = 0x91
	FromRegister  Code = 0x92
	Nop           Code = 0x96
	CallFrame     Code = 0x9c
	Piece         Code = 0x9d
	ImplicitValue Code = 0x9e
	StackValue    Code = 0x9f
	EntryValue    Code = 0xa3
	Convert       Code = 0xa8
	Reinterpret   Code = 0xa9
	// Argument pushes an operand of a debug record, as DW_OP_LLVM_arg does.
	Argument Code = 0x1005
)

// Op is an operation with its operands.
type Op struct {
	Code Code
	// Number is a constant, a register, a size in bits or the index of a branch's target.
	// Offset is added to a register, or is where a piece starts in its source.
	Number, Offset uint64
	// Type is that of the result, for the operations that name one.
	Type  Type
	Bytes []byte
	// Inner is the expression whose entry value is wanted.
	Inner []Op
}

// Type is a base type. The zero Type is the generic one (2.5.1).
type Type struct {
	Bits     uint8
	Encoding Encoding
}

// Encoding is how a type's bits are read.
type Encoding uint8

// The encodings.
const (
	Generic Encoding = iota
	Signed
	Unsigned
	Float
)

// Value is an entry of the stack.
type Value struct {
	Bits uint64
	Type Type
}
