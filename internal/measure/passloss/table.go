package passloss

import (
	"cmp"
	"slices"

	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// Table is what each pass lost. It is the measurement's detail.
type Table struct {
	Rows []Row `json:"rows"`
	// Sites are the middle end's empty locations, less those known to be meant.
	Sites []Site `json:"sites,omitempty"`
	// Drops are known only if CountsDrops is set.
	Drops       []llvm.Drop `json:"drops,omitempty"`
	CountsDrops bool        `json:"counts_drops,omitempty"`
	// Partial means that only Functions were measured.
	Partial   bool     `json:"partial,omitempty"`
	Functions []string `json:"functions,omitempty"`
	// Imported tables come from a CSV file, and have only rows.
	Imported   bool         `json:"imported,omitempty"`
	Unmeasured []Unmeasured `json:"unmeasured,omitempty"`
}

// Row is the sum of all runs of one pass.
type Row struct {
	Pass  string     `json:"pass"`
	Class string     `json:"class,omitempty"`
	Scope llvm.Scope `json:"scope,omitempty"`
	// Empty and Dropped are the suspect losses: instructions left with no
	// location, and variables dropped while their scope has code.
	Empty   int `json:"empty_locations,omitempty"`
	Dropped int `json:"dropped_variables,omitempty"`
	// Deliberate counts the empty locations that a tracking build says are
	// meant. They are not in Empty.
	Deliberate int `json:"deliberate,omitempty"`
	// MissingLines and MissingValues are debugify's counts, mostly of code that
	// was rightly deleted or merged.
	MissingLines  int `json:"missing_locations,omitempty"`
	MissingValues int `json:"missing_values,omitempty"`
	// Instructions and Values are how many the pass was given; 0 if unknown.
	Instructions int `json:"instructions,omitempty"`
	Values       int `json:"values,omitempty"`
}

// Site is the instructions of one opcode that one pass left without a location
// in one function.
type Site struct {
	Pass     string `json:"pass"`
	Function string `json:"function"`
	Opcode   string `json:"opcode"`
	Count    int    `json:"count"`
	Example  string `json:"example"`
}

// Unmeasured is passes that have no row, and why.
type Unmeasured struct {
	Passes []string `json:"passes,omitempty"`
	Reason string   `json:"reason"`
}

// row returns the row of a class, adding it if need be.
func (t *Table) row(pass, class string, scope llvm.Scope) *Row {
	index := slices.IndexFunc(t.Rows, func(r Row) bool {
		return r.Class == class && (r.Scope == llvm.MachineScope) == (scope == llvm.MachineScope)
	})
	if index < 0 {
		index, t.Rows = len(t.Rows), append(t.Rows, Row{Pass: pass, Class: class, Scope: scope})
	}
	return &t.Rows[index]
}

// Add accumulates another table.
func (t *Table) Add(other *Table) {
	for _, added := range other.Rows {
		row := t.row(added.Pass, added.Class, added.Scope)
		row.Empty += added.Empty
		row.Dropped += added.Dropped
		row.Deliberate += added.Deliberate
		row.MissingLines += added.MissingLines
		row.MissingValues += added.MissingValues
		row.Instructions += added.Instructions
		row.Values += added.Values
	}
	t.Sites = append(t.Sites, other.Sites...)
	t.Drops = append(t.Drops, other.Drops...)
	t.CountsDrops = t.CountsDrops || other.CountsDrops
	for _, added := range other.Unmeasured {
		if !slices.ContainsFunc(t.Unmeasured, func(known Unmeasured) bool { return known.Reason == added.Reason }) {
			t.Unmeasured = append(t.Unmeasured, added)
		}
	}
}

// sortRows puts rows in the order of the pipeline. A pass that the pipeline does
// not list stays behind the one that ran before it.
func (t *Table) sortRows(pipeline *llvm.Pipeline) {
	positions := map[Row]int{}
	position := 0
	for _, row := range t.Rows {
		if index := slices.IndexFunc(pipeline.Passes, func(p llvm.Pass) bool { return p.Name == row.Pass }); row.Scope == llvm.MachineScope {
			position = len(pipeline.Passes)
		} else if index >= 0 {
			position = index
		}
		positions[row] = position
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(positions[a], positions[b]) })
}

// The metrics.
const (
	metricEmpty         = "passes.empty_locations"
	metricMachineEmpty  = "passes.machine_empty_locations"
	metricDropped       = "passes.dropped_variables"
	metricMissingLines  = "passes.missing_locations"
	metricMissingValues = "passes.missing_values"
	metricInstructions  = "passes.instructions"
	metricUnits         = "passes.units"
	metricDropUnits     = "passes.units_with_dropped_variables"
)

// Metrics are the table's rows as named metrics.
func (t *Table) Metrics() snapshot.Metrics {
	metrics := snapshot.Metrics{metricUnits: 1}
	if t.CountsDrops {
		metrics[metricDropUnits] = 1
	}
	add := func(metric, pass string, count int) {
		if count > 0 {
			metrics.Add(snapshot.PassKey(metric, pass), float64(count))
		}
	}
	for _, row := range t.Rows {
		if row.Scope == llvm.MachineScope {
			add(metricMachineEmpty, row.Pass, row.Empty)
			continue
		}
		add(metricEmpty, row.Pass, row.Empty)
		add(metricDropped, row.Pass, row.Dropped)
		add(metricMissingLines, row.Pass, row.MissingLines)
		add(metricMissingValues, row.Pass, row.MissingValues)
		metrics.Add(metricInstructions, float64(row.Instructions))
	}
	return metrics
}
