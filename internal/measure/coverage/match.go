package coverage

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// match pairs the items of two lists. Each key function is one round, in which
// items that are still single pair up if theirs is the only such key on both
// sides. The result holds the index in head for each of base, or -1.
func match[T any](base, head []T, rounds ...func(*T) identity) []int {
	const ambiguous = -1
	partners, taken := slices.Repeat([]int{-1}, len(base)), make([]bool, len(head))
	for _, key := range rounds {
		if !slices.Contains(partners, -1) {
			break
		}
		// The table holds one more than the index on each side.
		var singles walk.HashTable[[2]int32]
		enter := func(side, index int, item *T) {
			if slot := &singles.At(key(item).hash())[side]; *slot == 0 {
				*slot = int32(index + 1)
			} else {
				*slot = ambiguous
			}
		}
		for index := range base {
			if partners[index] < 0 {
				enter(0, index, &base[index])
			}
		}
		for index := range head {
			if !taken[index] {
				enter(1, index, &head[index])
			}
		}
		for _, pair := range singles.All() {
			if pair[0] > 0 && pair[1] > 0 {
				partners[pair[0]-1], taken[pair[1]-1] = int(pair[1]-1), true
			}
		}
	}
	return partners
}

// identity is what one round of match looks at.
type identity struct {
	name, qualifier string
	number          uint64
}

func (i identity) hash() uint64 {
	return walk.Mix(xxh3.HashString(i.name)+i.number, xxh3.HashString(i.qualifier))
}

// matchFunctions goes by symbol, and then by the demangled symbol without the
// numbers of lambdas, because compilers differ in how they mangle those and
// some templates. The line must agree unless the symbol and the unit do.
func matchFunctions(base, head *Detail) []int {
	return match(base.Functions, head.Functions,
		func(f *Function) identity {
			if strings.Contains(f.Symbol, "$_") { // The same number may be another lambda's.
				return identity{f.Symbol, f.Unit, uint64(f.Line)}
			}
			return identity{name: f.Symbol, qualifier: f.Unit}
		},
		func(f *Function) identity { return identity{name: f.Symbol, number: uint64(f.Line)} },
		func(f *Function) identity {
			return identity{lambdaNumbers.ReplaceAllString(objfile.Demangle(f.Symbol), ""), f.Unit, uint64(f.Line)}
		},
		func(f *Function) identity {
			// rustc has two manglings, which do not demangle alike.
			if strings.HasPrefix(f.Symbol, "_R") || strings.Contains(f.Symbol, "17h") && strings.HasSuffix(f.Symbol, "E") {
				return identity{name: f.Name, number: uint64(f.Line)}
			}
			return identity{name: f.Symbol, qualifier: f.Unit}
		})
}

// matchRenamed pairs the functions that are still single but are emitted under one
// symbol, since the debug info itself may be what has lost the name.
func matchRenamed(base, head *Detail, bodies, partners []int) {
	taken := make([]bool, len(head.Functions))
	for _, partner := range partners {
		if partner >= 0 {
			taken[partner] = true
		}
	}
	for index, partner := range bodies {
		if partner < 0 || len(base.Bodies[index].Copies) == 0 || len(head.Bodies[partner].Copies) == 0 {
			continue
		}
		before, after := base.Bodies[index].Copies[0].Function, head.Bodies[partner].Copies[0].Function
		if partners[before] < 0 && !taken[after] && (base.Functions[before].Line == head.Functions[after].Line || head.Functions[after].Symbol == "") {
			partners[before], taken[after] = int(after), true
		}
	}
}

var lambdaNumbers = regexp.MustCompile(`\$_\d+|#\d+`)

func matchBodies(base, head *Detail) []int {
	partners := match(base.Bodies, head.Bodies,
		func(b *Body) identity { return identity{name: b.Symbol, qualifier: b.Unit} },
		func(b *Body) identity { return identity{b.Symbol, b.Unit, b.Code ^ b.Debug} },
		func(b *Body) identity { return identity{name: b.Symbol, number: b.Code} },
		func(b *Body) identity { return identity{name: b.Symbol} })
	// What is left may be twins, which only pair up by being equal.
	for index, b := range base.Bodies {
		if partners[index] < 0 {
			if twin, found := slices.BinarySearchFunc(head.Bodies, b, compareBodies); found {
				partners[index] = twin
			}
		}
	}
	return partners
}

func sameCode(base, head *Body) bool {
	return base.Code != 0 && base.Code == head.Code && base.Size == head.Size
}

// Changed lists the symbols of the emitted functions that differ. Code holds
// those whose machine code does, or that only one side has, and lines those
// whose code is the same but whose line rows are not.
func Changed(base, head *Detail) (code, lines, locations []string) {
	inBase, inHead := matchBodies(head, base), matchBodies(base, head)
	for index, partner := range inHead {
		switch before := &base.Bodies[index]; {
		case partner < 0 || !sameCode(before, &head.Bodies[partner]):
			code = append(code, before.Symbol)
		case before.Lines != head.Bodies[partner].Lines:
			lines = append(lines, before.Symbol)
		case before.Debug != head.Bodies[partner].Debug:
			locations = append(locations, before.Symbol)
		}
	}
	for index, partner := range inBase {
		if partner < 0 {
			code = append(code, head.Bodies[index].Symbol)
		}
	}
	return sortedSet(code), sortedSet(lines), sortedSet(locations)
}

// Inlined lists the symbols of the functions that are inlined, at any depth,
// into the emitted function with a symbol.
func (d *Detail) Inlined(symbol string) []string {
	var inlined []string
	first := sort.Search(len(d.Bodies), func(index int) bool { return d.Bodies[index].Symbol >= symbol })
	for _, b := range d.Bodies[first:] {
		if b.Symbol != symbol {
			break
		}
		for _, c := range b.Copies[min(1, len(b.Copies)):] {
			inlined = append(inlined, d.Functions[c.Function].Symbol)
		}
	}
	return sortedSet(inlined)
}

func sortedSet[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}
