package expr

// Frame is what an expression can ask of the program. Each function reports whether it knows.
type Frame interface {
	// Fetch gives the value of an Address, FrameBase, FromRegister, CallFrame, EntryValue
	// or Argument operation.
	Fetch(Op) (uint64, bool)
	Load(address uint64, bits int) (uint64, bool)
	AddressBits() int
}

// Kind says where a piece of a variable is.
type Kind int

// The kinds of place (2.6.1.1).
const (
	Nowhere Kind = iota
	Memory
	Register
	Computed
	Literal
)

// Place is where one piece of a variable is.
type Place struct {
	Kind Kind
	// Value is an address, a register's number or the value itself.
	Value Value
	Bytes []byte
	// Bits is the piece's size, or 0 for the whole variable, and Skip the number of its
	// source's bits that come before it.
	Bits, Skip int
	// LoadFailed means that Kind is Nowhere because the frame could not load from an address.
	LoadFailed bool
}

// mostSteps ends an expression that loops.
const mostSteps = 10000

// Evaluate appends the places that a location description gives. A piece that needs what
// the frame does not know, or that is malformed, is Nowhere.
func Evaluate(places []Place, ops []Op, frame Frame) []Place {
	start := 0
	for i, op := range ops {
		if op.Code == Piece {
			place := evaluatePiece(ops[:i], start, frame)
			place.Bits, place.Skip = int(op.Number), int(op.Offset)
			places, start = append(places, place), i+1
		}
	}
	if start == 0 {
		return append(places, evaluatePiece(ops, 0, frame))
	}
	return places
}

type machine struct {
	Frame
	stack      []Value
	broken     bool
	loadFailed bool
}

func evaluatePiece(ops []Op, start int, frame Frame) Place {
	m := machine{Frame: frame, stack: make([]Value, 0, 8)}
	for at, steps := start, 0; at < len(ops) && !m.broken; at, steps = at+1, steps+1 {
		switch op := &ops[at]; {
		case steps > mostSteps:
			return Place{}
		case op.Code == InRegister:
			return Place{Kind: Register, Value: Value{Bits: op.Number}}
		case op.Code == ImplicitValue:
			return Place{Kind: Literal, Bytes: op.Bytes}
		case op.Code == StackValue:
			return m.result(Computed)
		case op.Code == Skip || op.Code == Bra && m.pop().Bits != 0:
			at = int(op.Number) - 1
		case op.Code != Bra:
			m.step(op)
		}
	}
	return m.result(Memory)
}

func (m *machine) result(kind Kind) Place {
	if top := m.pop(); !m.broken {
		return Place{Kind: kind, Value: top}
	}
	return Place{LoadFailed: m.loadFailed}
}

func (m *machine) pop() Value {
	top := m.peek(0)
	m.stack = m.stack[:max(0, len(m.stack)-1)]
	return top
}

func (m *machine) peek(depth uint64) Value {
	if depth >= uint64(len(m.stack)) {
		m.broken = true
		return Value{}
	}
	return m.stack[len(m.stack)-1-int(depth)]
}

func (m *machine) push(bits uint64, t Type) {
	width := m.width(t)
	m.broken = m.broken || width > 64
	m.stack = append(m.stack, Value{bits & (1<<width - 1), t})
}

func (m *machine) width(t Type) uint {
	if t.Encoding == Generic {
		return uint(m.AddressBits())
	}
	return uint(t.Bits)
}

func (m *machine) step(op *Op) {
	switch op.Code {
	case Nop:
	case Constant:
		m.push(op.Number, op.Type)
	case Address, FrameBase, FromRegister, CallFrame, EntryValue, Argument:
		bits, known := m.Fetch(*op)
		m.push(bits+op.Offset, op.Type)
		m.broken = m.broken || !known
	case Deref:
		bits, known := m.Load(m.pop().Bits, int(op.Number))
		m.loadFailed = !m.broken && !known
		m.push(bits, op.Type)
		m.broken = m.broken || !known || op.Number > uint64(m.AddressBits())
	case Dup:
		m.stack = append(m.stack, m.peek(0))
	case Over:
		m.stack = append(m.stack, m.peek(1))
	case Pick:
		m.stack = append(m.stack, m.peek(op.Number))
	case Drop:
		m.pop()
	case Swap:
		top, second := m.pop(), m.pop()
		m.stack = append(m.stack, top, second)
	case Rot:
		top, second, third := m.pop(), m.pop(), m.pop()
		m.stack = append(m.stack, top, third, second)
	case Reinterpret:
		m.push(m.pop().Bits, op.Type)
	case Convert:
		m.convert(m.pop(), op.Type)
	case PlusConstant:
		top := m.pop()
		m.binary(Plus, top, Value{op.Number, top.Type})
	case Neg, Abs, Not:
		m.unary(op.Code, m.pop())
	default:
		right, left := m.pop(), m.pop()
		m.binary(op.Code, left, right)
	}
}
