package interp

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

type typeKind int

const (
	// otherType is whatever has no values here: void, labels, tokens and target types.
	otherType typeKind = iota
	integerType
	pointerType
	floatType
	vectorType
	arrayType
	structType
)

// irType is a type with its layout in memory.
type irType struct {
	kind typeKind
	// bits is the width of a scalar or of a whole vector.
	bits int
	// size is in bytes, with the padding that an array would give it.
	size, align int64
	element     *irType
	count       int
	fields      []*irType
	offsets     []int64
	// format is set for a floating-point type.
	format *floatFormat
	// hasNarrowIndex is true for a pointer whose index type is narrower than itself.
	hasNarrowIndex bool
}

var (
	noType   = &irType{align: 1}
	byteType = &irType{kind: integerType, bits: 8, size: 1, align: 1}
)

// maxLaneCount is the size of the largest vector or aggregate that is held as a value.
const maxLaneCount = 256

func (t *irType) scalar() *irType {
	if t.kind == vectorType {
		return t.element
	}
	return t
}

// member is the type and the offset of an element or a field.
func (t *irType) member(index int64) (*irType, int64) {
	switch {
	case t.element != nil:
		return t.element, index * t.element.size
	case index >= 0 && index < int64(len(t.fields)):
		return t.fields[index], t.offsets[index]
	}
	return noType, 0
}

// layout is the part of a data layout that sizes depend on.
type layout struct {
	isBigEndian bool
	pointerBits int
	// aligns is in bytes, by specifiers such as i64 and f80.
	aligns map[string]int64
	// spaceBits has the pointer widths of the address spaces, such as p3, that the layout lists.
	spaceBits map[string]int
	// hasNarrowIndex has those in which getelementptr changes only the low bits of a pointer.
	hasNarrowIndex map[string]bool
}

func parseLayout(text string) *layout {
	l := &layout{pointerBits: 64, aligns: map[string]int64{"i8": 1, "i16": 2, "i32": 4, "i64": 4}, spaceBits: map[string]int{}, hasNarrowIndex: map[string]bool{}}
	for specifier := range strings.SplitSeq(text, "-") {
		parts := strings.Split(specifier, ":")
		l.isBigEndian = l.isBigEndian || specifier == "E"
		if len(parts) < 2 {
			continue
		}
		name := parts[0]
		number, _ := strconv.Atoi(parts[1])
		if name == "p" || name == "p0" {
			name, l.pointerBits = "p", number
		}
		if strings.HasPrefix(name, "p") {
			l.spaceBits[name], l.hasNarrowIndex[name] = number, len(parts) > 4 && parts[4] != parts[1]
			if len(parts) > 2 {
				number, _ = strconv.Atoi(parts[2])
			}
		}
		l.aligns[name] = int64(max(1, number/8))
	}
	return l
}

// newPointerType returns noType for a pointer that cannot hold the evaluator's addresses.
func (l *layout) newPointerType(addressSpace string) *irType {
	name := "p" + addressSpace
	if l.spaceBits[name] == 0 {
		name = "p"
	}
	width := cmp.Or(l.spaceBits[name], l.pointerBits)
	if width < 32 || width > maxIntegerBits {
		return noType
	}
	align := cmp.Or(l.aligns[name], int64(width/8))
	return &irType{kind: pointerType, bits: width, size: alignUp(int64(width+7)/8, align), align: align, hasNarrowIndex: l.hasNarrowIndex[name]}
}

// hasPlainAddresses reports whether a debugger computes addresses as the program does.
func (l *layout) hasPlainAddresses() bool {
	return (l.pointerBits == 16 || l.pointerBits == 32 || l.pointerBits == 64) && !l.hasNarrowIndex["p"]
}

// newSizedType returns an integer, floating-point or vector type. letter is its prefix in a layout.
func (l *layout) newSizedType(kind typeKind, letter string, width int) *irType {
	storeSize := int64(width+7) / 8
	align := l.aligns[letter+strconv.Itoa(width)]
	if align == 0 && kind == integerType {
		align = l.findIntegerAlignment(width)
	} else if align == 0 {
		align = 1 << bits.Len64(uint64(storeSize-1))
	}
	return &irType{kind: kind, bits: width, size: alignUp(storeSize, align), align: align}
}

// findIntegerAlignment returns that of the next wider integer in the layout, or else of the widest.
func (l *layout) findIntegerAlignment(width int) int64 {
	var widths []int
	for name := range l.aligns {
		if listed, err := strconv.Atoi(strings.TrimPrefix(name, "i")); err == nil && name[0] == 'i' {
			widths = append(widths, listed)
		}
	}
	slices.Sort(widths)
	index, _ := slices.BinarySearch(widths, width)
	return max(1, l.aligns["i"+strconv.Itoa(widths[min(index, len(widths)-1)])])
}

func alignUp(size, align int64) int64 { return (size + align - 1) / align * align }

func (l *layout) newStructType(fields []*irType, packed bool) *irType {
	t := &irType{kind: structType, fields: fields, count: len(fields), align: 1}
	for _, field := range fields {
		if field.kind == otherType {
			return noType
		}
		if !packed {
			t.size, t.align = alignUp(t.size, field.align), max(t.align, field.align)
		}
		t.offsets, t.size = append(t.offsets, t.size), t.size+field.size
	}
	if !packed {
		// The alignment of aggregates affects the size of an array of them.
		t.align = max(t.align, l.aligns["a"], l.aligns["a0"])
	}
	t.size = alignUp(t.size, t.align)
	return t
}

// maxIntegerBits bounds the cost of arithmetic.
const maxIntegerBits = 4096

// lowerType computes the layout of a type. source may be nil.
func (p *program) lowerType(source *llvmir.Type) *irType {
	if source == nil {
		return noType
	}
	if t := p.types[source.Text]; t != nil {
		return t
	}
	// An invalid named type can contain itself.
	p.types[source.Text] = noType
	t := p.computeLayout(p.ResolveType(source))
	p.types[source.Text] = t
	return t
}

func (p *program) computeLayout(source *llvmir.Type) *irType {
	switch source.Kind {
	case llvmir.IntegerType, llvmir.ByteType:
		if source.Bits <= maxIntegerBits {
			return p.layout.newSizedType(integerType, "i", source.Bits)
		}
	case llvmir.FloatType:
		t := p.layout.newSizedType(floatType, "f", source.Bits)
		if t.format = floatFormats[source.Text]; t.format != nil {
			return t
		}
	case llvmir.PointerType:
		return p.layout.newPointerType(source.AddressSpace)
	case llvmir.StructType:
		fields := make([]*irType, len(source.Fields))
		for i, field := range source.Fields {
			fields[i] = p.lowerType(field)
		}
		return p.layout.newStructType(fields, source.IsPacked)
	case llvmir.ArrayType:
		if element := p.lowerType(source.Element); element.kind != otherType && source.Count < 1<<31 {
			return &irType{kind: arrayType, element: element, count: source.Count, size: int64(source.Count) * element.size, align: element.align}
		}
	case llvmir.VectorType:
		element := p.lowerType(source.Element)
		count := source.Count
		if source.IsScalable {
			count *= p.vscale
		}
		if count > 0 && count <= maxLaneCount && element.bits > 0 && element.kind != vectorType {
			t := p.layout.newSizedType(vectorType, "v", count*element.bits)
			t.element, t.count = element, count
			return t
		}
	}
	return noType
}
