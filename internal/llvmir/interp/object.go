package interp

import "slices"

type objectKind int8

const (
	// inputObject is what an argument or a loaded pointer points to. No pass can move it.
	inputObject objectKind = iota
	// resultObject is what a call returned, which passes may know to be another object.
	resultObject
	globalObject
	// heapObject and stackObject start uninitialized. A stack object belongs to one run.
	heapObject
	stackObject
)

// object is an allocation. Every address remembers its own, so an access outside it is seen
// to be undefined.
type object struct {
	name    string
	kind    objectKind
	address uint64
	// size is -1 if it is not known.
	size int64
	// isZeroed is true if the bytes that have no other initial value are 0.
	isZeroed, isConstant, isNoAlias bool
	// isLoadedPointer is true if the pointer to the object was an input in memory.
	isLoadedPointer bool
	// cells has the contents of a small stack object.
	cells []cell
	// declarations are the records that declare a variable to be here.
	declarations []*record
	// counterparts are the reference run's addresses that correspond to this stack object's start.
	counterparts []counterpart
}

type counterpart struct {
	object *object
	offset int64
}

func (o *object) pointerAt(offset int64) value {
	return value{n: newNumber(o.address + uint64(offset)), object: o}
}

// hasInputs reports whether the bytes of o that have not been written are inputs.
func (o *object) hasInputs() bool { return o.kind < heapObject }

// findOffset returns the offset of an address in its object, which must have size bytes from there.
func (v value) findOffset(size int64) (offset int64, isInside bool) {
	if v.n == nil || v.object == nil || !v.n.IsUint64() {
		return 0, false
	}
	offset = int64(v.n.Uint64() - v.object.address)
	if v.object.size < 0 {
		return offset, offset > -maxObjectExtent && offset < maxObjectExtent-size
	}
	return offset, offset >= 0 && offset <= v.object.size-size
}

func findObject(values []value) *object {
	for i := range values {
		if values[i].object != nil {
			return values[i].object
		}
	}
	return nil
}

// pairStackAddresses records that an address in the transformed run corresponds to one in the
// reference run, if both are on the stack.
func pairStackAddresses(actual, expected value) {
	const maxCounterpartCount = 32
	actualOffset, isActualInside := actual.findOffset(0)
	expectedOffset, isExpectedInside := expected.findOffset(0)
	if !isActualInside || !isExpectedInside || actual.object.kind != stackObject || expected.object.kind != stackObject {
		return
	}
	o, paired := actual.object, counterpart{expected.object, expectedOffset - actualOffset}
	if len(o.counterparts) < maxCounterpartCount && !slices.Contains(o.counterparts, paired) {
		o.counterparts = append(o.counterparts, paired)
	}
}

// translateAddress returns v as an address in the object of expected, if their objects are paired
// at one offset. Otherwise it returns v.
func (v value) translateAddress(expected value) value {
	if v.n == nil || v.object == nil || len(v.object.counterparts) == 0 {
		return v
	}
	// A number that is far from its object is not an address, but a hash or a part of one.
	const maxDistance = 1024
	offset := int64(v.n.Uint64() - v.object.address)
	if _, isInside := expected.findOffset(0); !isInside || offset < -maxDistance || offset > v.object.size+maxDistance {
		return v
	}
	translated := v
	for _, paired := range v.object.counterparts {
		if paired.object != expected.object {
			continue
		}
		if translated.object == expected.object {
			return v
		}
		translated = paired.object.pointerAt(paired.offset + offset)
	}
	return translated
}
