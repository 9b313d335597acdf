package llvmstats

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// identity is what LLVM knows a function or variable by.
type identity struct {
	// hash stands for the name and, except for locals, the file and line.
	hash                           uint64
	hasSource, hasType, artificial bool
	// lastKey spares a variable from being entered in the same set twice running.
	lastKey uint64
	// origin is the reference, as written, that this was cached for.
	origin uint64
}

// identities works out the identities in one unit, and caches those that an
// entry takes wholly from its abstract origin.
type identities struct {
	cache []identity
	fresh identity
	// Scratch space.
	origin      dwarf.Entry
	declaration dwarf.Declaration
}

func (i *identities) reset(u *dwarf.Unit) {
	const bytesPerSlot, maxSlots = 64, 1 << 14
	slots := min(1<<bits.Len(uint(u.Size()/bytesPerSlot)), maxSlots)
	i.cache = append(i.cache[:0], make([]identity, slots)...)
}

// slot returns where e's identity is kept, and whether it is there already.
func (i *identities) slot(e *dwarf.Entry) (*identity, bool) {
	if !e.OnlyRefers() {
		i.fresh = identity{}
		return &i.fresh, false
	}
	origin := e.RefKey(dwarf.AttrAbstractOrigin)
	slot := &i.cache[origin/8&uint64(len(i.cache)-1)]
	if slot.origin == origin && slot.hash != 0 {
		return slot, true
	}
	*slot = identity{origin: origin}
	return slot, false
}

// of identifies a function.
func (i *identities) of(e *dwarf.Entry) (*identity, error) {
	id, known := i.slot(e)
	if known {
		return id, nil
	}
	if err := i.declare(id, e); err != nil {
		return nil, err
	}
	return id, i.addSource(id, e.Unit)
}

// ofVariable identifies a variable. Its name and whether it is artificial come
// from its origin, if it has one, and the rest from the whole chain.
func (i *identities) ofVariable(e *dwarf.Entry, isGlobal bool) (*identity, error) {
	id := &i.fresh
	if *id = (identity{}); !isGlobal {
		var known bool
		if id, known = i.slot(e); known {
			return id, nil
		}
	}
	origin, err := e.Ref(dwarf.AttrAbstractOrigin)
	if err != nil {
		return nil, err
	}
	named := e
	if origin.Unit != nil {
		if _, err := origin.Read(&i.origin); err != nil {
			return nil, err
		}
		named = &i.origin
	}
	if err := i.declare(id, named); err != nil {
		return nil, err
	}
	has := func(attr dwarf.Attr) bool { return e.Has(attr) || i.declaration.Has(attr) }
	id.hasSource, id.hasType = has(dwarf.AttrDeclFile) && has(dwarf.AttrDeclLine), has(dwarf.AttrType)
	if id.artificial = named.Has(dwarf.AttrArtificial); isGlobal {
		return id, i.addSource(id, named.Unit)
	}
	return id, nil
}

func (i *identities) declare(id *identity, e *dwarf.Entry) error {
	d := &i.declaration
	err := e.Declare(d)
	id.hash, id.hasSource = xxh3.HashString(d.Symbol()), d.Has(dwarf.AttrDeclFile) && d.Has(dwarf.AttrDeclLine)
	return err
}

// addSource adds the file and line. LLVM looks the file up in the given unit
// even if another declares it, and finds no files in a split unit.
func (i *identities) addSource(id *identity, u *dwarf.Unit) error {
	var file string
	if i.declaration.Has(dwarf.AttrDeclFile) && u.Skeleton == nil {
		table, err := u.Lines()
		if err != nil {
			return err
		}
		file = table.BaseName(i.declaration.File)
	}
	id.hash = walk.Mix(id.hash+i.declaration.Line, xxh3.HashString(file))
	return nil
}
