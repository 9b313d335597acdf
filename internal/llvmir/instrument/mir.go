package instrument

import (
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
)

// registerBits is the size of a register's variable. The text of MIR does not give register sizes.
const registerBits = 64

func instrumentMIR(text string, options Options) (result Result, err error) {
	machineModule, irSpan, err := llvmir.ParseMIRSource(text)
	if err != nil {
		return Result{}, err
	}
	if hasOwnDebugInfo(machineModule) {
		return describeOwnDebugInfo(machineModule, retainMachineMetadata(machineModule, text, irSpan)), nil
	}
	ir, irOptions := irSpan.Slice(text), options
	irOptions.FirstLine += strings.Count(text[:irSpan.Start], "\n")
	if irSpan.IsEmpty() {
		ir = declareMachineFunctions(machineModule)
	} else if ir, err = extract.StripDebugInfoText(ir); err != nil {
		return Result{}, err
	}
	irModule, err := llvmir.ParseSource(ir)
	if err != nil {
		return Result{}, err
	}
	indentation := getIndentation(ir)
	builder := newIRBuilder(irModule, irOptions, "\n"+indentation)
	machineBuilder := &mirBuilder{text: text, metadata: builder.metadata, lines: newLineTable(text, options.FirstLine)}
	for _, function := range irModule.AllFunctions() {
		machineFunction := machineModule.Function(function.Name)
		hasMachineCode := machineFunction != nil && machineFunction.IsMachine
		if findSkipReason(function) != "" || hasMachineCode && machineFunction.Body().OpaqueCount > 0 {
			result.Skipped = append(result.Skipped, SkippedFunction{function.Name, reasonNotUnderstood})
			continue
		}
		result.Functions = append(result.Functions, function.Name)
		if scope := builder.instrumentFunction(function); hasMachineCode {
			machineBuilder.instrumentFunction(machineFunction, scope)
		}
	}
	moduleEdit := llvmir.Edit{Span: irSpan, Text: builder.print()}
	if irSpan == (llvmir.Span{}) {
		moduleEdit.Text = "--- |\n" + moduleEdit.Text + "...\n---\n"
		moduleEdit.Span = findFirstDocumentMarker(text)
	}
	result.Text = llvmir.Print(text, llvmir.Span{End: len(text)}, append(machineBuilder.edits, moduleEdit))
	return result, nil
}

// hasOwnDebugInfo is true even for debug info that lacks a version flag, because the machine code
// refers to it and llc does not discard it.
func hasOwnDebugInfo(module *llvmir.Module) bool {
	for in := range module.AllFunctions().Instructions() {
		if in.Location != nil || in.IsRecord() {
			return true
		}
	}
	return hasValidDebugInfo(module)
}

func describeOwnDebugInfo(module *llvmir.Module, text string) Result {
	result := Result{Text: text}
	for _, function := range module.AllFunctions() {
		if function.HasSubprogram() || len(function.Sources()) > 0 {
			result.Functions = append(result.Functions, function.Name)
		} else {
			result.Skipped = append(result.Skipped, SkippedFunction{function.Name, reasonMixed})
		}
	}
	return result
}

var nodeReference = regexp.MustCompile(`![0-9]+`)

// retainMachineMetadata lists in named metadata the nodes that the machine code refers to. llc
// prints a node that the IR does not reach as a memory address, which identifies nothing.
func retainMachineMetadata(module *llvmir.Module, text string, irSpan llvmir.Span) string {
	isDefined := map[string]bool{}
	firstNodeOffset := irSpan.End
	for node := range module.NumberedNodes() {
		isDefined[node.Name] = true
		firstNodeOffset = min(firstNodeOffset, irSpan.Start+node.Span.Start)
	}
	var references []string
	for line := range strings.Lines(text[irSpan.End:]) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, ";") {
			continue
		}
		for _, reference := range nodeReference.FindAllString(line, -1) {
			if isDefined[reference] {
				references = append(references, reference)
				delete(isDefined, reference)
			}
		}
	}
	if len(references) == 0 {
		return text
	}
	return text[:firstNodeOffset] + "!digate.retained = !{" + strings.Join(references, ", ") + "}\n" + getIndentation(irSpan.Slice(text)) + text[firstNodeOffset:]
}

// declareMachineFunctions returns the IR that llc itself makes up for a file that has none.
func declareMachineFunctions(module *llvmir.Module) string {
	var ir strings.Builder
	for _, function := range module.AllFunctions() {
		ir.WriteString("  define void @" + llvmir.Quote(function.Name) + "() {\n  entry:\n    unreachable\n  }\n")
	}
	return ir.String()
}

// getIndentation returns the indentation of the first line that is not blank, which sets the
// indentation of a YAML block scalar.
func getIndentation(text string) string {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			return line[:len(line)-len(strings.TrimLeft(line, " "))]
		}
	}
	return "  "
}

// findFirstDocumentMarker returns the span of the "---" line that starts the first document, or
// an empty span at that document if it has no marker.
func findFirstDocumentMarker(text string) llvmir.Span {
	offset := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "---") {
			return llvmir.Span{Start: offset, End: offset + len(line)}
		}
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && content != "..." {
			break
		}
		offset += len(line)
	}
	return llvmir.Span{Start: offset, End: offset}
}

type mirBuilder struct {
	text     string
	metadata *metadataBuilder
	lines    lineTable
	edits    []llvmir.Edit
}

func (b *mirBuilder) instrumentFunction(function *llvmir.Function, scope *subprogram) {
	for _, block := range function.Blocks() {
		// pendingValues wait until the phis of the block have ended.
		var pendingValues strings.Builder
		for index, in := range block.Instructions {
			line, column := b.lines.getPosition(in.Span.Start)
			location := b.metadata.addLocation(scope, line, column)
			b.addLocation(in, location)
			if !allowsDebugValueAfter(in) {
				continue
			}
			for _, register := range in.Definitions {
				if register.Kind == llvmir.LocalValue || register.Kind == llvmir.PhysicalRegister {
					variable := b.metadata.addVariable(scope, register.Text, 0, line, registerBits)
					indentation := getIndentation(b.text[in.Span.Start-column+1:])
					pendingValues.WriteString("\n" + indentation + "DBG_VALUE " + register.Text + ", $noreg, " + variable + ", !DIExpression(), debug-location " + location)
				}
			}
			if index+1 == len(block.Instructions) || !block.Instructions[index+1].IsPhi() {
				b.edits = append(b.edits, llvmir.Insert(in.Span.End, pendingValues.String()))
				pendingValues.Reset()
			}
		}
	}
}

func (b *mirBuilder) addLocation(in *llvmir.Instruction, location string) {
	offset, separator := in.OperationSpan.End, ","
	for _, attachment := range in.Attachments {
		offset = attachment.Span.End
	}
	if len(in.Operands) == 0 && len(in.Attachments) == 0 {
		separator = ""
	}
	b.edits = append(b.edits, llvmir.Insert(offset, separator+" debug-location "+location))
}

// allowsDebugValueAfter is false in a bundle and after a terminator. Only the target knows its
// terminators, so this goes by the operands and by the suffix that AMDGPU gives them.
func allowsDebugValueAfter(in *llvmir.Instruction) bool {
	if in.IsPhi() {
		return true
	}
	hasBlockOperand := slices.ContainsFunc(in.Operands, func(operand llvmir.Value) bool { return operand.Kind == llvmir.BlockReference })
	return !hasBlockOperand && !in.Attributes.Has(llvmir.BundledAttribute) && !strings.HasSuffix(string(in.Opcode), "_term")
}
