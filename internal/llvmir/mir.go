package llvmir

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"gopkg.in/yaml.v3"
)

// mirDocument is one YAML document of a MIR file.
type mirDocument struct {
	span Span
	// isModule is true for the block scalar that holds the IR. Its span covers only the IR.
	isModule bool
	// sections has the span of each top-level key with its value.
	sections map[string]Span
}

// eachLine yields the span of each line within span, including its line break.
func eachLine(text string, span Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		start := span.Start
		for line := range strings.Lines(span.Slice(text)) {
			if !yield(Span{start, start + len(line)}) {
				return
			}
			start += len(line)
		}
	}
}

// splitDocuments finds the documents and their top-level keys by line. A YAML parser would
// take longer than all the rest, and would not give the offsets of instructions.
func splitDocuments(text string) (documents []*mirDocument) {
	var current *mirDocument
	key := ""
	for span := range eachLine(text, Span{0, len(text)}) {
		line := span.Slice(text)
		switch {
		case strings.HasPrefix(line, "..."):
			current = nil
			continue
		case strings.HasPrefix(line, "---"):
			isModule := strings.HasPrefix(strings.TrimSpace(line[len("---"):]), "|")
			current, key = &mirDocument{span: Span{span.End, span.End}, isModule: isModule, sections: map[string]Span{}}, ""
			documents = append(documents, current)
			continue
		case line[0] == '#':
			continue
		case line[0] >= 'a' && line[0] <= 'z':
			if current == nil {
				current = &mirDocument{span: span, sections: map[string]Span{}}
				documents = append(documents, current)
			}
			key, _, _ = strings.Cut(line, ":")
			current.sections[key] = span
		case current == nil:
			continue
		}
		current.span.End = span.End
		if key != "" {
			current.sections[key] = Span{current.sections[key].Start, span.End}
		}
	}
	return documents
}

// IsMIR reports whether text is MIR, as LLVM prints it or as a test has it. A block of IR may be
// labelled "body" or "name", but no line of IR starts a YAML document.
func IsMIR(text []byte) bool {
	for line := range strings.Lines(string(text)) {
		if content := strings.TrimSpace(line); content != "" {
			return content[0] == '#' || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "name:")
		}
	}
	return false
}

// ParseEither reads IR or MIR that LLVM printed.
func ParseEither(text string) (*Module, error) {
	if strings.HasPrefix(text, "--- |") {
		return ParseMIR(text, false)
	}
	return Parse(text)
}

// ParseMIR reads a module as -stop-after prints it. Its functions are IR until instructions have
// been selected. Set isPropagated if LiveDebugValues has run.
func ParseMIR(text string, isPropagated bool) (*Module, error) {
	documents := splitDocuments(text)
	if len(documents) == 0 || !documents[0].isModule {
		return nil, errors.New("the MIR does not start with an IR module")
	}
	indented := "\n" + documents[0].span.Slice(text)
	module, err := Parse(strings.ReplaceAll(indented, "\n  ", "\n"))
	if err != nil {
		return nil, err
	}
	return module, module.addMachineFunctions(text, documents[1:], isPropagated)
}

// ParseMIRSource reads MIR as a test has it. The spans of machine instructions refer to text.
// The spans of the IR are relative to irSpan, which is empty if the file has no IR module.
func ParseMIRSource(text string) (module *Module, irSpan Span, err error) {
	documents := splitDocuments(text)
	if len(documents) > 0 && documents[0].isModule {
		irSpan, documents = documents[0].span, documents[1:]
	}
	if module, err = ParseSource(irSpan.Slice(text)); err != nil {
		return nil, Span{}, err
	}
	return module, irSpan, module.addMachineFunctions(text, documents, false)
}

// machineHeader has the keys of a machine function that bear on debug info.
type machineHeader struct {
	Name          string
	Stack         []frameVariable
	FixedStack    []frameVariable `yaml:"fixedStack"`
	Substitutions []struct {
		Source string `yaml:"srcinst"`
	} `yaml:"debugValueSubstitutions"`
}

type frameVariable struct {
	Variable   string `yaml:"debug-info-variable"`
	Expression string `yaml:"debug-info-expression"`
	Location   string `yaml:"debug-info-location"`
}

func (d *mirDocument) decodeSections(text string, keys ...string) (header machineHeader, err error) {
	var selected strings.Builder
	for _, key := range keys {
		selected.WriteString(d.sections[key].Slice(text))
	}
	err = yaml.Unmarshal([]byte(selected.String()), &header)
	return header, err
}

func (m *Module) addMachineFunctions(text string, documents []*mirDocument, isPropagated bool) error {
	m.mirText = text
	for _, document := range documents {
		if !strings.Contains(document.sections["body"].Slice(text), "bb.") {
			continue
		}
		header, err := document.decodeSections(text, "name")
		if err != nil {
			return fmt.Errorf("MIR line %d: %w", 1+strings.Count(text[:document.span.Start], "\n"), err)
		}
		if !m.isSelected {
			m.functions, m.functionsByName = nil, map[string]*Function{}
			m.isSelected, m.isPropagated = true, isPropagated
		}
		name := strings.TrimPrefix(header.Name, "\x01")
		function := &Function{Name: name, Module: m, Global: m.Global(name), IsMachine: true, text: document.span.Slice(text)}
		function.parseBody = func(body *Body) { parseMachineBody(function, body, document) }
		m.addFunction(function)
	}
	return nil
}
