package llvmir

import (
	"fmt"
	"strings"
	"sync"
)

// GlobalKind classifies a Global.
type GlobalKind int

// The global kinds. An ifunc counts as an alias.
const (
	FunctionGlobal GlobalKind = iota
	VariableGlobal
	AliasGlobal
)

// Global is a function, a variable or an alias.
type Global struct {
	// Name is the symbol name, and Reference is its spelling in IR, such as @"a b".
	Name, Reference string
	Kind            GlobalKind
	// IsDefined is false for a declaration.
	IsDefined bool
	// Size is the number of instructions in a function that LLVM printed, and ResultCount is the
	// number of them that have a result. Both are counted without parsing the function.
	Size, ResultCount int
	// Index is the position in Module.Globals.
	Index int
	// Span covers the whole global. HeaderSpan ends before a function's opening brace.
	Span, HeaderSpan Span

	module     *Module
	headerOnce sync.Once
	header     *Header
	uses       []Use
	users      []*Global
}

// Use is a global that another global refers to.
type Use struct {
	Global *Global
	// Count is the number of references, and Calls is the number of them that are direct calls.
	Count, Calls int
}

func (m *Module) addGlobal(extent entityExtent) error {
	global := &Global{module: m, Index: len(m.Globals), Span: extent.Span, HeaderSpan: extent.Span}
	text := extent.Slice(m.text)
	for reference := range References(text) {
		if reference.Kind == GlobalToken {
			global.Reference = normalizeReference(reference.Text)
			break
		}
	}
	if global.Reference == "" {
		return fmt.Errorf("%.40q has no name", text)
	}
	// A leading \01 only tells the back end not to mangle the name.
	global.Name = strings.TrimPrefix(Unquote(global.Reference[1:]), "\x01")
	switch {
	case text[0] == '@':
		global.classifyVariable()
	case strings.HasPrefix(text, "define"):
		body := extent.lastBraces
		if body.End <= body.Start {
			return fmt.Errorf("function %s has no body", global.Reference)
		}
		global.IsDefined, global.HeaderSpan.End, global.Span.End = true, body.Start, body.End
		global.countInstructions(body.Slice(m.text))
		m.addFunction(newIRFunction(global, Span{body.Start + 1, body.End - 1}))
	}
	m.Globals = append(m.Globals, global)
	m.globalsByReference[global.Reference], m.globalsByName[global.Name] = global, global
	return nil
}

func (g *Global) classifyVariable() {
	p := newParser(g.module, g.module.text, g.Span)
	keywords := p.parseVariableKeywords(&Header{})
	g.Kind = VariableGlobal
	if keywords.Has("alias") || keywords.Has("ifunc") {
		g.Kind = AliasGlobal
	}
	g.IsDefined = !keywords.Has("external") && !keywords.Has("extern_weak")
}

func (g *Global) countInstructions(body string) {
	for line := range strings.Lines(body) {
		// LLVM indents an instruction by two spaces, and a record or a continuation line by more.
		if len(line) > 2 && line[0] == ' ' && line[2] != ' ' && line[2] != ']' && !strings.Contains(line, " @llvm.dbg.") {
			g.Size++
			if line[2] == '%' {
				g.ResultCount++
			}
		}
	}
}

// Module returns the module that holds the global.
func (g *Global) Module() *Module { return g.module }

// Text returns the global as written, including a function's body.
func (g *Global) Text() string { return g.Span.Slice(g.module.text) }

// HasBody reports whether the global is a function definition.
func (g *Global) HasBody() bool { return g.Kind == FunctionGlobal && g.IsDefined }

// Has reports whether a keyword such as a linkage or "constant" precedes the global's type.
func (g *Global) Has(keyword string) bool { return g.Header().Keywords.Has(keyword) }

// IsLocal reports whether other modules cannot refer to the global.
func (g *Global) IsLocal() bool { return g.Has("internal") || g.Has("private") }

// AttributeGroup parses the attribute group with a reference such as #3.
func (m *Module) AttributeGroup(reference string) (attributes Attributes) {
	p := newTextParser(m, m.Definition(reference))
	p.expect("{")
	for p.token.Kind == WordToken || p.token.Kind == StringToken {
		attributes = append(attributes, p.parseAttribute())
	}
	return attributes
}

// ExpandAttributes replaces each reference to an attribute group by the group's attributes.
func (m *Module) ExpandAttributes(attributes Attributes) (expanded Attributes) {
	for _, attribute := range attributes {
		if strings.HasPrefix(attribute.Name, "#") {
			group, _ := m.attributeGroups.Do(attribute.Name, func() (Attributes, error) { return m.AttributeGroup(attribute.Name), nil })
			expanded = append(expanded, group...)
		} else {
			expanded = append(expanded, attribute)
		}
	}
	return expanded
}

// FunctionAttributes returns the attributes that follow a function's parameters, with groups
// expanded. They include the target's settings. The receiver may be nil.
func (g *Global) FunctionAttributes() Attributes {
	if g == nil {
		return nil
	}
	return g.module.ExpandAttributes(g.Header().Attributes)
}

// Uses lists the globals that global refers to, in order of first mention.
func (m *Module) Uses(global *Global) []Use {
	m.linkOnce.Do(m.linkGlobals)
	return global.uses
}

// Users lists the globals that refer to global.
func (m *Module) Users(global *Global) []*Global {
	m.linkOnce.Do(m.linkGlobals)
	return global.users
}

func (m *Module) linkGlobals() {
	for _, user := range m.Globals {
		text := user.Text()
		indexes := map[*Global]int{}
		for reference := range References(text) {
			if reference.Kind != GlobalToken {
				continue
			}
			used := m.globalsByReference[reference.Text]
			if used == nil || used == user {
				continue
			}
			if _, isListed := indexes[used]; !isListed {
				indexes[used] = len(user.uses)
				user.uses = append(user.uses, Use{Global: used})
				used.users = append(used.users, user)
			}
			use := &user.uses[indexes[used]]
			use.Count++
			if strings.HasPrefix(text[reference.Span().End:], "(") {
				use.Calls++
			}
		}
	}
}
