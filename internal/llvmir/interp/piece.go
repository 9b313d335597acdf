package interp

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// piece is a range of a variable's bits, which are unknown if the value is.
type piece struct {
	value
	offset, bits int
	// format is nil unless the bits are one or more floating-point numbers.
	format *floatFormat
}

type comparisonResult int

const (
	incomparable comparisonResult = iota
	equal
	unequal
	// probablyUnequal is an address that differs from the variable's other addresses in its object.
	// It could still be correct if a pass has merged two objects.
	probablyUnequal
)

func (p piece) overlaps(other piece) bool {
	return p.offset < other.offset+other.bits && other.offset < p.offset+p.bits
}

// intersect returns the bits of p that other covers too.
func (p piece) intersect(other piece) (n *big.Int, offset, bits int) {
	offset = max(p.offset, other.offset)
	bits = min(p.offset+p.bits, other.offset+other.bits) - offset
	return extractBits(p.n, offset-p.offset, bits), offset, bits
}

// compare compares a piece from the transformed run with one from the reference run.
func (p piece) compare(expected piece) comparisonResult {
	p.value = p.translateAddress(expected.value)
	if !p.overlaps(expected) || !canCompare(p.value, expected.value) {
		return incomparable
	}
	a, _, bits := p.intersect(expected)
	b, _, _ := expected.intersect(p)
	if a.Cmp(b) == 0 {
		return equal
	}
	if format := cmp.Or(p.format, expected.format); format != nil {
		for offset := 0; offset < bits; offset += format.bits {
			if !format.areInterchangeable(extractBits(a, offset, format.bits), extractBits(b, offset, format.bits)) {
				return unequal
			}
		}
		return incomparable
	}
	return unequal
}

// describe formats the bits of p that other covers too.
func (p piece) describe(other piece, v *variable) string {
	n, offset, bits := p.intersect(other)
	text := formatNumber(n, bits, v.encoding, cmp.Or(p.format, other.format))
	switch {
	case p.object != nil && offset == p.offset && bits >= 32:
		return p.describeAddress()
	case offset > 0 || bits < v.bits && bits >= 8 && min(p.bits, other.bits) > bits:
		return fmt.Sprintf("%s in bits %d to %d", text, offset, offset+bits-1)
	}
	return text
}

func (v value) describeAddress() string {
	return fmt.Sprintf("%s%+d", cmp.Or(v.object.name, "a local"), int64(v.n.Uint64()-v.object.address))
}

// describeScalar formats a known value of type t.
func (v value) describeScalar(t *irType) string {
	if v.object != nil && t.kind == pointerType {
		return v.describeAddress()
	}
	return formatNumber(v.n, t.bits, expr.Signed, t.format)
}

func formatNumber(n *big.Int, bits int, encoding expr.Encoding, format *floatFormat) string {
	if format != nil && format.bits == bits {
		if f, isKnown := format.decode(n); isKnown {
			return strconv.FormatFloat(f, 'g', -1, min(max(bits, 32), 64))
		}
	}
	switch {
	case bits > 64:
		return "0x" + n.Text(16)
	case encoding == expr.Signed && bits > 1:
		return toSigned(n, bits).String()
	}
	return n.String()
}
