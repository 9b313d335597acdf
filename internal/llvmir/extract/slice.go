// Package extract prints parts of a module as valid IR, without starting a process.
package extract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// Role is how a function's body appears in a slice.
type Role int

// The roles. A function without a role is only declared. Variables and aliases come with the
// functions that use them, but may also be given the role Original.
const (
	// Original keeps the function's linkage, unless the function is local and the slice lacks some
	// of its users. Passes would then assume that they see every caller.
	Original Role = iota + 1
	// Exported makes the function external, so that no pass deletes it and debugify does not skip it.
	Exported
	// Borrowed offers the body only for inlining. Debugify skips it.
	Borrowed
	// Frozen is Borrowed, and also marks an optimised body optnone so that passes skip it. It is
	// still inlined, but the verifier must be off because it requires noinline too.
	Frozen
)

// Source is a module to cut slices from.
type Source struct {
	Module *llvmir.Module
	// Optimized, if not nil, is the result of optimising a slice of Module. A borrowed function
	// takes its body from there, so that it need not be optimised again for every slice.
	Optimized *llvmir.Module
}

// Slice returns a module with the bodies of the functions in roles, and with whatever they need
// in order to parse and to be optimised much as in the whole module.
func Slice(module *llvmir.Module, roles map[*llvmir.Global]Role) string {
	return Source{Module: module}.Slice(roles)
}

// OptimizedBody returns the definition of function in s.Optimized, or nil.
func (s Source) OptimizedBody(function *llvmir.Global) *llvmir.Global {
	if s.Optimized == nil {
		return nil
	}
	if optimized := s.Optimized.GlobalByReference(function.Reference); optimized != nil && optimized.HasBody() {
		return optimized
	}
	return nil
}

// Slice is the function Slice, with optimised bodies for the borrowed functions.
func (s Source) Slice(roles map[*llvmir.Global]Role) string {
	builder := &sliceBuilder{source: s, roles: roles, globals: map[*llvmir.Global]string{}, definitions: map[string]string{}, nodes: map[int]string{}}
	if s.Optimized != nil {
		builder.numberOffset = max(s.Module.NextNodeNumber(), len(s.Module.Definitions))
	}
	for global := range roles {
		builder.addGlobal(global)
	}
	var namedNodes []string
	// Other named metadata would pull in functions from all over the module.
	for _, name := range []string{"!llvm.dbg.cu", "!llvm.module.flags"} {
		if entity := s.Module.NamedMetadata(name); entity.Text != "" {
			namedNodes = append(namedNodes, name+" = "+entity.Text)
			builder.pending = append(builder.pending, pendingText{s.Module, entity.Text})
		}
	}
	builder.addReferencedEntities()
	builder.restoreUnitGlobals()
	return builder.print(namedNodes)
}

// pendingText is text of a module whose references have not been followed yet.
type pendingText struct {
	module *llvmir.Module
	text   string
}

type sliceBuilder struct {
	source Source
	roles  map[*llvmir.Global]Role
	// numberOffset is added to the numbers of the metadata and attribute groups of source.Optimized.
	numberOffset int
	// globals, definitions and nodes hold the text of what the slice has so far.
	globals     map[*llvmir.Global]string
	definitions map[string]string
	nodes       map[int]string
	pending     []pendingText
}

// enqueue schedules the references in text, and returns text as the slice spells it.
func (b *sliceBuilder) enqueue(module *llvmir.Module, text string) string {
	b.pending = append(b.pending, pendingText{module, text})
	return b.renumber(module, text)
}

func (b *sliceBuilder) renumber(module *llvmir.Module, text string) string {
	if module == b.source.Module {
		return text
	}
	return llvmir.ReplaceReferences(text, func(reference llvmir.Token) string {
		isRenumbered := reference.Kind == llvmir.MetadataToken || reference.Kind == llvmir.HashToken
		if number, err := strconv.Atoi(reference.Text[1:]); isRenumbered && err == nil {
			return reference.Text[:1] + strconv.Itoa(number+b.numberOffset)
		}
		return reference.Text
	})
}

func (b *sliceBuilder) addReferencedEntities() {
	for len(b.pending) > 0 {
		next := b.pending[len(b.pending)-1]
		b.pending = b.pending[:len(b.pending)-1]
		for reference := range llvmir.References(next.text) {
			switch reference.Kind {
			case llvmir.GlobalToken:
				if global := b.source.Module.GlobalByReference(reference.Text); global != nil {
					b.addGlobal(global)
				} else if global := next.module.GlobalByReference(reference.Text); global != nil {
					b.addGlobal(global)
				}
			case llvmir.MetadataToken:
				b.addNode(next.module, reference.Text)
			default:
				b.addDefinition(next.module, reference)
			}
		}
	}
}

func (b *sliceBuilder) addDefinition(module *llvmir.Module, reference llvmir.Token) {
	if reference.Kind != llvmir.HashToken && b.source.Module.Definition(reference.Text) != "" {
		module = b.source.Module
	}
	definition := module.Definition(reference.Text)
	if definition == "" {
		return
	}
	if name := b.renumber(module, reference.Text); b.definitions[name] == "" {
		b.definitions[name] = b.enqueue(module, definition)
	}
}

func (b *sliceBuilder) addNode(module *llvmir.Module, reference string) {
	id, err := strconv.Atoi(reference[1:])
	if module != b.source.Module {
		id += b.numberOffset
	}
	if err != nil || b.nodes[id] != "" {
		return
	}
	node := module.Node(reference)
	// Members and the lists of a compile unit reach nearly every node of a large module, and no
	// variable's location depends on them.
	switch {
	case node.Text == "":
		return
	case node.Class == "DICompileUnit":
		node.Text = node.WithoutFields("enums", "retainedTypes", "globals", "imports", "macros")
	case node.Class == "DICompositeType" && node.Field("tag") != "DW_TAG_array_type":
		node.Text = node.WithoutFields("elements", "templateParams", "vtableHolder")
	}
	b.nodes[id] = b.enqueue(module, node.Text)
}

// restoreUnitGlobals lists the slice's global variables in their compile unit again.
func (b *sliceBuilder) restoreUnitGlobals() {
	module := b.source.Module
	for _, unit := range module.CompileUnits() {
		kept := slices.DeleteFunc(module.Node(module.Node(unit).Field("globals")).Elements(), func(element string) bool {
			id, err := strconv.Atoi(strings.TrimPrefix(element, "!"))
			return err != nil || b.nodes[id] == ""
		})
		if id, err := strconv.Atoi(strings.TrimPrefix(unit, "!")); err == nil && len(kept) > 0 {
			b.nodes[id] = strings.TrimSuffix(b.nodes[id], ")") + ", globals: !{" + strings.Join(kept, ", ") + "})"
		}
	}
}

func (b *sliceBuilder) print(namedNodes []string) string {
	var text strings.Builder
	writeLine := func(parts ...string) {
		for _, part := range parts {
			text.WriteString(part)
		}
		text.WriteByte('\n')
	}
	module := b.source.Module
	for _, entity := range module.Preamble {
		writeLine(entity.Span.Slice(module.IRText()))
	}
	// Older versions of LLVM require numbered types in their original order.
	for _, owner := range []*llvmir.Module{module, b.source.Optimized} {
		if owner == nil {
			continue
		}
		for _, entity := range owner.Definitions {
			name := b.renumber(owner, entity.Name)
			if b.definitions[name] == "" {
				continue
			}
			if name[0] == '#' {
				text.WriteString("attributes ")
			}
			writeLine(name, " = ", b.definitions[name])
			delete(b.definitions, name)
		}
	}
	getPosition := func(global *llvmir.Global) int {
		if global.Module() != module {
			return len(module.Globals) + global.Index
		}
		return global.Index
	}
	for _, global := range slices.SortedFunc(maps.Keys(b.globals), func(x, y *llvmir.Global) int { return getPosition(x) - getPosition(y) }) {
		writeLine(b.globals[global])
	}
	for _, line := range namedNodes {
		writeLine(line)
	}
	for _, id := range slices.Sorted(maps.Keys(b.nodes)) {
		writeLine("!", strconv.Itoa(id), " = ", b.nodes[id])
	}
	return text.String()
}
