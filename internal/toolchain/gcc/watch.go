package gcc

import (
	"path"
	"slices"
	"strings"
)

// Watch is a variable at one line of its function.
type Watch struct {
	Variable, File string
	Line           int
	// First and Last are the lines of the function. Dumps do not say which
	// function declares a variable, so these tell it from others of its name.
	First, Last int
}

// sighting lists the emitted functions in which a dump has a watch's line, and
// those in which the variable has a value there.
type sighting struct {
	Present, Kept []string
	// Code digests the statements of each function that has the line.
	Code map[string]uint64
}

func (s sighting) kept() bool { return len(s.Kept) > 0 }
func (s sighting) lost() bool { return len(s.Present) > 0 && !s.kept() }

// watcher follows a watch through the dumps of one compiler.
type watcher struct {
	Watch
	// own says which declarations of that name are known to be the variable's, or
	// known not to be. Late dumps have too few positions to tell.
	own        map[string]bool
	parameters map[string]bool
}

func newWatcher(watch Watch) *watcher {
	watch.File = path.Base(watch.File)
	return &watcher{Watch: watch, own: map[string]bool{}, parameters: map[string]bool{}}
}

// named also takes the parts of a split aggregate, such as "point$xD.12".
func (w *watcher) named(declaration string) bool {
	rest, found := strings.CutPrefix(declaration, w.Variable)
	return found && (strings.HasPrefix(rest, "D.") || strings.HasPrefix(rest, "$"))
}

func (w *watcher) inFunction(at position) bool {
	return at.file == w.File && w.First <= at.line && at.line <= w.Last
}

func (w *watcher) isStop(e event) bool {
	return e.kind == statement && e.at == position{w.File, w.Line}
}

// look adds what one function shows to a sighting.
func (w *watcher) look(b *body, seen *sighting) {
	if !slices.ContainsFunc(b.blocks, func(k block) bool { return slices.ContainsFunc(k.events, w.isStop) }) {
		return
	}
	if seen.Present = append(seen.Present, b.symbol); seen.Code == nil {
		seen.Code = map[string]uint64{}
	}
	seen.Code[b.symbol] = b.code
	for _, declaration := range w.candidates(b) {
		if own, known := w.own[declaration]; (own || !known) && w.hasValue(b, declaration) {
			seen.Kept = append(seen.Kept, b.symbol)
			return
		}
	}
}

// candidates lists the declarations that have the variable's name, and learns
// whose they are.
func (w *watcher) candidates(b *body) []string {
	var found, pending []string
	var positions []position
	settle := func(callee position) {
		for i, declaration := range pending {
			// An argument is bound at the call, just before its function is entered.
			at := positions[i]
			if callee.line != 0 {
				at = callee
			}
			if at.line != 0 {
				w.own[declaration] = w.own[declaration] || w.inFunction(at)
			}
		}
		pending, positions = nil, nil
	}
	var start position
	for _, k := range b.blocks {
		for _, e := range k.events {
			switch {
			case e.kind == inlineEntry:
				settle(e.at)
			case e.kind == statement:
				if settle(position{}); start.line == 0 {
					start = e.at
				}
			case e.kind == binding && e.value != "" && w.named(e.declaration):
				if found = append(found, e.declaration); e.at.line != 0 {
					pending, positions = append(pending, e.declaration), append(positions, e.at)
				}
			}
		}
	}
	settle(position{})
	for _, parameter := range b.parameters {
		if w.named(parameter) {
			w.parameters[b.symbol+" "+parameter], w.own[parameter] = true, w.inFunction(start)
		}
	}
	for key := range w.parameters {
		if parameter, ours := strings.CutPrefix(key, b.symbol+" "); ours {
			found = append(found, parameter)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// hasValue reports whether some copy of the line is reached, on every path, by a
// binding that gives the declaration a value.
func (w *watcher) hasValue(b *body, declaration string) bool {
	gone := b.goneTemporaries()
	// through runs a block. A stop has the address of the next instruction, so
	// the bindings up to there count.
	through := func(k block, live bool) (atEnd, atStop bool) {
		stopped := false
		for _, e := range k.events {
			switch {
			case w.isStop(e):
				stopped = true
			case e.kind == binding && e.declaration == declaration:
				live = !isGone(e.value, gone)
			case e.kind == instruction:
				atStop, stopped = atStop || stopped && live, false
			}
		}
		return live, atStop || stopped && live
	}
	if b.tracked {
		var whole block
		for _, k := range b.blocks {
			whole.events = append(whole.events, k.events...)
		}
		_, atStop := through(whole, false)
		return atStop
	}
	lacks := map[int]bool{entry: !w.parameters[b.symbol+" "+declaration]}
	for {
		changed, anyStop := false, false
		for _, k := range b.blocks[1:] {
			atEnd, atStop := through(k, !slices.ContainsFunc(k.predecessors, func(p int) bool { return lacks[p] }))
			if anyStop = anyStop || atStop; !atEnd && !lacks[k.number] {
				lacks[k.number], changed = true, true
			}
		}
		if !changed {
			return anyStop
		}
	}
}

// goneTemporaries are those that no binding gives a value.
func (b *body) goneTemporaries() map[string]bool {
	gone := map[string]bool{}
	for _, k := range b.blocks {
		for _, e := range k.events {
			if e.kind == binding && strings.HasPrefix(e.declaration, "D#") {
				before, seen := gone[e.declaration]
				gone[e.declaration] = isGone(e.value, gone) && (before || !seen)
			}
		}
	}
	return gone
}

func isGone(value string, temporaries map[string]bool) bool {
	return value == "" || strings.Contains(value, "D#") &&
		slices.ContainsFunc(syntax().temporary.FindAllString(value, -1), func(name string) bool { return temporaries[name] })
}
