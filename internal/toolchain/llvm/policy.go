package llvm

import (
	"regexp"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// Policy is a deliberate choice of what debug info to emit, which a mark in the IR
// switches on.
type Policy struct{ Name, mark string }

// Policies are those that LLVM has.
var Policies = []Policy{
	// Only the instruction that does a statement's work begins it, so a debugger
	// stops less often, and elsewhere.
	{Name: "Key Instructions", mark: ", keyInstructions: true"},
}

// UsedBy reports whether a module has the mark.
func (p Policy) UsedBy(module *llvmir.Module) bool { return strings.Contains(module.IRText(), p.mark) }

// Remove switches the policy off in some IR.
func (p Policy) Remove(ir string) string {
	return atoms.ReplaceAllString(strings.ReplaceAll(ir, p.mark, ""), "")
}

// atoms are valid only in a function that has key instructions.
var atoms = regexp.MustCompile(`, atom(Group|Rank): \d+`)
