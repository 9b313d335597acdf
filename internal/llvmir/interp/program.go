package interp

import (
	"iter"
	"math/big"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// variableKey and lineKey number the source variables and lines of both modules, from 1.
type (
	variableKey int32
	lineKey     int32
)

type sourceLine struct {
	symbol string
	line   int
}

type keyTable struct {
	variables map[llvmir.VariableID]variableKey
	lines     map[sourceLine]lineKey
}

func internKey[Name comparable, Key ~int32](keys map[Name]Key, name Name) Key {
	key := keys[name]
	if key == 0 {
		key = Key(len(keys) + 1)
		keys[name] = key
	}
	return key
}

// program is a module whose functions are lowered when first needed.
type program struct {
	*llvmir.Module
	layout *layout
	keys   *keyTable
	// vscale is the multiple of their minimum length that scalable vectors have.
	vscale                int
	hasSyntheticDebugInfo bool
	types                 map[string]*irType
	functions             map[*llvmir.Global]*function
	bodies                map[string]*function
	variables             map[*llvmir.Variable]*variable
	initializers          map[*llvmir.Global]*operand
}

func newProgram(m *llvmir.Module, keys *keyTable, vscale int) *program {
	return &program{
		Module: m, layout: parseLayout(m.DataLayout()), keys: keys, vscale: vscale,
		hasSyntheticDebugInfo: m.HasOnlySyntheticDebugInfo(),
		types:                 map[string]*irType{},
		functions:             map[*llvmir.Global]*function{},
		bodies:                map[string]*function{},
		variables:             map[*llvmir.Variable]*variable{},
		initializers:          map[*llvmir.Global]*operand{},
	}
}

type function struct {
	*llvmir.Global
	program *program
	// source is nil for a global that has no body.
	source            *llvmir.Function
	parameters        []operand
	resultType        *irType
	resultConstraints constraints
	blocks            [][]*instruction
	instructionCount  int
	// registers numbers the local values from 1. definitions is indexed by register, and is nil
	// for a parameter.
	registers   map[string]int
	definitions []*instruction
	// constants are its integers, which make good inputs.
	constants     []*big.Int
	callsByCallee map[string][]*instruction
	lines         map[lineKey]bool
	stopPoints    []stopPoint
	// slots numbers the inlined instances of variables.
	slots            map[variableInstance]int
	slotsByInlinedAt map[*llvmir.Location][]int
	// recordCounts has the number of records of each slot.
	recordCounts []int
}

type variableInstance struct {
	variable  *variable
	inlinedAt *llvmir.Location
}

// instruction is an instruction or a debug record with its operands lowered.
type instruction struct {
	*llvmir.Instruction
	// opcode is empty if the instruction is opaque.
	opcode    string
	operation operation
	// typ is the type that it names apart from its operands: what it casts to, loads,
	// allocates, indexes or returns.
	typ         *irType
	operands    []operand
	constraints constraints
	// result is a register, or 0.
	result int
	// targets are the blocks that it branches to or, for a phi, that its values come from.
	targets   []int
	alignment int64
	// line is 0 if the instruction has none.
	line lineKey

	isTerminator, isVolatile, isRearrangement, emitsCode bool
	// isResultUsed is true if an instruction or a record uses the result.
	isResultUsed bool

	callee           operand
	isInlineAssembly bool
	intrinsic        intrinsic
	// summary is that of the latest callee.
	summary *callSummary
	// record is nil unless the instruction is a debug record that a debugger can show.
	record *record
}

func (f *function) assignRegister(name string) int {
	register := f.registers[name]
	if register == 0 {
		register = len(f.definitions)
		f.registers[name], f.definitions = register, append(f.definitions, nil)
	}
	return register
}

func (f *function) assignSlot(v *variable, inlinedAt *llvmir.Location) int {
	slot, isAssigned := f.slots[variableInstance{v, inlinedAt}]
	if !isAssigned {
		slot = len(f.slots)
		f.slots[variableInstance{v, inlinedAt}] = slot
		f.slotsByInlinedAt[inlinedAt] = append(f.slotsByInlinedAt[inlinedAt], slot)
		f.recordCounts = append(f.recordCounts, 0)
	}
	f.recordCounts[slot]++
	return slot
}

func (f *function) listRecords() iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for _, block := range f.blocks {
			for _, in := range block {
				if in.record != nil && !yield(in.record) {
					return
				}
			}
		}
	}
}

// findDefinition returns nil unless the module defines a function named symbol.
func (p *program) findDefinition(symbol string) *function {
	if g := p.Global(symbol); g != nil && g.HasBody() {
		return p.lowerFunction(g)
	}
	return nil
}

// findExactBody returns nil for a function that has no body, or one that the linker may replace.
func (p *program) findExactBody(reference string) *function {
	body, isCached := p.bodies[reference]
	if !isCached {
		if g := p.resolveAlias(p.GlobalByReference(reference)); g != nil && g.HasBody() && !isInterposable(g) {
			body = p.lowerFunction(g)
		}
		p.bodies[reference] = body
	}
	return body
}

func isInterposable(g *llvmir.Global) bool { return g.Has("weak") || g.Has("linkonce") }

// resolveAlias returns the global for which g is another name, or else g, which may be nil.
func (p *program) resolveAlias(g *llvmir.Global) *llvmir.Global {
	if g == nil || g.Kind != llvmir.AliasGlobal || !g.Has("alias") || isInterposable(g) {
		return g
	}
	if target, isValid := g.ParseInitializer(); isValid && target.Kind == llvmir.GlobalValue {
		return p.GlobalByReference(target.Text)
	}
	return g
}

// selectVScale returns the smallest vscale that the lower bound of every function allows.
func selectVScale(m *llvmir.Module) int {
	vscale := 1
	if strings.Contains(m.IRText(), "vscale_range") {
		for _, g := range m.DefinedFunctions() {
			low, _ := findVScaleRange(g)
			vscale = max(vscale, min(low, maxLaneCount))
		}
	}
	return vscale
}

// findVScaleRange returns 0 for a bound that g does not have.
func findVScaleRange(g *llvmir.Global) (low, high int) {
	bounds, _ := g.FunctionAttributes().Find("vscale_range")
	lowText, highText, hasBoth := strings.Cut(bounds, ",")
	if !hasBoth {
		highText = lowText
	}
	return int(parseSize(lowText)), int(parseSize(highText))
}

func (f *function) allowsVScale() bool {
	low, high := findVScaleRange(f.Global)
	return low <= f.program.vscale && (high == 0 || f.program.vscale <= high)
}

// parseSize returns 0 unless text is a decimal number.
func parseSize(text string) int64 {
	size, _ := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	return int64(size)
}
