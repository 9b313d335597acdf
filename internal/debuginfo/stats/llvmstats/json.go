package llvmstats

import (
	"bytes"
	"math"
	"strconv"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/internal/textutil/escape"
)

// algorithmVersion is LLVM's number for these counting rules.
const algorithmVersion = 9

// object builds a JSON object whose keys keep their order.
type object struct{ text []byte }

func (o *object) key(parts ...string) {
	if len(o.text) == 0 {
		o.text = append(make([]byte, 0, 10<<10), "{\n  \""...)
	} else {
		o.text = append(o.text, ",\n  \""...)
	}
	for _, part := range parts {
		o.text = append(o.text, part...)
	}
	o.text = append(o.text, "\": "...)
}

func (o *object) number(value uint64, key ...string) {
	if o.key(key...); value == math.MaxUint64 {
		o.text = append(o.text, `"overflowed"`...)
	} else {
		o.text = strconv.AppendUint(o.text, value, 10)
	}
}

func (o *object) string(value, key string) {
	o.key(key)
	o.text = append(o.text, `"`+escapeName(value)+`"`...)
}

func escapeName(text string) string {
	var quoted bytes.Buffer
	_ = escape.JSON(&quoted, text, "") // A string and a buffer cannot fail.
	return string(quoted.Bytes()[1 : quoted.Len()-2])
}

func (t *tally) json(f *objfile.File, sections []objfile.Section) []byte {
	var all walk.Coverage
	for k := range kinds {
		all.Add(t.groups[k].Coverage)
	}
	params, locals := &t.groups[param], &t.groups[local]

	o := &object{}
	o.number(algorithmVersion, "version")
	o.string(f.Name, "file")
	o.string(f.Format, "format")
	t.writeCounts(o)
	o.number(all.ScopeBytes, "sum_all_variables(#bytes in parent scope)")
	o.number(t.sums[anyScopeBytes], "sum_all_variables(#bytes in any scope covered by DW_AT_location)")
	o.coveredBytes("variables", all)
	o.number(params.ScopeBytes, "sum_all_params(#bytes in parent scope)")
	o.coveredBytes("params", params.Coverage)
	o.number(locals.ScopeBytes, "sum_all_local_vars(#bytes in parent scope)")
	o.coveredBytes("local_vars", locals.Coverage)
	o.number(t.sums[functionBytes], "#bytes within functions")
	o.number(t.sums[inlinedBytes], "#bytes within inlined functions")
	o.entries("#params", params)
	o.entries("#local vars", locals)
	if f.Format != "WASM" { // LLVM does not know which of its sections are debug info.
		o.sectionSizes(sections)
	}
	o.buckets("#variables", all)
	o.buckets("#params", params.Coverage)
	o.buckets("#local vars", locals.Coverage)

	lines := t.lines.Counts()
	o.number(lines.Bytes, "#bytes with line information")
	o.number(lines.LineZeroBytes, "#bytes with line-0 locations")
	o.number(lines.Rows, "#line entries")
	o.number(lines.StatementRows, "#line entries (is_stmt)")
	o.number(lines.Unique, "#line entries (unique)")
	o.number(lines.UniqueNonZero, "#line entries (unique non-0)")
	return append(o.text, "\n}\n"...)
}

func (t *tally) writeCounts(o *object) {
	withSource, estimate := uint64(0), t.sums[unitVariables]
	for _, f := range t.census.functions.All() {
		withSource += one(f.hasSource)
		// LLVM takes every copy of a function to have all its variables.
		estimate += uint64(f.copies) * uint64(f.variables)
	}
	o.number(uint64(t.census.functions.Len()), "#functions")
	o.number(withSource, "#functions with location")
	o.number(t.sums[outOfLineFunctions], "#out-of-line functions")
	o.number(t.sums[inlinedFunctions], "#inlined functions")
	o.number(t.sums[inlinedWithOrigin], "#inlined functions with abstract origins")
	o.number(uint64(t.census.variables.Len()), "#unique source variables")
	o.number(estimate, "#source variables")
	o.number(t.sums[variablesWithLocation], "#source variables with location")
	o.number(t.sums[callSiteEntries], "#call site entries")
	o.number(t.sums[callSites], "#call site DIEs")
	o.number(t.sums[callSiteParameters], "#call site parameter DIEs")
}

func (o *object) coveredBytes(name string, c walk.Coverage) {
	o.number(c.CoveredBytes, "sum_all_", name, "(#bytes in parent scope covered by DW_AT_location)")
	o.number(c.EntryValueBytes, "sum_all_", name, "(#bytes in parent scope covered by DW_OP_entry_value)")
}

func (o *object) entries(name string, g *group) {
	o.number(g.entries, name)
	o.number(g.withSource, name, " with source location")
	o.number(g.withType, name, " with type")
	o.number(g.withLocation, name, " with binary location")
}

func (o *object) buckets(name string, c walk.Coverage) {
	const covered = " of parent scope covered by DW_AT_location"
	o.number(c.Buckets.Total(), name, " processed by location statistics")
	for index, count := range c.Buckets {
		o.number(count, name, " with ", walk.BucketLabel(index), covered)
	}
	for index, count := range c.WithoutEntryValues {
		o.number(count, name, " - entry values with ", walk.BucketLabel(index), covered)
	}
}

func (o *object) sectionSizes(sections []objfile.Section) {
	var names []string
	sizes := map[string]uint64{}
	for index := range sections {
		if s := &sections[index]; s.Kind == objfile.DebugSection {
			if _, seen := sizes[s.Name]; !seen {
				names = append(names, s.Name)
			}
			sizes[s.Name] += s.Size
		}
	}
	for _, name := range names {
		o.number(sizes[name], "#bytes in ", escapeName(name))
	}
}
