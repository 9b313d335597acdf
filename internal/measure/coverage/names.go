package coverage

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

// names numbers the files, functions and variables that one collector meets.
type names struct {
	source *source
	detail Detail
	// unit is the one being read.
	unit *dwarf.Unit

	files map[string]uint32
	// functions and variables hold one more than the index, by a hash of the
	// identity.
	functions, variables walk.HashTable[uint32]

	// The rest saves decoding an entry twice.
	tableFiles map[*dwarf.LineTable][]numbered
	origins    []origin
	path       []byte
	entry      dwarf.Entry
}

// numbered is a file or function: its index in the detail, and a hash that is
// the same on both sides of a comparison.
type numbered struct {
	index uint32
	hash  uint64
}

// origin is the name of a function or variable, cached by its abstract entry.
type origin struct {
	numbered
	ref dwarf.Ref
	// user is set if the name holds only for that unit, because dwz shares the
	// entry between several.
	user *dwarf.Unit
	// function is a variable's function, and typ its type.
	function uint32
	typ      dwarf.Ref
}

// noFunction marks the origin of a function.
const noFunction = math.MaxUint32

func newNames(s *source) names {
	const bytesPerSlot, maxSlots = 64, 1 << 14
	return names{
		source: s, detail: Detail{Files: []string{""}}, files: map[string]uint32{"": 0}, tableFiles: map[*dwarf.LineTable][]numbered{},
		origins: make([]origin, min(1<<bits.Len(uint(s.infoSize/bytesPerSlot)), maxSlots)),
	}
}

// cached returns the slot for an entry, and whether it holds that entry's name.
func (n *names) cached(ref dwarf.Ref, function uint32) (*origin, bool) {
	o := &n.origins[(ref.Unit.Offset+uint64(ref.Offset))/8&uint64(len(n.origins)-1)]
	return o, o.ref == ref && o.function == function && (o.user == nil || o.user == n.unit)
}

func (n *names) remember(o *origin, ref dwarf.Ref, function uint32, d *declaration, name numbered) {
	if *o = (origin{numbered: name, ref: ref, function: function, typ: d.Type}); d.Home.Name == "" {
		o.user = n.unit
	}
}

// fileTable names the files of a unit's line table.
type fileTable struct {
	names *names
	unit  *dwarf.Unit
	table *dwarf.LineTable
	known []numbered
}

func (n *names) filesOf(u *dwarf.Unit) (fileTable, error) {
	table, err := u.Lines()
	if table == nil {
		return fileTable{}, err
	}
	known, ok := n.tableFiles[table]
	if !ok {
		known = make([]numbered, table.FileCount())
		n.tableFiles[table] = known
	}
	return fileTable{n, u, table, known}, nil
}

func (t *fileTable) at(index uint64) numbered {
	if index >= uint64(len(t.known)) {
		return numbered{}
	}
	if n := t.names; t.known[index].hash == 0 {
		n.path = t.table.AppendPath(n.path[:0], index)
		path := sourcePath(validText(string(n.path)), cmp.Or(t.unit.Dir, n.unit.Dir))
		number, ok := n.files[path]
		if !ok {
			number = uint32(len(n.detail.Files))
			n.files[path], n.detail.Files = number, append(n.detail.Files, path)
		}
		if sum := t.table.Checksum(index); sum != 0 {
			n.detail.addChecksum(path, strconv.FormatUint(sum, 16))
		}
		t.known[index] = numbered{number, xxh3.HashString(baseName(path))}
	}
	return t.known[index]
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// validText makes a name survive JSON unchanged.
func validText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

// declaration is an entry's declaration, with its file numbered.
type declaration struct {
	dwarf.Declaration
	file uint32
}

// declare reads the declaration of the entry at ref, which may be at hand.
func (n *names) declare(ref dwarf.Ref, atHand *dwarf.Entry) (d declaration, err error) {
	if atHand == nil || atHand.Self() != ref {
		atHand = &n.entry
		if _, err := ref.Read(atHand); err != nil {
			return d, err
		}
	}
	if err := atHand.Declare(&d.Declaration); err != nil {
		return d, err
	}
	d.Name, d.LinkageName = validText(d.Name), validText(objfile.StableName(d.LinkageName))
	if d.FileUnit != nil {
		files, err := n.filesOf(d.FileUnit)
		if err != nil {
			return d, err
		}
		d.file = files.at(d.File).index
	}
	return d, nil
}

// unitOf is the unit that a static declaration belongs to. Where dwz has moved
// it to a unit without a name, that is the unit which uses it.
func (n *names) unitOf(d *declaration) string {
	if d.Has(dwarf.AttrExternal) {
		return ""
	}
	user := n.unit
	if d.Home.Name != "" {
		user = d.Home
	}
	return validText(n.source.unitName(user))
}

func (n *names) function(c *locstats.Copy) (numbered, error) {
	o, known := n.cached(c.Origin, noFunction)
	if known {
		return o.numbered, nil
	}
	d, err := n.declare(c.Origin, c.Entry)
	if err != nil {
		return numbered{}, err
	}
	f := Function{Symbol: d.Symbol(), Unit: n.unitOf(&d), File: d.file, Line: uint32(d.Line)}
	if d.Name != f.Symbol {
		f.Name, _, _ = strings.Cut(d.Name, "<")
	}
	hash := xxh3.HashString(f.Symbol)
	number := n.functions.At(walk.Mix(hash, xxh3.HashString(f.Unit)))
	if *number == 0 {
		n.detail.Functions = appendDoubling(n.detail.Functions, f)
		*number = uint32(len(n.detail.Functions))
	} else {
		n.detail.Functions[*number-1].absorb(&f, n.detail.Files)
	}
	n.remember(o, c.Origin, noFunction, &d, numbered{*number - 1, hash})
	return o.numbered, nil
}

// variable names a variable. The hash is 0 for one that has no name, which
// nobody can ask a debugger for. The result is valid until the next call.
func (n *names) variable(function uint32, v *locstats.Variable) (*origin, error) {
	o, known := n.cached(v.Origin, function)
	if known {
		return o, nil
	}
	d, err := n.declare(v.Origin, v.Entry)
	if err != nil {
		return nil, err
	}
	var name numbered
	if d.Name != "" {
		variable, list := Variable{Name: d.Name, File: d.file, Line: uint32(d.Line)}, &n.detail.Functions[function].Variables
		name.hash = walk.Mix(xxh3.HashString(d.Name), uint64(variable.Line)) | 1
		number := n.variables.At(walk.Mix(name.hash, uint64(function)))
		if *number == 0 {
			*list = append(*list, variable)
			*number = uint32(len(*list))
		}
		name.index = *number - 1
		(*list)[name.index].absorb(&variable, n.detail.Files)
	}
	n.remember(o, v.Origin, function, &d, name)
	return o, nil
}

// appendDoubling is append for long lists of large items, which append itself
// would copy five times over.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, item)
}
