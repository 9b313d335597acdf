package types

import (
	"cmp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/measure"
)

func read(path string) (*Detail, error) {
	shares, err := measure.EachUnit(path, readUnit)
	detail := &Detail{Types: map[string]*Type{}}
	for _, share := range shares {
		for _, t := range share {
			detail.add(t)
		}
	}
	return detail, err
}

// add lets a definition in any unit stand for the declarations in the others.
func (d *Detail) add(t *named) {
	known := d.Types[t.name]
	switch {
	case known == nil:
		d.Types[t.name] = &t.Type
	case known.Complete && t.Complete && (known.Size != t.Size || known.Via != nil && t.Via != nil && !slices.Equal(known.Parts, t.Parts)):
		known.Ambiguous = true
	case t.Complete && (!known.Complete || known.Parts == nil):
		t.Via, t.Ambiguous = cmp.Or(known.Via, t.Via), known.Ambiguous
		d.Types[t.name] = &t.Type
	default:
		known.Via = cmp.Or(known.Via, t.Via)
	}
}

type named struct {
	Type
	name string
}

// reader reads one unit: first its types' names and its variables, and then what those reach.
type reader struct {
	unit      *dwarf.Unit
	types     []*named
	byOffset  map[uint32]*named
	variables []use
	visited   map[dwarf.Ref]bool
}

// use is the first variable that has a type, with the function that it is in.
type use struct{ variable, function, typ dwarf.Ref }

// enclosure is what an entry is inside.
type enclosure struct {
	prefix   string
	function dwarf.Ref
}

func readUnit(unit *dwarf.Unit) ([]*named, error) {
	r := &reader{unit: unit, byOffset: map[uint32]*named{}, visited: map[dwarf.Ref]bool{}}
	if err := r.list(); err != nil {
		return nil, err
	}
	clear(r.visited)
	for _, u := range r.variables {
		var via *Variable
		describe := func() *Variable {
			if via == nil {
				via = u.describe()
			}
			return via
		}
		for pending := []dwarf.Ref{u.typ}; len(pending) > 0; {
			next, err := r.reach(pending[len(pending)-1], pending[:len(pending)-1], describe)
			if pending = next; err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(r.types, func(t *named) bool { return t.name == "" || !t.Complete && t.Via == nil }), nil
}

func (r *reader) list() error {
	var e dwarf.Entry
	c, stack := r.unit.Cursor(), []enclosure{{}}
	for shape := c.Next(); shape != nil && len(stack) > 0; shape = c.Next() {
		in := stack[len(stack)-1]
		switch tag := shape.Tag; {
		case tag == 0:
			stack = stack[:len(stack)-1]
			continue
		case tag == dwarf.TagVariable || tag == dwarf.TagFormalParameter:
			if err := r.addVariable(&c, shape, &e, in); err != nil {
				return err
			}
		case tag == dwarf.TagNamespace || isAggregate(tag):
			c.Read(&e)
			in.prefix = r.addType(&e, in.prefix)
		case tag == dwarf.TagSubprogram && !shape.Has(dwarf.AttrDeclaration) && !shape.Has(dwarf.AttrAbstractOrigin):
			c.Read(&e)
			in = enclosure{function: e.Self(), prefix: "a function's "}
		case tag == dwarf.TagLexicalBlock || len(stack) == 1:
			c.Skip()
		default:
			// Copies of a function only refer to the variables of its abstract entry.
			c.SkipTree(&e)
			continue
		}
		if shape.Children {
			stack = append(stack, in)
		}
	}
	return c.Err()
}

func isAggregate(tag dwarf.Tag) bool {
	return tag == dwarf.TagStructureType || tag == dwarf.TagClassType || tag == dwarf.TagUnionType || tag == dwarf.TagEnumerationType
}

func (r *reader) addVariable(c *dwarf.Cursor, shape *dwarf.Shape, e *dwarf.Entry, in enclosure) error {
	if !shape.Has(dwarf.AttrType) || !shape.Has(dwarf.AttrName) {
		c.Skip()
		return nil
	}
	c.Read(e)
	typ, err := e.Ref(dwarf.AttrType)
	if !r.visited[typ] {
		r.visited[typ], r.variables = true, append(r.variables, use{e.Self(), in.function, typ})
	}
	return err
}

// addType returns the prefix of the names inside the entry.
func (r *reader) addType(e *dwarf.Entry, prefix string) string {
	// A damaged name is reported by the measurement of coverage.
	name, _ := e.String(dwarf.AttrName)
	if e.Tag == dwarf.TagNamespace {
		return prefix + cmp.Or(name, "(anonymous)") + "::"
	}
	// A type unit has the definition of an entry with a signature.
	t := &named{Type: Type{Complete: !e.Has(dwarf.AttrDeclaration), Ambiguous: e.Has(dwarf.AttrSignature), Size: e.Number(dwarf.AttrByteSize)}}
	if name != "" {
		t.name = strings.Clone(prefix + name)
	}
	r.types, r.byOffset[e.Offset] = append(r.types, t), t
	return prefix + name + "::"
}

func (u use) describe() *Variable {
	var variable, function dwarf.Declaration
	var e dwarf.Entry
	// Both have been read before.
	if _, err := u.variable.Read(&e); err == nil {
		_ = e.Declare(&variable)
	}
	if u.function.Unit != nil {
		if _, err := u.function.Read(&e); err == nil {
			_ = e.Declare(&function)
		}
	}
	return &Variable{measure.Variable{Symbol: strings.Clone(function.Symbol()), Name: strings.Clone(variable.Name)}, int(variable.Line)}
}

// The kinds of part.
const (
	baseClass        = "base class"
	templateArgument = "template argument"
)

var partKinds = map[dwarf.Tag]string{dwarf.TagMember: "member", dwarf.TagInheritance: baseClass, dwarf.TagEnumerator: "enumerator",
	dwarf.TagTemplateTypeParameter: templateArgument, dwarf.TagTemplateValueParameter: templateArgument}

// reach marks a type as reached, and adds to pending those that it leads to.
func (r *reader) reach(typ dwarf.Ref, pending []dwarf.Ref, via func() *Variable) ([]dwarf.Ref, error) {
	if typ.Unit != r.unit || r.visited[typ] {
		return pending, nil
	}
	r.visited[typ] = true
	var e dwarf.Entry
	c, err := typ.Read(&e)
	if err != nil || e.Tag == dwarf.TagSubroutineType {
		return pending, err
	}
	inner, err := e.Ref(dwarf.AttrType)
	t := r.byOffset[typ.Offset]
	if unnamed := r.byOffset[inner.Offset]; e.Tag == dwarf.TagTypedef && inner.Unit == r.unit && unnamed != nil && unnamed.name == "" {
		name, _ := e.String(dwarf.AttrName)
		unnamed.name = strings.Clone(name)
	}
	if t == nil || err != nil {
		return append(pending, inner), err
	}
	t.Via = via()
	err = c.EachChild(&e, func(child *dwarf.Entry) error {
		kind := partKinds[child.Tag]
		if kind == "" || child.Has(dwarf.AttrDeclaration) {
			return nil
		}
		name, nameErr := child.String(dwarf.AttrName)
		inner, err := child.Ref(dwarf.AttrType)
		if base := r.byOffset[inner.Offset]; kind == baseClass && base != nil && inner.Unit == r.unit {
			name = base.name
		}
		if t.Parts = append(t.Parts, Part{kind, strings.Clone(name), child.BitOffset(), child.Number(dwarf.AttrBitSize)}); kind != templateArgument {
			pending = append(pending, inner)
		}
		return cmp.Or(nameErr, err)
	})
	return pending, err
}
