package locstats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// Row is a function or a variable in a ranking.
type Row struct {
	// Function is demangled. Host is the emitted function, if that is another.
	Function     string `json:"function"`
	Variable     string `json:"variable,omitempty"`
	Host         string `json:"inlined_into,omitempty"`
	File         string `json:"file,omitempty"`
	Line         uint64 `json:"line,omitempty"`
	ScopeBytes   uint64 `json:"scope_bytes"`
	CoveredBytes uint64 `json:"covered_bytes"`
}

func (r *Row) missing() uint64 { return r.ScopeBytes - r.CoveredBytes }

func compareRows(a, b Row) int {
	return cmp.Or(cmp.Compare(b.missing(), a.missing()), cmp.Compare(a.ScopeBytes, b.ScopeBytes),
		strings.Compare(a.Function, b.Function), strings.Compare(a.Variable, b.Variable), strings.Compare(a.Host, b.Host),
		strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// Selection says which variables a report is about.
type Selection struct {
	NoParams, NoLocals bool
	// NoEntryValues counts a byte that needs an entry value as not covered.
	NoEntryValues bool
	// Top is how many functions and variables to rank.
	Top int
	// Match, unless nil, limits the rankings by name.
	Match *regexp.Regexp
}

// Of returns the coverage of the selected variables.
func (s Selection) Of(t *Totals) (c walk.Coverage) {
	if !s.NoParams {
		c.Add(t.Params)
	}
	if !s.NoLocals {
		c.Add(t.Locals)
	}
	if s.NoEntryValues {
		c.CoveredBytes, c.EntryValueBytes, c.Buckets = c.CoveredBytes-c.EntryValueBytes, 0, c.WithoutEntryValues
	}
	return c
}

// Report is the coverage of one input.
type Report struct {
	*Totals
	// WorstFunctions are emitted ones, with all that is inlined into them, and
	// WorstVariables single copies. Both go by the bytes that are not covered.
	WorstFunctions, WorstVariables []Row
}

// Survey measures every object of an input, and ranks the worst of each.
func Survey(in *objfile.Input, selection Selection) (*Report, error) {
	var (
		totals               Totals
		mutex                sync.Mutex
		functions, variables ranking
	)
	err := Each(in, dwarf.Options{}, func(_ int, _ *objfile.File, data *dwarf.Data) error {
		if data == nil {
			return nil
		}
		// Starting from the floors so far saves naming rows that cannot rank.
		rankers, err := Count(&totals, data, func() *ranker {
			mutex.Lock()
			defer mutex.Unlock()
			return &ranker{Selection: selection, functions: ranking{floor: functions.floor}, variables: ranking{floor: variables.floor}}
		})
		mutex.Lock()
		defer mutex.Unlock()
		for _, r := range rankers {
			functions.rows, variables.rows = append(functions.rows, r.functions.rows...), append(variables.rows, r.variables.rows...)
		}
		functions.trim(selection.Top)
		variables.trim(selection.Top)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Report{&totals, functions.rows, variables.rows}, nil
}

// ranking keeps the worst rows that it is offered.
type ranking struct {
	rows []Row
	// floor is how many missing bytes it takes to have a chance.
	floor uint64
}

func (r *ranking) trim(top int) {
	slices.SortFunc(r.rows, compareRows)
	if r.rows = slices.Compact(r.rows); len(r.rows) >= top && top > 0 {
		r.rows = r.rows[:top]
		r.floor = r.rows[top-1].missing()
	}
}

// ranker is the Observer that ranks. It reads names only for rows that rank.
type ranker struct {
	Selection
	functions, variables ranking
	open                 []openCopy
	entry                dwarf.Entry
	demangled            map[string]string
}

type openCopy struct {
	origin dwarf.Ref
	// host is the index of the emitted function, which keeps the sums.
	host                     int
	scopeBytes, coveredBytes uint64
}

func (r *ranker) Enter(c *Copy) error {
	host := len(r.open)
	if c.Entry.Tag != dwarf.TagSubprogram {
		host = r.open[host-1].host
	}
	r.open = append(r.open, openCopy{origin: c.Origin, host: host})
	return nil
}

func (r *ranker) Leave() error {
	left := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if row := (Row{ScopeBytes: left.scopeBytes, CoveredBytes: left.coveredBytes}); r.ranks(&r.functions, &row) {
		return r.offer(&r.functions, row, left.origin, left.origin, dwarf.Ref{})
	}
	return nil
}

func (r *ranker) Variable(v *Variable) error {
	if v.IsParam && r.NoParams || !v.IsParam && r.NoLocals {
		return nil
	}
	row, current := Row{ScopeBytes: v.ScopeBytes, CoveredBytes: v.CoveredBytes}, &r.open[len(r.open)-1]
	if r.NoEntryValues {
		row.CoveredBytes -= v.EntryValueBytes
	}
	host := &r.open[current.host]
	if v.Entry != nil {
		host.scopeBytes, host.coveredBytes = host.scopeBytes+row.ScopeBytes, host.coveredBytes+row.CoveredBytes
	}
	if r.ranks(&r.variables, &row) {
		return r.offer(&r.variables, row, host.origin, current.origin, v.Origin)
	}
	return nil
}

func (*ranker) Global(*dwarf.Entry, dwarf.Ref) error { return nil }

func (r *ranker) End(walk.Part) error {
	clear(r.demangled)
	return nil
}

// ranks reports whether a row is worth naming. One that is fully covered is
// only when it is asked for by name.
func (r *ranker) ranks(list *ranking, row *Row) bool {
	return row.missing() >= list.floor && r.Top > 0 && (row.missing() > 0 || r.Match != nil && row.ScopeBytes > 0)
}

func (r *ranker) offer(list *ranking, row Row, host, function, variable dwarf.Ref) error {
	d, err := r.declare(function)
	if err != nil {
		return err
	}
	if row.Function = r.demangle(d.Symbol()); variable.Unit != nil {
		v, err := r.declare(variable)
		if err != nil || v.Name == "" {
			return err
		}
		if row.Variable = strings.Clone(v.Name); v.FileUnit != nil {
			d = v
		}
	}
	if r.Match != nil && !r.Match.MatchString(row.Function) && (row.Variable == "" || !r.Match.MatchString(row.Variable)) {
		return nil
	}
	if d.FileUnit != nil {
		table, err := d.FileUnit.Lines()
		if err != nil {
			return err
		}
		row.File, row.Line = strings.Clone(table.BaseName(d.File)), d.Line
	}
	if host != function {
		if d, err = r.declare(host); err != nil {
			return err
		}
		row.Host = r.demangle(d.Symbol())
	}
	if list.rows = append(list.rows, row); len(list.rows)/2 >= r.Top {
		list.trim(r.Top)
	}
	return nil
}

func (r *ranker) declare(ref dwarf.Ref) (d dwarf.Declaration, err error) {
	if _, err := ref.Read(&r.entry); err != nil {
		return d, err
	}
	err = r.entry.Declare(&d)
	return d, err
}

func (r *ranker) demangle(symbol string) string {
	name, known := r.demangled[symbol]
	if !known {
		if name = strings.Clone(objfile.Demangle(symbol)); r.demangled == nil {
			r.demangled = map[string]string{}
		}
		r.demangled[symbol] = name
	}
	return name
}
