package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

type allocationKind int

const (
	noAllocation allocationKind = iota
	// unknownAllocation has contents that are undefined, or that passes know and the evaluator does not.
	unknownAllocation
	zeroedAllocation
)

// callSummary is what passes may assume about a call whose body is not executed. It combines the
// call's attributes with those of the callee in both modules.
type callSummary struct {
	callee               string
	hasBody, isIntrinsic bool
	// isLibraryCandidate is true if passes may know the callee by its name.
	isLibraryCandidate bool
	// isPure is true if the callee does not write memory.
	isPure, frees                               bool
	mayThrow, alwaysThrows, mayExit, isNoReturn bool
	allocation                                  allocationKind
	resultConstraints                           constraints
	// returnedIndex is that of the argument which the callee returns, or -1.
	returnedIndex int
	parameters    []parameterSummary
}

type parameterSummary struct {
	isReadOnly          bool
	dereferenceableSize int64
	initializedRanges   [][2]int64
}

// LLVM knows these functions by name, and before version 15 it has no attributes that describe them.
var (
	allocators = newSet(`@malloc @valloc @realloc @reallocf @aligned_alloc @memalign @strdup @strndup @__strdup @__strndup
		@_Znwm @_Znam @_Znwj @_Znaj @__cxa_allocate_exception`)
	deallocators = newSet("@free @_ZdlPv @_ZdaPv @_ZdlPvm @_ZdaPvm")
	// identityFunctions return their first argument.
	identityFunctions = newSet("@strcpy @strncpy @strcat @strncat @memcpy @memmove @memset")
)

func (e *Evaluator) summarizeCall(p *program, in *instruction, callee string) *callSummary {
	if in.summary != nil && in.summary.callee == callee {
		return in.summary
	}
	s := &callSummary{callee: callee, isIntrinsic: strings.HasPrefix(callee, "@llvm."), resultConstraints: in.constraints, returnedIndex: -1}
	s.parameters = make([]parameterSummary, len(in.Operands))
	s.addParameters(in.Operands)
	attributes := p.ExpandAttributes(in.Attributes)
	for _, module := range []*program{e.before, e.after} {
		if g := module.GlobalByReference(callee); g != nil && g.Kind == llvmir.FunctionGlobal {
			attributes = append(attributes, g.FunctionAttributes()...)
			s.resultConstraints = s.resultConstraints.combine(module.lowerConstraints(g.Header().Keywords, nil))
			s.hasBody = s.hasBody || g.HasBody()
			s.addParameters(g.Header().Parameters)
		}
	}
	s.addFunctionAttributes(attributes)
	if identityFunctions[callee] {
		s.returnedIndex = 0
	}
	in.summary = s
	return s
}

func (s *callSummary) addFunctionAttributes(attributes llvmir.Attributes) {
	s.isNoReturn = attributes.Has("noreturn")
	s.isPure = !s.isNoReturn && slices.ContainsFunc(attributes, func(a llvmir.Attribute) bool {
		return a.Name == "readnone" || a.Name == "readonly" || a.Name == "memory" && !strings.Contains(a.Argument, "write")
	})
	s.mayThrow = !s.isPure && !s.isIntrinsic && !attributes.Has("nounwind")
	s.alwaysThrows = s.isNoReturn && strings.Contains(s.callee, "throw")
	s.mayExit = !s.isPure && !attributes.Has("willreturn") && !s.isIntrinsic
	s.isLibraryCandidate = !strings.HasPrefix(s.callee, "@_Z")
	kinds, _ := attributes.Find("allockind")
	s.frees = deallocators[s.callee] || strings.Contains(kinds, "free")
	switch {
	case s.callee == "@calloc" || strings.Contains(kinds, "zeroed"):
		s.allocation = zeroedAllocation
	case allocators[s.callee] || strings.Contains(kinds, "alloc") || attributes.Has("allocsize"):
		s.allocation = unknownAllocation
	}
	if s.allocation != noAllocation || s.frees {
		// A pass may delete an allocation, and then assumes that it returns.
		s.mayExit, s.isPure = false, false
	}
}

func (s *callSummary) addParameters(parameters []llvmir.Value) {
	for i, source := range parameters[:min(len(parameters), len(s.parameters))] {
		parameter := &s.parameters[i]
		for _, attribute := range source.Attributes {
			switch attribute.Name {
			case "returned":
				s.returnedIndex = i
			case "readonly", "readnone", "byval":
				parameter.isReadOnly = true
			case "dereferenceable":
				parameter.dereferenceableSize = parseSize(attribute.Argument)
			case "initializes":
				parameter.initializedRanges = parseRangeList(attribute.Argument)
			}
		}
	}
}

// parseRangeList reads an attribute's argument such as "(0, 4), (8, 12)".
func parseRangeList(text string) (ranges [][2]int64) {
	for item := range strings.SplitSeq(strings.ReplaceAll(text, " ", ""), "),") {
		var bounds [2]int64
		if _, err := fmt.Sscanf(item, "(%d,%d", &bounds[0], &bounds[1]); err == nil && bounds[0] < bounds[1] {
			ranges = append(ranges, bounds)
		}
	}
	return ranges
}

// selectSummarizedCallees returns the functions that f still calls after the passes, and of whose
// bodies the passes have used no more than their attributes say. Each is checked on its own, so
// executing it for every caller would only cost time.
func selectSummarizedCallees(f *function) map[string]bool {
	summarized := map[string]bool{}
	for reference, calls := range f.callsByCallee {
		g := f.program.GlobalByReference(reference)
		if g == nil || !g.HasBody() || g.IsLocal() || g == f.Global || f.source.Sources()[g.Name] {
			continue
		}
		isReplaceable := g.Has("linkonce_odr") || g.Has("weak_odr") || g.Has("available_externally")
		// Passes propagate a constant result, or a constant field of it, to the callers.
		mayBePropagated := slices.ContainsFunc(calls, func(in *instruction) bool {
			return in.typ.kind != otherType && !in.isResultUsed || in.typ.kind == structType
		})
		// Synthetic debug info marks a test, whose passes may use any fact about a callee.
		summarized[reference] = isReplaceable || !mayBePropagated && !f.program.hasSyntheticDebugInfo
	}
	return summarized
}
