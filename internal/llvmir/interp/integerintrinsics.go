package interp

import (
	"math/big"
	"slices"
	"strings"
)

// computeWithOverflow computes an operation such as sadd or umul, and says whether the result fits.
func computeWithOverflow(family string, a, b *big.Int, bits int) (n *big.Int, fits bool) {
	if family[0] == 's' {
		n = computeExact(family[1:], toSigned(a, bits), toSigned(b, bits))
		return n, fitsSigned(n, bits)
	}
	n = computeExact(family[1:], a, b)
	return n, fitsUnsigned(n, bits)
}

func computeSaturated(family string, a, b *big.Int, bits int) *big.Int {
	n, fits := computeWithOverflow(family, a, b, bits)
	if family[0] == 's' {
		bits--
	}
	switch {
	case fits:
		return n
	case n.Sign() > 0:
		return new(big.Int).Sub(powerOfTwo(bits), one)
	case family[0] == 's':
		return powerOfTwo(bits)
	}
	return zero
}

// selectExtreme computes smax, smin, umax or umin.
func selectExtreme(family string, a, b *big.Int, bits int) *big.Int {
	if evaluatePredicate(family[:1]+"gt", a, b, bits) == (family[1:] == "max") {
		return a
	}
	return b
}

// integerIntrinsicArity has the intrinsics that computeIntegerIntrinsic models.
var integerIntrinsicArity = map[string]int{
	"sadd.sat": 2, "uadd.sat": 2, "ssub.sat": 2, "usub.sat": 2, "smax": 2, "umax": 2, "smin": 2, "umin": 2, "scmp": 2, "ucmp": 2,
	"abs": 2, "ctlz": 2, "cttz": 2, "ctpop": 1, "bswap": 1, "bitreverse": 1, "fshl": 3, "fshr": 3,
}

// computeIntegerIntrinsic leaves the truncation of its result to the caller.
func (r *run) computeIntegerIntrinsic(family string, args []value, bits int) value {
	a, b := args[0].n, args[len(args)-1].n
	n := new(big.Int)
	switch family {
	case "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat":
		n = computeSaturated(strings.TrimSuffix(family, ".sat"), a, b, bits)
	case "smax", "umax", "smin", "umin":
		n = selectExtreme(family, a, b, bits)
	case "scmp":
		n.SetInt64(int64(toSigned(a, bits).Cmp(toSigned(b, bits))))
	case "ucmp":
		n.SetInt64(int64(a.Cmp(b)))
	case "abs":
		n.Abs(toSigned(a, bits))
		if b.Sign() != 0 && !fitsSigned(n, bits) {
			return r.makePoison(value{n: n})
		}
	case "ctlz", "cttz":
		if a.Sign() == 0 && b.Sign() != 0 {
			return r.makePoison(value{})
		}
		n.SetInt64(int64(bits - a.BitLen()))
		if family == "cttz" && a.Sign() != 0 {
			n.SetUint64(uint64(a.TrailingZeroBits()))
		}
	case "ctpop":
		n.SetInt64(int64(strings.Count(a.Text(2), "1")))
	case "bswap":
		bytes := truncate(a, bits).FillBytes(make([]byte, (bits+7)/8))
		slices.Reverse(bytes)
		n.SetBytes(bytes)
	case "bitreverse":
		for i := range bits {
			n.SetBit(n, i, a.Bit(bits-1-i))
		}
	case "fshl", "fshr":
		shift := uint(n.Mod(b, big.NewInt(int64(bits))).Uint64())
		if family == "fshl" {
			shift = uint(bits) - shift
		}
		n.Rsh(n.Or(n.Lsh(a, uint(bits)), args[1].n), shift)
	}
	return value{n: n}
}

var (
	reducibleOpcodes    = newSet("add mul and or xor")
	reducibleIntrinsics = newSet("smax smin umax umin")
)

func reduceVector(operator string, vector value, t *irType) value {
	var result *big.Int
	for i := range t.count {
		switch lane := vector.lane(i); {
		case lane.n == nil || lane.object != nil:
			return value{}
		case i == 0:
			result = lane.n
		case reducibleOpcodes[operator]:
			result = truncate(computeExact(operator, result, lane.n), t.element.bits)
		default:
			result = selectExtreme(operator, result, lane.n, t.element.bits)
		}
	}
	return value{n: result}
}
