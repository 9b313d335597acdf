package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// mergeGlobals keeps the best of each global's descriptions, and of the data
// symbols only those that have none.
//
// A constant in a header is a global of every unit that includes it, so a program can have
// millions with few names. They are sorted name by name, and share their texts.
func (d *Detail) mergeGlobals(shares []*Detail) {
	byName, count := map[string][]*Global{}, 0
	for _, share := range shares {
		for index := range share.Globals {
			g := &share.Globals[index]
			byName[g.Name], count = append(byName[g.Name], g), count+1
		}
	}
	d.Globals = slices.Grow(d.Globals, count)
	texts, described := interner{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		group, name := byName[name], strings.Clone(name)
		slices.SortFunc(group, func(a, b *Global) int {
			if order := compareNamesakes(a, b); order != 0 {
				return order
			}
			return cmp.Or(cmp.Compare(a.Grade, b.Grade), cmp.Compare(a.File, b.File))
		})
		for _, g := range slices.CompactFunc(group, func(a, b *Global) bool { return compareNamesakes(a, b) == 0 }) {
			g.Name, g.Symbol, g.Unit, g.Function = name, texts.copyOf(g.Symbol), texts.copyOf(g.Unit), texts.copyOf(g.Function)
			d.Globals, described[g.linkageName()] = append(d.Globals, *g), true
		}
	}
	d.Undescribed = sortedSet(slices.DeleteFunc(d.Undescribed, func(symbol string) bool { return described[symbol] }))
	for index, symbol := range d.Undescribed {
		d.Undescribed[index] = strings.Clone(symbol)
	}
}

func (g *Global) linkageName() string { return cmp.Or(g.Symbol, g.Name) }

func compareNamesakes(a, b *Global) int {
	if order := cmp.Or(cmp.Compare(a.Line, b.Line), strings.Compare(a.Unit, b.Unit)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Symbol, b.Symbol), strings.Compare(a.Function, b.Function))
}

// interner has one copy of each text, outside the file's mapping.
type interner map[string]string

func (i interner) copyOf(text string) string {
	copied, known := i[text]
	if !known {
		copied = strings.Clone(text)
		i[copied] = copied
	}
	return copied
}
