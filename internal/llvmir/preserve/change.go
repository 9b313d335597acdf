// Package preserve classifies what a pass did to debug info, by the rules of LLVM's "How to
// Update Debug Info". It is pure: it is given a function before and after the pass, and says of
// each lost record and location whether the pass could have kept it.
//
// It recognises values and blocks by their names, so it knows most about IR that package
// instrument has prepared. Where no rule applies, the result is finding.Unexplained.
package preserve

import (
	"fmt"
	"strings"
	"sync"

	"github.com/digate/digate/internal/llvmir"
)

// Change is one function before and after a pass. It is not safe for concurrent use.
type Change struct {
	Before, After *llvmir.Function

	// hasStableNumbers is true if the code is unchanged, so that unnamed values and blocks have
	// the same numbers on both sides.
	hasStableNumbers          bool
	valuesBefore, valuesAfter *valueTable
	// getScopesWithCode returns the key of each scope that has code after the pass.
	getScopesWithCode func() map[string]bool
}

// NewChange pairs two versions of a function.
func NewChange(before, after *llvmir.Function) *Change {
	c := &Change{Before: before, After: after}
	c.hasStableNumbers = llvmir.View{before}.Code(llvmir.Dataflow) == llvmir.View{after}.Code(llvmir.Dataflow)
	c.valuesBefore, c.valuesAfter = newValueTable(before, c.isIdentifiable), newValueTable(after, c.isIdentifiable)
	c.getScopesWithCode = sync.OnceValue(func() map[string]bool { return findScopesWithCode(after) })
	return c
}

// PairFunctions returns a Change for each function of before that after defines too.
func PairFunctions(before llvmir.View, after *llvmir.Module) (changes []*Change) {
	for _, function := range before {
		if counterpart := after.Function(function.Name); counterpart != nil && counterpart.IsMachine == function.IsMachine {
			changes = append(changes, NewChange(function, counterpart))
		}
	}
	return changes
}

// isUnderstood is false if the parser could not read an instruction on either side.
func (c *Change) isUnderstood() bool {
	return c.Before.Body().OpaqueCount == 0 && c.After.Body().OpaqueCount == 0
}

// isIdentifiable reports whether a reference means the same value or block on both sides.
func (c *Change) isIdentifiable(reference string) bool {
	return c.hasStableNumbers || !llvmir.IsNumbered(reference)
}

// getBlockKey returns a block's label, or "" for an unnamed entry block, whose number may change.
func getBlockKey(block *llvmir.Block) string {
	if block.Index == 0 && llvmir.IsNumbered(block.Label) {
		return ""
	}
	return block.Label
}

// findCounterpart returns the block of function that has the same key as block, or nil.
func findCounterpart(block *llvmir.Block, function *llvmir.Function) *llvmir.Block {
	if getBlockKey(block) != "" {
		return function.Block(block.Label)
	}
	if blocks := function.Blocks(); len(blocks) > 0 && getBlockKey(blocks[0]) == "" {
		return blocks[0]
	}
	return nil
}

// getScopeKey identifies one inlined copy of a scope in any printing of a module.
func getScopeKey(scope *llvmir.Scope, inlinedAt *llvmir.Location) string {
	var key strings.Builder
	fmt.Fprint(&key, scope.Symbol, " ", scope.Line, scope.Column)
	for ; inlinedAt != nil; inlinedAt = inlinedAt.InlinedAt {
		fmt.Fprint(&key, " ", inlinedAt.Line, inlinedAt.Column)
	}
	return key.String()
}

func findScopesWithCode(function *llvmir.Function) map[string]bool {
	type scopeCopy struct {
		scope     *llvmir.Scope
		inlinedAt *llvmir.Location
	}
	keys, isVisited := map[string]bool{}, map[scopeCopy]bool{}
	for in := range function.Instructions() {
		for location := in.Location; location != nil && !in.IsRecord(); location = location.InlinedAt {
			for scope := location.Scope; scope != nil && !isVisited[scopeCopy{scope, location.InlinedAt}]; scope = scope.Parent {
				isVisited[scopeCopy{scope, location.InlinedAt}] = true
				keys[getScopeKey(scope, location.InlinedAt)] = true
			}
		}
	}
	return keys
}
