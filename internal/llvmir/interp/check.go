// Package interp evaluates a function before and after some passes on the same generated inputs.
// It finds variables that show a value which they do not have, lines on a path that did not have
// them, and changes to what the function computes.
//
// It executes no machine code, and so works for any target. Every claim has a counterexample.
package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// ClaimKind is what a Claim says is wrong.
type ClaimKind int

// The claim kinds.
const (
	WrongValue ClaimKind = iota
	WrongLine
	Miscompile
)

// Claim is a fault with the inputs on which it shows.
type Claim struct {
	Kind ClaimKind
	// VariableID has only a Symbol unless Kind is WrongValue.
	llvmir.VariableID
	// At is the line that is wrongly reached or, if not 0, at which the value is seen.
	At   int
	File string
	// CorrectLines are the lines at which every compared value of the variable was correct.
	CorrectLines []int
	// IsAlwaysWrong is true if no comparison found the variable correct.
	IsAlwaysWrong bool
	finding.Counterexample
}

// Effort bounds the work on one function.
type Effort struct {
	// Samples is the number of random input sets, and Steps bounds the instructions that they
	// execute before the passes. A large function gets more steps, in proportion to its size.
	Samples, Steps int
}

// Evaluator compares the functions of two modules. It is not safe for concurrent use.
type Evaluator struct {
	before, after *program
	effort        Effort
	// checked has the variables whose value was compared, in each function after the passes.
	checked map[variableInFunction]bool
}

type variableInFunction struct {
	function *function
	variable variableKey
}

// NewEvaluator prepares to compare a module with what some passes made of it.
func NewEvaluator(before, after *llvmir.Module, effort Effort) *Evaluator {
	keys := &keyTable{variables: map[llvmir.VariableID]variableKey{}, lines: map[sourceLine]lineKey{}}
	vscale := selectVScale(before)
	return &Evaluator{
		before:  newProgram(before, keys, vscale),
		after:   newProgram(after, keys, vscale),
		effort:  effort,
		checked: map[variableInFunction]bool{},
	}
}

// Check evaluates the function named symbol, together with the local functions that it calls.
func (e *Evaluator) Check(symbol string) []Claim {
	original, transformed := e.before.findDefinition(symbol), e.after.findDefinition(symbol)
	if original == nil || transformed == nil || e.after.IsSelected() || e.before.layout.pointerBits != e.after.layout.pointerBits {
		return nil
	}
	if !acceptsAnyInput(original, transformed) || !original.allowsVScale() {
		return nil
	}
	c := newComparison(e, original, transformed)
	c.runSamples()
	return c.listClaims()
}

// Coverage divides the named variables to which a function gives a value after the passes into
// those that Check has compared so far, and a count of the others.
func (e *Evaluator) Coverage(symbol string) (checked []llvmir.VariableID, uncheckedCount int) {
	f := e.after.findDefinition(symbol)
	if f == nil {
		return nil, 0
	}
	isListed := map[variableKey]bool{}
	for d := range f.listRecords() {
		if isListed[d.variable.key] || !d.isLive {
			continue
		}
		isListed[d.variable.key] = true
		if e.isChecked(d) {
			checked = append(checked, d.variable.VariableID)
		} else {
			uncheckedCount++
		}
	}
	slices.SortFunc(checked, llvmir.VariableID.Compare)
	return checked, uncheckedCount
}

func (e *Evaluator) isChecked(d *record) bool {
	return e.checked[variableInFunction{d.function, d.variable.key}]
}

// acceptsAnyInput is false for a function that passes may have specialized for its callers.
func acceptsAnyInput(original, transformed *function) bool {
	haveSameType := func(a, b operand) bool { return a.typ.kind == b.typ.kind && a.typ.bits == b.typ.bits }
	if !slices.EqualFunc(original.parameters, transformed.parameters, haveSameType) {
		return false
	}
	if !original.IsLocal() && !transformed.IsLocal() || len(original.program.Users(original.Global)) == 0 {
		return true
	}
	users := transformed.program.Users(transformed.Global)
	isVariable := make([]bool, len(transformed.parameters))
	for _, user := range users {
		for _, call := range transformed.program.lowerFunction(user).callsByCallee[transformed.Reference] {
			for i, argument := range call.operands[:min(len(call.operands), len(isVariable))] {
				isVariable[i] = isVariable[i] || argument.register > 0
			}
		}
	}
	return len(users) > 0 && !slices.Contains(isVariable, false)
}

// comparison is the state of checking one function.
type comparison struct {
	*Evaluator
	original, transformed *function
	// summarized are the callees that have a body, but are treated as external.
	summarized map[string]bool
	// stopPoints are the source positions at which the transformed code takes snapshots.
	stopPoints map[stopPoint]bool
	search     *inputSearch
	// pathBudget bounds the instructions that holdsOnEveryPath may still visit.
	pathBudget int

	miscompile  *Claim
	wrongLines  map[lineKey]Claim
	wrongValues map[variableKey]Claim
	// suspectedValues are the wrong values that only approximate samples showed.
	suspectedValues map[variableKey]Claim
	wasCorrect      map[variableKey]bool
	lineResults     lineResults
}

func newComparison(e *Evaluator, original, transformed *function) *comparison {
	return &comparison{
		Evaluator: e, original: original, transformed: transformed,
		summarized:      selectSummarizedCallees(transformed),
		stopPoints:      collectStopPoints(transformed),
		search:          newInputSearch(e, transformed),
		pathBudget:      256 * (e.effort.Steps + transformed.instructionCount),
		wrongLines:      map[lineKey]Claim{},
		wrongValues:     map[variableKey]Claim{},
		suspectedValues: map[variableKey]Claim{},
		wasCorrect:      map[variableKey]bool{},
		lineResults:     lineResults{},
	}
}

// runSamples runs random inputs, and between them inputs that lead to unchecked variables.
func (c *comparison) runSamples() {
	const stepsPerInstruction = 40
	size := max(c.original.instructionCount, c.transformed.instructionCount)
	total := c.effort.Steps + stepsPerInstruction*size
	seed := 0
	for remaining := total; remaining > total/8 && c.miscompile == nil; {
		recipe, isGuided := c.search.takeRecipe()
		if !isGuided {
			if seed == c.effort.Samples {
				return
			}
			recipe = inputRecipe{seed: uint64(seed)}
			seed++
		}
		inputs := newInputState(recipe, c.original.constants)
		// One sample may take a part of what is left, so that an endless loop does not take all.
		stepLimit := remaining / 3
		stepCount := c.runSample(inputs, stepLimit)
		remaining -= stepCount
		if stepCount > stepLimit {
			// A function that runs long on some inputs mostly does on others.
			remaining -= stepCount / 2
		}
		if inputs.count == 0 && !isGuided {
			// Every random sample would be the same.
			seed = c.effort.Samples
		}
	}
}

// runSample compares the two functions on one set of inputs, and returns the steps that it took.
func (c *comparison) runSample(inputs *inputState, stepLimit int) int {
	arguments := make([]value, len(c.original.parameters))
	for i, parameter := range c.original.parameters {
		// Passes narrow a constraint to what the callers pass.
		allowed := c.transformed.parameters[i].constraints.combine(parameter.constraints)
		name := "%" + llvmir.Unquote(c.original.Header().Parameters[i].Text[1:])
		arguments[i] = inputs.generate(name, parameter.typ, allowed)
	}
	reference := c.newRun(inputs, nil, stepLimit)
	reference.start(c.original, arguments)
	stepCount := reference.countSteps()
	reference.discardAfterLastExitPoint()

	// Passes may add code, but of an unfinished run only the start is worth comparing.
	actualLimit := 4*stepCount + 2*c.transformed.instructionCount
	if reference.status == outOfSteps {
		actualLimit = stepCount/8 + c.transformed.instructionCount
	}
	actual := c.newRun(inputs, reference, actualLimit)
	actual.start(c.transformed, arguments)
	(&sample{comparison: c, inputs: inputs, reference: reference, actual: actual}).compare()
	return stepCount + 1
}

func (c *comparison) listClaims() []Claim {
	// The values and lines of miscompiled code describe that code correctly.
	if c.miscompile != nil {
		return []Claim{*c.miscompile}
	}
	for key, claim := range c.suspectedValues {
		if _, isClaimed := c.wrongValues[key]; !isClaimed && !c.wasCorrect[key] {
			c.wrongValues[key] = claim
		}
	}
	claims := slices.Collect(maps.Values(c.wrongLines))
	for key, claim := range c.wrongValues {
		claim.CorrectLines, claim.IsAlwaysWrong = c.lineResults.listCorrect(claim.VariableID), !c.wasCorrect[key]
		claims = append(claims, claim)
	}
	slices.SortFunc(claims, func(a, b Claim) int { return cmp.Or(a.Compare(b.VariableID), a.At-b.At) })
	return claims
}
