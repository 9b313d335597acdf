package instrument

import (
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// firstMajorWithRecords is the first LLVM whose passes work on debug records.
const firstMajorWithRecords = 19

// irBuilder collects the edits that instrument the functions of one module.
type irBuilder struct {
	module   *llvmir.Module
	metadata *metadataBuilder
	lines    lineTable
	edits    []llvmir.Edit
	// newline starts a new line. In MIR it includes the indentation of the embedded module.
	newline        string
	usesIntrinsics bool
	// keepsNumbers is set for MIR, whose machine code refers to unnamed IR values by number.
	keepsNumbers bool
	pointerBits  int
	sizes        map[*llvmir.Type]int
}

func newIRBuilder(module *llvmir.Module, options Options, newline string) *irBuilder {
	return &irBuilder{
		module:         module,
		metadata:       newMetadataBuilder(module, options.FileName),
		lines:          newLineTable(module.IRText(), options.FirstLine),
		newline:        newline,
		usesIntrinsics: options.LLVMMajor < firstMajorWithRecords,
		keepsNumbers:   options.IsMIR,
		pointerBits:    getPointerBits(module.DataLayout()),
		sizes:          map[*llvmir.Type]int{},
	}
}

func (b *irBuilder) insert(offset int, text string) {
	b.edits = append(b.edits, llvmir.Insert(offset, text))
}

func (b *irBuilder) print() string {
	trailer, flagEdits := b.metadata.finish(b.module, b.newline)
	if b.usesIntrinsics && b.module.Global("llvm.dbg.value") == nil {
		trailer = b.newline + "declare void @llvm.dbg.value(metadata, metadata, metadata)" + trailer
	}
	return b.module.Print(append(b.edits, flagEdits...)) + trailer
}

func (b *irBuilder) instrumentFunction(function *llvmir.Function) *subprogram {
	global := function.Global
	line, column := b.lines.getPosition(global.Span.Start)
	scope := b.metadata.addSubprogram(function.Name, line, global.IsLocal())
	b.insert(global.HeaderSpan.End, " !dbg "+scope.reference+" ")
	if blocks := function.Blocks(); len(blocks) > 0 && len(blocks[0].Instructions) > 0 && len(function.Body().Parameters) > 0 {
		location := b.metadata.addLocation(scope, line, column)
		for index, parameter := range function.Body().Parameters {
			if isDescribable(parameter.Type, parameter.Attributes) {
				variable := b.metadata.addVariable(scope, parameter.Text, index+1, line, b.getSizeInBits(parameter.Type))
				b.insert(blocks[0].Instructions[0].Span.Start, b.formatRecord(function, parameter.Type, parameter.Text, variable, location)+b.newline+"  ")
			}
		}
	}
	for _, block := range function.Blocks() {
		b.instrumentBlock(block, scope)
	}
	return scope
}

func (b *irBuilder) instrumentBlock(block *llvmir.Block, scope *subprogram) {
	// pendingRecords wait until the phis and the exception pad of the block have ended.
	var pendingRecords strings.Builder
	mustReturnNext := false
	for index, in := range block.Instructions {
		line, column := b.lines.getPosition(in.Span.Start)
		location := b.metadata.addLocation(scope, line, column)
		b.insert(in.Span.End, ", !dbg "+location)
		mustReturnNext = mustReturnNext || in.Attributes.Has("musttail") || strings.HasPrefix(in.CalleeName(), "llvm.experimental.deoptimize")
		last := block.Instructions[len(block.Instructions)-1]
		if mustReturnNext || in == last || last.Opcode == llvmir.OpCatchSwitch {
			continue
		}
		if resultType := in.ResultType(); isDescribable(resultType, in.Attributes) {
			variable := b.metadata.addVariable(scope, in.Result, 0, line, b.getSizeInBits(resultType))
			pendingRecords.WriteString(b.newline + "  " + b.formatRecord(block.Function, resultType, in.Result, variable, location))
		}
		if !block.Instructions[index+1].Opcode.Has(llvmir.BlockPrefix) {
			b.insert(in.Span.End, pendingRecords.String())
			pendingRecords.Reset()
		}
	}
}

// isDescribable is false for the values that LLVM does not allow in a register of their own.
func isDescribable(valueType *llvmir.Type, attributes llvmir.Attributes) bool {
	switch valueType.Kind {
	case llvmir.UnknownType, llvmir.VoidType, llvmir.TokenType, llvmir.LabelType, llvmir.MetadataType:
		return false
	}
	return valueType.Text != "x86_amx" && !attributes.Has("swifterror")
}

func (b *irBuilder) formatRecord(function *llvmir.Function, valueType *llvmir.Type, value, variable, location string) string {
	if !b.keepsNumbers {
		value = getStableName(function, value)
	}
	if b.usesIntrinsics {
		return "call void @llvm.dbg.value(metadata " + valueType.Text + " " + value + ", metadata " + variable + ", metadata !DIExpression()), !dbg " + location
	}
	return "#dbg_value(" + valueType.Text + " " + value + ", " + variable + ", !DIExpression(), " + location + ")"
}

// getPointerBits reads the size of a pointer in the default address space.
func getPointerBits(dataLayout string) int {
	for specification := range strings.SplitSeq(dataLayout, "-") {
		if fields := strings.Split(specification, ":"); len(fields) > 1 && (fields[0] == "p" || fields[0] == "p0") {
			if bits, err := strconv.Atoi(fields[1]); err == nil {
				return bits
			}
		}
	}
	return 64
}

// getSizeInBits returns the size for a variable that holds a value, in whole bytes.
func (b *irBuilder) getSizeInBits(valueType *llvmir.Type) int {
	return (b.countValueBits(valueType) + 7) / 8 * 8
}

// maxValueBits keeps sizes from overflowing.
const maxValueBits = 1 << 30

// countValueBits ignores padding, as the back end does when it splits a value into registers.
// It returns 0 for a type whose size is not a constant, for which clang gives no size either.
func (b *irBuilder) countValueBits(valueType *llvmir.Type) int {
	valueType = b.module.ResolveType(valueType)
	switch {
	case valueType.IsScalable:
		return 0
	case valueType.Kind == llvmir.PointerType:
		return b.pointerBits
	case valueType.Kind == llvmir.VectorType || valueType.Kind == llvmir.ArrayType:
		return min(maxValueBits, min(maxValueBits, valueType.Count)*b.countValueBits(valueType.Element))
	case valueType.Kind != llvmir.StructType:
		return valueType.Bits
	}
	bits, isKnown := b.sizes[valueType]
	if !isKnown {
		// An ill-formed struct may contain itself.
		b.sizes[valueType] = 0
		for _, field := range valueType.Fields {
			bits = min(maxValueBits, bits+b.countValueBits(field))
		}
		b.sizes[valueType] = bits
	}
	return bits
}
