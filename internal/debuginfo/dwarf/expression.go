package dwarf

import "iter"

// Value is what a location expression (2.5, 2.6) offers a debugger.
type Value struct {
	// Present is false if the expression, or every piece of it, is empty.
	Present bool
	// EntryValue means that it needs a value from the function's entry, which
	// only the caller's debug info can supply.
	EntryValue bool
	// Static means that it is in memory at a fixed or thread-local address.
	Static bool
	// Refers means that it holds an address, an index or an entry's offset,
	// any of which may change while its meaning does not.
	Refers bool
	// Pieces is the size in bits of all the pieces, and Bits of those that are
	// not empty. Both are 0 for a value in one piece.
	Pieces, Bits uint64
}

// Operations (7.7.1) that mean something here.
const (
	_DW_OP_addr                 = 0x03
	_DW_OP_reg0                 = 0x50
	_DW_OP_fbreg                = 0x91
	_DW_OP_piece                = 0x93
	_DW_OP_call2                = 0x98
	_DW_OP_implicit_value       = 0x9e
	_DW_OP_form_tls_address     = 0x9b
	_DW_OP_bit_piece            = 0x9d
	_DW_OP_stack_value          = 0x9f
	_DW_OP_addrx                = 0xa1
	_DW_OP_entry_value          = 0xa3
	_DW_OP_GNU_push_tls_address = 0xe0
	_DW_OP_GNU_entry_value      = 0xf3
	_DW_OP_GNU_addr_index       = 0xfb
)

// operands says what follows an operation. Up to 8 it is a size in bytes.
type operands uint8

const (
	oneLEB operands = iota + 9
	twoLEBs
	anAddress
	anOffset
	offsetAndLEB
	aBlock
	byteAndLEB
	typedConstant
	wasmLocation
	unknownOperands
)

var operandsOf = func() (table [256]operands) {
	for op := range table {
		if op < _DW_OP_addr || op > 0xa9 {
			table[op] = unknownOperands
		}
	}
	for kind, ops := range [...]string{
		0:             "\xe0\xf0",
		1:             "\x08\x09\x15\x94\x95",
		2:             "\x0a\x0b\x28\x2f\x98",
		4:             "\x0c\x0d\x99\xfa",
		8:             "\x0e\x0f",
		oneLEB:        "\x10\x11\x23\x90\x91\x93\xa1\xa2\xa8\xa9\xf7\xf9\xfb\xfc",
		twoLEBs:       "\x92\x9d\xa5\xf5",
		anAddress:     "\x03",
		anOffset:      "\x9a\xfd",
		offsetAndLEB:  "\xa0\xf2",
		aBlock:        "\x9e\xa3\xf3",
		byteAndLEB:    "\xa6\xa7\xf6",
		typedConstant: "\xa4\xf4",
		wasmLocation:  "\xed",
	} {
		for index := range len(ops) {
			table[ops[index]] = operands(kind)
		}
	}
	for breg := 0x70; breg <= 0x8f; breg++ {
		table[breg] = oneLEB
	}
	return table
}()

// Operations yields the codes of an expression's operations, up to and
// including the first that it does not know.
func (u *Unit) Operations(expression []byte) iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for r := (reader{data: expression}); !r.done(); {
			op := r.byte()
			if !yield(op) || operandsOf[op] == unknownOperands {
				return
			}
			u.skipOperands(&r, operandsOf[op])
		}
	}
}

// IsEntryValue reports whether an operation is DW_OP_entry_value or GNU's.
func IsEntryValue(op byte) bool { return op == _DW_OP_entry_value || op == _DW_OP_GNU_entry_value }

// Evaluate fills in the values of locations as AppendLocations left them. What
// follows an operation that it does not know is taken to be present.
func (u *Unit) Evaluate(locations []Location) {
	for index := range locations {
		// Most are a register, or an offset from one.
		l := &locations[index]
		if n := len(l.Expression); n > 0 && n <= 2 && l.Expression[0]-_DW_OP_reg0 <= _DW_OP_fbreg-_DW_OP_reg0 {
			l.Value.Present = true
		} else {
			u.evaluate(l.Expression, &l.Value)
		}
	}
}

// Value evaluates the entry's location, if that is a single expression.
func (e *Entry) Value() (v Value) {
	if expression, ok := e.Expression(); ok {
		e.Unit.evaluate(expression, &v)
	}
	return v
}

func (u *Unit) evaluate(expression []byte, v *Value) {
	r := reader{data: expression}
	pieceHasValue, computed := false, false
	for !r.done() {
		op := r.byte()
		switch op {
		case _DW_OP_piece, _DW_OP_bit_piece:
			size := r.uleb()
			if op == _DW_OP_piece {
				size *= 8
			} else {
				r.uleb()
			}
			if v.Pieces += size; pieceHasValue {
				v.Bits += size
			}
			pieceHasValue = false
			continue
		case _DW_OP_entry_value, _DW_OP_GNU_entry_value:
			v.EntryValue = true
		case _DW_OP_addr, _DW_OP_addrx, _DW_OP_GNU_addr_index, _DW_OP_form_tls_address, _DW_OP_GNU_push_tls_address:
			v.Static = true
		case _DW_OP_stack_value:
			computed = true
		}
		v.Present, pieceHasValue = true, true
		v.Refers = v.Refers || v.Static || op >= _DW_OP_call2 && op != _DW_OP_stack_value && op != _DW_OP_implicit_value && op != _DW_OP_entry_value
		if kind := operandsOf[op]; kind == unknownOperands {
			v.Pieces, v.Bits = 0, 0
			break
		} else if kind != 0 {
			u.skipOperands(&r, kind)
		}
	}
	v.Static = v.Static && !computed
}

func (u *Unit) skipOperands(r *reader, kind operands) {
	switch kind {
	case oneLEB:
		r.uleb()
	case twoLEBs:
		r.uleb()
		r.uleb()
	case anAddress:
		r.bytes(uint64(u.addressSize))
	case anOffset, offsetAndLEB:
		const _DW_FORM_ref_addr = 0x10
		size, _ := u.form(_DW_FORM_ref_addr)
		if r.bytes(uint64(size)); kind == offsetAndLEB {
			r.uleb()
		}
	case aBlock:
		r.bytes(r.uleb())
	case byteAndLEB:
		r.byte()
		r.uleb()
	case typedConstant:
		r.uleb()
		r.bytes(uint64(r.byte()))
	case wasmLocation:
		const fixedGlobal = 3
		if r.byte() == fixedGlobal {
			r.bytes(4)
		} else {
			r.uleb()
		}
	default:
		r.bytes(uint64(kind))
	}
}
