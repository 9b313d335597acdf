package interp

import (
	"cmp"
	"math"
	"math/big"
	"slices"
)

var relaxingFlags = []string{"fast", "reassoc", "contract", "arcp", "afn", "nsz"}

// decodeFloats decodes the operands of a floating-point operation. They are unknown if the
// instruction's flags make one of them poison.
func (r *run) decodeFloats(in *instruction, args []value) (numbers [3]float64, isKnown bool) {
	format := in.operands[0].typ.scalar().format
	if format == nil || len(args) > len(numbers) {
		return numbers, false
	}
	for i, arg := range args {
		if numbers[i], isKnown = format.decode(arg.n); !isKnown || r.violatesFlags(in, numbers[i]) {
			return numbers, false
		}
	}
	return numbers, true
}

func (r *run) violatesFlags(in *instruction, x float64) bool {
	isViolated := math.IsNaN(x) && (in.hasFlag("nnan") || in.hasFlag("fast")) || math.IsInf(x, 0) && (in.hasFlag("ninf") || in.hasFlag("fast"))
	r.isApproximate = r.isApproximate || isViolated
	return isViolated
}

// roundResult gives an inexact result only if no flag lets a pass round it otherwise.
func (r *run) roundResult(in *instruction, x float64, isExact bool, format *floatFormat) value {
	if format == nil {
		return value{}
	}
	result := format.encode(x)
	if result.n == nil {
		return value{}
	}
	rounded, _ := format.decode(result.n)
	if r.violatesFlags(in, rounded) || !isExact && format.bits > 64 {
		return value{}
	}
	if (!isExact || rounded != x) && slices.ContainsFunc(relaxingFlags, in.hasFlag) {
		return value{}
	}
	return result
}

func executeFloatArithmetic(r *run, in *instruction, args []value) value {
	x, isKnown := r.decodeFloats(in, args)
	if !isKnown {
		return value{}
	}
	// The sign of a zero divisor, which fast-math flags leave open, decides the sign of infinity.
	if in.opcode == "fdiv" && x[1] == 0 && slices.ContainsFunc(relaxingFlags, in.hasFlag) {
		return value{}
	}
	result, isExact := computeFloat(in.opcode, x[0], x[1])
	return r.roundResult(in, result, isExact, in.operands[0].typ.scalar().format)
}

func computeFloat(opcode string, a, b float64) (result float64, isExact bool) {
	switch opcode {
	case "fadd":
		result = a + b
		return result, result-a == b && result-b == a
	case "fsub":
		return computeFloat("fadd", a, -b)
	case "fmul":
		result = float64(a * b)
		return result, math.FMA(a, b, -result) == 0
	case "fdiv":
		result = a / b
		return result, math.FMA(result, b, -a) == 0
	case "frem":
		return math.Mod(a, b), true
	}
	return -a, true
}

func compareFloats(r *run, in *instruction, args []value) value {
	x, isKnown := r.decodeFloats(in, args)
	predicate, isUnordered := in.Predicate, math.IsNaN(x[0]) || math.IsNaN(x[1])
	switch {
	case !isKnown:
		return value{}
	case predicate == "true" || predicate == "false":
		return newBoolean(predicate == "true")
	case isUnordered || predicate == "ord" || predicate == "uno":
		return newBoolean(isUnordered == (predicate[0] == 'u'))
	}
	return newBoolean(satisfiesRelation(predicate[1:], cmp.Compare(x[0], x[1])))
}

func convertIntegerToFloat(r *run, in *instruction, args []value) value {
	const maxExactBits = 53
	n, format := args[0].n, in.typ.scalar().format
	if in.opcode == "sitofp" {
		n = toSigned(n, in.operandBits())
	}
	if format == nil || args[0].object != nil {
		return value{}
	}
	x, accuracy := new(big.Float).SetPrec(uint(min(format.fractionBits+1, maxExactBits))).SetInt(n).Float64()
	if format.bits > 64 && n.BitLen() > maxExactBits || accuracy != big.Exact {
		return value{}
	}
	if in.hasFlag("nneg") && n.Bit(in.operandBits()-1) == 1 {
		return r.makePoison(format.encode(x))
	}
	return format.encode(x)
}

func convertFloat(r *run, in *instruction, args []value) value {
	to := in.typ.scalar()
	x, isKnown := r.decodeFloats(in, args)
	switch {
	case !isKnown:
		return value{}
	case to.kind != integerType:
		return r.roundResult(in, x[0], true, to.format)
	case math.IsNaN(x[0]) || math.IsInf(x[0], 0):
		return r.makePoison(value{})
	}
	n, _ := big.NewFloat(x[0]).Int(nil)
	if in.opcode == "fptosi" && !fitsSigned(n, to.bits) || in.opcode == "fptoui" && !fitsUnsigned(n, to.bits) {
		return r.makePoison(value{})
	}
	return value{n: truncate(n, to.bits)}
}

var exactFloatFunctions = map[string]func(float64) float64{
	"fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round,
	"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "roundeven": math.RoundToEven,
	"canonicalize": func(x float64) float64 { return x },
}

// floatIntrinsicArity has the other floating-point intrinsics that are modeled.
var floatIntrinsicArity = map[string]int{
	"sqrt": 1, "copysign": 2, "fma": 3, "fmuladd": 3,
	"minnum": 2, "minimum": 2, "minimumnum": 2, "maxnum": 2, "maximum": 2, "maximumnum": 2,
}

func (r *run) computeFloatIntrinsic(family string, in *instruction, args []value) value {
	format := in.operands[0].typ.scalar().format
	x, isKnown := r.decodeFloats(in, args)
	if !isKnown || math.IsNaN(x[0]) || math.IsNaN(x[1]) {
		return value{}
	}
	switch family {
	case "sqrt":
		root := math.Sqrt(x[0])
		return r.roundResult(in, root, math.FMA(root, root, -x[0]) == 0, format)
	case "copysign":
		// Fast-math flags on an earlier instruction leave the sign of a zero open.
		if x[1] == 0 {
			return value{}
		}
		return format.encode(math.Copysign(x[0], x[1]))
	case "fma", "fmuladd":
		// Whether the product is rounded is the compiler's choice.
		product, isProductExact := computeFloat("fmul", x[0], x[1])
		encoded := format.encode(product)
		if !isProductExact || encoded.n == nil {
			return value{}
		}
		if rounded, _ := format.decode(encoded.n); rounded != product {
			return value{}
		}
		sum, isExact := computeFloat("fadd", product, x[2])
		return r.roundResult(in, sum, isExact, format)
	}
	if function := exactFloatFunctions[family]; function != nil {
		return format.encode(function(x[0]))
	}
	// Either of two zeros may be the minimum or the maximum.
	r.isUnderspecified = r.isUnderspecified || x[0] == 0 && x[1] == 0
	if family[:3] == "min" {
		return format.encode(min(x[0], x[1]))
	}
	return format.encode(max(x[0], x[1]))
}

func testFloatClass(_ *run, in *instruction, args []value) value {
	format := in.operands[0].typ.scalar().format
	if format == nil {
		return value{}
	}
	return newBoolean(format.classify(args[0].n)&floatClass(args[1].n.Uint64()) != 0)
}
