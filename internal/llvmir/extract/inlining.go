package extract

import (
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// Costs are in instructions. LLVM charges 5 for an instruction and about 30 for a call, and
// inlines a callee that costs up to 325.
const (
	callCost      = 5
	maxInlineCost = 65
)

// InlinePredictor estimates, from an unoptimised module, which calls will be inlined.
type InlinePredictor struct {
	module *llvmir.Module
	costs  map[*llvmir.Global]int
}

// NewInlinePredictor returns a predictor for module. It is not safe for concurrent use.
func NewInlinePredictor(module *llvmir.Module) *InlinePredictor {
	return &InlinePredictor{module, map[*llvmir.Global]int{}}
}

// WillInline reports whether use is a call that is likely to be inlined.
func (p *InlinePredictor) WillInline(use llvmir.Use) bool {
	if use.Calls == 0 || !use.Global.HasBody() {
		return false
	}
	attributes := use.Global.FunctionAttributes()
	return !attributes.Has("noinline") && (attributes.Has("alwaysinline") || p.estimateCost(use.Global) <= maxInlineCost)
}

// estimateCost returns the cost of function after inlining into it.
func (p *InlinePredictor) estimateCost(function *llvmir.Global) int {
	if cost, isKnown := p.costs[function]; isKnown {
		return cost
	}
	// A recursive call is not inlined.
	p.costs[function] = maxInlineCost + 1
	cost := countRemainingInstructions(p.module.Function(function.Name))
	for _, use := range p.module.Uses(function) {
		switch {
		case cost > maxInlineCost:
		case p.WillInline(use):
			cost += use.Calls * (p.estimateCost(use.Global) - 1)
		case !strings.HasPrefix(use.Global.Name, "llvm."):
			cost += use.Calls * callCost
		}
	}
	p.costs[function] = cost
	return cost
}

// countRemainingInstructions estimates how many instructions remain once locals are in registers.
func countRemainingInstructions(function *llvmir.Function) (count int) {
	for in := range function.Instructions() {
		isFree := in.IsRecord() || in.EmitsNoCode() || in.Opcode == llvmir.OpAlloca || in.Opcode.Has(llvmir.UsuallyFree)
		if !isFree && !accessesLocalVariable(in) {
			count++
		}
	}
	return count
}

func accessesLocalVariable(in *llvmir.Instruction) bool {
	if in.Opcode != llvmir.OpLoad && in.Opcode != llvmir.OpStore || len(in.Operands) == 0 {
		return false
	}
	address := in.Block.Function.Definition(in.Operands[len(in.Operands)-1].Text)
	return address != nil && address.Opcode == llvmir.OpAlloca
}
