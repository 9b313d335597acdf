package dwarf

import (
	"encoding/binary"
	"strings"
)

// LineTable is the header of a line number program (6.2.4).
type LineTable struct {
	// Offset is where it starts in .debug_line.
	Offset uint64

	unit    *Unit
	version uint16
	// dirs and files are indexed as the program does, in any version.
	dirs  []string
	files []sourceFile

	program           reader
	instructionLength uint8
	defaultIsStmt     bool
	lineBase          int8
	lineRange         uint8
	opcodeBase        uint8
	operandCounts     []byte
}

type sourceFile struct {
	name string
	dir  uint64
	// checksum is the start of its MD5, or 0.
	checksum uint64
}

// Lines returns the unit's line table, or nil if it has none. A split unit has
// its skeleton's.
func (u *Unit) Lines() (*LineTable, error) {
	if u.Skeleton != nil {
		return u.Skeleton.Lines()
	}
	if table := u.lines.Load(); table != nil || !u.Root.Has(attrStmtList) {
		return table, nil
	}
	table := &LineTable{Offset: u.Root.values[attrStmtList], unit: u}
	if err := table.readHeader(); err != nil {
		return nil, err
	}
	u.lines.Store(table)
	return table, nil
}

func (t *LineTable) errorf(format string, args ...any) error {
	return t.unit.sections[lineSection].errorf(t.Offset, format, args...)
}

func (t *LineTable) readHeader() error {
	u := t.unit
	whole := u.data.readerAt(u.sections[lineSection].data, t.Offset)
	// Positions count from the table's start, so that they fit in 32 bits.
	r := u.data.readerAt(whole.data[whole.pos:], 0)
	d := dialect{addressSize: u.addressSize, offsetSize: r.initialLength()}
	if r.short {
		return t.errorf("the line table runs past the end of the section")
	}
	if d.version = uint16(r.uint(2)); d.version < 2 || d.version > 5 {
		return t.errorf("line table version %d is not supported", d.version)
	}
	if t.version = d.version; t.version == 5 {
		r.bytes(2) // The sizes of addresses and segment selectors.
	}
	headerLength := r.uint(d.offsetSize)
	t.program = r
	t.program.bytes(headerLength)
	r.data = r.data[:t.program.pos]
	if t.instructionLength = r.byte(); t.version >= 4 {
		r.byte() // Operations per instruction, for VLIW machines.
	}
	t.defaultIsStmt, t.lineBase, t.lineRange, t.opcodeBase = r.byte() != 0, int8(r.byte()), r.byte(), r.byte()
	if t.lineRange == 0 || t.opcodeBase == 0 {
		return t.errorf("the line table's line range or opcode base is 0")
	}
	t.operandCounts = r.bytes(uint64(t.opcodeBase - 1))
	if t.version < 5 {
		t.readOldNames(&r)
	} else if err := t.readNames(&r, d); err != nil {
		return err
	}
	if r.short || t.program.short {
		return t.errorf("the line table's header is damaged")
	}
	// Callers join each file's name to its directories.
	pathBytes := 0
	for _, f := range t.files {
		if pathBytes += len(u.Dir) + len(f.name); f.dir < uint64(len(t.dirs)) {
			pathBytes += len(t.dirs[f.dir])
		}
	}
	if !u.data.spend(r.pos + pathBytes/4) {
		return t.errorf(overBudget)
	}
	return nil
}

func (t *LineTable) readOldNames(r *reader) {
	t.dirs, t.files = []string{""}, []sourceFile{{}}
	for dir := r.string(); dir != ""; dir = r.string() {
		t.dirs = append(t.dirs, dir)
	}
	for name := r.string(); name != ""; name = r.string() {
		t.files = append(t.files, sourceFile{name: name, dir: r.uleb()})
		r.uleb() // The time of modification.
		r.uleb() // The size.
	}
}

func (t *LineTable) readNames(r *reader, d dialect) error {
	dirs, err := t.readEntries(r, d)
	if err != nil {
		return err
	}
	t.dirs = make([]string, len(dirs))
	for index, dir := range dirs {
		t.dirs[index] = dir.name
	}
	t.files, err = t.readEntries(r, d)
	return err
}

func (t *LineTable) readEntries(r *reader, d dialect) ([]sourceFile, error) {
	const _DW_LNCT_path, _DW_LNCT_directory_index, _DW_LNCT_MD5 = 1, 2, 5
	type column struct {
		content  uint64
		encoding encoding
		class    class
	}
	columns := make([]column, r.byte())
	for index := range columns {
		c := &columns[index]
		c.content = r.uleb()
		if c.encoding, c.class = d.form(r.uleb()); c.encoding == 0 {
			return nil, t.errorf("the line table has a column of no size")
		}
	}
	count := r.uleb()
	if count > uint64(len(r.data)-r.pos)/uint64(max(len(columns), 1)) {
		return nil, t.errorf("the line table claims %d files or directories", count)
	}
	entries := make([]sourceFile, count)
	for index := range entries {
		for _, c := range columns {
			switch value := r.value(c.encoding); c.content {
			case _DW_LNCT_path:
				var err error
				if entries[index].name, err = t.unit.text(c.class, value, r.data); err != nil {
					return nil, err
				}
				if !t.unit.data.spend(len(entries[index].name)) {
					return nil, t.errorf(overBudget)
				}
			case _DW_LNCT_directory_index:
				entries[index].dir = value
			case _DW_LNCT_MD5:
				if c.encoding == encodedData16 && !r.short {
					entries[index].checksum = binary.BigEndian.Uint64(r.data[value>>32:])
				}
			}
		}
	}
	return entries, nil
}

// Size is the length of the program in bytes.
func (t *LineTable) Size() int { return len(t.program.data) - t.program.pos }

// FileCount is one more than the highest index of a file.
func (t *LineTable) FileCount() int {
	if t == nil {
		return 0
	}
	return len(t.files)
}

// Checksum stands for the text of a file below FileCount; 0 if the table has none.
func (t *LineTable) Checksum(file uint64) uint64 { return t.files[file].checksum }

// BaseName is a file's name without any directory, or empty if there is none.
func (t *LineTable) BaseName(file uint64) string {
	if file >= uint64(t.FileCount()) {
		return ""
	}
	name := t.files[file].name
	return name[strings.LastIndexByte(name, '/')+1:]
}

// AppendPath appends a file's full path, as written and not cleaned.
func (t *LineTable) AppendPath(path []byte, file uint64) []byte {
	if file >= uint64(t.FileCount()) || t.files[file].name == "" {
		return path
	}
	f, start := t.files[file], len(path)
	if !isAbsolute(f.name) {
		var dir string
		if f.dir < uint64(len(t.dirs)) {
			dir = t.dirs[f.dir]
		}
		// From version 5, directory 0 is the compiler's own.
		if !isAbsolute(dir) && (t.version < 5 || f.dir != 0) {
			path = append(path, t.unit.Dir...)
		}
		path = appendComponent(path, start, dir)
	}
	return appendComponent(path, start, f.name)
}

func appendComponent(path []byte, start int, component string) []byte {
	if component != "" && len(path) > start && path[len(path)-1] != '/' {
		path = append(path, '/')
	}
	return append(path, component...)
}

// isAbsolute goes by the rules of both Unix and Windows, since debug info is
// read on other systems than wrote it.
func isAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || strings.HasPrefix(path, `\\`) || len(path) > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

// LinesOffset is where the unit's line table is, if it has one.
func (u *Unit) LinesOffset() (uint64, bool) {
	return u.Root.Number(attrStmtList), u.Root.Has(attrStmtList)
}
