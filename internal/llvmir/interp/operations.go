package interp

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/digate/digate/internal/llvmir"
)

// operation computes an instruction that has no effects.
type operation func(r *run, in *instruction, args []value) value

var operations = map[string]operation{}

func init() {
	define := func(opcodes string, op operation) {
		for opcode := range newSet(opcodes) {
			operations[opcode] = op
		}
	}
	define("add sub mul udiv sdiv urem srem shl lshr ashr and or xor", applyToLanes(executeBinary))
	define("icmp", applyToLanes(compareIntegers))
	define("trunc zext sext ptrtoint ptrtoaddr inttoptr addrspacecast", applyToLanes(castInteger))
	define("fadd fsub fmul fdiv frem fneg", applyToLanes(executeFloatArithmetic))
	define("fcmp", applyToLanes(compareFloats))
	define("sitofp uitofp", applyToLanes(convertIntegerToFloat))
	define("fpext fptrunc fptosi fptoui", applyToLanes(convertFloat))
	define("getelementptr", applyToLanes(computeAddress))
	define("bitcast bytecast", executeBitcast)
	define("select", executeSelect)
	define("freeze", func(_ *run, _ *instruction, args []value) value { return args[0] })
	define("extractelement insertelement shufflevector", rearrangeLanes)
	define("extractvalue insertvalue", func(_ *run, in *instruction, args []value) value {
		return accessMember(args, in.operands[0].typ, in.Indices)
	})
}

// applyToLanes applies an operation on known scalars to each lane of any vectors among its operands.
func applyToLanes(scalar operation) operation {
	applyIfKnown := func(r *run, in *instruction, args []value) value {
		if !slices.ContainsFunc(args, func(v value) bool { return v.n == nil }) {
			return scalar(r, in, args)
		}
		if isDivision[in.opcode] && args[1].n == nil {
			r.stop(undefinedBehavior)
		}
		return value{}
	}
	return func(r *run, in *instruction, args []value) value {
		vector := slices.IndexFunc(in.operands, func(o operand) bool { return o.typ.kind == vectorType })
		if vector < 0 {
			return applyIfKnown(r, in, args)
		}
		lanes := slices.Clone(args)
		return buildAggregate(in.operands[vector].typ, func(lane int) value {
			for i, o := range in.operands {
				if o.typ.kind == vectorType {
					lanes[i] = args[i].lane(lane)
				}
			}
			return applyIfKnown(r, in, lanes)
		})
	}
}

var isDivision = newSet("udiv sdiv urem srem")

func (in *instruction) operandBits() int { return in.operands[0].typ.scalar().bits }

func (in *instruction) hasFlag(name string) bool { return in.Attributes.Has(name) }

func executeBinary(r *run, in *instruction, args []value) value {
	result := r.computeBinary(in.opcode, in.Attributes, args[0].n, args[1].n, in.operandBits())
	if result.n != nil && (in.opcode != "sub" || args[0].object != args[1].object) {
		result.object = selectMovable(args[0].object, args[1].object)
	}
	return result
}

// selectMovable returns the object whose address is least certain. Both may be nil.
func selectMovable(a, b *object) *object {
	if a == nil || b != nil && b.kind > a.kind {
		return b
	}
	return a
}

// computeExact computes without wrapping.
func computeExact(opcode string, a, b *big.Int) *big.Int {
	n := new(big.Int)
	switch opcode {
	case "add":
		return n.Add(a, b)
	case "sub":
		return n.Sub(a, b)
	case "mul":
		return n.Mul(a, b)
	case "udiv", "sdiv":
		return n.Quo(a, b)
	case "urem", "srem":
		return n.Rem(a, b)
	case "shl":
		return n.Lsh(a, uint(b.Uint64()))
	case "lshr", "ashr":
		return n.Rsh(a, uint(b.Uint64()))
	case "and":
		return n.And(a, b)
	case "or":
		return n.Or(a, b)
	}
	return n.Xor(a, b)
}

func (r *run) computeBinary(opcode string, flags llvmir.Attributes, a, b *big.Int, bits int) value {
	isShift := opcode == "shl" || opcode == "lshr" || opcode == "ashr"
	if isShift && (!b.IsInt64() || b.Int64() >= int64(bits)) {
		// What the machine computes depends on the target.
		return r.makePoison(value{})
	}
	asSigned := func(opcode string) *big.Int {
		if isShift {
			return computeExact(opcode, toSigned(a, bits), b)
		}
		return computeExact(opcode, toSigned(a, bits), toSigned(b, bits))
	}
	isSigned := opcode == "sdiv" || opcode == "srem" || opcode == "ashr"
	if isDivision[opcode] && (b.Sign() == 0 || isSigned && !fitsSigned(asSigned("sdiv"), bits)) {
		r.stop(undefinedBehavior)
		return value{}
	}
	var n *big.Int
	if isSigned {
		n = asSigned(opcode)
	} else {
		n = computeExact(opcode, a, b)
	}
	switch {
	case flags.Has("nuw") && !fitsUnsigned(n, bits), flags.Has("nsw") && !fitsSigned(asSigned(opcode), bits),
		flags.Has("disjoint") && computeExact("and", a, b).Sign() != 0,
		flags.Has("exact") && isShift && truncate(a, int(b.Int64())).Sign() != 0,
		flags.Has("exact") && !isShift && truncate(computeExact("mul", n, b), bits).Cmp(a) != 0:
		return r.makePoison(value{n: truncate(n, bits)})
	}
	return value{n: truncate(n, bits)}
}

// satisfiesRelation reports whether an order, as Cmp gives it, meets a relation such as "le".
func satisfiesRelation(relation string, order int) bool {
	switch relation {
	case "eq":
		return order == 0
	case "ne":
		return order != 0
	case "lt":
		return order < 0
	case "le":
		return order <= 0
	case "gt":
		return order > 0
	}
	return order >= 0
}

func evaluatePredicate(predicate string, a, b *big.Int, bits int) bool {
	if predicate[0] == 's' {
		a, b = toSigned(a, bits), toSigned(b, bits)
	}
	return satisfiesRelation(predicate[max(0, len(predicate)-2):], a.Cmp(b))
}

func compareIntegers(r *run, in *instruction, args []value) value {
	a, b, bits := args[0].n, args[1].n, in.operandBits()
	if x, y := args[0].object, args[1].object; x != y {
		isEquality := in.Predicate == "eq" || in.Predicate == "ne"
		if x != nil && y != nil && !isEquality && selectMovable(x, y).kind >= globalObject {
			return value{}
		}
		// Apart from a test for null, the result depends on where objects are.
		r.isUnderspecified = r.isUnderspecified || !isEquality || a.Sign() != 0 && b.Sign() != 0
	}
	result := newBoolean(evaluatePredicate(in.Predicate, a, b, bits))
	if in.hasFlag("samesign") && a.Bit(bits-1) != b.Bit(bits-1) {
		return r.makePoison(result)
	}
	return result
}

func castInteger(r *run, in *instruction, args []value) value {
	n, from, to := args[0].n, in.operandBits(), in.typ.scalar().bits
	if to == 0 {
		return value{}
	}
	if in.typ.scalar().kind == pointerType || in.operands[0].typ.scalar().kind == pointerType {
		r.isUnderspecified = true
	}
	result := value{n: truncate(n, to), object: args[0].object}
	if in.opcode == "sext" {
		result.n = truncate(toSigned(n, from), to)
	}
	if in.hasFlag("nneg") && n.Bit(from-1) == 1 || in.hasFlag("nuw") && !fitsUnsigned(n, to) || in.hasFlag("nsw") && !fitsSigned(toSigned(n, from), to) {
		return r.makePoison(result)
	}
	return result
}

func executeBitcast(r *run, in *instruction, args []value) value {
	from := in.operands[0].typ
	if in.typ.kind == otherType || from.kind == otherType {
		return value{}
	}
	if from.count == in.typ.count {
		return args[0]
	}
	if r.program.layout.isBigEndian {
		// The first lane has the highest bits.
		return reverseLanes(unflatten(flatten(reverseLanes(args[0]), from), in.typ))
	}
	return unflatten(flatten(args[0], from), in.typ)
}

func reverseLanes(v value) value {
	v.lanes = slices.Clone(v.lanes)
	slices.Reverse(v.lanes)
	return v
}

// computeAddress is getelementptr.
func computeAddress(r *run, in *instruction, args []value) value {
	const maxIndexBits = 24
	base, t := args[0], in.typ
	isUnsigned := in.hasFlag("nuw")
	mayNotWrap := isUnsigned || in.hasFlag("inbounds") || in.hasFlag("nusw")
	var offset int64
	isPoison := false
	for i, arg := range args[1:] {
		if t.kind == otherType {
			return value{}
		}
		n := toSigned(arg.n, in.operands[i+1].typ.scalar().bits)
		isPoison = isPoison || mayNotWrap && n.BitLen() > maxIndexBits || isUnsigned && n.Sign() < 0
		// Without a flag the sum wraps, as this does.
		index := int64(truncate(n, 64).Uint64())
		if i == 0 {
			offset += index * t.size
		} else {
			var memberOffset int64
			t, memberOffset = t.member(index)
			offset += memberOffset
		}
		base.object = cmp.Or(base.object, arg.object)
	}
	result := value{n: base.n, object: base.object}
	if offset != 0 {
		result.n = truncate(new(big.Int).Add(base.n, big.NewInt(offset)), in.operandBits())
	}
	_, isInside := result.findOffset(0)
	if !isInside && in.operands[0].typ.scalar().hasNarrowIndex {
		return value{}
	}
	r.isUnderspecified = r.isUnderspecified || !isInside
	if isPoison || mayNotWrap && offset != 0 && !isInside {
		return r.makePoison(result)
	}
	return result
}

func executeSelect(_ *run, in *instruction, args []value) value {
	pick := func(condition, a, b value) value {
		switch {
		case condition.n == nil:
			return value{}
		case condition.n.Sign() != 0:
			return a
		}
		return b
	}
	if t := in.operands[0].typ; t.kind == vectorType {
		return buildAggregate(t, func(i int) value { return pick(args[0].lane(i), args[1].lane(i), args[2].lane(i)) })
	}
	return pick(args[0], args[1], args[2])
}

func rearrangeLanes(r *run, in *instruction, args []value) value {
	t, last := in.operands[0].typ, args[len(args)-1]
	if in.opcode == "shufflevector" {
		return buildAggregate(in.operands[2].typ, func(i int) value {
			switch mask := last.lane(i).n; {
			case mask == nil:
				return value{}
			case int(mask.Int64()) < t.count:
				return args[0].lane(int(mask.Int64()))
			default:
				return args[1].lane(int(mask.Int64()) - t.count)
			}
		})
	}
	switch {
	case last.n == nil || t.kind != vectorType:
		return value{}
	case !last.n.IsInt64() || last.n.Int64() >= int64(t.count):
		return r.makePoison(value{})
	}
	return accessMember(args[:len(args)-1], t, []int{int(last.n.Int64())})
}

// accessMember extracts from args[0] or, given a second value, inserts that.
func accessMember(args []value, t *irType, path []int) value {
	if len(path) == 0 {
		return args[len(args)-1]
	}
	inner, _ := t.member(int64(path[0]))
	changed := accessMember(append([]value{args[0].lane(path[0])}, args[1:]...), inner, path[1:])
	if len(args) == 1 {
		return changed
	}
	return buildAggregate(t, func(i int) value {
		if i == path[0] {
			return changed
		}
		return args[0].lane(i)
	})
}
