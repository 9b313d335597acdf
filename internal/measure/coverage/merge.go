package coverage

import (
	"cmp"
	"slices"
	"strings"
)

// merge combines the shares of a Detail into one that is the same however the
// work was divided. It copies every name out of the file's mapping.
func merge(shares []*Detail) *Detail {
	d := &Detail{Version: detailVersion, Files: []string{""}}
	bodies := 0
	for _, share := range shares {
		d.Files, bodies = append(d.Files, share.Files...), bodies+len(share.Bodies)
		for path, sum := range share.Checksums {
			d.addChecksum(path, sum)
		}
	}
	slices.Sort(d.Files)
	d.Files = slices.Compact(d.Files)
	for _, share := range shares {
		share.renumberFiles(d.Files)
	}
	renumbered := d.mergeFunctions(shares)
	d.Bodies = make([]Body, 0, bodies)
	for index, share := range shares {
		for _, b := range share.Bodies {
			b.renumber(renumbered[index])
			b.Symbol, b.Unit = strings.Clone(b.Symbol), strings.Clone(b.Unit)
			d.Bodies = append(d.Bodies, b)
		}
		d.Undescribed = append(d.Undescribed, share.Undescribed...)
	}
	slices.SortFunc(d.Bodies, compareBodies)
	d.inferFiles()
	d.mergeGlobals(shares)
	return d
}

// addChecksum keeps the same one, in any order, of files that share a path.
func (d *Detail) addChecksum(path, sum string) {
	if d.Checksums == nil {
		d.Checksums = map[string]string{}
	}
	d.Checksums[path] = max(d.Checksums[path], sum)
}

// inferFiles gives a function that has a line and no file, as Go's inlined ones
// do, the file of the stop that comes soonest after that line.
func (d *Detail) inferFiles() {
	nearest := map[uint32]Stop{}
	for _, b := range d.Bodies {
		for _, c := range b.Copies {
			f := &d.Functions[c.Function]
			if f.File != 0 || f.Line == 0 {
				continue
			}
			for _, stop := range c.Stops {
				// A stop before the line wraps round, and so comes last.
				if best, found := nearest[c.Function]; !found || stop.Line-f.Line < best.Line-f.Line {
					nearest[c.Function] = stop
				}
			}
		}
	}
	for function, stop := range nearest {
		d.Functions[function].File = stop.File
	}
}

func (d *Detail) renumberFiles(sorted []string) {
	numbers := make([]uint32, len(d.Files))
	for old, path := range d.Files {
		index, _ := slices.BinarySearch(sorted, path)
		numbers[old] = uint32(index)
	}
	renumberStops := func(stops Stops) {
		for index := range stops {
			stops[index].File = numbers[stops[index].File]
		}
	}
	for index := range d.Functions {
		f := &d.Functions[index]
		f.File = numbers[f.File]
		for index := range f.Variables {
			f.Variables[index].File = numbers[f.Variables[index].File]
		}
	}
	for index := range d.Globals {
		d.Globals[index].File = numbers[d.Globals[index].File]
	}
	for index := range d.Bodies {
		b := &d.Bodies[index]
		renumberStops(b.PrologueStops)
		for index := range b.Copies {
			renumberStops(b.Copies[index].Stops)
		}
	}
}

// newNumbers are the indexes that a function and its variables end up with.
type newNumbers struct {
	function  uint32
	variables []uint32
}

func (d *Detail) mergeFunctions(shares []*Detail) [][]newNumbers {
	type member struct {
		*Function
		numbers *newNumbers
	}
	var members []member
	renumbered := make([][]newNumbers, len(shares))
	for index, share := range shares {
		renumbered[index] = make([]newNumbers, len(share.Functions))
		for at := range share.Functions {
			members = append(members, member{&share.Functions[at], &renumbered[index][at]})
		}
	}
	d.Functions = make([]Function, 0, len(members))
	slices.SortFunc(members, func(a, b member) int { return compareFunctions(a.Function, b.Function) })
	for len(members) > 0 {
		count := 1
		for count < len(members) && compareFunctions(members[0].Function, members[count].Function) == 0 {
			count++
		}
		f := *members[0].Function
		f.Variables = nil
		for _, m := range members[:count] {
			f.absorb(m.Function, d.Files)
			f.Variables = append(f.Variables, m.Variables...)
		}
		f.Symbol, f.Unit, f.Name = strings.Clone(f.Symbol), strings.Clone(f.Unit), strings.Clone(f.Name)
		f.Variables = mergeVariables(f.Variables, d.Files)
		for _, m := range members[:count] {
			*m.numbers = newNumbers{uint32(len(d.Functions)), make([]uint32, len(m.Variables))}
			for old, v := range m.Variables {
				index, _ := f.find(v)
				m.numbers.variables[old] = uint32(index)
			}
		}
		d.Functions, members = append(d.Functions, f), members[count:]
	}
	return renumbered
}

func mergeVariables(variables []Variable, files []string) []Variable {
	slices.SortFunc(variables, compareVariables)
	merged := variables[:0]
	for _, v := range variables {
		if last := len(merged) - 1; last >= 0 && compareVariables(merged[last], v) == 0 {
			merged[last].absorb(&v, files)
		} else {
			v.Name = strings.Clone(v.Name)
			merged = append(merged, v)
		}
	}
	return merged
}

func (b *Body) renumber(numbers []newNumbers) {
	for index := range b.Copies {
		c := &b.Copies[index]
		for index := range c.Places {
			c.Places[index].Variable = numbers[c.Function].variables[c.Places[index].Variable]
		}
		c.Function = numbers[c.Function].function
	}
}

// absorb settles what two descriptions of one function disagree on, in a way
// that does not depend on their order.
func (f *Function) absorb(other *Function, files []string) {
	if f.Name = min(f.Name, other.Name); other.Line < f.Line || other.Line == f.Line && files[other.File] < files[f.File] {
		f.File, f.Line = other.File, other.Line
	}
}

func (v *Variable) absorb(other *Variable, files []string) {
	if v.InBlock = v.InBlock || other.InBlock; files[other.File] < files[v.File] {
		v.File = other.File
	}
}

// find looks a variable up by its name and line, or by its name if either lacks
// the line, as a Go parameter does once its function is inlined anywhere.
func (f *Function) find(v Variable) (int, bool) {
	if index, found := slices.BinarySearchFunc(f.Variables, v, compareVariables); found {
		return index, true
	}
	index := slices.IndexFunc(f.Variables, func(other Variable) bool { return other.Name == v.Name && (other.Line == 0 || v.Line == 0) })
	return index, index >= 0
}

func compareVariables(a, b Variable) int {
	if a.Line != b.Line {
		return cmp.Compare(a.Line, b.Line)
	}
	return strings.Compare(a.Name, b.Name)
}

func compareFunctions(a, b *Function) int {
	if order := strings.Compare(a.Symbol, b.Symbol); order != 0 {
		return order
	}
	return strings.Compare(a.Unit, b.Unit)
}

func compareBodies(a, b Body) int {
	if order := strings.Compare(a.Symbol, b.Symbol); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Unit, b.Unit), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Debug, b.Debug), cmp.Compare(a.Size, b.Size))
}
