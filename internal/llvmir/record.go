package llvmir

import "strings"

// RecordKind is the part of a debug record's name that follows #dbg_ or llvm.dbg.
type RecordKind string

// The record kinds. The debug values of MIR have the kind ValueRecord.
const (
	ValueRecord        RecordKind = "value"
	DeclareRecord      RecordKind = "declare"
	DeclareValueRecord RecordKind = "declare_value"
	AddressRecord      RecordKind = "addr"
	AssignRecord       RecordKind = "assign"
	labelRecord        RecordKind = "label"
)

// Form is how a debug record describes its variable.
type Form int8

// The forms, from least to most durable: a value lasts only while the back end keeps it in a
// register, and a stack slot lasts for the whole scope.
const (
	// Killed records give the variable no value.
	Killed Form = iota
	InValue
	Constant
	InMemory
)

// DebugRecord is a debug record of IR, the intrinsic call that LLVM 18 and earlier have in its
// place, or a debug value of MIR.
type DebugRecord struct {
	Kind       RecordKind
	Variable   *Variable
	Expression *Expression
	// Values are the location operands, and ValueText is their text as written, such as "i32 %x".
	Values    []Value
	ValueText string
	// Address and AddressExpression are those of an AssignRecord.
	Address           []Value
	AddressExpression *Expression
	Form              Form
	// CoversScope is true if the record holds in the variable's whole scope, wherever it stands.
	CoversScope bool
}

// EffectiveForm returns the form of a debug record as the back end treats it. A record counts as
// killed if it names a value that another block defines, unless that block dominates the record.
func (in *Instruction) EffectiveForm() Form {
	if in.Record.Form == InValue && !in.Block.Function.IsMachine {
		if definition := in.FindUndominatedOperand(); definition != nil && definition.Block != in.Block {
			return Killed
		}
	}
	return in.Record.Form
}

// IsLive reports whether this is a debug record that gives its variable a value.
func (in *Instruction) IsLive() bool { return in.Record != nil && in.EffectiveForm() != Killed }

func (p *parser) parseRecord(in *Instruction) {
	kind, isRecord := strings.CutPrefix(p.advance().Text, "#dbg_")
	p.expect("(")
	fields := make([]Value, 0, 4)
	p.parseList(")", func() { fields = append(fields, p.parseMetadataValue()) })
	if !isRecord || len(fields) == 0 || p.hasFailed {
		p.fail()
		return
	}
	last := len(fields) - 1
	in.Location = p.module.Location(fields[last].Text)
	p.convertToRecord(in, RecordKind(kind), fields[:last])
}

// convertToRecord fills in.Record from the metadata operands of a record or an intrinsic call.
func (p *parser) convertToRecord(in *Instruction, kind RecordKind, fields []Value) {
	const valueFieldCount, assignFieldCount = 3, 6
	in.Opcode, in.Call, in.Operands = "", nil, nil
	if kind == labelRecord {
		in.Opcode = debugLabel
		return
	}
	if kind == ValueRecord && len(fields) == valueFieldCount+1 {
		// LLVM still upgrades the form of llvm.dbg.value that has an offset as its second argument.
		fields = []Value{fields[0], fields[2], fields[3]}
	}
	if len(fields) < valueFieldCount || kind == AssignRecord && len(fields) < assignFieldCount {
		in.IsOpaque = true
		return
	}
	record := &DebugRecord{
		Kind:       kind,
		Values:     fields[0].Elements,
		ValueText:  fields[0].Text,
		Variable:   p.module.Variable(fields[1].Text),
		Expression: p.module.Expression(fields[2].Text),
	}
	in.Record, in.Operands = record, record.Values
	// A dump of one function refers to variables that it does not define.
	in.IsOpaque = record.Variable.ID == VariableID{}
	if kind == AssignRecord {
		record.Address, record.AddressExpression = fields[4].Elements, p.module.Expression(fields[5].Text)
	}
	switch {
	case kind == AssignRecord && !isKilledLocation(record.Address):
		record.Form, in.Operands = InMemory, record.Address
	case isKilledLocation(record.Values):
		record.Form = Killed
	case kind != ValueRecord && kind != AssignRecord:
		record.Form, record.CoversScope = InMemory, true
	case containsLocalValue(record.Values):
		record.Form = InValue
	default:
		record.Form = Constant
	}
}

// isKilledLocation is true for an empty node, whose values are nil, and for any undefined operand.
// An empty DIArgList is not killed, because its expression can be a constant.
func isKilledLocation(values []Value) bool {
	for i := range values {
		if values[i].IsUndefined() {
			return true
		}
	}
	return values == nil
}

func containsLocalValue(values []Value) bool {
	for i := range values {
		if values[i].Kind == LocalValue {
			return true
		}
	}
	return false
}
