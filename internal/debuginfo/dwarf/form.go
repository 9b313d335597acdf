package dwarf

// class says what an attribute's number means (7.5.5).
type class uint8

const (
	classOther class = iota
	classAddress
	classAddressIndex
	classConstant
	// classBlock and classString hold a position in the unit and a length.
	classBlock
	classString
	classUnitRef
	classInfoRef
	classSupplementRef
	classSectionOffset
	classListIndex
	classStrOffset
	classLineStrOffset
	classSupplementStrOffset
	classStrIndex
)

// encoding says how a value is stored. Up to 8 it is a size in bytes.
type encoding uint8

const (
	maxFixed encoding = iota + 8
	encodedULEB
	encodedSLEB
	encodedString
	encodedBlock
	encodedBlock1
	encodedBlock2
	encodedBlock4
	encodedData16
	encodedAddressOffset
	encodedImplicit
	encodedIndirect
	encodedUnknown
)

// dialect is what the sizes of forms depend on.
type dialect struct {
	version                 uint16
	addressSize, offsetSize uint8
}

const _DW_FORM_implicit_const = 0x21

// form looks up a DW_FORM code (7.5.6).
func (d dialect) form(code uint64) (encoding, class) {
	offset := encoding(d.offsetSize)
	switch code {
	case 0x01: // addr
		return encoding(d.addressSize), classAddress
	case 0x03: // block2
		return encodedBlock2, classBlock
	case 0x04: // block4
		return encodedBlock4, classBlock
	case 0x05: // data2
		return 2, classConstant
	case 0x06: // data4
		return 4, classConstant
	case 0x07: // data8
		return 8, classConstant
	case 0x08: // string
		return encodedString, classString
	case 0x09, 0x18: // block, exprloc
		return encodedBlock, classBlock
	case 0x0a: // block1
		return encodedBlock1, classBlock
	case 0x0b, 0x0c: // data1, flag
		return 1, classConstant
	case 0x0d: // sdata
		return encodedSLEB, classConstant
	case 0x0e: // strp
		return offset, classStrOffset
	case 0x0f: // udata
		return encodedULEB, classConstant
	case 0x10: // ref_addr
		if d.version == 2 {
			return encoding(d.addressSize), classInfoRef
		}
		return offset, classInfoRef
	case 0x11, 0x12, 0x13, 0x14: // ref1, ref2, ref4, ref8
		return 1 << (code - 0x11), classUnitRef
	case 0x15: // ref_udata
		return encodedULEB, classUnitRef
	case 0x16: // indirect
		return encodedIndirect, classOther
	case 0x17: // sec_offset
		return offset, classSectionOffset
	case 0x19: // flag_present
		return 0, classOther
	case 0x1a, 0x1f02: // strx, GNU_str_index
		return encodedULEB, classStrIndex
	case 0x1b, 0x1f01: // addrx, GNU_addr_index
		return encodedULEB, classAddressIndex
	case 0x1c: // ref_sup4
		return 4, classSupplementRef
	case 0x1d, 0x1f21: // strp_sup, GNU_strp_alt
		return offset, classSupplementStrOffset
	case 0x1e: // data16
		return encodedData16, classOther
	case 0x1f: // line_strp
		return offset, classLineStrOffset
	case 0x20: // ref_sig8
		return 8, classOther
	case _DW_FORM_implicit_const:
		return encodedImplicit, classConstant
	case 0x22, 0x23: // loclistx, rnglistx
		return encodedULEB, classListIndex
	case 0x24: // ref_sup8
		return 8, classSupplementRef
	case 0x25, 0x26, 0x27, 0x28: // strx1 to strx4
		return encoding(code - 0x24), classStrIndex
	case 0x29, 0x2a, 0x2b, 0x2c: // addrx1 to addrx4
		return encoding(code - 0x28), classAddressIndex
	case 0x1f20: // GNU_ref_alt
		return offset, classSupplementRef
	case 0x2001: // LLVM_addrx_offset
		return encodedAddressOffset, classAddressIndex
	}
	return encodedUnknown, classOther
}

// value reads one value of any encoding but the implicit and indirect ones.
// Where it has two parts, each takes half of the result.
func (r *reader) value(how encoding) uint64 {
	var length uint64
	switch how {
	case encodedULEB:
		return r.uleb()
	case encodedSLEB:
		return uint64(r.sleb())
	case encodedString:
		start := r.pos
		return uint64(start)<<32 | uint64(len(r.string()))
	case encodedBlock:
		length = r.uleb()
	case encodedBlock1:
		length = r.uint(1)
	case encodedBlock2:
		length = r.uint(2)
	case encodedBlock4:
		length = r.uint(4)
	case encodedData16:
		length = 16
	case encodedAddressOffset:
		index := r.uleb()
		return r.uint(4)<<32 | index
	case encodedImplicit, encodedIndirect, encodedUnknown:
		r.pos, r.short = len(r.data), true
		return 0
	default:
		return r.uint(uint8(how))
	}
	start := r.pos
	return uint64(start)<<32 | uint64(len(r.bytes(length)))
}
