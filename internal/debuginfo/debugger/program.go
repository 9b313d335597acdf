// Package debugger runs a program under ptrace, stops it where its line table says, and reads
// its variables as a debugger would. It knows Linux on x86-64 and arm64.
package debugger

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
	"github.com/digate/digate/internal/debuginfo/objfile"
)

// Program is an executable's debug info.
type Program struct {
	// Stops are in order of address.
	Stops   []*Stop
	Globals []*Variable

	entry  uint64
	frames frame.FrameDescriptionEntries
	// calls are by the address that they return to.
	calls  map[uint64]*callSite
	bodies []*Body
	rules  map[uint64]*frame.FrameContext
}

// Body is an emitted function.
type Body struct {
	*Scope
	// Entry is its first address, and PrologueEnd is 0 if the line table does not mark one.
	Entry, PrologueEnd uint64

	frameBase []expr.Op
	calls     []*callSite
}

// Scope is a function, an inlined copy of one, or a block.
type Scope struct {
	// Symbol and Line are those of the source function that it is in.
	Symbol string
	Line   int
	// CallLine is set for an inlined copy.
	CallLine  int
	Parent    *Scope
	Variables []*Variable

	isFunction bool
	ranges     []dwarf.Range
	children   []*Scope
}

// Function is the function, or the inlined copy, that a scope is in.
func (s *Scope) Function() *Scope {
	for !s.isFunction {
		s = s.Parent
	}
	return s
}

// InScope lists the variables of a scope and of those around it, within its function.
func (s *Scope) InScope() (variables []*Variable) {
	for function := s.Function(); ; s = s.Parent {
		if variables = append(variables, s.Variables...); s == function {
			return variables
		}
	}
}

func (s *Scope) contains(address uint64) bool {
	return slices.ContainsFunc(s.ranges, func(r dwarf.Range) bool { return r.Low <= address && address < r.High })
}

func (s *Scope) innermost(address uint64) *Scope {
	for _, child := range s.children {
		if child.contains(address) {
			return child.innermost(address)
		}
	}
	return s
}

// Variable is a parameter, a local or a global.
type Variable struct {
	// Symbol is that of the function that declares it, if one does.
	Symbol, Name string
	Line         int
	Parameter    bool
	Fields       []dwarf.Field

	size      int
	locations []location
}

type location struct {
	dwarf.Range
	ops []expr.Op
}

// Stop is an address at which the line table has a row.
type Stop struct {
	Address uint64
	File    string
	Line    int
	// Statement means that a debugger would put a breakpoint here.
	Statement bool
	// InLibrary is for the caller to set on code that may also run from a shared library.
	InLibrary bool
	Body      *Body
	// Scope is the innermost.
	Scope *Scope
}

// InPrologue reports whether the frame is not yet set up at a stop.
func (s *Stop) InPrologue() bool {
	return s.Address >= s.Body.Entry && s.Address < s.Body.PrologueEnd
}

// CallsInPrologue reports whether a call comes before the end of a body's prologue.
func (b *Body) CallsInPrologue() bool {
	return slices.ContainsFunc(b.calls, func(c *callSite) bool { return !c.tail && c.returnsTo > b.Entry && c.returnsTo <= b.PrologueEnd })
}

// Load reads the compile units whose name holds that of a source file.
func Load(path, source string) (*Program, error) {
	p := &Program{calls: map[uint64]*callSite{}, rules: map[uint64]*frame.FrameContext{}}
	if err := p.loadFrames(path); err != nil {
		return nil, err
	}
	input, file, err := objfile.OpenOne(path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	data, err := dwarf.Load(file, dwarf.Options{})
	if err != nil {
		return nil, err
	}
	defer data.Close()
	for _, skeleton := range data.Units {
		unit, err := skeleton.Split()
		if err == nil && strings.Contains(unit.Name, source) {
			err = (&loader{Program: p, unit: unit, fields: map[dwarf.Ref][]dwarf.Field{}}).load()
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(p.Stops, func(a, b *Stop) int { return cmp.Compare(a.Address, b.Address) })
	return p, nil
}

func (p *Program) loadFrames(path string) (err error) {
	defer catchFrameFault(&err)
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	p.entry = file.Entry
	for _, section := range file.Sections {
		if section.Name == ".eh_frame" || section.Name == ".debug_frame" {
			contents, readErr := section.Data()
			frames, parseErr := frame.Parse(contents, binary.LittleEndian, 0, 8, section.Addr)
			p.frames, err = p.frames.Append(frames), errors.Join(err, readErr, parseErr)
		}
	}
	return err
}

// catchFrameFault is for the reader of call frame information, which panics on short input.
func catchFrameFault(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("the call frame information is damaged: %v", fault)
	}
}

// rulesAt is nil where the frame cannot be unwound.
func (p *Program) rulesAt(address uint64) *frame.FrameContext {
	if _, known := p.rules[address]; !known {
		var fault error
		defer catchFrameFault(&fault)
		p.rules[address] = nil
		if entry, err := p.frames.FDEForPC(address); err == nil {
			p.rules[address], _ = entry.EstablishFrame(address)
		}
	}
	return p.rules[address]
}
