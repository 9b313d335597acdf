package locstats

import (
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
)

// liveCode tells the code that a program has from what its linker discarded,
// whose debug info stays behind. That points to no code at all or, for a
// duplicate, to the copy that was kept.
type liveCode struct {
	file *objfile.File
	// owners maps the start of each unit's ranges to the first unit with it.
	owners map[uint64]int32
	// ownsLines is false for a unit whose line table an earlier one has.
	ownsLines []bool
}

func newLiveCode(data *dwarf.Data) (*liveCode, error) {
	code := &liveCode{file: data.File, owners: map[uint64]int32{}, ownsLines: make([]bool, len(data.Units))}
	tables := map[uint64]bool{}
	var ranges []dwarf.Range
	for index, u := range data.Units {
		if offset, ok := u.LinesOffset(); ok && u.Root.Tag != dwarf.TagPartialUnit && !tables[offset] {
			tables[offset], code.ownsLines[index] = true, true
		}
		if len(data.Units) == 1 {
			break
		}
		var err error
		if ranges, err = u.Root.AppendRanges(ranges[:0]); err != nil {
			return nil, err
		}
		for _, r := range ranges {
			if _, taken := code.owners[r.Low]; !taken && r.Low < r.High {
				code.owners[r.Low] = int32(index)
			}
		}
	}
	return code, nil
}

// has reports whether the function or sequence at addr is a unit's own code.
func (l *liveCode) has(unit int, addr uint64) bool {
	owner, claimed := l.owners[addr]
	return (!claimed || int(owner) == unit) && l.file.HasCodeAt(addr)
}
