package executed

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// values are those that one field was seen to have.
type values struct {
	Set map[uint64]bool
	// Anything means that it may have had others: it was not set, or not always seen.
	Anything bool
	// Partial means that the reason is sampling.
	Partial bool
}

func (v *values) merge(other values) {
	if v.Anything = v.Anything || other.Anything; v.Set == nil {
		v.Set = map[uint64]bool{}
	}
	maps.Copy(v.Set, other.Set)
}

// anAddress stands for every address, since two builds put things in different places.
const anAddress = 1 << 46

// settle gives a reading in the form in which it is compared.
func settle(f dwarf.Field, bits uint64) uint64 {
	if f.Pointer && bits != 0 || f.Bits == 64 && f.Encoding != expr.Float && bits >= anAddress && bits < 4*anAddress {
		return anAddress
	}
	return bits
}

// isPaint goes by two bytes in a row, as a part may have been set, or by all of a narrower field.
func isPaint(f dwarf.Field, bits uint64) bool {
	pattern := uint64(paint*0x0101010101010101) >> (f.Offset % 8)
	if f.Bits < 16 {
		return bits == pattern&(1<<f.Bits-1)
	}
	for shift := uint8(0); shift+16 <= f.Bits; shift += 8 {
		if uint16(bits>>shift) == uint16(pattern) {
			return true
		}
	}
	return false
}

func (v *values) add(f dwarf.Field, reading debugger.Reading) {
	if !reading.Available || isPaint(f, reading.Bits) {
		v.Anything = true
		return
	}
	if v.Set == nil {
		v.Set = map[uint64]bool{}
	}
	v.Set[settle(f, reading.Bits)] = true
}

// has lets floating point differ by what contraction and fast math may do.
func (v *values) has(f dwarf.Field, bits uint64) bool {
	if v.Set[bits] || f.Encoding != expr.Float {
		return v.Set[bits]
	}
	shown := toFloat(f, bits)
	for other := range v.Set {
		if right := toFloat(f, other); math.Abs(right-shown) <= 1e-4*max(1, math.Abs(right)) || math.IsNaN(right) && math.IsNaN(shown) {
			return true
		}
	}
	return false
}

func (v *values) equal(other *values) bool {
	return v.Anything == other.Anything && maps.Equal(v.Set, other.Set)
}

func toFloat(f dwarf.Field, bits uint64) float64 { return expr.Value{Bits: bits, Type: f.Type}.Float() }

func format(f dwarf.Field, bits uint64) string {
	switch {
	case f.Pointer && bits == 0:
		return "null"
	case bits == anAddress && f.Encoding != expr.Float:
		return "an address"
	case f.Encoding == expr.Float:
		return strconv.FormatFloat(toFloat(f, bits), 'g', -1, max(32, int(f.Bits)))
	case f.Encoding == expr.Signed:
		return strconv.FormatInt(int64(expr.Value{Bits: bits, Type: f.Type}.Extended()), 10)
	}
	return strconv.FormatUint(bits, 10)
}

func (v *values) describe(f dwarf.Field) string {
	const most = 3
	var texts []string
	for _, bits := range slices.Sorted(maps.Keys(v.Set))[:min(most, len(v.Set))] {
		texts = append(texts, format(f, bits))
	}
	if len(v.Set) > most {
		return fmt.Sprintf("%s or one of %d others", strings.Join(texts, ", "), len(v.Set)-most)
	}
	return strings.Join(texts, " or ")
}
