package dwarf

import (
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// Decode readies an expression to be evaluated. An operation that it does not know, and all
// that follows, becomes expr.Unknown.
func (u *Unit) Decode(expression []byte) []expr.Op {
	var ops []expr.Op
	var starts []int
	r := reader{data: expression, order: u.data.order}
	for !r.done() {
		starts = append(starts, r.pos)
		if ops = append(ops, u.decodeOperation(&r)); ops[len(ops)-1].Code == expr.Unknown {
			break
		}
	}
	starts = append(starts, len(expression))
	for i, op := range ops {
		if op.Code == expr.Bra || op.Code == expr.Skip {
			target := slices.Index(starts, int(op.Number))
			if ops[i].Number = uint64(target); target < 0 {
				ops[i].Code = expr.Unknown
			}
		}
	}
	return ops
}

// standardOf maps GNU's operations to those that DWARF 5 made of them.
var standardOf = map[byte]byte{0xf3: 0xa3, 0xf4: 0xa4, 0xf5: 0xa5, 0xf6: 0xa6, 0xf7: 0xa8, 0xf9: 0xa9, 0xfb: 0xa1}

func (u *Unit) decodeOperation(r *reader) expr.Op {
	code := r.byte()
	if standard, found := standardOf[code]; found {
		code = standard
	}
	op := expr.Op{Code: expr.Code(code)}
	switch size := uint8(operandsOf[code]); {
	case code >= 0x08 && code <= 0x0f: // DW_OP_const1u to DW_OP_const8s
		if op = (expr.Op{Code: expr.Constant, Number: r.uint(size)}); code%2 == 1 {
			op.Number = expr.Value{Bits: op.Number, Type: expr.Type{Bits: 8 * size, Encoding: expr.Signed}}.Extended()
		}
	case code >= 0x30 && code < _DW_OP_reg0: // DW_OP_lit0 and on
		op = expr.Op{Code: expr.Constant, Number: uint64(code - 0x30)}
	case code >= _DW_OP_reg0 && code < 0x70:
		op = expr.Op{Code: expr.InRegister, Number: uint64(code - _DW_OP_reg0)}
	case code >= 0x70 && code < 0x90: // DW_OP_breg0 and on
		op = expr.Op{Code: expr.FromRegister, Number: uint64(code - 0x70), Offset: uint64(r.sleb())}
	case code >= 0x12 && code <= 0x2e && size == 0 && code != 0x18, op.Code == expr.Nop, op.Code == expr.CallFrame, op.Code == expr.StackValue:
	default:
		op = u.decodeOperands(op, r)
	}
	return op
}

func (u *Unit) decodeOperands(op expr.Op, r *reader) expr.Op {
	const consts, piece, derefSize, constType, regvalType, derefType = 0x11, 0x93, 0x94, 0xa4, 0xa5, 0xa6
	switch op.Code {
	case expr.Address:
		op.Offset = r.uint(u.addressSize)
	case _DW_OP_addrx:
		address, err := u.indexedAddress(r.uleb())
		if err != nil {
			return expr.Op{}
		}
		op = expr.Op{Code: expr.Address, Offset: address}
	case expr.Deref:
		op.Number = 8 * uint64(u.addressSize)
	case derefSize:
		op = expr.Op{Code: expr.Deref, Number: 8 * uint64(r.byte())}
	case derefType:
		op = expr.Op{Code: expr.Deref, Number: 8 * uint64(r.byte()), Type: u.baseType(r.uleb())}
	case expr.Constant, expr.PlusConstant, expr.InRegister:
		op.Number = r.uleb()
	case consts:
		op = expr.Op{Code: expr.Constant, Number: uint64(r.sleb())}
	case constType:
		op = expr.Op{Code: expr.Constant, Type: u.baseType(r.uleb())}
		bytes := r.bytes(uint64(r.byte()))
		op.Number = r.order.Uint(bytes[:min(8, len(bytes))])
	case expr.Pick:
		op.Number = uint64(r.byte())
	case expr.Bra, expr.Skip:
		distance := int16(r.uint(2))
		op.Number = uint64(r.pos + int(distance))
	case expr.FrameBase:
		op.Offset = uint64(r.sleb())
	case expr.FromRegister:
		op.Number, op.Offset = r.uleb(), uint64(r.sleb())
	case regvalType:
		op = expr.Op{Code: expr.FromRegister, Number: r.uleb(), Type: u.baseType(r.uleb())}
	case piece:
		op = expr.Op{Code: expr.Piece, Number: 8 * r.uleb()}
	case expr.Piece:
		op.Number, op.Offset = r.uleb(), r.uleb()
	case expr.ImplicitValue:
		op.Bytes = slices.Clone(r.bytes(r.uleb()))
	case expr.EntryValue:
		// Only a register's entry value can be had, so nothing longer is decoded.
		if inner := r.bytes(r.uleb()); len(inner) <= 8 {
			op.Inner = u.Decode(inner)
		}
	case expr.Convert, expr.Reinterpret:
		op.Type = u.baseType(r.uleb())
	default:
		return expr.Op{}
	}
	return op
}

// baseType is too wide to evaluate if its entry cannot be read.
func (u *Unit) baseType(offset uint64) expr.Type {
	var e Entry
	if offset == 0 {
		return expr.Type{}
	}
	if offset < uint64(len(u.bytes)) {
		if _, err := (Ref{u, uint32(offset)}).Read(&e); err == nil {
			return expr.Type{Bits: uint8(min(255, max(8*e.constant(AttrByteSize), e.constant(AttrBitSize)))), Encoding: e.encoding()}
		}
	}
	return expr.Type{Bits: 255, Encoding: expr.Unsigned}
}

func (e *Entry) encoding() expr.Encoding {
	const _DW_ATE_float, _DW_ATE_signed, _DW_ATE_signed_char = 4, 5, 6
	switch e.constant(attrEncoding) {
	case _DW_ATE_float:
		return expr.Float
	case _DW_ATE_signed, _DW_ATE_signed_char:
		return expr.Signed
	}
	return expr.Unsigned
}

// Decoded is an attribute that is one expression, such as DW_AT_frame_base; nil if it is not.
func (e *Entry) Decoded(attr Attr) []expr.Op {
	if !e.Has(attr) || e.classes[attr] != classBlock {
		return nil
	}
	return e.Unit.Decode(block(e.Unit.bytes, e.values[attr]))
}
