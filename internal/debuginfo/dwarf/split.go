package dwarf

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/sys/disk"
)

// Split returns the unit that holds u's entries: u itself, or for a skeleton
// (3.1.2) its other half, from the program's .dwp file or from a .dwo file.
func (u *Unit) Split() (*Unit, error) {
	if !u.Root.Has(attrDwoName) || u.isModuleReference() {
		return u, nil
	}
	pack, err := u.data.pack()
	if err != nil {
		return nil, err
	}
	var split *Unit
	if pack != nil {
		split, err = pack.unit(u)
	} else {
		split, err = u.openDWO()
	}
	if err != nil {
		return nil, err
	}
	return split, split.Spend(0, split.Size())
}

// isModuleReference recognises the skeletons by which clang's -gmodules points
// to types in a precompiled module. They have no code.
func (u *Unit) isModuleReference() bool {
	return u.Root.Has(AttrName) && !u.Root.Has(attrAddrBase) && !u.Root.Has(AttrLowPC)
}

func (u *Unit) openDWO() (*Unit, error) {
	name, err := u.Root.String(attrDwoName)
	if err != nil {
		return nil, err
	}
	recorded := disk.Resolve(u.Dir, name)
	// A build folder may have been moved or copied since.
	beside := filepath.Dir(u.data.File.Path)
	problem := "is missing"
	paths := []string{recorded, filepath.Join(beside, name), filepath.Join(beside, filepath.Base(name))}
	// Without -split-dwarf-output, llc leaves the split half in the object, whatever name it records.
	if u.data.File.Section(".debug_info.dwo") >= 0 {
		paths = slices.Insert(paths, 0, u.data.File.Path)
	}
	for _, path := range paths {
		d, err := u.data.openSplitFile(path)
		if err != nil {
			return nil, err
		}
		if d == nil {
			continue
		}
		if err := u.Spend(0, smallWork*len(d.Units)); err != nil {
			return nil, err
		}
		for _, candidate := range d.Units {
			if split, err := u.adopt(candidate, d.sections); err != nil || split.dwoID == u.dwoID {
				return split, err
			}
		}
		problem = "is from another build"
	}
	return nil, u.Errorf(u.firstEntry, "the split DWARF file %s %s", recorded, problem)
}

// openSplitFile reads a .dwo or .dwp file, and returns nil if there is none.
func (d *Data) openSplitFile(path string) (*Data, error) {
	d.shared.mutex.Lock()
	open := d.shared.splitFiles[path]
	if open == nil {
		open = sync.OnceValues(func() (*Data, error) {
			in, f, err := objfile.OpenOne(path)
			if errors.Is(err, fs.ErrNotExist) {
				return nil, nil
			} else if err != nil {
				return nil, fmt.Errorf("reading split DWARF: %w", err)
			}
			d.shared.keep(in)
			return newData(f, ".dwo", d.options, d.shared)
		})
		d.shared.splitFiles[path] = open
	}
	d.shared.mutex.Unlock()
	return open()
}

// adopt makes a copy of header the split half of u, with its own sections.
func (u *Unit) adopt(header *Unit, own sections) (*Unit, error) {
	own[addrSection], own[rangesSection] = u.sections[addrSection], u.sections[rangesSection]
	split := &Unit{
		Offset: header.Offset, Dir: u.Dir, Skeleton: u,
		dialect: header.dialect, data: header.data, sections: &own, bytes: header.bytes, firstEntry: header.firstEntry,
		abbrevOffset: header.abbrevOffset, abbrevs: &sharedAbbrevs{users: 1}, dwoID: header.dwoID,
		base: u.base, addrBase: u.addrBase, rangesBase: u.Root.Number(attrGNURangesBase),
	}
	if split.version >= 5 {
		// The tables start right after their headers.
		lengthSize := uint64(4)
		if split.offsetSize == 8 {
			lengthSize = 12
		}
		split.strOffsetsBase, split.rnglistsBase, split.loclistsBase = lengthSize+4, lengthSize+8, lengthSize+8
	}
	return split, split.readRoot()
}

// pack is a DWARF package file (7.3.5).
type pack struct {
	data    *Data
	version uint64
	// rows maps the identifier of a unit to its row, counted from 0.
	rows map[uint64]uint64
	// columns, offsets and sizes are the index's tables of 4-byte numbers.
	columns, offsets, sizes []byte
}

func (d *Data) openPack(path string) (*pack, error) {
	data, err := d.openSplitFile(path)
	if data == nil || err != nil {
		return nil, err
	}
	index := &data.sections[cuIndexSection]
	r := data.readerAt(index.data, 0)
	p := &pack{data: data, version: r.uint(4), rows: map[uint64]uint64{}}
	columns, units, slots := r.uint(4), r.uint(4), r.uint(4)
	ids, rows := data.readerAt(r.bytes(8*slots), 0), data.readerAt(r.bytes(4*slots), 0)
	const maxColumns = 16
	p.columns, p.offsets, p.sizes = r.bytes(4*columns), r.bytes(4*columns*units), r.bytes(4*columns*units)
	if r.short || columns > maxColumns {
		return nil, index.errorf(0, "the index is missing or damaged")
	}
	for range slots {
		if id, row := ids.uint(8), rows.uint(4); row > 0 && row <= units {
			p.rows[id] = row - 1
		}
	}
	return p, nil
}

// section looks up a DW_SECT code. They differ in GNU's version 2.
func (p *pack) section(code uint32) (sectionID, bool) {
	switch isGNU := p.version == 2; {
	case code == 1:
		return infoSection, true
	case code == 3:
		return abbrevSection, true
	case code == 5 && isGNU:
		return locSection, true
	case code == 5:
		return loclistsSection, true
	case code == 6:
		return strOffsetsSection, true
	case code == 8 && !isGNU:
		return rnglistsSection, true
	}
	return 0, false
}

func (p *pack) unit(skeleton *Unit) (*Unit, error) {
	index, order := &p.data.sections[cuIndexSection], p.data.order
	row, found := p.rows[skeleton.dwoID]
	if !found {
		return nil, index.errorf(0, "unit %#x is missing: the package is from another build", skeleton.dwoID)
	}
	own := p.data.sections
	var header *Unit
	for column := 0; column < len(p.columns); column += 4 {
		cell := row*uint64(len(p.columns)) + uint64(column)
		offset, size := uint64(order.Uint32(p.offsets[cell:])), uint64(order.Uint32(p.sizes[cell:]))
		switch id, known := p.section(order.Uint32(p.columns[column:])); {
		case !known:
		case offset+size > uint64(len(own[id].data)):
			return nil, index.errorf(0, "the part of %s for unit %#x is out of range", own[id].name, skeleton.dwoID)
		case id == infoSection:
			header = p.data.unitAt(offset)
		default:
			own[id].data, own[id].start = own[id].data[offset:offset+size], offset
		}
	}
	if header == nil {
		return nil, index.errorf(0, "unit %#x has no entries", skeleton.dwoID)
	}
	return skeleton.adopt(header, own)
}
