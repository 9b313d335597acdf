package interp

import (
	"math/big"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// operand is a value that an instruction uses, or a parameter.
type operand struct {
	typ *irType
	// register is 0 unless the operand is a local value.
	register int
	// global is a reference, lanes are an aggregate's members, and expression is a constant
	// expression. With none of these, the operand is constant.
	global     string
	lanes      []operand
	expression *instruction
	constant   value
	// isZero and text stand for constants that may be too large to hold as values.
	isZero bool
	text   string

	constraints constraints
	// byValueType is the type that a byval parameter points to.
	byValueType *irType
}

// lowerer converts the typed model to the form that is executed. What is not modeled becomes an
// unknown value or type, so lowering has no errors.
type lowerer struct {
	*program
	// function is nil in a global's initializer.
	function *function
}

func (p *program) lowerFunction(g *llvmir.Global) *function {
	if f := p.functions[g]; f != nil {
		return f
	}
	f := &function{
		Global: g, program: p,
		registers: make(map[string]int, g.ResultCount), definitions: []*instruction{nil},
		callsByCallee:    map[string][]*instruction{},
		lines:            map[lineKey]bool{},
		slots:            map[variableInstance]int{},
		slotsByInlinedAt: map[*llvmir.Location][]int{},
	}
	p.functions[g] = f
	if !g.HasBody() {
		return f
	}
	l := lowerer{p, f}
	f.source, f.parameters = p.Function(g.Name), l.lowerOperands(g.Header().Parameters)
	f.resultType, f.resultConstraints = p.lowerType(g.Header().Type), p.lowerConstraints(g.Header().Keywords, nil)
	for _, block := range f.source.Blocks() {
		instructions := make([]*instruction, len(block.Instructions))
		for i, source := range block.Instructions {
			instructions[i] = l.lowerInstruction(source)
			f.indexInstruction(instructions[i])
		}
		f.blocks = append(f.blocks, instructions)
	}
	f.markUsedResults()
	return f
}

func (f *function) indexInstruction(in *instruction) {
	f.instructionCount++
	if in.Result != "" {
		in.result = f.assignRegister(in.Result)
		f.definitions[in.result] = in
	}
	if in.callee.global != "" {
		f.callsByCallee[in.callee.global] = append(f.callsByCallee[in.callee.global], in)
	}
	if in.Location != nil && in.Location.Line > 0 {
		in.line = internKey(f.program.keys.lines, sourceLine{in.Location.Scope.Symbol, in.Location.Line})
		f.lines[in.line] = true
		if in.Call != nil || in.isVolatile || in.opcode == "ret" {
			f.stopPoints = append(f.stopPoints, in.stopPoint())
		}
	}
}

func (f *function) markUsedResults() {
	markUsed := func(o *operand) {
		if definition := f.definitions[o.register]; definition != nil {
			definition.isResultUsed = true
		}
	}
	for _, block := range f.blocks {
		for _, in := range block {
			markUsed(&in.callee)
			for i := range in.operands {
				markUsed(&in.operands[i])
			}
		}
	}
}

func (l lowerer) lowerInstruction(source *llvmir.Instruction) *instruction {
	in := &instruction{Instruction: source, typ: noType}
	if source.IsOpaque {
		return in
	}
	if source.IsRecord() {
		if source.Location != nil && source.Record.Variable.ID.Name != "" {
			in.operands = l.lowerOperands(source.Record.Values)
			in.record = l.lowerRecord(in)
		}
		return in
	}
	for _, target := range source.Targets {
		if target.Block == nil {
			return in
		}
		in.targets = append(in.targets, target.Block.Index)
	}
	in.opcode, in.typ, in.operands = string(source.Opcode), l.lowerType(source.Type), l.lowerOperands(source.Operands)
	in.operation = operations[in.opcode]
	in.constraints = l.lowerConstraints(source.Attributes, source.Attachments)
	in.isTerminator, in.isVolatile = source.Opcode.Has(llvmir.Terminator), source.Attributes.Has("volatile")
	in.isRearrangement = source.Opcode.Class() == llvmir.ElementClass && source.Opcode != llvmir.OpExtractElement && source.Opcode != llvmir.OpExtractValue
	in.emitsCode = !source.EmitsNoCode() && source.Opcode != llvmir.OpAlloca
	if alignment, isAligned := source.Attributes.Find("align"); isAligned {
		in.alignment = parseSize(alignment)
	}
	if source.Call != nil {
		in.callee, in.isInlineAssembly = l.lowerOperand(&source.Call.Callee), source.Call.Callee.Kind == llvmir.InlineAsm
		if name, isIntrinsic := strings.CutPrefix(in.callee.global, "@llvm."); isIntrinsic {
			in.intrinsic = findIntrinsic(name, in)
		} else if g := l.resolveAlias(l.GlobalByReference(in.callee.global)); g != nil {
			in.callee.global = g.Reference
		}
	}
	return in
}

func (l lowerer) lowerOperands(values []llvmir.Value) []operand {
	operands := make([]operand, len(values))
	for i := range values {
		operands[i] = l.lowerOperand(&values[i])
	}
	return operands
}

// lowerTypedConstant lowers the argument of an attribute or a metadata node, such as "i32 7".
func (p *program) lowerTypedConstant(text string) operand {
	source, isValid := p.ParseTypedValue(text)
	if !isValid {
		return operand{typ: noType}
	}
	return lowerer{program: p}.lowerOperand(&source)
}

func (l lowerer) lowerOperand(source *llvmir.Value) operand {
	t := l.lowerType(source.Type)
	o := operand{typ: t, constraints: l.lowerConstraints(source.Attributes, nil)}
	if typeText, isByValue := source.Attributes.Find("byval"); isByValue {
		o.byValueType = l.lowerTypedConstant(typeText + " poison").typ
	}
	switch source.Kind {
	case llvmir.LocalValue:
		if l.function != nil {
			o.register = l.function.assignRegister(source.Text)
		}
	case llvmir.GlobalValue:
		o.global = source.Text
	case llvmir.AggregateConstant:
		o.lanes = l.lowerOperands(source.Elements)
	case llvmir.SplatConstant:
		lane := l.lowerOperand(&source.Elements[0])
		for range min(t.count, maxLaneCount) {
			o.lanes = append(o.lanes, lane)
		}
	case llvmir.StringConstant:
		o.text = llvmir.Unquote(strings.TrimSpace(source.Text[1:]))
	case llvmir.ConstantExpression:
		if expression := l.lowerInstruction(source.Expression); expression.operation != nil {
			o.expression = expression
		}
	case llvmir.ZeroConstant:
		o.isZero, o.constant = true, newZero(t)
	case llvmir.IntegerConstant:
		o.constant = decodeInteger(source.Text, t)
	case llvmir.FloatConstant:
		if t.format != nil {
			o.constant = t.format.decodeLiteral(source.Text)
		}
	}
	if n := o.constant.n; n != nil && t.kind == integerType && l.function != nil {
		l.function.constants = append(l.function.constants, toSigned(n, t.bits))
	}
	return o
}

func decodeInteger(literal string, t *irType) value {
	if t.kind != integerType {
		return value{}
	}
	if literal == "true" || literal == "false" {
		return newBoolean(literal == "true")
	}
	if n, isValid := new(big.Int).SetString(literal, 10); isValid {
		return value{n: truncate(n, t.bits)}
	}
	return value{}
}

func newSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
