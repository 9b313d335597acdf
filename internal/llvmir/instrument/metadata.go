package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// lineTable converts offsets in a text to lines and columns of its file.
type lineTable struct {
	lineStarts []int
	firstLine  int
}

func newLineTable(text string, firstLine int) lineTable {
	table := lineTable{firstLine: firstLine}
	offset := 0
	for line := range strings.Lines(text) {
		table.lineStarts = append(table.lineStarts, offset)
		offset += len(line)
	}
	return table
}

// maxColumn is the largest column that a DILocation can hold.
const maxColumn = 1<<16 - 1

func (t lineTable) getPosition(offset int) (line, column int) {
	nextLine, _ := slices.BinarySearch(t.lineStarts, offset+1)
	return t.firstLine + nextLine - 1, min(maxColumn, offset-t.lineStarts[nextLine-1]+1)
}

// metadataBuilder collects the debug info nodes to append to a module.
type metadataBuilder struct {
	firstNumber int
	nodes       []string
	// file, unit and subroutineType are references to the nodes that all functions share.
	file, unit, subroutineType string
	typesBySize                map[int]string
	subprograms                []*subprogram
}

// subprogram is a DISubprogram, whose text is complete once all its variables are known.
type subprogram struct {
	reference string
	// nodeIndex is the position in metadataBuilder.nodes.
	nodeIndex int
	variables []string
}

func newMetadataBuilder(module *llvmir.Module, fileName string) *metadataBuilder {
	b := &metadataBuilder{firstNumber: module.NextNodeNumber(), typesBySize: map[int]string{}}
	b.file = b.addNode(`!DIFile(filename: ` + llvmir.Quote(fileName) + `, directory: "")`)
	b.unit = b.addNode(fmt.Sprintf(`distinct !DICompileUnit(language: DW_LANG_C, file: %s, producer: %q, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)`,
		b.file, llvmir.SyntheticProducer))
	b.subroutineType = b.addNode(`!DISubroutineType(types: !{})`)
	return b
}

func (b *metadataBuilder) addNode(text string) (reference string) {
	b.nodes = append(b.nodes, text)
	return "!" + strconv.Itoa(b.firstNumber+len(b.nodes)-1)
}

func (b *metadataBuilder) addSubprogram(name string, line int, isLocal bool) *subprogram {
	flags := "DISPFlagDefinition | DISPFlagOptimized"
	if isLocal {
		flags = "DISPFlagLocalToUnit | " + flags
	}
	if llvmir.IsNumbered("@" + name) {
		// This is the name that llvmir.Parse gives an unnamed function.
		name = llvmir.UnnamedGlobalPrefix + name
	}
	added := &subprogram{nodeIndex: len(b.nodes)}
	added.reference = b.addNode(fmt.Sprintf(`distinct !DISubprogram(name: %s, linkageName: %[1]s, scope: null, file: %s, line: %d, type: %s, scopeLine: %[3]d, spFlags: %[5]s, unit: %s`,
		llvmir.Quote(name), b.file, line, b.subroutineType, flags, b.unit))
	b.subprograms = append(b.subprograms, added)
	return added
}

func (b *metadataBuilder) addLocation(scope *subprogram, line, column int) (reference string) {
	return b.addNode("!DILocation(line: " + strconv.Itoa(line) + ", column: " + strconv.Itoa(column) + ", scope: " + scope.reference + ")")
}

// maxArgumentNumber is the largest number that a DILocalVariable can give a parameter.
const maxArgumentNumber = 1<<16 - 1

// addVariable adds a variable of an unsigned type. argumentNumber is 0 unless it is a parameter.
func (b *metadataBuilder) addVariable(scope *subprogram, name string, argumentNumber, line, sizeInBits int) (reference string) {
	if b.typesBySize[sizeInBits] == "" {
		b.typesBySize[sizeInBits] = b.addNode(fmt.Sprintf(`!DIBasicType(name: "ty%d", size: %[1]d, encoding: DW_ATE_unsigned)`, sizeInBits))
	}
	argument := ""
	if argumentNumber > 0 && argumentNumber <= maxArgumentNumber {
		argument = ", arg: " + strconv.Itoa(argumentNumber)
	}
	reference = b.addNode("!DILocalVariable(name: " + llvmir.Quote(name) + argument + ", scope: " + scope.reference + ", file: " + b.file +
		", line: " + strconv.Itoa(line) + ", type: " + b.typesBySize[sizeInBits] + ")")
	scope.variables = append(scope.variables, reference)
	return reference
}

// finish returns the text to append to module, and the edits that its module flags need.
func (b *metadataBuilder) finish(module *llvmir.Module, newline string) (trailer string, edits []llvmir.Edit) {
	versionFlag := fmt.Sprintf("!{i32 2, %s, i32 %d}", versionFlagName, debugInfoVersion)
	var text strings.Builder
	// LLVM concatenates the operands of named metadata that is defined twice.
	text.WriteString(newline + "!llvm.dbg.cu = !{" + b.unit + "}")
	if flag, version := findVersionFlag(module); flag == "" {
		text.WriteString(newline + "!llvm.module.flags = !{" + b.addNode(versionFlag) + "}")
	} else if version != debugInfoVersion {
		for entity := range module.NumberedNodes() {
			if entity.Name == flag {
				edits = append(edits, llvmir.Edit{Span: entity.Span, Text: flag + " = " + versionFlag})
			}
		}
	}
	for _, scope := range b.subprograms {
		b.nodes[scope.nodeIndex] += ", retainedNodes: !{" + strings.Join(scope.variables, ", ") + "})"
	}
	for index, node := range b.nodes {
		text.WriteString(newline + "!" + strconv.Itoa(b.firstNumber+index) + " = " + node)
	}
	return text.String() + "\n", edits
}
