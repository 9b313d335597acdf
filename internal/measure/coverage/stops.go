package coverage

import (
	"cmp"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// stopper is the scratch space for giving bodies their stops.
type stopper struct {
	lines    sequences
	rows     []dwarf.Row
	stops    Stops
	owners   []uint32
	counts   []int
	stopSlab slab[Stop]
}

// addStops completes the drafts of a part from its unit's line table.
func (c *collector) addStops(part walk.Part) (err error) {
	lines := &c.lines
	if part.Whole {
		err = lines.read(part.Unit, &c.rows)
	} else {
		lines, err = c.source.sequencesOf(part.Unit)
	}
	if err != nil {
		return err
	}
	files, err := c.filesOf(part.Unit)
	if err != nil {
		return err
	}
	for _, body := range c.drafts {
		rows := c.findStops(body, lines, &files)
		if err := body.entry.Unit.Spend(body.entry.Offset, 4*rows+c.assignStops(body)); err != nil {
			return err
		}
	}
	return nil
}

// findStops fills c.stops, and returns how many rows it looked at.
func (c *collector) findStops(body *draft, lines *sequences, files *fileTable) (count int) {
	c.stops = c.stops[:0]
	inPrologue := -1
	for index, r := range body.inOrder() {
		rows := lines.within(r)
		count += len(rows)
		for _, row := range rows {
			if row.Address < r.Low || row.Address >= r.High {
				continue // The rows of a damaged table need not be in order.
			}
			stop, file := Stop{Offset: body.offsets[index] + uint32(row.Address-r.Low), Line: row.Line}, files.at(uint64(row.File))
			body.Lines = walk.Mix(walk.Mix(body.Lines, uint64(stop.Offset)<<32|uint64(row.Line)), file.hash+uint64(row.Column)<<8+uint64(row.Flags))
			body.Rows = walk.Mix(body.Rows, uint64(stop.Offset)<<1|uint64(min(row.Line, 1)))
			if row.Flags&dwarf.PrologueEnd != 0 && inPrologue < 0 {
				inPrologue, body.Prologue = len(c.stops), stop.Offset
			}
			if stop.File = file.index; row.Flags&dwarf.IsStmt != 0 && row.Line != 0 {
				c.stops = append(c.stops, stop)
			}
		}
	}
	body.digest(body.Lines)
	if !slices.IsSortedFunc(c.stops, compareOffsets) {
		slices.SortStableFunc(c.stops, compareOffsets)
	}
	// GCC does not mark the end, and debuggers take its second statement.
	if inPrologue < 0 {
		if inPrologue = 0; len(c.stops) > 1 {
			inPrologue, body.Prologue = 1, c.stops[1].Offset
		}
	}
	body.PrologueStops = c.stopSlab.clone(c.stops[:inPrologue])
	c.stops = slices.Compact(slices.Delete(c.stops, 0, inPrologue))
	return count
}

func compareOffsets(a, b Stop) int { return cmp.Compare(a.Offset, b.Offset) }

// assignStops gives each stop to the innermost copy at its offset, and returns
// how many steps that took.
func (c *collector) assignStops(body *draft) (steps int) {
	c.owners = append(c.owners[:0], make([]uint32, len(c.stops))...)
	// A copy comes before those that are inlined into it.
	for index := 1; index < len(body.Copies); index++ {
		for _, s := range body.Copies[index].Spans {
			for at := c.stops.from(s.Low); at < len(c.stops) && c.stops[at].Offset < s.High; at++ {
				c.owners[at] = uint32(index)
				steps++
			}
		}
	}
	c.counts = append(c.counts[:0], make([]int, len(body.Copies))...)
	for _, owner := range c.owners {
		c.counts[owner]++
	}
	space := c.stopSlab.clone(c.stops)
	for index, count := range c.counts {
		if count > 0 {
			body.Copies[index].Stops, space = space[:0:count], space[count:]
		}
	}
	for at, owner := range c.owners {
		body.Copies[owner].Stops = append(body.Copies[owner].Stops, c.stops[at])
	}
	return steps
}

// from is the index of the first stop at or after an offset.
func (s Stops) from(offset uint32) int {
	low, high := 0, len(s)
	for low < high {
		if middle := int(uint(low+high) / 2); s[middle].Offset < offset {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
