package expr

import (
	"cmp"
	"math"
)

func (m *machine) signed(v Value) int64 {
	unused := 64 - min(64, m.width(v.Type))
	return int64(v.Bits<<unused) >> unused
}

// Extended is the value in 64 bits, with its sign if its type has one.
func (v Value) Extended() uint64 {
	if unused := 64 - min(64, v.Type.Bits); v.Type.Encoding == Signed {
		return uint64(int64(v.Bits<<unused) >> unused)
	}
	return v.Bits
}

// Float is the value of one whose type is a float or a double.
func (v Value) Float() float64 {
	if v.Type.Bits == 32 {
		return float64(math.Float32frombits(uint32(v.Bits)))
	}
	return math.Float64frombits(v.Bits)
}

func (m *machine) pushFloat(f float64, t Type) {
	if m.broken = m.broken || t.Bits < 32; t.Bits == 32 {
		m.push(uint64(math.Float32bits(float32(f))), t)
	} else {
		m.push(math.Float64bits(f), t)
	}
}

func (m *machine) convert(v Value, to Type) {
	switch from := v.Type.Encoding; {
	case from == Float && to.Encoding == Float:
		m.pushFloat(v.Float(), to)
	case from == Float:
		m.push(uint64(int64(v.Float())), to)
	case to.Encoding == Float && from == Unsigned:
		m.pushFloat(float64(v.Bits), to)
	case to.Encoding == Float:
		m.pushFloat(float64(m.signed(v)), to)
	default:
		m.push(v.Extended(), to)
	}
}

func (m *machine) unary(code Code, v Value) {
	switch {
	case code == Not:
		m.push(^v.Bits, v.Type)
	case v.Type.Encoding == Float && code == Neg:
		m.pushFloat(-v.Float(), v.Type)
	case v.Type.Encoding == Float:
		m.pushFloat(math.Abs(v.Float()), v.Type)
	case code == Neg || v.Type.Encoding != Unsigned && m.signed(v) < 0:
		m.push(-v.Bits, v.Type)
	default:
		m.push(v.Bits, v.Type)
	}
}

// binary takes the generic type for signed, except in a remainder, as gdb does. A debugger
// refuses operands of two types, and so shows nothing.
func (m *machine) binary(code Code, a, b Value) {
	t, x, y := a.Type, m.signed(a), m.signed(b)
	switch {
	case t != b.Type || (code == Div || code == Mod) && b.Bits == 0:
		m.broken = true
	case code >= Eq && code <= Ne:
		m.compare(code, a, b)
	case t.Encoding == Float:
		m.floatArithmetic(code, a.Float(), b.Float(), t)
	case code == Div && t.Encoding != Unsigned:
		m.push(uint64(x/y), t)
	case code == Mod && t.Encoding == Signed:
		m.push(uint64(x%y), t)
	case code == Shra:
		m.push(uint64(x>>b.Bits), t)
	default:
		m.unsignedArithmetic(code, a.Bits, b.Bits, t)
	}
}

func (m *machine) unsignedArithmetic(code Code, a, b uint64, t Type) {
	switch code {
	case And:
		a &= b
	case Or:
		a |= b
	case Xor:
		a ^= b
	case Plus:
		a += b
	case Minus:
		a -= b
	case Mul:
		a *= b
	case Div:
		a /= b
	case Mod:
		a %= b
	case Shl:
		a <<= b
	case Shr:
		a >>= b
	default:
		m.broken = true
	}
	m.push(a, t)
}

func (m *machine) floatArithmetic(code Code, a, b float64, t Type) {
	switch code {
	case Plus:
		a += b
	case Minus:
		a -= b
	case Mul:
		a *= b
	case Div:
		a /= b
	default:
		m.broken = true
	}
	m.pushFloat(a, t)
}

func (m *machine) compare(code Code, a, b Value) {
	order := cmp.Compare(m.signed(a), m.signed(b))
	switch a.Type.Encoding {
	case Unsigned:
		order = cmp.Compare(a.Bits, b.Bits)
	case Float:
		order, m.broken = cmp.Compare(a.Float(), b.Float()), m.broken || math.IsNaN(a.Float()) || math.IsNaN(b.Float())
	}
	if holds := [...]bool{order == 0, order >= 0, order > 0, order <= 0, order < 0, order != 0}; holds[code-Eq] {
		m.push(1, Type{})
	} else {
		m.push(0, Type{})
	}
}
