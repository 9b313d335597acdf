package llvmir

import (
	"iter"
	"sync"
)

// Function is the code of one function, in IR or in MIR.
type Function struct {
	Name   string
	Module *Module
	// Global is nil for a machine function that has no IR function.
	Global    *Global
	IsMachine bool

	// text is the source of the body, and for a machine function of its YAML document.
	text      string
	parseBody func(*Body)
	bodyOnce  sync.Once
	body      Body

	dominatorsOnce sync.Once
	dominators     dominatorTree
	sourcesOnce    sync.Once
	sources        map[string]bool
}

// Body is the parsed form of a Function.
type Body struct {
	// Parameters is empty in MIR.
	Parameters []Value
	Blocks     []*Block
	// Markers are the debug labels, DBG_PHIs and call-frame directives. They are neither code nor
	// variable records, so no block lists them.
	Markers []*Instruction
	// InstructionCount includes records and markers. OpaqueCount of them were not understood.
	InstructionCount, OpaqueCount int

	definitions   map[string]*Instruction
	blocksByLabel map[string]*Block
}

// Block is a basic block.
type Block struct {
	// Label is a reference such as %entry or %bb.2. An unnamed block has its implicit number.
	Label string
	// LabelSpan is empty, and at the block's first instruction, if the label is implicit.
	LabelSpan Span
	Function  *Function
	Index     int
	// Instructions are the instructions and debug records in order.
	Instructions             []*Instruction
	Successors, Predecessors []*Block
}

// Body parses the function on the first call.
func (f *Function) Body() *Body {
	f.bodyOnce.Do(func() {
		f.body.definitions, f.body.blocksByLabel = map[string]*Instruction{}, map[string]*Block{}
		f.parseBody(&f.body)
	})
	return &f.body
}

// Blocks returns the function's blocks. The first is the entry block.
func (f *Function) Blocks() []*Block { return f.Body().Blocks }

// Block returns the block with a label, or nil.
func (f *Function) Block(label string) *Block { return f.Body().blocksByLabel[label] }

// Definition returns the instruction that defines a local value. It returns nil for a parameter.
func (f *Function) Definition(reference string) *Instruction { return f.Body().definitions[reference] }

// HasLocal reports whether reference is a parameter, a result or a block of the function.
func (f *Function) HasLocal(reference string) bool {
	_, isValue := f.Body().definitions[reference]
	return isValue || f.Block(reference) != nil
}

// Instructions yields the instructions and debug records of all blocks in order.
func (f *Function) Instructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for _, block := range f.Blocks() {
			for _, in := range block.Instructions {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// HasSubprogram reports whether the function has debug info of its own.
func (f *Function) HasSubprogram() bool {
	return f.Global != nil && f.Global.Header().Attachment("!dbg") != ""
}

// FindUnlocatedInstructions lists the instructions other than phis that have no location, if the
// function has debug info.
func (f *Function) FindUnlocatedInstructions() (unlocated []*Instruction) {
	if !f.HasSubprogram() {
		return nil
	}
	for in := range f.Instructions() {
		if in.Location == nil && !in.IsRecord() && !in.IsPhi() {
			unlocated = append(unlocated, in)
		}
	}
	return unlocated
}

// Sources returns the symbols of the source functions whose code or variables the function
// holds. It does not parse the body.
func (f *Function) Sources() map[string]bool {
	f.sourcesOnce.Do(func() {
		f.sources = map[string]bool{}
		isVisited := map[*Location]bool{nil: true}
		for reference := range References(f.text) {
			operand := reference.Text
			if operand == "!DILocation" {
				operand = newParser(f.Module, f.text, Span{reference.Offset, len(f.text)}).parseNodeOperand()
			} else if reference.Kind != MetadataToken || !IsNumbered(operand) || f.Module.Node(operand).Class != "DILocation" {
				continue
			}
			for location := f.Module.Location(operand); !isVisited[location]; location = location.InlinedAt {
				isVisited[location], f.sources[location.Scope.Symbol] = true, true
			}
		}
	})
	return f.sources
}

func (b *Body) addBlock(function *Function, label string, labelSpan Span) *Block {
	block := &Block{Label: label, LabelSpan: labelSpan, Function: function, Index: len(b.Blocks)}
	b.Blocks = append(b.Blocks, block)
	b.blocksByLabel[label] = block
	return block
}

func (b *Body) addInstruction(block *Block, in *Instruction) {
	in.Block, in.Index = block, len(block.Instructions)
	b.InstructionCount++
	if in.IsOpaque {
		b.OpaqueCount++
	}
	if markerOpcodes[in.Opcode] {
		b.Markers = append(b.Markers, in)
		return
	}
	block.Instructions = append(block.Instructions, in)
	if in.Result != "" {
		b.definitions[in.Result] = in
	}
}

func addEdge(from, to *Block) {
	// The edges of one block are added together, so a repeated edge is the last one of its target.
	if to == nil || len(to.Predecessors) > 0 && to.Predecessors[len(to.Predecessors)-1] == from {
		return
	}
	from.Successors = append(from.Successors, to)
	to.Predecessors = append(to.Predecessors, from)
}

func newIRFunction(global *Global, bodySpan Span) *Function {
	module := global.module
	function := &Function{Name: global.Name, Module: module, Global: global, text: bodySpan.Slice(module.text)}
	function.parseBody = func(body *Body) {
		body.Parameters = global.Header().Parameters
		for _, parameter := range body.Parameters {
			body.definitions[parameter.Text] = nil
		}
		newParser(module, module.text, bodySpan).parseBlocks(function, body)
		body.resolveTargets()
	}
	return function
}

func (p *parser) parseBlocks(function *Function, body *Body) {
	nextNumber := function.Global.Header().nextNumber
	var block *Block
	for !p.isAtEnd() && !p.isAt("uselistorder") {
		if p.token.Kind == LabelToken {
			label := p.advance()
			block = body.addBlock(function, assignNumber(normalizeReference("%"+label.Text), &nextNumber), label.Span())
			continue
		}
		if block == nil {
			block = body.addBlock(function, assignNumber("", &nextNumber), Span{p.token.Offset, p.token.Offset})
		}
		in := p.parseInstruction()
		if in.Result != "" || in.producesValue() {
			in.Result = assignNumber(in.Result, &nextNumber)
		}
		body.addInstruction(block, in)
		if in.Opcode.Has(Terminator) {
			block = nil
		}
	}
}

func (in *Instruction) producesValue() bool {
	return !in.IsOpaque && in.Opcode.info().result != noResult && (in.Call == nil || in.Type.Kind != VoidType)
}

func (b *Body) resolveTargets() {
	for _, block := range b.Blocks {
		for _, in := range block.Instructions {
			for i := range in.Targets {
				target := &in.Targets[i]
				target.Block = b.blocksByLabel[target.Label]
				if in.Opcode != OpPhi {
					addEdge(block, target.Block)
				}
			}
		}
	}
}
