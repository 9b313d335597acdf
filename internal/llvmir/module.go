// Package llvmir is the typed model of LLVM IR and MIR, for LLVM 14 and later. It reads what
// LLVM prints and what people write in tests.
//
// Parse only splits a module into its top-level entities. A function is parsed when its body is
// first requested, and a metadata node when it is first referred to. An instruction that the
// parser does not understand is marked as opaque and counted. Printing preserves the source: see Edit.
//
// IR and MIR share Function, Block, Instruction and DebugRecord, so that an analysis serves both.
package llvmir

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/digate/digate/internal/sys/parallel"
)

// Entity is a top-level definition other than a global.
type Entity struct {
	// Name is what it defines, such as %struct.S, $comdat, #3, !12 or "target triple".
	Name string
	// Text is what follows the equals sign, and Span covers the whole entity.
	Text string
	Span Span
}

// Module is a parsed module. It is safe for concurrent use.
type Module struct {
	// Globals are the functions, variables and aliases in source order.
	Globals []*Global
	// Preamble has the source file name, the target and module-level assembly.
	Preamble []Entity
	// Definitions are the named types, comdats and attribute groups in source order.
	Definitions []Entity
	// NamedNodes are the named metadata in source order.
	NamedNodes []Entity

	text               string
	definitionsByName  map[string]string
	nodes              map[int]Entity
	nextNodeNumber     int
	globalsByReference map[string]*Global
	globalsByName      map[string]*Global

	// functions are machine functions once instructions have been selected.
	functions       []*Function
	functionsByName map[string]*Function
	mirText         string
	isSelected      bool
	isPropagated    bool

	linkOnce          sync.Once
	functionsBySource func() map[string][]*Function
	hasTypedPointers  func() bool
	namedTypes        parallel.Once[*Type]
	attributeGroups   parallel.Once[Attributes]
	debugInfo         debugInfoCache
}

// Parse reads a module that LLVM printed. It names the unnamed globals, so that any subset of
// them is valid in older versions of LLVM, which accept only consecutive numbers.
func Parse(text string) (*Module, error) { return ParseSource(nameUnnamedGlobals(text)) }

// ParseSource reads a module without altering it, so that every Span refers to text.
func ParseSource(text string) (*Module, error) {
	m := &Module{
		text:               text,
		definitionsByName:  map[string]string{},
		nodes:              make(map[int]Entity, strings.Count(text, "\n!")),
		globalsByReference: map[string]*Global{},
		globalsByName:      map[string]*Global{},
		functionsByName:    map[string]*Function{},
	}
	m.functionsBySource = sync.OnceValue(m.indexFunctionsBySource)
	m.hasTypedPointers = sync.OnceValue(func() bool { return containsTypedPointer(text) })
	for extent := range splitEntities(text) {
		if err := m.addEntity(extent); err != nil {
			return nil, fmt.Errorf("IR line %d: %w", 1+strings.Count(text[:extent.Start], "\n"), err)
		}
	}
	return m, nil
}

// UnnamedGlobalPrefix precedes the number in the name that Parse gives an unnamed global.
const UnnamedGlobalPrefix = "anonymous."

func nameUnnamedGlobals(text string) string {
	if !strings.Contains(text, "\n@0 = ") && !strings.Contains(text, " @0(") {
		return text
	}
	return ReplaceReferences(text, func(reference Token) string {
		if reference.Kind == GlobalToken && IsNumbered(reference.Text) {
			return "@" + UnnamedGlobalPrefix + reference.Text[1:]
		}
		return reference.Text
	})
}

func (m *Module) addEntity(extent entityExtent) error {
	if !extent.isBalanced {
		return fmt.Errorf("%.40q has an unclosed bracket", extent.Slice(m.text))
	}
	p := parser{lexer: lexer{text: m.text[:extent.End]}}
	p.seek(extent.Start)
	if p.token.Kind == GlobalToken || p.isAt("define") || p.isAt("declare") {
		return m.addGlobal(extent)
	}
	if p.isAt("uselistorder") || p.isAt("uselistorder_bb") || p.isAt("^") {
		return nil
	}
	p.accept("attributes")
	name := p.advance()
	entity := Entity{Name: normalizeReference(name.Text), Span: extent.Span}
	if name.Text == "target" {
		entity.Name += " " + p.advance().Text
	}
	p.accept("=")
	entity.Text = m.text[p.token.Offset:extent.End]
	switch {
	case name.Kind == MetadataToken && IsNumbered(name.Text):
		id, err := strconv.Atoi(name.Text[1:])
		if err != nil {
			return fmt.Errorf("metadata number %.20q is out of range", name.Text)
		}
		m.nodes[id], m.nextNodeNumber = entity, max(m.nextNodeNumber, id+1)
	case name.Kind == MetadataToken:
		m.NamedNodes = append(m.NamedNodes, entity)
	case name.Kind == LocalToken || name.Kind == DollarToken || name.Kind == HashToken:
		m.Definitions = append(m.Definitions, entity)
		m.definitionsByName[entity.Name] = entity.Text
	default:
		m.Preamble = append(m.Preamble, entity)
	}
	return nil
}

// IRText returns the text of the IR. For MIR it is the embedded module.
func (m *Module) IRText() string { return m.text }

// Text returns the IR or MIR that the module was read from.
func (m *Module) Text() string { return cmp.Or(m.mirText, m.text) }

// IsSelected reports whether the module's functions are machine code.
func (m *Module) IsSelected() bool { return m.isSelected }

// IsPropagated reports whether LiveDebugValues has given every block its own debug values.
func (m *Module) IsPropagated() bool { return m.isPropagated }

// Definition returns what follows the equals sign of a named type or an attribute group.
func (m *Module) Definition(reference string) string { return m.definitionsByName[reference] }

func findEntity(entities []Entity, name string) Entity {
	for _, entity := range entities {
		if entity.Name == name {
			return entity
		}
	}
	return Entity{}
}

// NamedMetadata returns the first named node with a name such as !llvm.dbg.cu, or the zero Entity.
func (m *Module) NamedMetadata(name string) Entity { return findEntity(m.NamedNodes, name) }

// NumberedNodes yields the numbered metadata nodes in no particular order.
func (m *Module) NumberedNodes() iter.Seq[Entity] { return maps.Values(m.nodes) }

// NextNodeNumber returns a number above that of every metadata node.
func (m *Module) NextNodeNumber() int { return m.nextNodeNumber }

// DataLayout returns the module's data layout string, or "".
func (m *Module) DataLayout() string {
	return Unquote(findEntity(m.Preamble, "target datalayout").Text)
}

// Global returns the global with a symbol name, or nil.
func (m *Module) Global(name string) *Global { return m.globalsByName[name] }

// GlobalByReference returns the global with a reference such as @main, or nil.
func (m *Module) GlobalByReference(reference string) *Global { return m.globalsByReference[reference] }

// FindOriginalFunction returns the function definition named symbol, or the one that a pass derived symbol from
// by adding a suffix such as .cold.1. It returns nil if there is none.
func (m *Module) FindOriginalFunction(symbol string) *Global {
	for {
		if global := m.globalsByName[symbol]; global != nil && global.HasBody() {
			return global
		}
		end := strings.LastIndexByte(symbol, '.')
		if end < 0 {
			return nil
		}
		symbol = symbol[:end]
	}
}

// DefinedFunctions returns the globals that are function definitions.
func (m *Module) DefinedFunctions() (definitions []*Global) {
	for _, global := range m.Globals {
		if global.HasBody() {
			definitions = append(definitions, global)
		}
	}
	return definitions
}

// Function returns the code of a function, which is machine code if IsSelected. It returns nil
// if the module does not define the function.
func (m *Module) Function(name string) *Function { return m.functionsByName[name] }

func (m *Module) addFunction(function *Function) {
	m.functions = append(m.functions, function)
	m.functionsByName[function.Name] = function
}
