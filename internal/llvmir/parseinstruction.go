package llvmir

import "strings"

var (
	tailCallKinds = newStringSet("tail", "musttail", "notail")
	// instructionFlags stand between an opcode and its operands.
	instructionFlags = newStringSet("nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "inbounds", "samesign", "inrange",
		"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc",
		"volatile", "atomic", "weak", "inalloca", "swifterror", "elementwise")
	atomicKeywords = newStringSet("syncscope", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
)

// parseInstruction reads one instruction or debug record. It always consumes at least one token.
func (p *parser) parseInstruction() *Instruction {
	start := p.token.Offset
	in := &Instruction{}
	p.parseResult(in)
	operationStart := p.token.Offset
	if p.token.Kind == HashToken {
		p.parseRecord(in)
	} else {
		p.parseOperation(in)
	}
	in.OperationSpan = p.spanFrom(operationStart)
	for p.isAt(",") {
		attachmentStart := p.advance().Offset
		in.Attachments = append(in.Attachments, p.parseAttachment(attachmentStart))
	}
	if p.hasFailed || !p.token.StartsLine && !p.isAtInstruction() {
		p.seek(start)
		in = p.parseOpaqueInstruction()
	}
	in.Span = p.spanFrom(start)
	in.Text = joinLines(in.OperationSpan.Slice(p.lexer.text))
	if location := in.Attachment("!dbg"); location != "" {
		in.Location = p.module.Location(location)
	}
	if kind, isIntrinsic := strings.CutPrefix(in.CalleeName(), "llvm.dbg."); isIntrinsic {
		p.convertToRecord(in, RecordKind(kind), in.Operands)
	}
	return in
}

func (p *parser) parseAttachment(start int) Attachment {
	name := p.expectKind(MetadataToken).Text
	node := p.parseNodeOperand()
	return Attachment{Name: name, Node: node, Span: p.spanFrom(start)}
}

func (p *parser) parseResult(in *Instruction) {
	if p.token.Kind == LocalToken && p.peekSecond().Text == "=" {
		in.Result = normalizeReference(p.advance().Text)
		p.advance()
	}
}

func (p *parser) isAtInstruction() bool {
	switch p.token.Kind {
	case WordToken:
		return opcodeTable[Opcode(p.token.Text)] != nil || tailCallKinds[p.token.Text]
	case LocalToken:
		return p.peekSecond().Text == "="
	case HashToken:
		return !IsNumbered(p.token.Text)
	}
	return p.token.Kind == LabelToken
}

func (p *parser) parseOperation(in *Instruction) {
	if p.token.Kind == WordToken && tailCallKinds[p.token.Text] {
		in.Attributes = Attributes{{Name: p.advance().Text}}
	}
	in.Opcode = Opcode(p.expectKind(WordToken).Text)
	info := in.Opcode.info()
	if info.parse == nil {
		p.fail()
		return
	}
	p.parseFlags(in)
	info.parse(p, in)
	for p.token.Kind == WordToken && atomicKeywords[p.token.Text] {
		in.Attributes = append(in.Attributes, p.parseAttribute())
	}
	for p.isAt(",") && p.peekSecond().Kind == WordToken {
		p.advance()
		if !p.isAt("align") && !p.isAt("addrspace") {
			p.fail()
		}
		in.Attributes = append(in.Attributes, p.parseAttribute())
	}
}

// parseOpaqueInstruction skips to the next line that starts an instruction or a block.
func (p *parser) parseOpaqueInstruction() *Instruction {
	in := &Instruction{IsOpaque: true}
	p.parseResult(in)
	start := p.token.Offset
	if tailCallKinds[p.token.Text] {
		p.advance()
	}
	in.Opcode = Opcode(p.advance().Text)
	in.OperationSpan = p.spanFrom(start)
	for !p.isAtEnd() && (!p.token.StartsLine || !p.isAtInstruction()) {
		if second := p.peekSecond(); p.isAt(",") && second.Kind == MetadataToken && !IsNumbered(second.Text) {
			in.Attachments = append(in.Attachments, p.parseAttachment(p.advance().Offset))
			continue
		}
		p.skipElement()
		in.OperationSpan = p.spanFrom(start)
	}
	return in
}

// joinLines puts an instruction that spans several lines on one, without its comments.
func joinLines(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var joined strings.Builder
	l, previousEnd := lexer{text: text}, 0
	for token := l.readToken(); token.Kind != EndToken; token = l.readToken() {
		if token.Offset > previousEnd {
			joined.WriteByte(' ')
		}
		joined.WriteString(text[token.Offset:l.offset])
		previousEnd = l.offset
	}
	return joined.String()
}

func (p *parser) parseFlags(in *Instruction) {
	for p.token.Kind == WordToken && instructionFlags[p.token.Text] {
		if p.isAt("inrange") {
			in.Attributes = append(in.Attributes, p.parseAttribute())
		} else {
			in.Attributes = append(in.Attributes, Attribute{Name: p.advance().Text})
		}
	}
}

// acceptOperandSeparator consumes a comma unless an alignment, an address space or an
// attachment follows it.
func (p *parser) acceptOperandSeparator() bool {
	if !p.isAt(",") {
		return false
	}
	second := p.peekSecond()
	return second.Kind != MetadataToken && second.Text != "align" && second.Text != "addrspace" && p.accept(",")
}

func (p *parser) parseTarget(in *Instruction) {
	label := p.expectKind(LocalToken)
	in.Targets = append(in.Targets, Target{Label: normalizeReference(label.Text), Offset: label.Offset})
}

func (p *parser) parseLabelTarget(in *Instruction) {
	p.expect("label")
	p.parseTarget(in)
}

func (p *parser) parseTargetList(in *Instruction) {
	p.expect("[")
	p.parseList("]", func() { p.parseLabelTarget(in) })
}

func (p *parser) parseOperand(in *Instruction) {
	in.Operands = append(in.Operands, p.parseTypedValue())
}

func withOperandCount(count int) func(*parser, *Instruction) {
	return func(p *parser, in *Instruction) {
		in.Operands = make([]Value, 0, count)
		for i := range count {
			if i > 0 {
				p.expect(",")
			}
			p.parseOperand(in)
		}
	}
}

func withIndices(operandCount int) func(*parser, *Instruction) {
	parseOperands := withOperandCount(operandCount)
	return func(p *parser, in *Instruction) {
		parseOperands(p, in)
		for p.acceptOperandSeparator() {
			in.Indices = append(in.Indices, p.expectInteger())
		}
	}
}

func parseTypeAndOperands(minOperandCount int) func(*parser, *Instruction) {
	return func(p *parser, in *Instruction) {
		in.Type = p.parseType()
		for p.acceptOperandSeparator() {
			// Before LLVM 19, inrange marks one index of a constant getelementptr.
			p.accept("inrange")
			p.parseOperand(in)
		}
		if len(in.Operands) < minOperandCount {
			p.fail()
		}
	}
}

func parseBinary(p *parser, in *Instruction) {
	left := p.parseTypedValue()
	p.expect(",")
	in.Operands = []Value{left, p.parseValue(left.Type)}
}

func parseComparison(p *parser, in *Instruction) {
	in.Predicate = p.expectKind(WordToken).Text
	parseBinary(p, in)
}

func parseCast(p *parser, in *Instruction) {
	p.parseOperand(in)
	p.expect("to")
	in.Type = p.parseType()
}

func parseAtomicRMW(p *parser, in *Instruction) {
	in.Predicate = p.expectKind(WordToken).Text
	withOperandCount(2)(p, in)
}

func parseVAArg(p *parser, in *Instruction) {
	p.parseOperand(in)
	p.expect(",")
	in.Type = p.parseType()
}

func parsePhi(p *parser, in *Instruction) {
	in.Type = p.parseType()
	for hasIncoming := p.isAt("["); hasIncoming; hasIncoming = p.acceptOperandSeparator() {
		p.expect("[")
		in.Operands = append(in.Operands, p.parseValue(in.Type))
		p.expect(",")
		p.parseTarget(in)
		p.expect("]")
	}
}

func parseLandingPad(p *parser, in *Instruction) {
	in.Type = p.parseType()
	if p.accept("cleanup") {
		in.Attributes = append(in.Attributes, Attribute{Name: "cleanup"})
	}
	for p.accept("catch") || p.accept("filter") {
		p.parseOperand(in)
	}
}

func (p *parser) parsePadOperand(in *Instruction, keyword string) {
	p.expect(keyword)
	in.Operands = append(in.Operands, p.parseValue(primitiveTypes["token"]))
}

func (p *parser) parseUnwindTarget(in *Instruction) {
	p.expect("unwind")
	if p.accept("to") {
		p.expect("caller")
	} else {
		p.parseLabelTarget(in)
	}
}

func parseFuncletPad(p *parser, in *Instruction) {
	p.parsePadOperand(in, "within")
	p.expect("[")
	in.Operands = append(in.Operands, p.parseTypedValues("]")...)
}

func parseCatchSwitch(p *parser, in *Instruction) {
	p.parsePadOperand(in, "within")
	p.parseTargetList(in)
	p.parseUnwindTarget(in)
}

func parseFuncletReturn(p *parser, in *Instruction) {
	p.parsePadOperand(in, "from")
	if p.accept("to") {
		p.parseLabelTarget(in)
	} else {
		p.parseUnwindTarget(in)
	}
}

func parseBranch(p *parser, in *Instruction) {
	if !p.isAt("label") {
		p.parseOperand(in)
		p.expect(",")
		p.parseLabelTarget(in)
		p.expect(",")
	}
	p.parseLabelTarget(in)
}

func parseSwitch(p *parser, in *Instruction) {
	p.parseOperand(in)
	p.expect(",")
	p.parseLabelTarget(in)
	p.expect("[")
	for !p.hasFailed && !p.accept("]") {
		p.parseOperand(in)
		p.expect(",")
		p.parseLabelTarget(in)
	}
}

func parseIndirectBranch(p *parser, in *Instruction) {
	p.parseOperand(in)
	p.expect(",")
	p.parseTargetList(in)
}

func parseReturn(p *parser, in *Instruction) {
	if returnType := p.parseType(); returnType.Kind != VoidType {
		in.Operands = []Value{p.parseValue(returnType)}
	}
}

func parseCall(p *parser, in *Instruction) {
	in.Attributes = append(in.Attributes, p.parseAttributes()...)
	if in.Type = p.parseType(); in.Type.Kind == FunctionType {
		in.Type = in.Type.Element
	}
	in.Call = &Call{Callee: p.parseValue(primitiveTypes["ptr"])}
	p.expect("(")
	p.parseList(")", func() {
		// A musttail call forwards variable arguments with an ellipsis.
		if !p.accept("...") {
			p.parseOperand(in)
		}
	})
	for p.isAtFunctionAttribute() {
		in.Attributes = append(in.Attributes, p.parseAttribute())
	}
	if p.accept("[") {
		p.parseList("]", func() {
			p.expectKind(StringToken)
			p.expect("(")
			in.Call.BundleOperands = append(in.Call.BundleOperands, p.parseTypedValues(")")...)
		})
	}
	if in.Opcode == OpCall {
		return
	}
	p.expect("to")
	p.parseLabelTarget(in)
	if in.Opcode == OpInvoke {
		p.parseUnwindTarget(in)
	} else {
		p.parseTargetList(in)
	}
}

// isAtFunctionAttribute is false for a word on a new line, which may be an unknown opcode.
func (p *parser) isAtFunctionAttribute() bool {
	switch p.token.Kind {
	case WordToken:
		return !p.token.StartsLine && !p.isAt("to") && !p.isAtInstruction()
	case HashToken:
		return IsNumbered(p.token.Text)
	}
	return p.token.Kind == StringToken
}
