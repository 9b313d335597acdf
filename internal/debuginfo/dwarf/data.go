// Package dwarf decodes DWARF 2 to 5 in place, reading only the attributes
// that digate uses.
//
// Load finds a file's debug info and its units. A Cursor steps through a
// unit's entries, and Unit's methods interpret their attributes: strings,
// references, ranges and locations. Everything but a Cursor is safe for
// concurrent use. Strings and expressions point into the file's mapping.
//
// Section numbers in comments are those of the DWARF 5 standard.
package dwarf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/textutil/escape"
)

// ErrNoDebugInfo is the error for a file that has no DWARF.
var ErrNoDebugInfo = errors.New("no DWARF debug info")

// Options say how to read a file.
type Options struct {
	Layout objfile.Layout
	// NoSupplement leaves references into a dwz file unresolved.
	NoSupplement bool
}

// Data is the debug info of one file.
type Data struct {
	// File holds the sections. It is not the file given to Load when that one
	// links to a separate debug file.
	File *objfile.File
	// Units are the compile and partial units, in order.
	Units []*Unit

	order    objfile.Order
	options  Options
	sections sections
	// supplement holds what dwz moved out of the file.
	supplement *Data
	// pack returns the .dwp file beside the program, or nil.
	pack   func() (*pack, error)
	shared *shared
}

// shared is common to a file and those that it refers to.
type shared struct {
	mutex  sync.Mutex
	inputs []*objfile.Input
	// splitFiles opens each .dwo file once, by path.
	splitFiles map[string]func() (*Data, error)
	// budget is how many more steps of work are allowed.
	budget atomic.Int64
}

type sectionID int

const (
	infoSection sectionID = iota
	abbrevSection
	strSection
	strOffsetsSection
	lineSection
	lineStrSection
	addrSection
	rangesSection
	rnglistsSection
	locSection
	loclistsSection
	cuIndexSection
	sectionCount
)

var sectionNames = [sectionCount]string{
	".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line", ".debug_line_str",
	".debug_addr", ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists", ".debug_cu_index",
}

// section is the contents of a debug section, and the means to report on it.
type section struct {
	data []byte
	name string
	file *objfile.File
	// start is where data begins, if it is one unit's part of a package.
	start uint64
}

type sections [sectionCount]section

func (s *section) errorf(offset uint64, format string, args ...any) error {
	return s.file.Errorf(s.name, s.start+offset, format, args...)
}

// Load reads the debug info of f, or of the separate debug file it links to.
func Load(f *objfile.File, options Options) (*Data, error) {
	common := &shared{splitFiles: map[string]func() (*Data, error){}}
	common.budget.Store(baseBudget)
	d, err := load(f, options, common)
	if err != nil {
		return nil, errors.Join(err, common.close())
	}
	return d, nil
}

func load(f *objfile.File, options Options, common *shared) (*Data, error) {
	program := f
	if !f.HasDWARF(".debug_info") {
		link := f.DebugLink()
		in, separate := link.Open()
		if in == nil {
			return nil, explainAbsence(f, link)
		}
		common.keep(in)
		f = separate
	}
	d, err := newData(f, "", options, common)
	if err != nil {
		return nil, err
	}
	d.pack = sync.OnceValues(func() (*pack, error) { return d.openPack(program.Path + ".dwp") })
	if link, ok := f.SupplementLink(); ok && !options.NoSupplement {
		in, supplement := link.Open()
		if in == nil {
			return nil, fmt.Errorf("%s: its dwz file %s is missing or from another build", escape.Plain(f.Name), escape.Plain(link.Name))
		}
		common.keep(in)
		if d.supplement, err = newData(supplement, "", options, common); err != nil {
			return nil, err
		}
		if err := d.supplement.readRoots(); err != nil {
			return nil, err
		}
	}
	if len(d.Units) == 0 {
		return nil, explainAbsence(f, objfile.Link{})
	}
	return d, d.readRoots()
}

func explainAbsence(f *objfile.File, link objfile.Link) error {
	advice := "compile with -g"
	switch {
	case f.HasDWARF(".debug$T"):
		advice = "it has CodeView only; compile with -gdwarf"
	case f.HasDWARF(".debug_info.dwo"):
		advice = "it is one half of split DWARF; name the object or program that refers to it"
	case link.Name != "":
		advice = "its debug file " + escape.Plain(link.Name) + " is missing or from another build"
	}
	return fmt.Errorf("%s: %w: %s", escape.Plain(f.Name), ErrNoDebugInfo, advice)
}

// newData reads the sections whose names end in suffix, and the unit headers.
func newData(f *objfile.File, suffix string, options Options, common *shared) (*Data, error) {
	d := &Data{File: f, order: objfile.Order{Big: f.BigEndian}, options: options, shared: common}
	type candidate struct {
		id    sectionID
		index int
	}
	var wanted []candidate
	var infos []int
	for id := range d.sections {
		d.sections[id] = section{name: sectionNames[id] + suffix, file: f}
	}
	for index := range f.Sections {
		name, hasSuffix := strings.CutSuffix(f.Sections[index].DWARFName(), suffix)
		id := sectionID(slices.Index(sectionNames[:], name))
		if id < 0 || !hasSuffix && id != cuIndexSection {
			continue
		}
		if id == infoSection {
			infos = append(infos, index)
		}
		// Of several sections with one name, the last is the main one.
		wanted = slices.DeleteFunc(wanted, func(c candidate) bool { return c.id == id })
		wanted = append(wanted, candidate{id, index})
	}
	slices.SortFunc(wanted, func(a, b candidate) int { return cmp.Compare(f.Sections[b.index].Size, f.Sections[a.index].Size) })
	if err := parallel.For(len(wanted), func(_, i int) error { return d.readSection(wanted[i].id, wanted[i].index) }); err != nil {
		return nil, err
	}
	// In an object each type unit has a .debug_info section to itself.
	for {
		if err := d.readUnitHeaders(); err != nil || len(d.Units) > 0 || len(infos) <= 1 {
			return d, err
		}
		infos = infos[:len(infos)-1]
		if err := d.readSection(infoSection, infos[len(infos)-1]); err != nil {
			return nil, err
		}
		// Each may expand a great deal, so they must not add to the budget.
		if !d.spend((budgetPerByte + 1) * len(d.sections[infoSection].data)) {
			return nil, d.sections[infoSection].errorf(0, overBudget)
		}
	}
}

func (d *Data) readSection(id sectionID, index int) error {
	data, err := d.File.Contents(index, d.options.Layout)
	d.sections[id].data, d.sections[id].name = data, d.File.Sections[index].Name
	d.shared.budget.Add(budgetPerByte * int64(len(data)))
	return err
}

func (d *Data) readRoots() error {
	return parallel.For(len(d.Units), func(_, index int) error { return d.Units[index].readRoot() })
}

// unitAt finds the unit that holds an offset of .debug_info.
func (d *Data) unitAt(offset uint64) *Unit {
	after := sort.Search(len(d.Units), func(index int) bool { return d.Units[index].Offset > offset })
	if after == 0 {
		return nil
	}
	return d.Units[after-1]
}

// Close unmaps the other files that the debug info led to.
func (d *Data) Close() error { return d.shared.close() }

// Closer returns a function that does what Close does, and that does not keep
// the decoded sections in memory.
func (d *Data) Closer() func() error { return d.shared.close }

func (s *shared) keep(in *objfile.Input) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inputs = append(s.inputs, in)
}

func (s *shared) close() error {
	var err error
	for _, in := range s.inputs {
		err = errors.Join(err, in.Close())
	}
	return err
}
