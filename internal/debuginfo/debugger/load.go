package debugger

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// A variable is read up to this many scalars, within this many bytes.
const (
	mostFields = 32
	mostBytes  = 512
)

// callSite is a call, with what the caller knows of its arguments.
type callSite struct {
	body      *Body
	returnsTo uint64
	callee    string
	tail      bool
	// arguments are by register.
	arguments map[uint64][]expr.Op
}

// loader reads one unit.
type loader struct {
	*Program
	unit   *dwarf.Unit
	fields map[dwarf.Ref][]dwarf.Field
}

// enclosure is what an entry is inside.
type enclosure struct {
	body  *Body
	scope *Scope
	call  *callSite
}

func (l *loader) load() error {
	first := len(l.bodies)
	stack := []enclosure{{}}
	c := l.unit.Cursor()
	var e dwarf.Entry
	for shape := c.Next(); shape != nil && len(stack) > 0; shape = c.Next() {
		if shape.Tag == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		if c.Read(&e); c.Err() != nil {
			break
		}
		inner, err := l.visit(&e, stack[len(stack)-1])
		if err != nil {
			return err
		}
		if e.Children {
			stack = append(stack, inner)
		}
	}
	if c.Err() != nil {
		return c.Err()
	}
	return l.addStops(l.bodies[first:])
}

func (l *loader) visit(e *dwarf.Entry, in enclosure) (enclosure, error) {
	switch e.Tag {
	case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine, dwarf.TagLexicalBlock:
		return l.addScope(e, in)
	case dwarf.TagVariable, dwarf.TagFormalParameter:
		return in, l.addVariable(e, in.scope)
	case dwarf.TagCallSite, dwarf.TagGNUCallSite:
		return l.addCall(e, in)
	case dwarf.TagCallSiteParameter, dwarf.TagGNUCallSiteParameter:
		if place := e.Decoded(dwarf.AttrLocation); in.call != nil && len(place) == 1 && place[0].Code == expr.InRegister {
			in.call.arguments[place[0].Number] = e.Decoded(dwarf.AttrCallValue)
		}
	}
	return in, nil
}

func (l *loader) addScope(e *dwarf.Entry, in enclosure) (enclosure, error) {
	var declared dwarf.Declaration
	ranges, err := e.AppendRanges(nil)
	if err = cmp.Or(err, e.Declare(&declared)); err != nil {
		return in, err
	}
	s := &Scope{Symbol: strings.Clone(declared.Symbol()), Line: int(declared.Line), CallLine: int(e.Number(dwarf.AttrCallLine)),
		isFunction: e.Tag != dwarf.TagLexicalBlock, ranges: ranges}
	switch {
	case e.Tag == dwarf.TagSubprogram && len(ranges) > 0:
		body := &Body{Scope: s, Entry: ranges[0].Low, frameBase: e.Decoded(dwarf.AttrFrameBase)}
		l.bodies = append(l.bodies, body)
		return enclosure{body: body, scope: s}, nil
	case e.Tag == dwarf.TagSubprogram || in.scope == nil:
		return enclosure{scope: s}, nil
	case !s.isFunction:
		s.Symbol, s.Line = in.scope.Symbol, in.scope.Line
	}
	s.Parent, in.scope.children = in.scope, append(in.scope.children, s)
	return enclosure{body: in.body, scope: s}, nil
}

func (l *loader) addVariable(e *dwarf.Entry, scope *Scope) error {
	var declared dwarf.Declaration
	locations, err := e.AppendLocations(nil)
	if err = cmp.Or(err, e.Declare(&declared)); err != nil || declared.Name == "" || len(locations) == 0 && !e.Has(dwarf.AttrConstValue) {
		return err
	}
	if _, known := l.fields[declared.Type]; !known {
		fields, err := dwarf.Fields(declared.Type, mostFields)
		if err != nil {
			return err
		}
		l.fields[declared.Type] = slices.DeleteFunc(fields, func(f dwarf.Field) bool { return f.Offset < 0 || f.Offset+int(f.Bits) > 8*mostBytes })
		for i, f := range l.fields[declared.Type] {
			fields[i].Path = strings.Clone(f.Path)
		}
	}
	v := &Variable{Name: strings.Clone(declared.Name), Line: int(declared.Line), Parameter: e.Tag == dwarf.TagFormalParameter, Fields: l.fields[declared.Type]}
	for _, f := range v.Fields {
		v.size = max(v.size, (f.Offset+int(f.Bits)+7)/8)
	}
	for _, at := range locations {
		v.locations = append(v.locations, location{at.Range, e.Unit.Decode(at.Expression)})
	}
	if number, bytes := e.Constant(); len(locations) == 0 {
		if bytes == nil {
			bytes = binary.LittleEndian.AppendUint64(nil, number)
		}
		v.locations = []location{{dwarf.Everywhere, []expr.Op{{Code: expr.ImplicitValue, Bytes: slices.Clone(bytes)}}}}
	}
	if scope != nil {
		v.Symbol = scope.Symbol
	}
	switch {
	case v.size == 0:
	case scope == nil || e.Value().Static:
		l.Globals = append(l.Globals, v)
	default:
		scope.Variables = append(scope.Variables, v)
	}
	return nil
}

func (l *loader) addCall(e *dwarf.Entry, in enclosure) (enclosure, error) {
	if in.body == nil {
		return in, nil
	}
	in.call = &callSite{body: in.body, tail: e.Has(dwarf.AttrCallTailCall), arguments: map[uint64][]expr.Op{}}
	in.body.calls = append(in.body.calls, in.call)
	address, found, addressErr := e.ReturnAddress()
	if in.call.returnsTo = address; found && !in.call.tail {
		l.calls[address] = in.call
	}
	callee, err := e.Callee()
	in.call.callee = callee
	return in, cmp.Or(addressErr, err)
}

// addStops keeps, of several rows at one address, the last that begins a statement. GCC gives
// statements that have no code the address of the next, and locations there are the last one's.
func (l *loader) addStops(bodies []*Body) error {
	table, err := l.unit.Lines()
	if err != nil || table == nil {
		return err
	}
	var body *Body
	var last *Stop
	files := map[uint32]string{}
	return table.Rows(new([]dwarf.Row), func(_ uint64, rows []dwarf.Row) {
		for _, row := range rows[:len(rows)-1] {
			if body == nil || !body.contains(row.Address) {
				at := slices.IndexFunc(bodies, func(b *Body) bool { return b.contains(row.Address) })
				if at < 0 {
					continue
				}
				body = bodies[at]
			}
			if row.Flags&dwarf.PrologueEnd != 0 && body.PrologueEnd == 0 {
				body.PrologueEnd = row.Address
			}
			if last == nil || last.Address != row.Address {
				last = &Stop{Address: row.Address, Body: body, Scope: body.innermost(row.Address)}
				l.Stops = append(l.Stops, last)
			}
			if files[row.File] == "" {
				files[row.File] = string(table.AppendPath(nil, uint64(row.File)))
			}
			if statement := row.Flags&dwarf.IsStmt != 0; statement || !last.Statement {
				last.File, last.Line, last.Statement = files[row.File], int(row.Line), statement
			}
		}
	})
}
