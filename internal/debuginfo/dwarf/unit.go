package dwarf

import (
	"cmp"
	"math"
	"sync/atomic"
)

// Unit is a compile unit, a partial unit, or either half of a split one.
type Unit struct {
	// Offset is where the unit starts in .debug_info.
	Offset uint64
	// Name and Dir are the main source file and the compiler's directory.
	Name, Dir string
	// Root is the unit's first entry.
	Root Entry
	// Skeleton is set on a unit that Split found in another file.
	Skeleton *Unit

	dialect
	data     *Data
	sections *sections
	// bytes is the whole unit, so offsets in it are unit-relative references.
	bytes        []byte
	firstEntry   uint32
	abbrevOffset uint64
	dwoID        uint64
	// base is the address that lists count from.
	base                                                             uint64
	strOffsetsBase, addrBase, rangesBase, rnglistsBase, loclistsBase uint64

	abbrevs *sharedAbbrevs
	table   atomic.Pointer[abbrevTable]
	lines   atomic.Pointer[LineTable]
}

// Unit types (7.5.1).
const (
	_DW_UT_compile       = 1
	_DW_UT_type          = 2
	_DW_UT_skeleton      = 4
	_DW_UT_split_compile = 5
	_DW_UT_split_type    = 6
)

// Size is the unit's length in bytes.
func (u *Unit) Size() int { return len(u.bytes) }

// Errorf reports a fault at an offset in the unit.
func (u *Unit) Errorf(offset uint32, format string, args ...any) error {
	return u.sections[infoSection].errorf(u.Offset+uint64(offset), format, args...)
}

func (d *Data) readUnitHeaders() error {
	info, tables := &d.sections[infoSection], map[abbrevKey]*sharedAbbrevs{}
	for offset := 0; offset < len(info.data); {
		u := &Unit{Offset: uint64(offset), data: d, sections: &d.sections}
		kind, err := u.readHeader(info.data[offset:])
		if err != nil {
			return err
		}
		offset += len(u.bytes)
		if kind == _DW_UT_type || kind == _DW_UT_split_type {
			continue
		}
		key := abbrevKey{u.abbrevOffset, u.dialect}
		if tables[key] == nil {
			tables[key] = &sharedAbbrevs{}
		}
		u.abbrevs = tables[key]
		u.abbrevs.users++
		d.Units = append(d.Units, u)
	}
	return nil
}

func (u *Unit) readHeader(data []byte) (kind byte, err error) {
	r := u.data.readerAt(data, 0)
	if u.offsetSize = r.initialLength(); r.short {
		return 0, u.Errorf(0, "the unit runs past the end of the section")
	}
	if uint64(len(r.data)) > math.MaxUint32 {
		return 0, u.Errorf(0, "the unit is over the limit of 4 GiB")
	}
	switch u.version = uint16(r.uint(2)); u.version {
	case 2, 3, 4:
		kind, u.abbrevOffset, u.addressSize = _DW_UT_compile, r.uint(u.offsetSize), r.byte()
	case 5:
		kind, u.addressSize, u.abbrevOffset = r.byte(), r.byte(), r.uint(u.offsetSize)
		if kind == _DW_UT_skeleton || kind == _DW_UT_split_compile {
			u.dwoID = r.uint(8)
		}
	default:
		return 0, u.Errorf(0, "DWARF version %d is not supported", u.version)
	}
	if r.short || u.addressSize != 2 && u.addressSize != 4 && u.addressSize != 8 {
		return 0, u.Errorf(0, "the unit's header is cut short or has an invalid address size")
	}
	u.bytes, u.firstEntry = r.data, uint32(r.pos)
	return kind, nil
}

// readRoot reads the entry that says how to interpret all the others.
func (u *Unit) readRoot() error {
	c := Cursor{unit: u, reader: u.data.readerAt(u.bytes, uint64(u.firstEntry))}
	var err error
	// One abbreviation is enough for now, unless others want the table too.
	if peek := c.reader; u.abbrevs.users == 1 && len(u.data.Units) > 1 {
		c.table, err = u.parseAbbrevs(peek.uleb())
	} else {
		c.table, err = u.abbrevTable()
	}
	if err != nil {
		return err
	}
	root := &u.Root
	if shape := c.Next(); shape == nil || shape.Tag == 0 {
		return cmp.Or(c.Err(), u.Errorf(u.firstEntry, "the unit has no entries"))
	}
	if c.Read(root); c.Err() != nil {
		return c.Err()
	}
	if root.Has(attrGNUDwoID) {
		u.dwoID = root.values[attrGNUDwoID]
	}
	if u.Skeleton == nil {
		u.strOffsetsBase, u.addrBase = root.Number(attrStrOffsetsBase), root.Number(attrAddrBase)
		u.rnglistsBase, u.loclistsBase = root.Number(attrRnglistsBase), root.Number(attrLoclistsBase)
		if root.Has(AttrLowPC) {
			if u.base, err = root.address(AttrLowPC); err != nil {
				return err
			}
		}
		if u.Dir, err = root.String(attrCompDir); err != nil {
			return err
		}
	}
	u.Name, err = root.String(AttrName)
	return err
}

// Release drops the unit's pages and decoded tables. They come back if another
// unit refers to this one later.
func (u *Unit) Release() {
	u.data.File.Evict(u.bytes)
	u.table.Store(nil)
	u.lines.Store(nil)
	u.abbrevs.mutex.Lock()
	defer u.abbrevs.mutex.Unlock()
	if u.abbrevs.users--; u.abbrevs.users == 0 {
		u.abbrevs.table = nil
	}
}
