package interp

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// floatFormat is a binary floating-point format. Arithmetic is done in float64, so a wider format
// has known results only where they are exact.
type floatFormat struct {
	bits, exponentBits, fractionBits int
	// hasIntegerBit is true if the leading bit of the significand is stored.
	hasIntegerBit bool
}

// floatFormats lacks ppc_fp128, whose values have several encodings.
var floatFormats = map[string]*floatFormat{
	"half":     {bits: 16, exponentBits: 5, fractionBits: 10},
	"bfloat":   {bits: 16, exponentBits: 8, fractionBits: 7},
	"float":    {bits: 32, exponentBits: 8, fractionBits: 23},
	"double":   {bits: 64, exponentBits: 11, fractionBits: 52},
	"x86_fp80": {bits: 80, exponentBits: 15, fractionBits: 63, hasIntegerBit: true},
	"fp128":    {bits: 128, exponentBits: 15, fractionBits: 112},
}

// floatClass is a set of the classes that llvm.is.fpclass tests, with the same bits.
type floatClass uint16

const (
	signalingNaN floatClass = 1 << iota
	quietNaN
	negativeInfinity
	negativeNormal
	negativeSubnormal
	negativeZero
	positiveZero
	positiveSubnormal
	positiveNormal
	positiveInfinity

	anyNaN          = signalingNaN | quietNaN
	anyInfinity     = negativeInfinity | positiveInfinity
	anyZero         = negativeZero | positiveZero
	anySubnormal    = negativeSubnormal | positiveSubnormal
	allFloatClasses = 2*positiveInfinity - 1
)

var floatClassesByName = map[string]floatClass{
	"nan": anyNaN, "snan": signalingNaN, "qnan": quietNaN,
	"inf": anyInfinity, "ninf": negativeInfinity, "pinf": positiveInfinity,
	"norm": negativeNormal | positiveNormal, "nnorm": negativeNormal, "pnorm": positiveNormal,
	"sub": anySubnormal, "nsub": negativeSubnormal, "psub": positiveSubnormal,
	"zero": anyZero, "nzero": negativeZero, "pzero": positiveZero,
}

func (f *floatFormat) bias() int        { return 1<<(f.exponentBits-1) - 1 }
func (f *floatFormat) maxExponent() int { return 1<<f.exponentBits - 1 }

func (f *floatFormat) split(n *big.Int) (isNegative bool, exponent int, fraction *big.Int) {
	return n.Bit(f.bits-1) == 1, int(extractBits(n, f.bits-1-f.exponentBits, f.exponentBits).Int64()), truncate(n, f.fractionBits)
}

func (f *floatFormat) join(isNegative bool, exponent int, fraction *big.Int) value {
	n := new(big.Int).Lsh(newNumber(uint64(exponent)), uint(f.bits-1-f.exponentBits))
	n.Or(n, fraction)
	if f.hasIntegerBit && exponent != 0 {
		n.SetBit(n, f.fractionBits, 1)
	}
	if isNegative {
		n.SetBit(n, f.bits-1, 1)
	}
	return value{n: n}
}

func (f *floatFormat) classify(n *big.Int) floatClass {
	isNegative, exponent, fraction := f.split(n)
	positive, negative := positiveNormal, negativeNormal
	switch {
	case exponent == f.maxExponent() && fraction.Bit(f.fractionBits-1) == 1:
		return quietNaN
	case exponent == f.maxExponent() && fraction.Sign() != 0:
		return signalingNaN
	case exponent == f.maxExponent():
		positive, negative = positiveInfinity, negativeInfinity
	case exponent == 0 && fraction.Sign() == 0:
		positive, negative = positiveZero, negativeZero
	case exponent == 0:
		positive, negative = positiveSubnormal, negativeSubnormal
	}
	if isNegative {
		return negative
	}
	return positive
}

// areInterchangeable reports whether a correct pass may replace a by b. It may change the payload
// of a NaN and, with fast-math flags, the sign of a zero.
func (f *floatFormat) areInterchangeable(a, b *big.Int) bool {
	classes := f.classify(a) | f.classify(b)
	return a.Cmp(b) == 0 || classes&^anyNaN == 0 || classes&^anyZero == 0
}

// decode does not know a subnormal number, which a target may take for zero.
func (f *floatFormat) decode(n *big.Int) (x float64, isKnown bool) {
	const minNormalDouble, minNormalFloat = 0x1p-1022, 0x1p-126
	switch f.bits {
	case 64:
		x = math.Float64frombits(n.Uint64())
		return x, x == 0 || !(math.Abs(x) < minNormalDouble)
	case 32:
		x = float64(math.Float32frombits(uint32(n.Uint64())))
		return x, x == 0 || !(math.Abs(x) < minNormalFloat)
	}
	isNegative, exponent, fraction := f.split(n)
	switch class := f.classify(n); {
	case class&anySubnormal != 0 || f.hasIntegerBit && (n.Bit(f.fractionBits) == 1) != (exponent != 0):
		return 0, false
	case class&anyNaN != 0:
		return math.NaN(), true
	case class&anyInfinity != 0:
		x = math.Inf(1)
	case class&anyZero == 0:
		significand := new(big.Float).SetInt(new(big.Int).SetBit(fraction, f.fractionBits, 1))
		var accuracy big.Accuracy
		if x, accuracy = significand.SetMantExp(significand, exponent-f.bias()-f.fractionBits).Float64(); accuracy != big.Exact {
			return 0, false
		}
	}
	if isNegative {
		x = -x
	}
	return x, true
}

// encode rounds x to the nearest number of the format. The result is unknown for a NaN, whose bits
// a pass may change, and where it would be subnormal.
func (f *floatFormat) encode(x float64) value {
	switch {
	case math.IsNaN(x):
		return value{}
	case math.IsInf(x, 0):
		return f.join(x < 0, f.maxExponent(), zero)
	case x == 0:
		return f.join(math.Signbit(x), 0, zero)
	}
	mantissa, exponent := math.Frexp(math.Abs(x))
	precision := min(f.fractionBits, 52)
	significand := uint64(math.RoundToEven(math.Ldexp(mantissa, precision+1)))
	exponent += f.bias() - 1
	if significand>>(precision+1) != 0 {
		significand, exponent = significand>>1, exponent+1
	}
	switch {
	case exponent <= 0:
		return value{}
	case exponent >= f.maxExponent():
		return f.join(x < 0, f.maxExponent(), zero)
	}
	fraction := newNumber(significand - 1<<precision)
	if f.bits <= 64 {
		n := uint64(exponent)<<precision | fraction.Uint64()
		return value{n: newNumber(n | math.Float64bits(x)>>63<<(f.bits-1))}
	}
	return f.join(x < 0, exponent, new(big.Int).Lsh(fraction, uint(f.fractionBits-precision)))
}

// decodeLiteral returns the value of a floating-point constant of any LLVM version.
func (f *floatFormat) decodeLiteral(literal string) value {
	parseBits := func(digits string) value {
		if n, isValid := new(big.Int).SetString(digits, 16); isValid && fitsUnsigned(n, f.bits) {
			return value{n: n}
		}
		return value{}
	}
	isNegative, unsigned := strings.HasPrefix(literal, "-"), strings.TrimLeft(literal, "+-")
	switch {
	case strings.HasPrefix(literal, "f0x"), strings.HasPrefix(literal, "0xH"), strings.HasPrefix(literal, "0xR"), strings.HasPrefix(literal, "0xK"):
		return parseBits(literal[3:])
	case strings.HasPrefix(literal, "0xL") && len(literal) == len("0xL")+32:
		// The low half comes first.
		return parseBits(literal[19:] + literal[3:19])
	case strings.Contains(unsigned, "nan"):
		// The payload is not kept, as no comparison depends on it.
		if strings.HasPrefix(unsigned, "snan") {
			return value{}
		}
		if unsigned == "qnan" {
			return f.join(isNegative, f.maxExponent(), powerOfTwo(f.fractionBits-1))
		}
		return value{}
	case strings.HasPrefix(literal, "0x") && !strings.ContainsAny(literal, "pP"):
		return f.decodeDoubleBits(literal[2:])
	}
	return f.decodeDecimal(literal)
}

// decodeDoubleBits reads a constant that is written as the bits of the double that it equals.
func (f *floatFormat) decodeDoubleBits(digits string) value {
	bits, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return value{}
	}
	x := math.Float64frombits(bits)
	switch {
	case f.bits == 64:
		return value{n: newNumber(bits)}
	case math.IsNaN(x) && f.bits < 64:
		return f.join(math.Signbit(x), f.maxExponent(), extractBits(newNumber(bits), 52-f.fractionBits, f.fractionBits))
	case f.bits == 32:
		return value{n: newNumber(uint64(math.Float32bits(float32(x))))}
	}
	return f.encode(x)
}

// decodeDecimal rounds a literal once, to the precision of the format.
func (f *floatFormat) decodeDecimal(literal string) value {
	// ParseFloat rejects the huge exponents on which big.ParseFloat would take long.
	approximation, err := strconv.ParseFloat(literal, 64)
	if err != nil || approximation == 0 && strings.ContainsAny(strings.Split(strings.ToLower(literal), "e")[0], "123456789") {
		return value{}
	}
	if f.bits == 64 || approximation == 0 || math.IsInf(approximation, 0) {
		return f.encode(approximation)
	}
	rounded, _, err := big.ParseFloat(literal, 0, uint(f.fractionBits+1), big.ToNearestEven)
	if err != nil {
		return value{}
	}
	if x, accuracy := rounded.Float64(); accuracy == big.Exact {
		return f.encode(x)
	}
	return value{}
}
