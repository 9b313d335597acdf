package coverage

import (
	"cmp"
	"maps"
	"slices"
	"sort"
)

// move is a line of base, and its number in head.
type move struct{ from, to uint32 }

// lineMap holds the known moves in each of base's files that head has edited.
type lineMap map[uint32][]move

// at moves a line as far as the nearest known line at or before it.
func (m lineMap) at(file, line uint32) uint32 {
	moves := m[file]
	if line == 0 || len(moves) == 0 {
		return line
	}
	nearest := moves[max(0, sort.Search(len(moves), func(i int) bool { return moves[i].from > line })-1)]
	return uint32(max(1, int64(line)+int64(nearest.to)-int64(nearest.from)))
}

func (m lineMap) add(file, from, to uint32) {
	if _, edited := m[file]; edited && from != 0 && to != 0 {
		m[file] = append(m[file], move{from, to})
	}
}

// renumberLines gives base the line numbers of head, in the files of which the two
// sides compiled different texts, such as each compiler's own runtime or headers.
// isGuess is true if a declaration has moved in a file whose text is unknown.
func renumberLines(base, head *Detail) (renumbered *Detail, isGuess bool) {
	globals := match(base.Globals, head.Globals, func(g *Global) identity {
		return identity{name: g.linkageName(), qualifier: g.Unit + "\x00" + g.Function}
	})
	moves, isGuess := editedFiles(base, head, globals)
	if len(moves) == 0 {
		return base, false
	}
	before, after := newIndex(base), newIndex(head)
	partners := match(base.Functions, head.Functions, func(f *Function) identity { return identity{name: f.Symbol, qualifier: f.Unit} })
	for function, partner := range partners {
		if partner >= 0 {
			moves.addDeclarations(&base.Functions[function], &head.Functions[partner])
			moves.addStops(before.linesByFile(function), after.linesByFile(partner))
		}
	}
	for index, partner := range globals {
		if partner >= 0 {
			moves.add(base.Globals[index].File, base.Globals[index].Line, head.Globals[partner].Line)
		}
	}
	for file, known := range moves {
		slices.SortStableFunc(known, func(a, b move) int { return cmp.Compare(a.from, b.from) })
		moves[file] = slices.CompactFunc(known, func(a, b move) bool { return a.from == b.from })
	}
	return moves.apply(base), isGuess
}

// editedFiles goes by digests of the text. Without them, a file is edited if one of its functions
// or globals is declared on another line, or if its last stop has moved.
func editedFiles(base, head *Detail, globals []int) (edited lineMap, isGuess bool) {
	edited = lineMap{}
	lastInBase, lastInHead := base.lastStops(), head.lastStops()
	weigh := func(file, line, headFile, headLine uint32) {
		before, after := base.Files[file], head.Files[headFile]
		differs, known := compareSourceText(base, head, before, after)
		if !known {
			differs = line != headLine && line != 0 && headLine != 0 || lastInBase[file] != lastInHead[headFile]
		}
		if differs && baseName(before) == baseName(after) {
			edited[file] = nil
			isGuess = isGuess || !known && line != headLine
		}
	}
	for function, partner := range matchFunctions(base, head) {
		if partner >= 0 {
			weigh(base.Functions[function].File, base.Functions[function].Line, head.Functions[partner].File, head.Functions[partner].Line)
		}
	}
	for index, partner := range globals {
		if partner >= 0 {
			weigh(base.Globals[index].File, base.Globals[index].Line, head.Globals[partner].File, head.Globals[partner].Line)
		}
	}
	// A file may hold only statements, which a function includes.
	for file, path := range base.Files {
		if headFile, found := slices.BinarySearch(head.Files, path); found {
			weigh(uint32(file), 0, uint32(headFile), 0)
		}
	}
	return edited, isGuess
}

// lastStops holds the highest line with a stop in each file.
func (d *Detail) lastStops() []uint32 {
	last := make([]uint32, len(d.Files))
	for index := range d.Bodies {
		for _, c := range d.Bodies[index].Copies {
			for _, stop := range c.Stops {
				last[stop.File] = max(last[stop.File], stop.Line)
			}
		}
	}
	return last
}

// addDeclarations pairs the variables of a name in order, if both sides have as many.
func (m lineMap) addDeclarations(before, after *Function) {
	m.add(before.File, before.Line, after.Line)
	inBase, inHead := variablesByName(before), variablesByName(after)
	for _, name := range slices.Sorted(maps.Keys(inBase)) {
		if len(inBase[name]) != len(inHead[name]) {
			continue
		}
		for i, v := range inBase[name] {
			m.add(cmp.Or(v.File, before.File), v.Line, inHead[name][i].Line)
		}
	}
}

func variablesByName(f *Function) map[string][]Variable {
	byName := map[string][]Variable{}
	for _, v := range f.Variables {
		byName[v.Name] = append(byName[v.Name], v)
	}
	return byName
}

// fileLines is the line of each stop that a function has in one file.
type fileLines struct {
	file  uint32
	lines []uint32
}

// linesByFile is by the key of each file.
func (x *index) linesByFile(function int) map[uint32]fileLines {
	byFile := map[uint32]fileLines{}
	for _, hosted := range x.copies[function] {
		for _, stop := range hosted.Stops {
			key := x.fileKeys[stop.File]
			byFile[key] = fileLines{stop.File, append(byFile[key].lines, stop.Line)}
		}
	}
	return byFile
}

// addStops pairs a function's lines in order, if both sides have as many and stop on
// each as often. Otherwise its declarations alone say where its lines went.
func (m lineMap) addStops(before, after map[uint32]fileLines) {
	for key, inBase := range before {
		from, to := slices.Sorted(slices.Values(inBase.lines)), slices.Sorted(slices.Values(after[key].lines))
		alike := len(from) == len(to)
		for i := 1; alike && i < len(from); i++ {
			alike = (from[i] == from[i-1]) == (to[i] == to[i-1])
		}
		for i := 0; alike && i < len(from); i++ {
			m.add(inBase.file, from[i], to[i])
		}
	}
}

// apply makes a copy, since a detail may be compared more than once.
func (m lineMap) apply(original *Detail) *Detail {
	d := *original
	d.Functions, d.Globals, d.Bodies = slices.Clone(d.Functions), slices.Clone(d.Globals), slices.Clone(d.Bodies)
	for index := range d.Functions {
		f := &d.Functions[index]
		f.Line, f.Variables = m.at(f.File, f.Line), slices.Clone(f.Variables)
		for i, v := range f.Variables {
			f.Variables[i].Line = m.at(cmp.Or(v.File, f.File), v.Line)
		}
	}
	for index, g := range d.Globals {
		d.Globals[index].Line = m.at(g.File, g.Line)
	}
	for index := range d.Bodies {
		b := &d.Bodies[index]
		b.PrologueStops, b.Copies = m.applyToStops(b.PrologueStops), slices.Clone(b.Copies)
		for i := range b.Copies {
			b.Copies[i].Stops = m.applyToStops(b.Copies[i].Stops)
		}
	}
	return &d
}

func (m lineMap) applyToStops(stops Stops) Stops {
	moved := slices.Clone(stops)
	for i, stop := range stops {
		moved[i].Line = m.at(stop.File, stop.Line)
	}
	return moved
}
