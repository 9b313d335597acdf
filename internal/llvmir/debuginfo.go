package llvmir

import (
	"cmp"
	"sync"
)

// maxChainLength bounds the chains of scopes, inlined calls and base types.
const maxChainLength = 1000

// SyntheticProducer is the producer of the compile unit that package instrument adds.
const SyntheticProducer = "digate"

// Location is a DILocation. A module has one Location for each node.
type Location struct {
	Line, Column int
	Scope        *Scope
	// InlinedAt is nil in a function's own code.
	InlinedAt *Location

	chainLength int
}

// Scope is a DISubprogram or a lexical block. A module has one Scope for each node.
type Scope struct {
	// Symbol is the linkage name, or else the name, of the enclosing subprogram.
	Symbol, File string
	Line, Column int
	// Parent is nil for a subprogram.
	Parent *Scope
	// IsSynthetic is true if package instrument or LLVM's debugify made the scope.
	IsSynthetic bool

	chainLength int
}

// VariableID identifies a source variable across modules and compilers.
type VariableID struct {
	// Symbol is the linkage name of the function that declares the variable.
	Symbol string
	Name   string
	Line   int
}

// Compare orders variables by function, line and name.
func (id VariableID) Compare(other VariableID) int {
	return cmp.Or(cmp.Compare(id.Symbol, other.Symbol), cmp.Compare(id.Line, other.Line), cmp.Compare(id.Name, other.Name))
}

// Variable is a DILocalVariable. A module has one Variable for each node.
type Variable struct {
	ID    VariableID
	Scope *Scope
	File  string
	// SizeInBits is 0 if the type has no size, and Encoding is its DW_ATE_ name, if it has one.
	// Both look through typedefs and qualifiers.
	SizeInBits int
	Encoding   string
}

// Matches reports whether id names the variable. An artificial variable such as "this" has no
// line in IR, although it may have one in DWARF.
func (v *Variable) Matches(id VariableID) bool {
	return v.ID.Name == id.Name && v.ID.Symbol == id.Symbol && (v.ID.Line == id.Line || v.ID.Line == 0)
}

// Outermost returns the location, in the emitted function's own code, at which l was inlined.
func (l *Location) Outermost() *Location {
	for l.InlinedAt != nil {
		l = l.InlinedAt
	}
	return l
}

// debugInfoCache holds the typed form of the nodes that have been read, by operand.
type debugInfoCache struct {
	mutex       sync.Mutex
	locations   map[string]*Location
	scopes      map[string]*Scope
	variables   map[string]*Variable
	expressions map[string]*Expression
	fileNames   map[string]*string
}

// resolveOnce returns the cached value for operand. While decode runs the value is nil, so that a
// cycle in damaged metadata ends the chain.
func resolveOnce[T any](cache *map[string]*T, operand string, decode func() *T) *T {
	if value, isCached := (*cache)[operand]; isCached {
		return value
	}
	if *cache == nil {
		*cache = map[string]*T{}
	}
	(*cache)[operand] = nil
	value := decode()
	(*cache)[operand] = value
	return value
}

// Location decodes a DILocation operand.
func (m *Module) Location(operand string) *Location {
	m.debugInfo.mutex.Lock()
	defer m.debugInfo.mutex.Unlock()
	return m.resolveLocation(operand)
}

func (m *Module) resolveLocation(operand string) *Location {
	return resolveOnce(&m.debugInfo.locations, operand, func() *Location {
		location, scope := &Location{}, ""
		for field := range m.Node(operand).Fields() {
			switch field.Name {
			case "line":
				location.Line = parseInt(field.Value)
			case "column":
				location.Column = parseInt(field.Value)
			case "scope":
				scope = field.Value
			case "inlinedAt":
				if caller := m.resolveLocation(field.Value); caller != nil && caller.chainLength < maxChainLength {
					location.InlinedAt, location.chainLength = caller, caller.chainLength+1
				}
			}
		}
		location.Scope = m.resolveScope(scope)
		return location
	})
}

func (m *Module) resolveScope(operand string) *Scope {
	return resolveOnce(&m.debugInfo.scopes, operand, func() *Scope {
		node := m.Node(operand)
		scope := &Scope{File: m.resolveFileName(node.Field("file")), Line: node.IntField("line")}
		if node.Class == "DISubprogram" {
			scope.Symbol = cmp.Or(node.StringField("linkageName"), node.StringField("name"))
			scope.IsSynthetic = m.isSyntheticUnit(node.Field("unit"))
			return scope
		}
		scope.Column = node.IntField("column")
		if parent := m.resolveScope(node.Field("scope")); parent != nil && parent.chainLength < maxChainLength {
			scope.Parent, scope.Symbol, scope.IsSynthetic = parent, parent.Symbol, parent.IsSynthetic
			scope.chainLength = parent.chainLength + 1
		}
		return scope
	})
}

func (m *Module) isSyntheticUnit(operand string) bool {
	producer := m.Node(operand).StringField("producer")
	return producer == SyntheticProducer || producer == "debugify"
}

func (m *Module) resolveFileName(operand string) string {
	return *resolveOnce(&m.debugInfo.fileNames, operand, func() *string { return new(m.Node(operand).StringField("filename")) })
}

// Variable decodes a DILocalVariable operand.
func (m *Module) Variable(operand string) *Variable {
	m.debugInfo.mutex.Lock()
	defer m.debugInfo.mutex.Unlock()
	return resolveOnce(&m.debugInfo.variables, operand, func() *Variable {
		variable, scope := &Variable{}, ""
		for field := range m.Node(operand).Fields() {
			switch field.Name {
			case "name":
				variable.ID.Name = Unquote(field.Value)
			case "line":
				variable.ID.Line = parseInt(field.Value)
			case "scope":
				scope = field.Value
			case "file":
				variable.File = m.resolveFileName(field.Value)
			case "type":
				variable.SizeInBits, variable.Encoding = m.DecodeType(field.Value)
			}
		}
		variable.Scope = m.resolveScope(scope)
		variable.ID.Symbol = variable.Scope.Symbol
		return variable
	})
}

// DecodeType follows base types to the first one that has a size.
func (m *Module) DecodeType(operand string) (sizeInBits int, encoding string) {
	for length := 0; operand != "" && length < maxChainLength; length++ {
		node := m.Node(operand)
		if size := node.IntField("size"); size > 0 {
			return size, node.Field("encoding")
		}
		operand = node.Field("baseType")
	}
	return 0, ""
}

// Expression decodes a DIExpression operand.
func (m *Module) Expression(operand string) *Expression {
	m.debugInfo.mutex.Lock()
	defer m.debugInfo.mutex.Unlock()
	return resolveOnce(&m.debugInfo.expressions, operand, func() *Expression { return parseExpression(m.Node(operand)) })
}

// CompileUnits returns the operands of !llvm.dbg.cu.
func (m *Module) CompileUnits() []string {
	return m.Node(m.NamedMetadata("!llvm.dbg.cu").Text).Elements()
}

// HasDebugInfo reports whether the module has a compile unit.
func (m *Module) HasDebugInfo() bool { return len(m.CompileUnits()) > 0 }

// HasOnlySyntheticDebugInfo reports whether the module has debug info, and none from a front end.
func (m *Module) HasOnlySyntheticDebugInfo() bool {
	units := m.CompileUnits()
	for _, unit := range units {
		if !m.isSyntheticUnit(unit) {
			return false
		}
	}
	return len(units) > 0
}
