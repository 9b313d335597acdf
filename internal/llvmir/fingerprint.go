package llvmir

import (
	"fmt"
	"strconv"
	"strings"
)

// Precision is how closely Fingerprint describes code. No precision depends on debug info or on
// the names of local values.
type Precision int

// The precisions.
const (
	// Dataflow describes each instruction by its opcode and the values, registers and blocks that it
	// uses. It omits types, constants and flags such as nuw, on which no debug info depends.
	Dataflow Precision = iota
	// Outline describes what stays equal between versions of LLVM that transform code alike: the
	// opcodes of IR, and the number of machine instructions in each block.
	Outline
	// Exact is Dataflow with types, constants and flags.
	Exact
)

// Annotator returns the debug info to add to a fingerprint for an instruction or a record.
type Annotator func(*Instruction) string

// Code returns a text that is equal for two views whose code is equal at a precision.
func (v View) Code(precision Precision) string { return v.Fingerprint(precision, nil) }

// AnnotateLines adds the line of each instruction to a fingerprint.
func AnnotateLines(in *Instruction) string {
	switch {
	case in.IsRecord():
		return ""
	case in.Location == nil:
		return " "
	}
	return " " + strconv.Itoa(in.Location.Line)
}

// AnnotateDebugInfo adds the line of each instruction, and every record, to a fingerprint.
func AnnotateDebugInfo(in *Instruction) string {
	if !in.IsRecord() {
		return AnnotateLines(in)
	}
	return fmt.Sprint(" record ", in.Record.Variable.ID, in.Record.Form, in.Record.Expression.Text)
}

// DebugInfo returns a text that is equal for two views with equal code, lines and records.
func (v View) DebugInfo() string { return v.Fingerprint(Dataflow, AnnotateDebugInfo) }

// Fingerprint is Code with the results of annotate, which may be nil.
func (v View) Fingerprint(precision Precision, annotate Annotator) string {
	var text strings.Builder
	for _, function := range v {
		writer := fingerprintWriter{text: &text, precision: precision, numbers: map[string]int{}}
		for _, parameter := range function.Body().Parameters {
			writer.numbers[parameter.Text] = len(writer.numbers)
		}
		text.WriteString("\n" + function.Name)
		for _, block := range function.Blocks() {
			text.WriteByte('\n')
			for _, in := range block.Instructions {
				if !in.IsRecord() {
					writer.writeInstruction(in)
				}
				if annotate != nil {
					writer.writeAnnotation(in, annotate(in))
				}
			}
		}
	}
	return text.String()
}

type fingerprintWriter struct {
	text      *strings.Builder
	precision Precision
	// numbers replaces each local name by the order of its first appearance.
	numbers map[string]int
}

func (w fingerprintWriter) writeInstruction(in *Instruction) {
	switch {
	case w.precision != Outline:
		w.text.WriteByte('\n')
		w.text.WriteString(string(in.Opcode))
		if len(in.Definitions) == 0 {
			w.writeReferences(in.Result)
		}
		w.writeReferences(in.Text)
		if w.precision == Exact {
			w.text.WriteString(in.Shape())
		}
	case in.Block.Function.IsMachine:
		w.text.WriteByte('.')
	case in.Opcode != OpBitcast:
		// Bitcasts are left out because only versions with typed pointers need most of them.
		w.text.WriteByte('\n')
		w.text.WriteString(string(in.Opcode))
	}
}

func (w fingerprintWriter) writeReferences(text string) {
	for reference := range References(text) {
		switch reference.Kind {
		case LocalToken:
			number, isNumbered := w.numbers[reference.Text]
			if !isNumbered {
				number = len(w.numbers)
				w.numbers[reference.Text] = number
			}
			w.text.WriteByte(' ')
			w.text.WriteString(strconv.Itoa(number))
		case DollarToken, GlobalToken:
			w.text.WriteByte(' ')
			w.text.WriteString(reference.Text)
		}
	}
}

// writeAnnotation adds a record's operands to its annotation. It numbers no new value, so that
// records cannot change the description of the code.
func (w fingerprintWriter) writeAnnotation(in *Instruction, annotation string) {
	w.text.WriteString(annotation)
	if annotation == "" || !in.IsRecord() || w.precision == Outline {
		return
	}
	for _, operand := range in.Operands {
		if number, isNumbered := w.numbers[operand.Text]; isNumbered {
			w.text.WriteString(" " + strconv.Itoa(number))
		} else if operand.Kind == PhysicalRegister {
			w.text.WriteString(" " + operand.Text)
		}
	}
}

// Shape returns the instruction's text without local names, attribute groups and metadata.
func (in *Instruction) Shape() string {
	return ReplaceReferences(in.Text, func(reference Token) string {
		if reference.Kind == GlobalToken || reference.Kind == DollarToken {
			return reference.Text
		}
		return ""
	})
}

// IsUnchangedFrom reports whether the function has the same code and debug info in original.
func (f *Function) IsUnchangedFrom(original *Module) bool {
	other := original.Function(f.Name)
	if other == nil || f.Global != nil && other.Global != nil && f.Global.Size != other.Global.Size {
		return false
	}
	annotate := func(in *Instruction) string {
		if in.IsRecord() {
			return AnnotateDebugInfo(in) + in.Shape()
		}
		return AnnotateLines(in)
	}
	return View{f}.Fingerprint(Exact, annotate) == View{other}.Fingerprint(Exact, annotate)
}
