package llvmir

import (
	"slices"
	"strings"
)

const (
	machinePhi     Opcode = "PHI"
	genericPhi     Opcode = "G_PHI"
	debugLabel     Opcode = "DBG_LABEL"
	debugPhi       Opcode = "DBG_PHI"
	debugValue     Opcode = "DBG_VALUE"
	debugValueList Opcode = "DBG_VALUE_LIST"
	debugInstrRef  Opcode = "DBG_INSTR_REF"
	// instructionNumber is the attachment by which a DBG_INSTR_REF refers to an instruction.
	instructionNumber = "debug-instr-number"
)

// BundledAttribute marks a machine instruction that starts a bundle or is inside one.
const BundledAttribute = "bundled"

var (
	markerOpcodes = map[Opcode]bool{debugLabel: true, debugPhi: true, debugValue: true, debugValueList: true, debugInstrRef: true, "CFI_INSTRUCTION": true}
	registerFlags = newStringSet("implicit", "implicit-def", "def", "dead", "killed", "undef", "internal", "early-clobber", "debug-use", "renamable")
	// virtualRegisterLookalikes are the prefixes of operands that start with % and are no registers.
	virtualRegisterLookalikes = []string{"%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%ir.", "%ir-block.", "%subreg."}
)

func parseMachineBody(function *Function, body *Body, document *mirDocument) {
	module, text := function.Module, function.Module.mirText
	var instructions []*Instruction
	var block *Block
	successorLabels := map[*Block][]string{}
	isInBundle := false
	for line := range eachLine(text, document.sections["body"]) {
		p := newParser(module, text, line)
		switch first := p.token; {
		case strings.HasPrefix(first.Text, "bb."):
			block = body.addBlock(function, getMachineLabel("%"+first.Text), first.Span())
		case block == nil || p.isAtEnd() || first.Text[0] == '#' || first.Kind == LabelToken && first.Text != "successors":
		case first.Kind == LabelToken:
			for reference := range References(line.Slice(text)) {
				successorLabels[block] = append(successorLabels[block], getMachineLabel(reference.Text))
			}
		case p.isAt("}"):
			isInBundle = false
		default:
			in := p.parseMachineInstruction()
			if isInBundle = isInBundle || p.isAt("{"); isInBundle {
				in.Attributes = append(in.Attributes, Attribute{Name: BundledAttribute})
			}
			in.Block, instructions = block, append(instructions, in)
		}
	}
	for _, block := range body.Blocks {
		for _, label := range successorLabels[block] {
			addEdge(block, body.blocksByLabel[label])
		}
	}
	header, err := document.decodeSections(text, "stack", "fixedStack", "debugValueSubstitutions")
	if err != nil {
		body.OpaqueCount++
	}
	for _, in := range resolveInstructionReferences(instructions, header, module.isPropagated) {
		body.addInstruction(in.Block, in)
	}
	addFrameVariables(module, body, header)
}

// getMachineLabel drops the name of the IR block from a reference such as %bb.2.loop.
func getMachineLabel(reference string) string {
	end := min(len(reference), len("%bb."))
	for end < len(reference) && isDigit(reference[end]) {
		end++
	}
	return reference[:end]
}

// resolveInstructionReferences kills each DBG_INSTR_REF whose instruction is gone. If isPropagated,
// it drops them all, because LiveDebugValues has added a DBG_VALUE after each one that it resolved.
func resolveInstructionReferences(instructions []*Instruction, header machineHeader, isPropagated bool) []*Instruction {
	isDefined := map[string]bool{}
	for _, substitution := range header.Substitutions {
		isDefined[substitution.Source] = true
	}
	for _, in := range instructions {
		if number := in.Attachment(instructionNumber); number != "" {
			isDefined[number] = true
		} else if in.Opcode == debugPhi && len(in.Operands) > 1 {
			isDefined[in.Operands[1].Text] = true
		}
	}
	return slices.DeleteFunc(instructions, func(in *Instruction) bool {
		hasReference := false
		for _, operand := range in.Operands {
			if operand.Kind == InstructionReference && in.Record != nil {
				hasReference = true
				if !isDefined[operand.Text] {
					in.Record.Form = Killed
				}
			}
		}
		return hasReference && isPropagated
	})
}

// addFrameVariables represents each variable of the frame's table by a record in the entry block.
func addFrameVariables(module *Module, body *Body, header machineHeader) {
	for _, slot := range slices.Concat(header.FixedStack, header.Stack) {
		if slot.Variable == "" || len(body.Blocks) == 0 {
			continue
		}
		record := &DebugRecord{Kind: DeclareRecord, Variable: module.Variable(slot.Variable), Expression: module.Expression(slot.Expression), Form: InMemory, CoversScope: true}
		body.addInstruction(body.Blocks[0], &Instruction{Record: record, Location: module.Location(slot.Location)})
	}
}

// parseMachineInstruction reads one line, up to the brace that opens a bundle. Unlike in IR,
// Text includes the definitions. It excludes the location and the memory operands.
func (p *parser) parseMachineInstruction() *Instruction {
	in := &Instruction{}
	start := p.token.Offset
	for p.token.Kind == LocalToken || p.token.Kind == DollarToken || p.isAt("_") || registerFlags[p.token.Text] {
		in.Definitions = append(in.Definitions, p.parseMachineOperand())
		p.accept(",")
	}
	if len(in.Definitions) > 0 {
		p.expect("=")
	}
	if len(in.Definitions) == 1 && in.Definitions[0].Kind == LocalValue {
		in.Result = in.Definitions[0].Text
	}
	for p.isAtMachineFlag() {
		in.Attributes = append(in.Attributes, Attribute{Name: p.advance().Text})
	}
	in.Opcode = Opcode(p.expectKind(WordToken).Text)
	in.OperationSpan = p.spanFrom(start)
	for !p.isAtMachineOperandsEnd() {
		switch {
		case p.accept("debug-location"):
			locationStart := p.token.Offset
			node := p.parseMachineOperand().Text
			in.Location = p.module.Location(node)
			in.Attachments = append(in.Attachments, Attachment{Name: "!dbg", Node: node, Span: p.spanFrom(locationStart)})
		case p.accept(instructionNumber):
			number := p.advance()
			in.Attachments = append(in.Attachments, Attachment{Name: instructionNumber, Node: number.Text, Span: number.Span()})
		default:
			in.Operands = append(in.Operands, p.parseMachineOperand())
			in.OperationSpan = p.spanFrom(start)
		}
		if !p.isAtMachineOperandsEnd() {
			p.expect(",")
		}
	}
	for !p.isAtEnd() && !p.isAt("{") {
		p.skipElement()
	}
	in.Span, in.IsOpaque = p.spanFrom(start), p.hasFailed
	in.Text = in.OperationSpan.Slice(p.lexer.text)
	if !in.IsOpaque && (in.Opcode == debugValue || in.Opcode == debugValueList || in.Opcode == debugInstrRef) {
		p.convertToMachineRecord(in)
	}
	return in
}

// isAtMachineFlag recognises a flag such as frame-setup or nsw as a lower-case word before the opcode.
func (p *parser) isAtMachineFlag() bool {
	if p.token.Kind != WordToken || p.token.Text != strings.ToLower(p.token.Text) {
		return false
	}
	second := p.peekSecond()
	return second.Kind == WordToken && !registerFlags[second.Text] && classifyWord(second.Text) != IntegerConstant && !strings.HasPrefix(second.Text, "debug-")
}

func (p *parser) isAtMemoryOperands() bool {
	return p.isAt(":") && strings.HasPrefix(p.lexer.text[p.token.Offset:], "::")
}

func (p *parser) isAtMachineOperandsEnd() bool {
	return p.isAtEnd() || p.isAt("{") || p.isAtMemoryOperands()
}

func (p *parser) parseMachineOperand() Value {
	var operand Value
	for p.token.Kind == WordToken && registerFlags[p.token.Text] {
		operand.Attributes = append(operand.Attributes, Attribute{Name: p.advance().Text})
	}
	first, second := p.token, p.peekSecond()
	operand.Offset = first.Offset
	if first.Text == "dbg-instr-ref" && second.Text == "(" {
		p.advance()
		number, _, _ := strings.Cut(p.parseGroup(), ",")
		return Value{Kind: InstructionReference, Text: number, Offset: first.Offset}
	}
	for !p.isAtMachineOperandsEnd() && !p.isAt(",") && !p.isAt("=") {
		// The braces of an inline tuple must not be taken for those of a bundle.
		p.accept("!")
		p.skipElement()
	}
	operand.Text = p.textFrom(first.Offset)
	switch {
	case first.Text == "$noreg" || first.Text == "_":
		operand.Kind = UndefValue
	case first.Kind == DollarToken:
		operand.Kind, operand.Text = PhysicalRegister, first.Text
	case strings.HasPrefix(first.Text, "%bb."):
		operand.Kind, operand.Text = BlockReference, getMachineLabel(first.Text)
	case first.Kind == LocalToken && !slices.ContainsFunc(virtualRegisterLookalikes, func(prefix string) bool { return strings.HasPrefix(first.Text, prefix) }):
		// A dot introduces the index of a subregister.
		operand.Kind, operand.Text = LocalValue, first.Text[:lengthBefore(first.Text, ".")]
	case first.Kind == GlobalToken:
		operand.Kind, operand.Text = GlobalValue, first.Text
	case first.Kind == MetadataToken:
		operand.Kind = MetadataValue
	case first.Kind == WordToken && classifyWord(first.Text) == IntegerConstant:
		operand.Kind = IntegerConstant
	}
	return operand
}

// convertToMachineRecord fills in.Record. The variable and the expression follow the location in
// DBG_VALUE and in the DBG_INSTR_REF of LLVM 15 and earlier, and precede the locations otherwise.
func (p *parser) convertToMachineRecord(in *Instruction) {
	index := slices.IndexFunc(in.Operands, func(operand Value) bool { return operand.Kind == MetadataValue })
	if index < 0 || index+1 >= len(in.Operands) {
		// Tests write debug values without a variable, which stay markers.
		return
	}
	record := &DebugRecord{Kind: ValueRecord, Form: InValue, Values: in.Operands[index+2:]}
	record.Variable, record.Expression = p.module.Variable(in.Operands[index].Text), p.module.Expression(in.Operands[index+1].Text)
	if index > 0 {
		record.Values = in.Operands[:1]
		if in.Opcode == debugInstrRef {
			record.Values[0].Kind = InstructionReference
		}
	}
	var texts []string
	for _, value := range record.Values {
		texts = append(texts, value.Text)
	}
	record.ValueText = strings.Join(texts, ", ")
	if isKilledLocation(record.Values) {
		record.Form = Killed
	}
	in.Opcode, in.Record, in.Operands = "", record, record.Values
}
