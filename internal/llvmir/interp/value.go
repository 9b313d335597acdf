package interp

import (
	"math/big"
	"math/bits"
)

// value is a scalar, a vector or an aggregate. The zero value is unknown: poison, undef, or
// something that is not modeled. Nothing is claimed about an unknown value.
type value struct {
	// n has a scalar's bits, as an unsigned number. It is never modified.
	n     *big.Int
	lanes []value
	// object is the one that an address was derived from.
	object *object
	// origin is the latest input on which the value depends. It only guides the search for inputs.
	origin *input
}

var zero, one = big.NewInt(0), big.NewInt(1)

func newBoolean(b bool) value {
	if b {
		return value{n: one}
	}
	return value{n: zero}
}

var smallNumbers = func() (table [256]*big.Int) {
	for i := range table {
		table[i] = big.NewInt(int64(i))
	}
	return table
}()

// newNumber returns a number that must not be modified. It allocates at most once.
func newNumber(n uint64) *big.Int {
	if n < uint64(len(smallNumbers)) {
		return smallNumbers[n]
	}
	if bits.UintSize < 64 {
		return new(big.Int).SetUint64(n)
	}
	number := &struct {
		big.Int
		words [1]big.Word
	}{words: [1]big.Word{big.Word(n)}}
	return number.SetBits(number.words[:])
}

func selectLatest(a, b *input) *input {
	if a == nil || b != nil && b.index > a.index {
		return b
	}
	return a
}

// inheritOrigin makes a scalar result depend on the inputs of args.
func inheritOrigin(result value, args []value) value {
	if result.n != nil && result.origin == nil {
		for i := range args {
			result.origin = selectLatest(result.origin, args[i].origin)
		}
	}
	return result
}

func (v value) isFullyKnown() bool {
	for _, lane := range v.lanes {
		if !lane.isFullyKnown() {
			return false
		}
	}
	return v.n != nil || v.lanes != nil
}

func (v value) lane(index int) value {
	if index < 0 || index >= len(v.lanes) {
		return value{}
	}
	return v.lanes[index]
}

// buildAggregate builds a vector or an aggregate from its members.
func buildAggregate(t *irType, member func(int) value) value {
	if t.count > maxLaneCount {
		return value{}
	}
	lanes := make([]value, t.count)
	for i := range lanes {
		lanes[i] = member(i)
	}
	return value{lanes: lanes}
}

func newZero(t *irType) value {
	switch {
	case t.size > 8*maxLaneCount || t.kind == otherType:
		return value{}
	case t.kind >= vectorType:
		return buildAggregate(t, func(i int) value {
			member, _ := t.member(int64(i))
			return newZero(member)
		})
	}
	return value{n: zero}
}

var powers = func() (table [129]*big.Int) {
	for i := range table {
		table[i] = new(big.Int).Lsh(one, uint(i))
	}
	return table
}()

func powerOfTwo(exponent int) *big.Int {
	if exponent < len(powers) {
		return powers[exponent]
	}
	return new(big.Int).Lsh(one, uint(exponent))
}

func fitsUnsigned(n *big.Int, bits int) bool { return n.Sign() >= 0 && n.BitLen() <= bits }

func fitsSigned(n *big.Int, bits int) bool {
	return n.BitLen() < bits || n.Sign() < 0 && n.CmpAbs(powerOfTwo(bits-1)) == 0
}

// truncate keeps a number's low bits.
func truncate(n *big.Int, bits int) *big.Int {
	if fitsUnsigned(n, bits) {
		return n
	}
	if bits <= 64 && n.IsInt64() {
		return newNumber(uint64(n.Int64()) & (1<<bits - 1))
	}
	mask := new(big.Int).Sub(powerOfTwo(bits), one)
	return mask.And(n, mask)
}

func toSigned(n *big.Int, bits int) *big.Int {
	if bits == 0 || n.Bit(bits-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, powerOfTwo(bits))
}

func extractBits(n *big.Int, offset, bits int) *big.Int {
	if offset == 0 {
		return truncate(n, bits)
	}
	return truncate(new(big.Int).Rsh(n, uint(offset)), bits)
}

// flatten gives a vector's bits as one scalar, with the first lane lowest.
func flatten(v value, t *irType) value {
	if t.kind != vectorType {
		v.lanes = nil
		return v
	}
	n := new(big.Int)
	for i := t.count - 1; i >= 0; i-- {
		if lane := v.lane(i); lane.n == nil || lane.object != nil {
			return value{}
		}
		n.Or(n.Lsh(n, uint(t.element.bits)), v.lanes[i].n)
	}
	return value{n: n}
}

func unflatten(v value, t *irType) value {
	if t.kind != vectorType || v.n == nil {
		return v
	}
	return buildAggregate(t, func(i int) value {
		return value{n: extractBits(v.n, i*t.element.bits, t.element.bits), object: v.object}
	})
}

// isCompatible reports whether two values could be the same one.
func isCompatible(a, b value) bool {
	for i := range a.lanes {
		if !isCompatible(a.lanes[i], b.lane(i)) {
			return false
		}
	}
	return !canCompare(a, b) || a.n.Cmp(b.n) == 0
}

// canCompare is false if either is unknown, or is an address that a pass may change.
func canCompare(a, b value) bool {
	isMovable := func(v value) bool { return v.object != nil && v.object.kind != inputObject }
	return a.n != nil && b.n != nil && (a.object == b.object || !isMovable(a) && !isMovable(b))
}
