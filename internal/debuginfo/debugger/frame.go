package debugger

import (
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
)

// target is a stopped process.
type target interface {
	// register gives the bytes of a register by its DWARF number; nil if there is none.
	register(number uint64) []byte
	// read gives up to size bytes, which are valid until the process goes on.
	read(address uint64, size int) []byte
	write(address uint64, bytes []byte)
}

// stackFrame is the innermost frame or one of its callers. It implements expr.Frame.
type stackFrame struct {
	program *Program
	target  target
	// bias is how far from its own addresses the program was loaded.
	bias uint64
	body *Body
	pc   uint64
	// callee is the frame from which this one was unwound.
	callee *stackFrame
	depth  int
}

func (*stackFrame) AddressBits() int { return 64 }

func word(bytes []byte) (uint64, bool) {
	var padded [8]byte
	copy(padded[:], bytes)
	return binary.LittleEndian.Uint64(padded[:]), len(bytes) > 0
}

func (f *stackFrame) Load(address uint64, bits int) (uint64, bool) {
	bytes := f.target.read(address, bits/8)
	value, _ := word(bytes)
	return value, len(bytes) == bits/8
}

func (f *stackFrame) Fetch(op expr.Op) (uint64, bool) {
	switch op.Code {
	case expr.Address:
		return f.bias, true
	case expr.FromRegister:
		return f.register(op.Number)
	case expr.CallFrame:
		return f.callFrame()
	case expr.EntryValue:
		return f.entryValue(op.Inner)
	case expr.FrameBase:
		if base := f.body.frameBase; len(base) == 1 && base[0].Code == expr.InRegister {
			return f.register(base[0].Number)
		} else if len(base) == 1 && base[0].Code != expr.FrameBase {
			value, known := f.Fetch(base[0])
			return value + base[0].Offset, known
		}
	}
	return 0, false
}

func (f *stackFrame) callFrame() (uint64, bool) {
	rules := f.program.rulesAt(f.pc)
	if rules == nil || rules.CFA.Rule != frame.RuleCFA {
		return 0, false
	}
	base, known := f.register(rules.CFA.Reg)
	return base + uint64(rules.CFA.Offset), known
}

func (f *stackFrame) register(number uint64) (uint64, bool) {
	if f.callee == nil {
		return word(f.target.register(number))
	}
	return f.callee.callersRegister(number)
}

func (f *stackFrame) callersRegister(number uint64) (uint64, bool) {
	cfa, known := f.callFrame()
	if !known || number == stackPointer {
		return cfa, known
	}
	switch rule := f.program.rulesAt(f.pc).Regs[number]; {
	case rule.Rule == frame.RuleOffset:
		return f.Load(cfa+uint64(rule.Offset), 64)
	case rule.Rule <= frame.RuleSameVal && slices.Contains(preserved, number):
		return f.register(number)
	}
	return 0, false
}

// deepestEntryValue bounds the callers that are asked in turn.
const deepestEntryValue = 16

// entryValue asks the call that entered the function what it passed in a register (2.5.1.7).
func (f *stackFrame) entryValue(inner []expr.Op) (uint64, bool) {
	if len(inner) != 1 || inner[0].Code != expr.InRegister && (inner[0].Code != expr.FromRegister || inner[0].Type == expr.Type{}) {
		return 0, false
	}
	caller, call := f.caller()
	if call == nil || f.depth > deepestEntryValue {
		return 0, false
	}
	var from expr.Frame = caller
	if call.callee != f.body.Symbol {
		chain := f.program.tailCalls(call.callee, f.body.Symbol, 0)
		if len(chain) != 1 {
			return 0, false
		}
		for _, next := range chain[0] {
			from, call = &tailFrame{stackFrame: caller, entered: call, from: from}, next
		}
	} else if len(f.program.tailCalls(call.callee, call.callee, 0)) > 0 {
		// It may since have been entered again, with other arguments.
		return 0, false
	}
	return call.argument(inner[0].Number, from)
}

func (c *callSite) argument(register uint64, in expr.Frame) (uint64, bool) {
	place := expr.Evaluate(nil, c.arguments[register], in)[0]
	return place.Value.Bits, place.Kind == expr.Memory || place.Kind == expr.Computed
}

func (f *stackFrame) caller() (*stackFrame, *callSite) {
	rules := f.program.rulesAt(f.pc)
	if rules == nil {
		return nil, nil
	}
	address, known := f.callersRegister(rules.RetAddrReg)
	call := f.program.calls[address-f.bias]
	if !known || call == nil {
		return nil, nil
	}
	return &stackFrame{program: f.program, target: f.target, bias: f.bias, body: call.body, pc: call.returnsTo - 1, callee: f, depth: f.depth + 1}, call
}

// tailFrame is a function that has left by a tail call. Its registers are its caller's again.
type tailFrame struct {
	*stackFrame
	entered *callSite
	from    expr.Frame
}

func (t *tailFrame) Fetch(op expr.Op) (uint64, bool) {
	switch {
	case op.Code == expr.EntryValue && len(op.Inner) == 1:
		return t.entered.argument(op.Inner[0].Number, t.from)
	case op.Code == expr.Address || op.Code == expr.FromRegister && op.Number != stackPointer:
		return t.stackFrame.Fetch(op)
	}
	return 0, false
}

// tailCalls lists the short chains of tail calls that lead from one function to another.
func (p *Program) tailCalls(from, to string, depth int) (chains [][]*callSite) {
	const longest = 3
	at := slices.IndexFunc(p.bodies, func(b *Body) bool { return b.Symbol == from })
	if at < 0 || depth == longest {
		return nil
	}
	for _, call := range p.bodies[at].calls {
		if !call.tail {
			continue
		}
		if call.callee == to {
			chains = append(chains, []*callSite{call})
		}
		for _, rest := range p.tailCalls(call.callee, to, depth+1) {
			chains = append(chains, append([]*callSite{call}, rest...))
		}
	}
	return chains
}
