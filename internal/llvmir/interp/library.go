package interp

import "math/big"

// libraryFunction computes a function of the C library that passes fold or expand. It reports false
// for arguments that it does not model, and the call is then treated as any other.
type libraryFunction struct {
	argumentCount int
	compute       func(r *run, args []value) (*big.Int, bool)
}

var libraryFunctions = map[string]libraryFunction{
	"@strlen": {1, computeStringLength},
	"@memcmp": {3, compareMemory},
	"@bcmp":   {3, compareMemory},
}

func (r *run) callLibraryFunction(callee string, in *instruction, args []value) (value, bool) {
	function, isModeled := libraryFunctions[callee]
	if !isModeled || len(args) != function.argumentCount || in.typ.kind != integerType {
		return value{}, false
	}
	// Without the builtin's semantics, a pass treats the call as any other.
	r.isUnderspecified = true
	n, isComputed := function.compute(r, args)
	if n == nil {
		return value{}, isComputed
	}
	return value{n: truncate(n, in.typ.bits)}, true
}

// computeStringLength models constant strings only, since a generated one might not end.
func computeStringLength(r *run, args []value) (*big.Int, bool) {
	start, isInside := args[0].findOffset(1)
	if !isInside || !args[0].object.isConstant {
		return nil, false
	}
	o := args[0].object
	for offset := start; offset < min(o.size, start+maxAccessSize); offset++ {
		if c := r.peekCell(o, offset); c.state != knownCell || c.object != nil {
			break
		} else if c.byte == 0 {
			return big.NewInt(offset - start), true
		}
	}
	return nil, false
}

// compareMemory models the short comparisons, which passes replace by loads.
func compareMemory(r *run, args []value) (*big.Int, bool) {
	const maxLength = 16
	length := args[2].n
	if length == nil || length.Cmp(big.NewInt(maxLength)) > 0 {
		return nil, false
	}
	for i := range length.Int64() {
		var bytes [2]value
		for side := range bytes {
			start, isInside := args[side].findOffset(length.Int64())
			if !isInside {
				r.stop(undefinedBehavior)
				return nil, true
			}
			bytes[side] = r.load(args[side].object.pointerAt(start+i), byteType, 1, constraints{})
		}
		if bytes[0].n == nil || bytes[1].n == nil || findObject(bytes[:]) != nil {
			return nil, true
		}
		if order := bytes[0].n.Cmp(bytes[1].n); order != 0 {
			// Only the sign of the result is specified.
			r.markGuess()
			return big.NewInt(int64(order)), true
		}
	}
	return zero, true
}
