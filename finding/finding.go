// Package finding is the model that all stages share: one thing that is worse in
// head, and what is known about it.
package finding

import "slices"

// Level is how much a finding matters.
type Level string

// The levels. Off appears only in a Policy.
const (
	Fail Level = "fail"
	Warn Level = "warn"
	Note Level = "note"
	Off  Level = "off"
)

// Origin is the gate's view of how a loss relates to the change under test.
type Origin string

// The origins of a loss. A loss that nothing has examined has none.
const (
	// Introduced means that the change's author could have prevented it.
	Introduced Origin = "introduced"
	// Exposed means that the change led code into a weakness that base has too.
	Exposed Origin = "exposed"
	// Unavoidable means that head transforms the code in a way that leaves nothing
	// to describe.
	Unavoidable Origin = "unavoidable"
	// ByPolicy means that the sides mean to emit different debug info.
	ByPolicy Origin = "policy"
	// Fix means that what is lost was wrong in base.
	Fix Origin = "fix"
	// Unknown means that it was examined, and the facts do not settle it.
	Unknown Origin = "unknown"
)

// Finding is one thing that is worse in head, or worth knowing.
type Finding struct {
	Rule  string `json:"rule"`
	Level Level  `json:"level"`
	// Measurement is the one that found it.
	Measurement string `json:"measurement,omitempty"`
	Unit        string `json:"unit,omitempty"`
	Group       string `json:"group,omitempty"`
	// Function is the demangled name of the function that declares the
	// variable, and Symbol its linkage name.
	Function string `json:"function,omitempty"`
	Symbol   string `json:"symbol,omitempty"`
	Variable string `json:"variable,omitempty"`
	Pass     string `json:"pass,omitempty"`
	// Message is plain text that stands alone, on one line.
	Message string `json:"message"`
	// Summary, if set, is Message without the prefix that repeats Variable or Rule. It is
	// for text that has already named them.
	Summary string `json:"summary,omitempty"`

	// File and Line are where the variable or function is declared.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Lines are the source lines at which it was lost, ascending.
	Lines []int `json:"lines,omitempty"`
	// Lost of Had is the size of the loss: stops, bytes or instructions.
	Lost int `json:"lost,omitempty"`
	Had  int `json:"had,omitempty"`
	// Hosts are the emitted functions that hold the affected code in head,
	// smallest first.
	Hosts []string `json:"hosts,omitempty"`
	// Subject is what else tells this finding from others of its function,
	// such as an opcode or a callee.
	Subject string `json:"subject,omitempty"`

	// Kind is, in an audit, the kind of instruction or of fault that with the pass makes a cause.
	Kind string `json:"kind,omitempty"`

	// DeclarationOnly means that the type in Subject is still declared, but is no longer defined.
	DeclarationOnly bool `json:"declaration_only,omitempty"`
	// Failure is set if the finding is that head's compiler failed.
	Failure FailureKind `json:"failure,omitempty"`

	// SameCode means that the loss is in a function whose machine code is
	// identical on both sides.
	SameCode bool `json:"same_code,omitempty"`
	// Unobservable means that the objects show no loss where a debugger stops or a
	// call returns.
	Unobservable bool `json:"unobservable,omitempty"`
	// Counterexample is set for something that is wrong, and not only missing.
	Counterexample *Counterexample `json:"witness,omitempty"`
	// Facts are what tracing found; nil if the finding was not examined.
	Facts *Facts `json:"facts,omitempty"`

	// Origin, Why and Remedy are the gate's, as Level is. Why is one line.
	Origin Origin `json:"origin,omitempty"`
	Why    string `json:"why,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Context is another change to the same function that may explain this one.
	Context string `json:"context,omitempty"`
	// Exhibits are verbatim evidence: IR, source lines, a reproducer.
	Exhibits []Exhibit `json:"exhibits,omitempty"`

	// Waived holds the reason of the waiver that accepted the finding.
	Waived string `json:"waived,omitempty"`
}

// FailureKind is the way in which a compiler failed on a unit.
type FailureKind string

// The kinds of failure.
const (
	// Crash includes exceeding a limit on memory or output.
	Crash FailureKind = "crash"
	// Rejection is an error diagnostic, followed by an orderly exit.
	Rejection FailureKind = "rejection"
	Timeout   FailureKind = "timeout"
)

// DescribeVariable sets Message and Summary from a predicate of f.Variable, such as
// "no longer available".
func (f *Finding) DescribeVariable(predicate string) {
	f.Message, f.Summary = f.Variable+" is "+predicate, predicate
}

// Counterexample is how a wrong value or line was seen.
type Counterexample struct {
	// Inputs are what the function was given, if it was not run as part of a program.
	Inputs        string `json:"inputs,omitempty"`
	ExpectedValue string `json:"right,omitempty"`
	ActualValue   string `json:"shown,omitempty"`
	// Statement is the debug record or the instruction that is wrong. Opcode is that of the
	// instruction, or of the one that the record refers to, and Operations are its expression's.
	Statement  string   `json:"statement,omitempty"`
	Opcode     string   `json:"opcode,omitempty"`
	Operations []string `json:"operations,omitempty"`
	// Stale means that the variable has the value at another time. OutOfStep means that it
	// also shows the right one elsewhere, and so may be only early or late, as when code is reordered.
	Stale     bool `json:"stale,omitempty"`
	OutOfStep bool `json:"out_of_step,omitempty"`
	// IsMiscompile means that the code is wrong, and not its debug info. Statement then names what
	// differs, such as "the result".
	IsMiscompile bool `json:"miscompile,omitempty"`
	// InBase is a fault of the same kind that base has in the same function.
	InBase string `json:"in_base,omitempty"`
}

// Key tells a finding from the others of its unit, and is the same in any run or
// extract that shows it.
type Key struct {
	Rule, Symbol, Variable, Subject string
	Line                            int
}

// Key identifies the finding.
func (f Finding) Key() Key { return Key{f.Rule, f.Symbol, f.Variable, f.Subject, f.Line} }

// Severity is mostly the share that was lost: churn takes a few lines from a
// long-lived variable, where a bug tends to take them all.
func (f Finding) Severity() float64 { return float64(f.Lost) / float64(max(f.Had, f.Lost)+1) }

// Exhibit is a titled block of verbatim text.
type Exhibit struct {
	Kind  ExhibitKind `json:"kind"`
	Title string      `json:"title"`
	Text  string      `json:"text"`
}

// ExhibitKind tells reports how to present an exhibit.
type ExhibitKind string

// The kinds of exhibit.
const (
	SourceExhibit     ExhibitKind = "source"
	IRExhibit         ExhibitKind = "ir"
	DiffExhibit       ExhibitKind = "diff"
	OutputExhibit     ExhibitKind = "output"
	ReproducerExhibit ExhibitKind = "reproducer"
)

// Rank orders levels, with the worst first.
func (l Level) Rank() int { return slices.Index([]Level{Fail, Warn, Note, Off}, l) }
