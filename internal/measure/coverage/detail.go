package coverage

import (
	"math"

	"github.com/digate/digate/internal/debuginfo/span"
)

// detailVersion changes when a field's meaning does. Every later release must
// go on reading the earlier versions; a new field needs no new version.
const detailVersion = 1

// Detail is where each variable of a file has a value. Its lists are sorted,
// and refer to one another by index.
type Detail struct {
	Version int `json:"version"`
	// Files are source paths, as sourcePath gives them. The first is empty, and
	// stands for an unknown file.
	Files     []string   `json:"files"`
	Functions []Function `json:"functions,omitempty"`
	Bodies    []Body     `json:"bodies,omitempty"`
	Globals   []Global   `json:"globals,omitempty"`
	// Undescribed are the symbols of data that no global stands for.
	Undescribed []string `json:"undescribed,omitempty"`
	// Checksums stand for the text of those files for which the compiler gives one.
	Checksums map[string]string `json:"checksums,omitempty"`
	// SourceDigests stand for the text of other files, which were read when the unit was compiled.
	SourceDigests map[string]string `json:"source_digests,omitempty"`
	// InlinedBare are the symbols of functions that the compiler says it inlined
	// while they had no debug info.
	InlinedBare []string `json:"inlined_bare,omitempty"`
}

// Function is a function of the source that has code, in any number of copies.
type Function struct {
	Symbol string `json:"symbol"`
	// Unit tells static functions apart, in a file of several units.
	Unit string `json:"unit,omitempty"`
	// Name is the name in the source, if that is not Symbol. It ends before any
	// "<", since template arguments can hold the path of a lambda.
	Name      string     `json:"name,omitempty"`
	File      uint32     `json:"file,omitempty"`
	Line      uint32     `json:"line,omitempty"`
	Variables []Variable `json:"vars,omitempty"`
}

// Variable is a parameter or a local.
type Variable struct {
	Name string `json:"name"`
	File uint32 `json:"file,omitempty"`
	Line uint32 `json:"line,omitempty"`
	// InBlock means that its scope is less than the whole function.
	InBlock bool `json:"block,omitempty"`
}

// Global is a variable of static storage.
type Global struct {
	Name string `json:"name"`
	// Symbol is its linkage name, if that is not Name.
	Symbol string `json:"symbol,omitempty"`
	Unit   string `json:"unit,omitempty"`
	// Local ones are declared in a function, and Function is its symbol if the
	// debug info gives it.
	Local    bool   `json:"local,omitempty"`
	Function string `json:"function,omitempty"`
	File     uint32 `json:"file,omitempty"`
	Line     uint32 `json:"line,omitempty"`
	Grade    Grade  `json:"grade,omitempty"`
}

// Body is an emitted function. Offsets count its bytes from 0, through all its
// parts if it has several.
type Body struct {
	Symbol string `json:"symbol"`
	Unit   string `json:"unit,omitempty"`
	Size   uint32 `json:"size"`
	// Code digests its machine code, and is 0 if the file lacks that. Debug
	// digests its line rows, scopes and locations, and Lines only the rows.
	Code  uint64 `json:"code,omitempty,string"`
	Debug uint64 `json:"debug,omitempty,string"`
	Lines uint64 `json:"lines,omitempty,string"`
	// Rows digests where the rows start and which have a line, but not what it is.
	Rows uint64 `json:"rows,omitempty,string"`
	// Calls are the offsets of the last bytes of its calls, where the debug info gives them.
	Calls []uint32 `json:"calls,omitempty"`
	// Prologue is the offset at which the prologue ends.
	Prologue      uint32 `json:"prologue,omitempty"`
	PrologueStops Stops  `json:"prologue_stops,omitempty"`
	// Copies are the function itself and then those inlined into it. There are
	// none if it has no debug info.
	Copies []Copy `json:"copies,omitempty"`
}

// Copy is the code of one function within a body.
type Copy struct {
	Function uint32 `json:"f"`
	Spans    Spans  `json:"spans"`
	// Stops are in its own code, and not in what was inlined into it.
	Stops Stops `json:"stops,omitempty"`
	// Places leave out variables that have neither a block nor a value.
	Places []Place `json:"places,omitempty"`
}

// Place is one variable in one copy.
type Place struct {
	Variable uint32 `json:"v,omitempty"`
	// Block is the variable's scope, if that is not the whole copy.
	Block Spans `json:"block,omitempty"`
	// Extents are sorted, disjoint and inside the scope.
	Extents Extents `json:"at,omitempty"`
}

func (p *Place) scope(c *Copy) Spans {
	if len(p.Block) > 0 {
		return p.Block
	}
	return c.Spans
}

// Grade is how much of a variable is available. Lower is better: it is twice
// the number of missing bits, plus one if an entry value is needed.
type Grade uint32

// The grades that have names.
const (
	whole       Grade = 0
	entryValue  Grade = 1
	unavailable Grade = math.MaxUint32
)

func (g Grade) missingBits() uint32 { return uint32(g / 2) }

// Span is a range of offsets in a body.
type Span = span.Span[uint32]

// Spans is a set. In JSON it is flat: low, high, low, high.
type Spans []Span

// Stop is a row of the line table that begins a statement.
type Stop struct{ Offset, File, Line uint32 }

// Stops are sorted by offset. In JSON they are flat: offset, file, line.
type Stops []Stop

// Extent is a span in which a variable has a value.
type Extent struct {
	Span
	Grade Grade
}

// Extents are flat in JSON: low, high, grade.
type Extents []Extent
