package interp

import (
	"slices"
	"strings"
)

// intrinsic executes a call of an LLVM intrinsic.
type intrinsic = operation

// intrinsicEntry models the intrinsics whose names start with one prefix.
type intrinsicEntry struct {
	minArgumentCount int
	execute          intrinsic
}

var intrinsics = map[string]intrinsicEntry{}

func init() {
	define := func(names string, minArgumentCount int, execute intrinsic) {
		for name := range newSet(names) {
			intrinsics[name] = intrinsicEntry{minArgumentCount, execute}
		}
	}
	define("assume experimental.guard", 1, executeAssume)
	define("memcpy memmove memset", 3, executeMemoryIntrinsic)
	define("lifetime.start lifetime.end", 1, executeLifetimeMarker)
	define("expect ssa.copy threadlocal.address launder.invariant.group strip.invariant.group annotation ptr.annotation arithmetic.fence", 1,
		func(_ *run, _ *instruction, args []value) value { return args[0] })
	define("trap ubsantrap", 0, func(r *run, _ *instruction, _ []value) value {
		r.stop(exited)
		return value{}
	})
	// These have no effect on what is modeled, and a result that a pass is free to choose.
	define(`invariant prefetch fake.use stacksave stackrestore objectsize var.annotation is.constant donothing sideeffect pseudoprobe
		experimental.noalias.scope.decl experimental.widenable.condition allow eh.typeid.for`, 0, func(r *run, _ *instruction, _ []value) value {
		r.isUnderspecified = true
		return value{}
	})
	define("vscale", 0, func(r *run, in *instruction, _ []value) value {
		// A target may imply a larger minimum than any attribute states.
		r.isUnderspecified = true
		return value{n: truncate(newNumber(uint64(r.program.vscale)), in.typ.bits)}
	})
	define("stepvector experimental.stepvector", 0, func(_ *run, in *instruction, _ []value) value {
		return buildAggregate(in.typ, func(i int) value { return value{n: truncate(newNumber(uint64(i)), in.typ.scalar().bits)} })
	})
	define("vector.reverse experimental.vector.reverse", 1, func(_ *run, _ *instruction, args []value) value { return reverseLanes(args[0]) })
	define("is.fpclass", 2, applyToLanes(testFloatClass))
	define("ptrmask", 2, applyToLanes(func(r *run, _ *instruction, args []value) value {
		r.isUnderspecified = true
		return value{n: computeExact("and", args[0].n, args[1].n), object: args[0].object}
	}))
	defineArithmeticIntrinsics(define)
}

func defineArithmeticIntrinsics(define func(string, int, intrinsic)) {
	for family, arity := range integerIntrinsicArity {
		define(family, arity, applyToLanes(func(r *run, in *instruction, args []value) value {
			result := r.computeIntegerIntrinsic(family, args, in.operandBits())
			if result.n != nil {
				result.n, result.object = truncate(result.n, in.typ.scalar().bits), findObject(args)
			}
			return result
		}))
	}
	defineFloat := func(family string, arity int) {
		define(family, arity, applyToLanes(func(r *run, in *instruction, args []value) value { return r.computeFloatIntrinsic(family, in, args) }))
	}
	for family := range exactFloatFunctions {
		defineFloat(family, 1)
	}
	for family, arity := range floatIntrinsicArity {
		defineFloat(family, arity)
	}
	for family := range newSet("sadd uadd ssub usub smul umul") {
		define(family+".with.overflow", 2, newOverflowIntrinsic(family))
	}
	for _, operators := range []map[string]bool{reducibleOpcodes, reducibleIntrinsics} {
		for operator := range operators {
			define("vector.reduce."+operator, 1, func(_ *run, in *instruction, args []value) value {
				return reduceVector(operator, args[0], in.operands[0].typ.asVector())
			})
		}
	}
}

// asVector returns noType, which has no lanes, unless t is a vector.
func (t *irType) asVector() *irType {
	if t.kind != vectorType {
		return noType
	}
	return t
}

// findIntrinsic returns nil for an intrinsic that is not modeled. name has no "llvm." prefix.
func findIntrinsic(name string, call *instruction) intrinsic {
	if strings.HasPrefix(name, "memset.pattern") {
		return nil
	}
	for {
		if entry, isModeled := intrinsics[name]; isModeled && len(call.operands) >= entry.minArgumentCount {
			return entry.execute
		}
		end := strings.LastIndexByte(name, '.')
		if end < 0 {
			return nil
		}
		name = name[:end]
	}
}

func executeAssume(r *run, in *instruction, args []value) value {
	if args[0].n == nil || args[0].n.Sign() == 0 {
		r.stop(undefinedBehavior)
	}
	// Operand bundles state assumptions that are not checked.
	r.isApproximate = r.isApproximate || len(in.Call.BundleOperands) > 0
	return value{}
}

func executeMemoryIntrinsic(r *run, in *instruction, args []value) value {
	switch length := args[2].n; {
	case length == nil || length.BitLen() > 31:
		r.stop(undefinedBehavior)
	case in.operands[1].typ.kind == integerType:
		r.fillMemory(args[0], args[1], length.Int64())
	default:
		// The ranges of a memcpy must not overlap.
		r.isUnderspecified = r.isUnderspecified || args[0].object == args[1].object
		r.copyMemory(args[0], args[1], length.Int64())
	}
	return value{}
}

func executeLifetimeMarker(r *run, in *instruction, args []value) value {
	// An access outside the lifetime is not detected.
	r.isUnderspecified = true
	if strings.HasPrefix(in.callee.global, "@llvm.lifetime.start") {
		r.resetContents(args[len(args)-1].object)
	}
	return value{}
}

func newOverflowIntrinsic(family string) intrinsic {
	computePart := func(index int) operation {
		return applyToLanes(func(_ *run, in *instruction, args []value) value {
			n, fits := computeWithOverflow(family, args[0].n, args[1].n, in.operandBits())
			if index == 1 {
				return newBoolean(!fits)
			}
			return value{n: truncate(n, in.operandBits()), object: findObject(args)}
		})
	}
	parts := []operation{computePart(0), computePart(1)}
	return func(r *run, in *instruction, args []value) value {
		if slices.ContainsFunc(in.operands, func(o operand) bool { return o.typ.kind == otherType }) {
			return value{}
		}
		return value{lanes: []value{inheritOrigin(parts[0](r, in, args), args), inheritOrigin(parts[1](r, in, args), args)}}
	}
}
