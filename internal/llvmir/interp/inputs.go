package interp

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// inputRecipe determines all the inputs of a sample.
type inputRecipe struct {
	seed uint64
	// overrides replace the random inputs with the same names.
	overrides map[string]override
}

// override is the chosen value of one input, or the choice that a call throws.
type override struct {
	// n is an integer, or an offset in the object named objectName.
	n          *big.Int
	objectName string
	throws     bool
}

// input is a scalar that was generated.
type input struct {
	name  string
	index int
	typ   *irType
	value value
}

// inputState is all that a function gets from outside in one sample: its arguments, the contents
// of memory and the results of calls. Each is generated when first needed, and both runs share it.
type inputState struct {
	inputRecipe
	constants []*big.Int
	memory    memory
	// objects are in order of their addresses.
	objects       []*object
	objectsByName map[string]*object
	// count is the number of inputs, and log has the first few for reports.
	count int
	log   []*input
	// hasAliases is true if two pointers were made to point into one object.
	hasAliases bool
	source     rand.PCG
}

func newInputState(recipe inputRecipe, constants []*big.Int) *inputState {
	return &inputState{inputRecipe: recipe, constants: constants, memory: memory{}, objectsByName: map[string]*object{}}
}

// An object of unknown size extends maxObjectExtent bytes to both sides. All fit in 31 bits.
const (
	maxObjectExtent = 1 << 18
	objectSpacing   = 4 * maxObjectExtent
	maxObjectCount  = 1<<11 - 1
)

// findOrCreateObject returns the object with a name. Its size is unknown at first.
func (s *inputState) findOrCreateObject(name string, kind objectKind) *object {
	if s.objectsByName[name] == nil {
		o := &object{name: name, kind: kind, size: -1, address: uint64(len(s.objects)%maxObjectCount+1) * objectSpacing}
		s.objects, s.objectsByName[name] = append(s.objects, o), o
	}
	return s.objectsByName[name]
}

// findObjectAt returns the object whose extent includes address, or nil.
func (s *inputState) findObjectAt(address *big.Int) *object {
	index := (address.Uint64()+objectSpacing/2)/objectSpacing - 1
	if !address.IsUint64() || index >= uint64(len(s.objects)) {
		return nil
	}
	return s.objects[index]
}

// formatElementName returns a name such as %p[+8]. It abbreviates a long chain of dereferences.
func formatElementName(name string, offset int64) string {
	const maxNameLength = 80
	if len(name) > maxNameLength {
		name = "object " + strconv.FormatUint(xxh3.HashString(name), 36)
	}
	if offset < 0 {
		return name + "[" + strconv.FormatInt(offset, 10) + "]"
	}
	return name + "[+" + strconv.FormatInt(offset, 10) + "]"
}

// seedRandom returns a generator that depends only on the sample's seed and on name.
func (s *inputState) seedRandom(name string) *rand.Rand {
	s.source.Seed(s.seed, xxh3.HashString(name))
	return rand.New(&s.source)
}

// generate returns the input with a name.
func (s *inputState) generate(name string, t *irType, allowed constraints) value {
	if t.kind >= vectorType {
		return buildAggregate(t, func(i int) value {
			member, _ := t.member(int64(i))
			return s.generate(name+"["+strconv.Itoa(i)+"]", member, allowed)
		})
	}
	v, isOverridden := s.applyOverride(name, t, allowed)
	if !isOverridden {
		v = s.generateScalar(name, t, allowed)
	}
	return s.register(name, t, v)
}

func (s *inputState) register(name string, t *irType, v value) value {
	const maxLogLength = 6
	if v.n == nil {
		return v
	}
	s.count++
	v.origin = &input{name: name, index: s.count, typ: t, value: v}
	if len(s.log) < maxLogLength && (v.object == nil || v.object.name != name) {
		s.log = append(s.log, v.origin)
	}
	return v
}

// describe lists the first inputs, apart from pointers to objects of their own.
func (s *inputState) describe() string {
	parts := make([]string, len(s.log))
	for i, in := range s.log {
		parts[i] = in.name + " = " + in.value.describeScalar(in.typ)
	}
	return strings.Join(parts, ", ")
}

func (s *inputState) applyOverride(name string, t *irType, allowed constraints) (value, bool) {
	chosen := s.overrides[name]
	switch {
	case chosen.n == nil || t.kind == otherType:
		return value{}, false
	case chosen.objectName == "":
		v := value{n: truncate(chosen.n, t.bits)}
		return v, allowed.allows(v, t)
	case t.kind != pointerType || allowed.isNoAlias:
		return value{}, false
	}
	s.hasAliases = s.hasAliases || chosen.objectName != name
	return s.findOrCreateObject(chosen.objectName, inputObject).pointerAt(chosen.n.Int64()), true
}

func (s *inputState) generateScalar(name string, t *irType, allowed constraints) value {
	random := s.seedRandom(name)
	switch t.kind {
	case integerType:
		v := value{n: truncate(s.generateInteger(random, t.bits), t.bits)}
		if !allowed.allows(v, t) {
			offset := new(big.Int).Mod(v.n, allowed.rangeSize)
			v.n = truncate(offset.Add(offset, allowed.rangeStart), t.bits)
		}
		return v
	case floatType:
		// Sums and products of these are exact, in whatever order a pass puts them.
		f := float64(random.IntN(33)-8*int(s.seed%3)) / 2
		for _, candidate := range []float64{f, -f, 1, -1, 0} {
			if v := t.format.encode(candidate); allowed.allows(v, t) {
				return v
			}
		}
	case pointerType:
		if s.seed%4 == 3 && random.IntN(3) == 0 && !allowed.isNonNull {
			return value{n: zero}
		}
		o := s.findOrCreateObject(name, inputObject)
		o.isNoAlias, o.isLoadedPointer = allowed.isNoAlias, strings.HasSuffix(name, "]")
		return o.pointerAt(0)
	}
	return value{}
}

// generateInteger keeps to small numbers for every other seed, so that loops end and sums fit.
func (s *inputState) generateInteger(random *rand.Rand, bits int) *big.Int {
	switch draw := random.IntN(10); {
	case s.seed%4 == 0:
		return newNumber(1 + random.Uint64N(9))
	case s.seed%4 == 2 || draw < 3:
		return newNumber(random.Uint64N(4))
	case draw < 5:
		return big.NewInt(-1 - random.Int64N(9))
	case draw < 8 && len(s.constants) > 0:
		return new(big.Int).Add(s.constants[random.IntN(len(s.constants))], big.NewInt([]int64{0, 0, 1, -1}[random.IntN(4)]))
	case draw < 9:
		return new(big.Int).Add(powerOfTwo(bits-1), big.NewInt(random.Int64N(4)-2))
	}
	n := new(big.Int)
	for range (bits + 63) / 64 {
		n.Or(n.Lsh(n, 64), newNumber(random.Uint64()))
	}
	return n
}

// generateField returns the initial value of type t at an offset in o. Adjacent pointers often
// delimit one array, so in some samples they point into one object.
func (s *inputState) generateField(o *object, offset int64, t *irType, allowed constraints) value {
	// arraySize is a multiple of the common sizes of elements.
	const arraySize = 96
	name := formatElementName(o.name, offset)
	_, isOverridden := s.overrides[name]
	if !isOverridden && offset < 0 && o.isLoadedPointer && t.kind == integerType && t.bits >= 32 && allowed == (constraints{}) {
		// A virtual table has the offsets of base classes here, which must keep pointers aligned.
		return s.register(name, t, value{n: newNumber(256 * (1 + s.seedRandom(name).Uint64N(2)))})
	}
	if isOverridden || t.kind != pointerType || s.seed%2 == 1 {
		return s.generate(name, t, allowed)
	}
	for _, direction := range []int64{1, -1} {
		neighbor := s.memory.get(o, offset-direction*t.size)
		if neighbor.state == knownCell && neighbor.object != nil && neighbor.object.kind == inputObject && neighbor.origin != nil && neighbor.origin.typ.kind == pointerType {
			s.hasAliases = true
			start, _ := neighbor.origin.value.findOffset(0)
			return s.register(name, t, neighbor.object.pointerAt(start+direction*arraySize))
		}
	}
	return s.generate(name, t, allowed)
}
