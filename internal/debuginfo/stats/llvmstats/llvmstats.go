// Package llvmstats reproduces the output of LLVM 22's llvm-dwarfdump
// --statistics, including the results that are wrong. Nothing but "stats
// --format llvm" uses it; package locstats has the correct counts.
package llvmstats

import (
	"bytes"
	"io"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// Write prints a JSON object for each object of the input, or nothing on error.
func Write(w io.Writer, in *objfile.Input) error {
	reports := make([][]byte, len(in.Members))
	options := dwarf.Options{Layout: objfile.AsStored, NoSupplement: true}
	err := locstats.Each(in, options, func(member int, f *objfile.File, data *dwarf.Data) (err error) {
		t, sections := &tally{census: &census{}}, f.Sections
		if data != nil {
			if t, err = count(data); err != nil {
				return err
			}
			sections = data.File.Sections
		}
		reports[member] = t.json(f, sections)
		return nil
	})
	if err != nil {
		return err
	}
	_, err = w.Write(bytes.Join(reports, nil))
	return err
}

// counter names one of the plain sums.
type counter int

const (
	outOfLineFunctions counter = iota
	inlinedFunctions
	inlinedWithOrigin
	functionBytes
	inlinedBytes
	callSiteEntries
	callSites
	callSiteParameters
	variablesWithLocation
	// unitVariables are those outside all functions.
	unitVariables
	anyScopeBytes
	counters
)

// kind is a class of variable.
type kind uint8

const (
	param kind = iota
	local
	// otherKind is constant members, and what LLVM mistakes for variables.
	otherKind
	kinds
)

func kindOf(tag dwarf.Tag) kind {
	switch tag {
	case dwarf.TagFormalParameter:
		return param
	case dwarf.TagVariable:
		return local
	}
	return otherKind
}

// group counts the variables of one kind.
type group struct {
	walk.Coverage
	// These leave out the artificial ones.
	entries, withSource, withType, withLocation uint64
}

// tally is the counts of one file, or one processor's share of them.
type tally struct {
	sums   [counters]uint64
	groups [kinds]group
	census *census
	lines  walk.LineCounter
}

func (t *tally) add(c counter, amount uint64) { t.sums[c] = walk.Sum(t.sums[c], amount) }

func (t *tally) merge(other *tally) {
	for c := range counters {
		t.add(c, other.sums[c])
	}
	for k := range kinds {
		g, o := &t.groups[k], &other.groups[k]
		g.Add(o.Coverage)
		g.entries += o.entries
		g.withSource += o.withSource
		g.withType += o.withType
		g.withLocation += o.withLocation
	}
	t.lines.Merge(&other.lines)
}

func count(data *dwarf.Data) (*tally, error) {
	shared := &census{}
	visitors, err := walk.Run(data, func() *visitor { return &visitor{tally: tally{census: shared}, data: data} })
	if err != nil {
		return nil, err
	}
	total := &tally{census: shared}
	var logs []*originLog
	for _, v := range visitors {
		total.merge(&v.tally)
		logs = append(logs, v.logs...)
	}
	return total, total.countUnlocated(logs)
}
