package interp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
	"github.com/digate/digate/internal/llvmir"
)

// variable is a DILocalVariable.
type variable struct {
	llvmir.VariableID
	key   variableKey
	scope *llvmir.Scope
	// bits is 0 if its type has no size.
	bits     int
	encoding expr.Encoding
	// format is nil unless the variable is a floating-point number.
	format *floatFormat
}

func (p *program) lowerVariable(source *llvmir.Variable) *variable {
	if p.variables[source] == nil {
		v := &variable{VariableID: source.ID, key: internKey(p.keys.variables, source.ID), scope: source.Scope, bits: source.SizeInBits, encoding: expr.Signed}
		// Synthetic debug info calls every type unsigned.
		if source.Encoding == "DW_ATE_float" {
			v.format = map[int]*floatFormat{32: floatFormats["float"], 64: floatFormats["double"]}[v.bits]
		} else if !strings.HasPrefix(source.Encoding, "DW_ATE_signed") && !source.Scope.IsSynthetic {
			v.encoding = expr.Unsigned
		}
		p.variables[source] = v
	}
	return p.variables[source]
}

// record is a lowered debug record of a named variable.
type record struct {
	*instruction
	function *function
	variable *variable
	// slot numbers the variable's inlined instance within the function.
	slot int
	// isLive is true if the record gives a value, and isUndominated if an operand is not computed
	// on every path to the record.
	isLive, isUndominated bool
	// offset and bits are its fragment of the variable.
	offset, bits int
	// ops is empty if the operand is the value, or for a declaration the address.
	ops            []expr.Op
	operationNames []string
	// storage is the variable's address, if the record gives that without an expression.
	storage *operand
}

func (d *record) overlaps(other *record) bool {
	return d.offset < other.offset+other.bits && other.offset < d.offset+d.bits
}

func (d *record) isDeclaration() bool {
	return d.Record.Kind == llvmir.DeclareRecord || d.Record.Kind == llvmir.AddressRecord
}

// isPlainValue reports whether the variable's value is fixed by the record, and is not in memory.
func (d *record) isPlainValue() bool {
	isComputed := len(d.ops) == 0 || slices.Contains(d.operationNames, "stack_value")
	return d.Record.Kind == llvmir.ValueRecord && isComputed && !slices.Contains(d.operationNames, "deref")
}

// isShownAt reports whether a debugger that stops at in reads the variable through the record.
// With assignment tracking it may not, as the back end chooses between the value and memory.
func (d *record) isShownAt(in *instruction) bool {
	scope := in.Location.Scope
	for scope != nil && scope != d.variable.scope {
		scope = scope.Parent
	}
	return scope != nil && d.Record.Kind != llvmir.AssignRecord
}

var plainOps = map[string]expr.Code{
	"dup": expr.Dup, "drop": expr.Drop, "over": expr.Over, "swap": expr.Swap, "rot": expr.Rot, "abs": expr.Abs, "neg": expr.Neg, "not": expr.Not,
	"and": expr.And, "or": expr.Or, "xor": expr.Xor, "plus": expr.Plus, "minus": expr.Minus, "mul": expr.Mul, "div": expr.Div, "mod": expr.Mod,
	"shl": expr.Shl, "shr": expr.Shr, "shra": expr.Shra, "eq": expr.Eq, "ne": expr.Ne, "lt": expr.Lt, "le": expr.Le, "gt": expr.Gt, "ge": expr.Ge,
	"stack_value": expr.StackValue, "constu": expr.Constant, "consts": expr.Constant, "plus_uconst": expr.PlusConstant, "pick": expr.Pick,
	"LLVM_arg": expr.Argument, "LLVM_tag_offset": expr.Nop,
}

func (l lowerer) lowerRecord(in *instruction) *record {
	d := &record{instruction: in, function: l.function, variable: l.lowerVariable(in.Record.Variable)}
	d.bits, d.isUndominated, d.isLive = d.variable.bits, in.FindUndominatedOperand() != nil, in.IsLive()
	if d.bits == 0 && len(in.operands) == 1 && in.operands[0].typ.kind == vectorType {
		// The type of a scalable vector has no size.
		d.bits = in.operands[0].typ.bits
	}
	d.slot = l.function.assignSlot(d.variable, in.Location.InlinedAt)
	for _, operation := range in.Record.Expression.Operations {
		d.addOperation(operation, l.layout.pointerBits)
	}
	if len(d.ops) == 1 && d.ops[0].Code == expr.Argument && len(in.operands) == 1 {
		d.ops = nil
	}
	if len(d.ops) > 0 && !slices.Contains(d.operationNames, "LLVM_arg") {
		d.ops = slices.Insert(d.ops, 0, expr.Op{Code: expr.Argument})
	}
	if source := in.Record; len(source.Address) == 1 && len(source.AddressExpression.Operations) == 0 {
		d.storage = new(l.lowerOperand(&source.Address[0]))
	} else if d.isDeclaration() && len(d.ops) == 0 && len(in.operands) == 1 {
		d.storage = &in.operands[0]
	}
	return d
}

func (d *record) addOperation(operation llvmir.Operation, pointerBits int) {
	var numbers [2]uint64
	copy(numbers[:], operation.Arguments)
	constant := func(n uint64) expr.Op { return expr.Op{Code: expr.Constant, Number: n} }
	name := operation.Name
	d.operationNames = append(d.operationNames, name)
	switch literal, err := strconv.ParseUint(strings.TrimPrefix(name, "lit"), 10, 8); {
	case name == "LLVM_fragment":
		d.offset, d.bits = int(numbers[0]), int(numbers[1])
	case name == "LLVM_convert":
		to := expr.Type{Bits: uint8(min(numbers[0], 255)), Encoding: expr.Unsigned}
		if operation.Encoding == "DW_ATE_signed" {
			to.Encoding = expr.Signed
		}
		d.ops = append(d.ops, expr.Op{Code: expr.Convert, Type: to})
	case strings.HasPrefix(name, "LLVM_extract_bits_"):
		shift := map[bool]expr.Code{true: expr.Shra, false: expr.Shr}[strings.HasSuffix(name, "sext")]
		width := uint64(pointerBits)
		d.ops = append(d.ops, constant(width-numbers[0]-numbers[1]), expr.Op{Code: expr.Shl}, constant(width-numbers[1]), expr.Op{Code: shift}, expr.Op{Code: expr.StackValue})
		if d.Record.Kind == "declare" {
			d.ops = slices.Insert(d.ops, len(d.ops)-5, expr.Op{Code: expr.Deref, Number: (numbers[0] + numbers[1] + 7) / 8 * 8})
		}
	case name == "deref":
		d.ops = append(d.ops, expr.Op{Code: expr.Deref, Number: uint64(pointerBits)})
	case name == "deref_size":
		d.ops = append(d.ops, expr.Op{Code: expr.Deref, Number: 8 * numbers[0]})
	case err == nil:
		d.ops = append(d.ops, constant(literal))
	default:
		d.ops = append(d.ops, expr.Op{Code: plainOps[name], Number: numbers[0]})
	}
}

// findSourceOpcode returns the opcode of the instruction that gives the first operand, if one does.
func (d *record) findSourceOpcode() string {
	if len(d.operands) == 0 || d.function.definitions[d.operands[0].register] == nil {
		return ""
	}
	return d.function.definitions[d.operands[0].register].opcode
}
