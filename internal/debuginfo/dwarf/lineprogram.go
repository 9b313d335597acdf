package dwarf

import "slices"

// Row is a row of the line number matrix (6.2.2).
type Row struct {
	Address uint64
	Line    uint32
	File    uint32
	Column  uint16
	Flags   RowFlags
}

// RowFlags are a row's boolean registers.
type RowFlags uint8

// The flags.
const (
	IsStmt RowFlags = 1 << iota
	PrologueEnd
	EpilogueBegin
	EndSequence
)

// Opcodes (7.22).
const (
	_DW_LNS_extended           = 0
	_DW_LNS_copy               = 1
	_DW_LNS_advance_pc         = 2
	_DW_LNS_advance_line       = 3
	_DW_LNS_set_file           = 4
	_DW_LNS_set_column         = 5
	_DW_LNS_negate_stmt        = 6
	_DW_LNS_const_add_pc       = 8
	_DW_LNS_fixed_advance_pc   = 9
	_DW_LNS_set_prologue_end   = 10
	_DW_LNS_set_epilogue_begin = 11

	_DW_LNE_end_sequence = 1
	_DW_LNE_set_address  = 2
)

// rowBatch is how many rows are decoded at a time.
const rowBatch = 256

// Rows runs the program, and calls visit with each sequence that covers any
// addresses, in one or more batches. Start is the sequence's first address. The
// last row of a batch only marks where it ends: it either ends the sequence or
// comes again as the first of the next. The rows are valid during the call.
func (t *LineTable) Rows(buffer *[]Row, visit func(start uint64, rows []Row)) error {
	if !t.unit.data.spend(len(t.program.data)) {
		return t.errorf(overBudget)
	}
	m := lineMachine{LineTable: t, reader: t.program, rows: slices.Grow((*buffer)[:0], rowBatch)}
	defer func() { *buffer = m.rows }()
	for op, operations, lines := int(t.opcodeBase), 0, 0; op < len(m.advances); op++ {
		m.advances[op].address, m.advances[op].line = uint16(operations*int(t.instructionLength)), int16(int(t.lineBase)+lines)
		if lines++; lines == int(t.lineRange) {
			operations, lines = operations+1, 0
		}
	}
	m.reset()
	var start uint64
	for begun := false; !m.done(); {
		ended := m.run()
		if len(m.rows) == 0 {
			break
		}
		if !begun {
			start = m.rows[0].Address
		}
		last := m.rows[len(m.rows)-1]
		if covers := begun || start < last.Address; covers && !m.discarded {
			visit(start, m.rows)
			m.rows, begun = append(m.rows[:0], last), true
		} else {
			m.rows = slices.Grow(m.rows, rowBatch)
		}
		if ended {
			m.reset()
			begun = false
		}
	}
	if m.short || len(m.rows) > 0 {
		return t.errorf("the line program ends in the middle of a sequence")
	}
	return nil
}

// lineMachine is the state machine (6.2.2).
type lineMachine struct {
	*LineTable
	reader
	row       Row
	rows      []Row
	discarded bool
	// advances is what each special opcode adds, which saves a division a row.
	advances [256]struct {
		address uint16
		line    int16
	}
}

func (m *lineMachine) reset() {
	m.row, m.rows, m.discarded = Row{Line: 1, File: 1}, m.rows[:0], false
	if m.defaultIsStmt {
		m.row.Flags = IsStmt
	}
}

// run adds rows until there is no more room or the sequence ends. It keeps the
// registers in locals for the opcodes that make up nearly all of a program.
func (m *lineMachine) run() (ended bool) {
	data, pos, rows, count, opcodeBase := m.data, m.pos, m.rows[:cap(m.rows)], len(m.rows), m.opcodeBase
	address, line, column, flags := m.row.Address, m.row.Line, m.row.Column, m.row.Flags
	for uint(pos) < uint(len(data)) && uint(count) < uint(len(rows)) {
		op := data[pos]
		pos++
		switch {
		case op >= opcodeBase:
			address += uint64(m.advances[op].address)
			line += uint32(m.advances[op].line)
		case op == _DW_LNS_set_column && pos < len(data) && data[pos] < 0x80:
			column = uint16(data[pos])
			pos++
			continue
		case op == _DW_LNS_negate_stmt:
			flags ^= IsStmt
			continue
		case op != _DW_LNS_copy:
			m.pos, m.row.Address, m.row.Line, m.row.Column, m.row.Flags = pos, address, line, column, flags
			m.execute(op)
			pos, address, line, column, flags = m.pos, m.row.Address, m.row.Line, m.row.Column, m.row.Flags
			if ended = flags&EndSequence != 0; !ended {
				continue
			}
		}
		row := &rows[count]
		row.Address, row.Line, row.File, row.Column, row.Flags = address, line, m.row.File, column, flags
		flags &= IsStmt
		if count++; ended {
			break
		}
	}
	m.pos, m.rows, m.row.Address, m.row.Line, m.row.Column, m.row.Flags = pos, rows[:count], address, line, column, flags
	return ended
}

func (m *lineMachine) execute(op byte) {
	switch row := &m.row; op {
	case _DW_LNS_set_column:
		row.Column = uint16(m.uleb())
	case _DW_LNS_advance_pc:
		row.Address += m.uleb() * uint64(m.instructionLength)
	case _DW_LNS_advance_line:
		row.Line += uint32(m.sleb())
	case _DW_LNS_set_file:
		row.File = uint32(m.uleb())
	case _DW_LNS_const_add_pc:
		row.Address += uint64(m.advances[255].address)
	case _DW_LNS_fixed_advance_pc:
		row.Address += m.uint(2)
	case _DW_LNS_set_prologue_end:
		row.Flags |= PrologueEnd
	case _DW_LNS_set_epilogue_begin:
		row.Flags |= EpilogueBegin
	case _DW_LNS_extended:
		switch body := m.bytes(m.uleb()); {
		case len(body) == 0:
		case body[0] == _DW_LNE_set_address && len(body) <= 9:
			row.Address = m.order.Uint(body[1:])
			m.discarded = row.Address == m.unit.tombstone()
		case body[0] == _DW_LNE_end_sequence:
			row.Flags |= EndSequence
		}
	default:
		for range m.operandCounts[op-1] {
			m.uleb()
		}
	}
}
