package locstats

import (
	"fmt"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/snapshot"
)

// summary is what the metrics are read from.
type summary struct {
	*Totals
	lines walk.LineCounts
}

// metric is a declaration with the means to get its value. A percentage has no
// value of its own.
type metric struct {
	gate.Metric
	value func(*summary) uint64
}

// sizedSections have a metric of their own, under their DWARF 5 name.
var sizedSections = []struct {
	name     string
	sections []string
}{
	{"info", []string{".debug_info", ".debug_types"}},
	{"abbrev", []string{".debug_abbrev"}},
	{"line", []string{".debug_line", ".debug_line_str"}},
	{"loclists", []string{".debug_loclists", ".debug_loc"}},
	{"rnglists", []string{".debug_rnglists", ".debug_ranges"}},
	{"str", []string{".debug_str", ".debug_str_offsets"}},
	{"addr", []string{".debug_addr"}},
}

func count(name, help string, better gate.Direction, value func(*summary) uint64) metric {
	return metric{gate.Metric{Name: name, Help: help, Better: better}, value}
}

func percentage(name, help string, better gate.Direction, of, per string) metric {
	return metric{Metric: gate.Metric{Name: name, Help: help, Better: better, Of: of, Per: per}}
}

func metrics() []metric {
	all := groupMetrics("coverage.", "variables", func(s *summary) walk.Coverage { return s.All() })
	all[0].Headline = true
	for index := range len(walk.Buckets{}) {
		name, better := fmt.Sprintf("%d_%d", 10*index-10, 10*index), gate.Neither
		switch index {
		case 0:
			name, better = "0", gate.Lower
		case len(walk.Buckets{}) - 1:
			name, better = "100", gate.Higher
		}
		all = append(all, count("coverage.bucket."+name, "variables with "+walk.BucketLabel(index)+" of their scope covered", better,
			func(s *summary) uint64 { return s.Params.Buckets[index] + s.Locals.Buckets[index] }))
	}
	all = append(all, groupMetrics("coverage.params.", "parameters", func(s *summary) walk.Coverage { return s.Params })...)
	all = append(all, groupMetrics("coverage.locals.", "locals", func(s *summary) walk.Coverage { return s.Locals })...)
	all = append(all,
		count("coverage.functions", "emitted functions that have debug info", gate.Neither, func(s *summary) uint64 { return s.Functions }),
		count("coverage.inlined", "inlined copies of functions", gate.Neither, func(s *summary) uint64 { return s.Inlined }),
		count("lines.bytes", "bytes of code in the line table", gate.Neither, func(s *summary) uint64 { return s.lines.Bytes }),
		count("lines.zero_bytes", "bytes of code at line 0", gate.Lower, func(s *summary) uint64 { return s.lines.LineZeroBytes }),
		percentage("lines.zero_percent", "share of code at line 0", gate.Lower, "lines.zero_bytes", "lines.bytes"),
		count("lines.rows", "rows of the line table", gate.Neither, func(s *summary) uint64 { return s.lines.Rows }),
		count("lines.stmt_rows", "rows that begin a statement", gate.Higher, func(s *summary) uint64 { return s.lines.StatementRows }),
		count("lines.unique", "distinct files, lines and columns, without line 0", gate.Higher, func(s *summary) uint64 { return s.lines.UniqueNonZero }),
		count("callsites.count", "call sites that are described", gate.Higher, func(s *summary) uint64 { return s.CallSites }),
		count("callsites.parameters", "arguments that call sites describe", gate.Higher, func(s *summary) uint64 { return s.CallSiteParameters }),
		count("size.total", "bytes in all debug sections", gate.Lower, func(s *summary) uint64 { return s.Size() }),
	)
	for _, sized := range sizedSections {
		all = append(all, count("size."+sized.name, "bytes in "+strings.Join(sized.sections, " and "), gate.Lower, func(s *summary) (size uint64) {
			for _, section := range sized.sections {
				size += s.Sections[section] + s.Sections[section+".dwo"]
			}
			return size
		}))
	}
	return all
}

func groupMetrics(prefix, what string, group func(*summary) walk.Coverage) []metric {
	return []metric{
		percentage(prefix+"percent", "share of scope bytes at which "+what+" have a value", gate.Higher, prefix+"covered_bytes", prefix+"scope_bytes"),
		count(prefix+"scope_bytes", "bytes of code in the scopes of "+what, gate.Neither, func(s *summary) uint64 { return group(s).ScopeBytes }),
		count(prefix+"covered_bytes", "scope bytes at which "+what+" have a value", gate.Higher, func(s *summary) uint64 { return group(s).CoveredBytes }),
		count(prefix+"entry_value_bytes", "covered bytes at which "+what+" need an entry value", gate.Neither, func(s *summary) uint64 { return group(s).EntryValueBytes }),
		count(prefix+"variables", what+", in each copy of their function", gate.Neither, func(s *summary) uint64 { return group(s).Buckets.Total() }),
	}
}

// Declarations describes the metrics that Totals give.
func Declarations() (declared []gate.Metric) {
	for _, m := range metrics() {
		declared = append(declared, m.Metric)
	}
	return declared
}

// Metrics returns the counts by name.
func (t *Totals) Metrics() snapshot.Metrics {
	s, values := &summary{t, t.Lines()}, snapshot.Metrics{}
	for _, m := range metrics() {
		if m.value != nil {
			values[m.Name] = float64(m.value(s))
		}
	}
	return values
}

// Size is the stored size of all the debug sections.
func (t *Totals) Size() (total uint64) {
	for _, size := range t.Sections {
		total += size
	}
	return total
}
