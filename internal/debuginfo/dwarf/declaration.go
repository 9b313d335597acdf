package dwarf

import "strings"

// Declaration is what an entry says about its source, itself or through its
// abstract origins and specifications (2.13.2, 3.3.8).
type Declaration struct {
	Name, LinkageName string
	// File indexes the line table of FileUnit, which is nil if there is none.
	File     uint64
	FileUnit *Unit
	Line     uint64
	// Home is the unit of the last entry in the chain.
	Home *Unit
	Type Ref
	// attrs is the union of the attributes along the chain.
	attrs uint64
}

// Has reports whether any entry of the chain has an attribute.
func (d *Declaration) Has(attr Attr) bool { return d.attrs&(1<<attr) != 0 }

// Symbol is the linkage name, or else the name.
func (d *Declaration) Symbol() string {
	if d.LinkageName != "" {
		return d.LinkageName
	}
	return d.Name
}

// maxChain bounds a chain of origins, which may be a cycle.
const maxChain = 16

// declared is the attributes that a Declaration takes its fields from.
const declared = 1<<AttrName | 1<<AttrLinkageName | 1<<AttrDeclFile | 1<<AttrDeclLine | 1<<AttrType | 1<<AttrSpecification

// OnlyRefers reports whether entries of this shape leave their whole
// declaration to their abstract origin, so that it can be cached by origin.
func (s *Shape) OnlyRefers() bool { return s.attrs&declared == 0 && s.Has(AttrAbstractOrigin) }

// Declare fills d from e and from the entries that it completes.
func (e *Entry) Declare(d *Declaration) error {
	*d = Declaration{}
	next, err := d.inherit(e)
	if err != nil || next.Unit == nil {
		return err
	}
	var origin Entry
	for range maxChain {
		if _, err := next.Read(&origin); err != nil {
			return err
		}
		if next, err = d.inherit(&origin); err != nil || next.Unit == nil {
			return err
		}
	}
	return e.Unit.Errorf(e.Offset, "the entry's origins form a cycle or a chain of over %d", maxChain)
}

// inherit takes from e what d lacks, and returns the next entry of the chain.
func (d *Declaration) inherit(e *Entry) (next Ref, err error) {
	fresh := e.attrs &^ d.attrs
	d.attrs, d.Home = d.attrs|e.attrs, e.Unit
	if fresh&(1<<AttrName) != 0 {
		if d.Name, err = e.String(AttrName); err != nil {
			return Ref{}, err
		}
	}
	if fresh&(1<<AttrLinkageName) != 0 {
		if d.LinkageName, err = e.String(AttrLinkageName); err != nil {
			return Ref{}, err
		}
	}
	if fresh&(1<<AttrType) != 0 {
		if d.Type, err = e.Ref(AttrType); err != nil {
			return Ref{}, err
		}
	}
	if fresh&(1<<AttrDeclFile) != 0 {
		d.File, d.FileUnit = e.values[AttrDeclFile], e.Unit
	}
	if fresh&(1<<AttrDeclLine) != 0 {
		d.Line = e.values[AttrDeclLine]
	}
	switch {
	case e.Has(AttrAbstractOrigin):
		// GCC sometimes makes an entry its own origin.
		if next, err = e.Ref(AttrAbstractOrigin); next == e.Self() {
			return Ref{}, nil
		}
		return next, err
	case e.Has(AttrSpecification):
		return e.Ref(AttrSpecification)
	}
	return Ref{}, nil
}

// Callee is the symbol of the function that a call site calls; empty if it does not say.
func (e *Entry) Callee() (string, error) {
	origin, err := e.Ref(AttrCallOrigin)
	if origin.Unit == nil && err == nil {
		origin, err = e.Ref(AttrAbstractOrigin)
	}
	if err != nil || origin.Unit == nil {
		return "", err
	}
	var callee Entry
	var declared Declaration
	if _, err = origin.Read(&callee); err == nil {
		err = callee.Declare(&declared)
	}
	return strings.Clone(declared.Symbol()), err
}
