// Package walk is the one traversal of DWARF that every count is taken from.
// It finds scopes, variables and call sites, on all processors, and leaves
// what they are worth to a Visitor.
package walk

import "github.com/digate/digate/internal/debuginfo/dwarf"

// Visitor receives the parts that one processor is given. An entry or a range
// is valid only during the call.
type Visitor interface {
	// Begin and End bracket a run of whole functions and globals of one unit.
	Begin(Part) error
	End() error
	// Enter and Leave bracket a subprogram, an inlined subroutine or a lexical
	// block. Declarations are left out.
	Enter(e *dwarf.Entry, ranges []dwarf.Range, place Place) error
	Leave() error
	// Variable is given a variable, a parameter or a member that is a constant.
	// The declaration of a variable is left out, unless it is in a scope.
	Variable(e *dwarf.Entry, place Place) error
	// CallSite is given the tag of a call site or of one of its parameters. It
	// returns what to tell of the address that the call returns to, or nil.
	CallSite(dwarf.Tag) func(address uint64)
	// Lines is called once for each unit.
	Lines(Part) error
}

// Place says where an entry is among its relatives.
type Place struct {
	// Index counts the earlier siblings of a block or parameter with its tag.
	Index uint32
	// InScope means that its parent is a scope, and not a type or the unit.
	InScope bool
}

// maxDepth is how deeply entries may nest.
const maxDepth = 4096

// parent is an entry whose children are being read.
type parent struct {
	isScope        bool
	blocks, params uint32
}

type walker struct {
	visitor Visitor
	entry   dwarf.Entry
	ranges  []dwarf.Range
	// parents starts with one that stands for the unit and its namespaces.
	parents []parent
}

// callSite reads the entry only for a visitor that wants it.
func (w *walker) callSite(c *dwarf.Cursor, tag dwarf.Tag) error {
	returnsTo := w.visitor.CallSite(tag)
	if returnsTo == nil {
		c.Skip()
		return nil
	}
	c.Read(&w.entry)
	if c.Err() != nil {
		return c.Err()
	}
	address, found, err := w.entry.ReturnAddress()
	if found {
		returnsTo(address)
	}
	return err
}

// walk visits the entries from start on, and stops at the first boundary at or
// after end.
func (w *walker) walk(start dwarf.Ref, end uint32) error {
	c, e := start.Cursor(), &w.entry
	w.parents = append(w.parents[:0], parent{})
	for {
		if c.SkipTypeLeaves(); len(w.parents) == 1 && c.Offset() >= end {
			break
		}
		shape := c.Next()
		if shape == nil {
			break
		}
		var err error
		switch tag := shape.Tag; {
		case tag == 0:
			err = w.leave()
		case isScope(tag) && shape.Has(dwarf.AttrDeclaration), tag == dwarf.TagSubroutineType:
			c.SkipTree(e)
			continue
		case isScope(tag):
			if c.Read(e); c.Err() == nil {
				err = w.enter(e)
			}
		case tag == dwarf.TagFormalParameter,
			tag == dwarf.TagVariable && (w.parents[len(w.parents)-1].isScope || !shape.Has(dwarf.AttrDeclaration)),
			tag == dwarf.TagMember && shape.Has(dwarf.AttrConstValue):
			if c.Read(e); c.Err() == nil {
				err = w.visitor.Variable(e, w.place(tag))
			}
		case isCallSite(tag):
			err = w.callSite(&c, tag)
		default:
			if c.Skip(); len(w.parents) == 1 && isContainer(tag) {
				continue
			}
		}
		if err != nil {
			return err
		}
		if shape.Children {
			if len(w.parents) > maxDepth {
				return start.Unit.Errorf(c.Offset(), "entries nest deeper than the limit of %d", maxDepth)
			}
			w.parents = append(w.parents, parent{isScope: isScope(shape.Tag)})
		}
	}
	if c.Err() == nil && len(w.parents) > 1 {
		return start.Unit.Errorf(c.Offset(), "the unit ends inside an entry's children")
	}
	return c.Err()
}

func (w *walker) enter(e *dwarf.Entry) (err error) {
	if w.ranges, err = e.AppendRanges(w.ranges[:0]); err != nil {
		return err
	}
	if err := w.visitor.Enter(e, w.ranges, w.place(e.Tag)); err != nil || e.Children {
		return err
	}
	return w.visitor.Leave()
}

func (w *walker) leave() error {
	last := len(w.parents) - 1
	if last == 0 {
		return nil
	}
	wasScope := w.parents[last].isScope
	if w.parents = w.parents[:last]; wasScope {
		return w.visitor.Leave()
	}
	return nil
}

func (w *walker) place(tag dwarf.Tag) Place {
	p := &w.parents[len(w.parents)-1]
	place := Place{InScope: p.isScope}
	switch tag {
	case dwarf.TagLexicalBlock:
		place.Index = p.blocks
		p.blocks++
	case dwarf.TagFormalParameter:
		place.Index = p.params
		p.params++
	}
	return place
}

func isScope(tag dwarf.Tag) bool {
	return tag == dwarf.TagSubprogram || tag == dwarf.TagInlinedSubroutine || tag == dwarf.TagLexicalBlock
}

func isCallSite(tag dwarf.Tag) bool {
	return tag == dwarf.TagCallSite || tag == dwarf.TagCallSiteParameter || tag == dwarf.TagGNUCallSite || tag == dwarf.TagGNUCallSiteParameter
}

// isContainer reports whether an entry's children are independent of one
// another, so that a unit can be divided between them.
func isContainer(tag dwarf.Tag) bool {
	return tag == dwarf.TagCompileUnit || tag == dwarf.TagPartialUnit || tag == dwarf.TagNamespace
}
