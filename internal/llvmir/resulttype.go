package llvmir

import (
	"fmt"
	"strconv"
	"strings"
)

// ResultType computes the type of the value that an IR instruction produces. Its kind is
// VoidType if there is no value, and UnknownType for an opaque or ill-typed instruction.
func (in *Instruction) ResultType() *Type {
	if in.IsOpaque || in.Record != nil || in.Block == nil || in.Block.Function.IsMachine {
		return unknownType
	}
	module := in.Block.Function.Module
	switch in.Opcode.info().result {
	case firstOperandResult:
		return in.Operands[0].Type
	case secondOperandResult:
		return in.Operands[1].Type
	case explicitResult:
		return in.Type
	case tokenResult:
		return primitiveTypes["token"]
	case computedResult:
		return in.computeResultType(module)
	}
	return primitiveTypes["void"]
}

func (in *Instruction) computeResultType(module *Module) *Type {
	switch in.Opcode {
	case OpICmp, OpFCmp:
		return withShapeOf(module.ResolveType(in.Operands[0].Type), primitiveTypes["i1"])
	case OpExtractElement:
		return module.MemberType(in.Operands[0].Type, 0)
	case OpShuffleVector:
		return withShapeOf(module.ResolveType(in.Operands[2].Type), module.MemberType(in.Operands[0].Type, 0))
	case OpExtractValue:
		member := in.Operands[0].Type
		for _, index := range in.Indices {
			member = module.MemberType(member, index)
		}
		return member
	case OpCmpXchg:
		value := in.Operands[1].Type
		return &Type{Kind: StructType, Text: "{ " + value.Text + ", i1 }", Fields: []*Type{value, primitiveTypes["i1"]}}
	case OpAlloca:
		addressSpace, _ := in.Attributes.Find("addrspace")
		return newPointerType(in.Type, addressSpace, module.hasTypedPointers())
	case OpGetElementPtr:
		return in.computeAddressType(module)
	}
	return unknownType
}

func (in *Instruction) computeAddressType(module *Module) *Type {
	pointer := module.ResolveType(in.Operands[0].Type)
	if pointer.Kind == VectorType {
		pointer = pointer.Element
	}
	if pointer.Element != nil {
		pointee := in.Type
		for _, operand := range in.Operands[min(2, len(in.Operands)):] {
			index, _ := strconv.Atoi(operand.Text)
			pointee = module.MemberType(pointee, index)
		}
		pointer = newPointerType(pointee, pointer.AddressSpace, true)
	}
	for _, operand := range in.Operands {
		if shape := module.ResolveType(operand.Type); shape.Kind == VectorType {
			return withShapeOf(shape, pointer)
		}
	}
	return pointer
}

// withShapeOf returns a vector of element that is as long as shape, or element if shape is a scalar.
func withShapeOf(shape, element *Type) *Type {
	if shape.Kind != VectorType || element.Kind == UnknownType {
		return element
	}
	prefix := ""
	if shape.IsScalable {
		prefix = "vscale x "
	}
	text := fmt.Sprintf("<%s%d x %s>", prefix, shape.Count, element.Text)
	return &Type{Kind: VectorType, Text: text, Count: shape.Count, IsScalable: shape.IsScalable, Element: element}
}

func newPointerType(pointee *Type, addressSpace string, isTyped bool) *Type {
	suffix := ""
	if addressSpace != "" {
		suffix = " addrspace(" + addressSpace + ")"
	}
	switch {
	case !isTyped:
		return &Type{Kind: PointerType, Text: "ptr" + suffix, AddressSpace: addressSpace}
	case pointee.Kind == UnknownType:
		return unknownType
	}
	return &Type{Kind: PointerType, Text: pointee.Text + suffix + "*", AddressSpace: addressSpace, Element: pointee}
}

// containsTypedPointer reports whether text spells a pointer type as LLVM 14 does.
func containsTypedPointer(text string) bool {
	if !strings.Contains(text, "*") {
		return false
	}
	l := lexer{text: text}
	for token := l.readToken(); token.Kind != EndToken; token = l.readToken() {
		if token.Text == "*" || token.Text == "ptr" && token.Kind == WordToken {
			return token.Text == "*"
		}
	}
	return false
}
