package llvm

import (
	"context"
	"errors"
	"slices"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/triage"
)

// Sizes are in instructions before optimisation.
const (
	// maxExtractSize bounds the time that one suspect takes.
	maxExtractSize = 12000
	// maxModuleSize does the same where only the whole module shows a loss.
	maxModuleSize = 60000
	// maxTinyCalleeSize is the size up to which every extract gets a callee.
	maxTinyCalleeSize = 60
	// maxSmallModuleSize is the size up to which a module is its own extract.
	maxSmallModuleSize = 500
	// maxNeighbourSize is the size up to which a wide extract gets a caller or a callee.
	maxNeighbourSize = 1500
)

const errTooLarge = triage.IncompleteError("its function is too large to trace")

// extractWidth is how much of a module an extract has.
type extractWidth int

const (
	// narrowExtract emits only its root functions.
	narrowExtract extractWidth = iota
	// wideExtract adds callers and callees, and keeps every linkage as in the real module.
	wideExtract
	wholeModule
)

// rootSelector returns the functions of a module that an extract must contain. They may include nil.
type rootSelector func(*llvmir.Module) []*llvmir.Global

// selection is the set of functions of an extract.
type selection struct {
	module        *llvmir.Module
	roots, others []*llvmir.Global
	isSelected    map[*llvmir.Global]bool
	size          int
}

func newSelection(module *llvmir.Module, roots []*llvmir.Global) *selection {
	s := &selection{module: module, isSelected: map[*llvmir.Global]bool{}}
	s.add(roots...)
	s.roots, s.others = s.others, nil
	return s
}

func (s *selection) add(functions ...*llvmir.Global) {
	for _, function := range functions {
		if function != nil && function.HasBody() && !s.isSelected[function] {
			s.others, s.isSelected[function] = append(s.others, function), true
			s.size += function.Size
		}
	}
}

func sumSizes(functions []*llvmir.Global) (total int) {
	for _, function := range functions {
		total += function.Size
	}
	return total
}

// addCallees adds callees up to maxSize, to a depth. Passes also use what they can infer about a
// callee that they do not inline.
func (s *selection) addCallees(depth, maxSize int) {
	for range depth {
		for _, function := range slices.Concat(s.roots, s.others) {
			for _, use := range s.module.Uses(function) {
				if use.Global.Size <= maxSize && s.size+use.Global.Size <= maxExtractSize {
					s.add(use.Global)
				}
			}
		}
	}
}

// hasAllUsers reports whether function is local and the selection has every user of it.
func (s *selection) hasAllUsers(function *llvmir.Global) bool {
	return function.IsLocal() && !slices.ContainsFunc(s.module.Users(function), func(user *llvmir.Global) bool { return !s.isSelected[user] })
}

func (s *selection) print(width extractWidth) (string, error) {
	switch moduleSize := sumSizes(s.module.Globals); {
	case moduleSize <= maxSmallModuleSize || width == wholeModule && moduleSize <= maxModuleSize:
		return s.module.IRText(), nil
	case width == wholeModule || len(s.roots) == 0 || s.size > maxExtractSize:
		return "", errTooLarge
	}
	roles := map[*llvmir.Global]extract.Role{}
	for _, function := range s.others {
		roles[function] = extract.Original
		if width == narrowExtract && !s.hasAllUsers(function) {
			roles[function] = extract.Borrowed
		}
	}
	for _, root := range s.roots {
		roles[root] = extract.Exported
		if width == wideExtract && len(s.module.Users(root)) > 0 && s.hasAllUsers(root) {
			roles[root] = extract.Original
		}
	}
	return extract.Slice(s.module, roles), nil
}

// extractWithInlined prints some functions together with those that this compiler inlines into them.
func (c *compiler) extractWithInlined(selectRoots rootSelector, width extractWidth) (string, error) {
	input, optimized, err := parallel.Both(c.getInput, c.getOptimized)
	if err != nil {
		return "", err
	}
	s := newSelection(input, selectRoots(input))
	for _, root := range s.roots {
		for _, inlined := range optimized.View(root.Name).Sources() {
			s.add(input.FindOriginalFunction(inlined))
		}
	}
	// A callee that was inlined and then folded away has left no location.
	s.addCallees(4, maxTinyCalleeSize)
	if width == wideExtract {
		s.addCallees(2, maxNeighbourSize)
		for _, root := range s.roots {
			if users := input.Users(root); root.IsLocal() && sumSizes(users) <= maxNeighbourSize {
				s.add(users...)
			}
		}
	}
	return s.print(width)
}

// extractWithLikelyInlined prints a function with the callees that are likely to be inlined. It
// does not need the optimised module.
func (c *compiler) extractWithLikelyInlined(symbol string) (string, error) {
	input, err := c.getInput()
	if err != nil {
		return "", err
	}
	s, predictor := newSelection(input, []*llvmir.Global{input.FindOriginalFunction(symbol)}), extract.NewInlinePredictor(input)
	for worklist := slices.Clone(s.roots); len(worklist) > 0; worklist = worklist[1:] {
		for _, use := range input.Uses(worklist[0]) {
			callee := use.Global
			if callee.HasBody() && !s.isSelected[callee] && (predictor.WillInline(use) || callee.IsLocal() && len(input.Users(callee)) == 1) {
				s.add(callee)
				worklist = append(worklist, callee)
			}
		}
	}
	return s.print(narrowExtract)
}

// extractFunction prints one function of optimised IR as a module, or the whole module if it
// has no such function. The back end treats the function as it would in the whole.
func extractFunction(optimized *llvmir.Module, name string) string {
	if function := optimized.Global(name); function != nil {
		return extract.Slice(optimized, map[*llvmir.Global]extract.Role{function: extract.Exported})
	}
	return optimized.IRText()
}

// extractTraces are both compilers' traces of extracts of the same functions.
type extractTraces struct {
	head *pipelineTrace
	// getBase runs base only when it is called.
	getBase func() (*pipelineTrace, error)
}

// findSmallestExtract widens an extract until showsFinding is true of its traces.
func (p *compilerPair) findSmallestExtract(ctx context.Context, selectRoots rootSelector, showsFinding func(extractTraces) (bool, error)) (extractTraces, error) {
	reason := errTooLarge
	for _, width := range []extractWidth{narrowExtract, wideExtract, wholeModule} {
		traceExtract := func(c *compiler) (*pipelineTrace, error) {
			ir, err := c.extractWithInlined(selectRoots, width)
			if err != nil {
				return nil, err
			}
			return c.tracePipeline(ctx, ir)
		}
		head, err := traceExtract(p.head)
		traces, isShown := extractTraces{head, func() (*pipelineTrace, error) { return traceExtract(p.base) }}, false
		if err == nil {
			reason = "the loss does not show in an extract of its function"
			isShown, err = showsFinding(traces)
		}
		if isShown || err != nil && !errors.Is(err, errTooLarge) {
			return traces, err
		}
	}
	return extractTraces{}, reason
}
