// Package nodebug finds functions that are marked nodebug and yet appear in the
// DWARF.
package nodebug

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// RuleLeak is the rule of this measurement's findings.
const RuleLeak = "nodebug-leak"

const metricLeaks = "nodebug.leaks"

// Measurement is the leaking of nodebug functions.
var Measurement = measure.Measurement{
	Name: "nodebug",
	For:  measure.Files,
	Rules: []gate.Rule{{Name: RuleLeak, Title: "nodebug function leaks", Level: finding.Fail,
		Why:    "The nodebug attribute promises that a debugger never sees the function.",
		Remedy: "Give no DISubprogram to the function, or to one that is made from it."}},
	Metrics:  []gate.Metric{{Name: metricLeaks, Help: "appearances of nodebug functions in the DWARF", Better: gate.Lower}},
	Requires: measure.CompiledUnit,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail lists the leaks, in order.
type Detail struct {
	Leaks []Leak `json:"leaks,omitempty"`
}

// Leak is one way in which a nodebug function appears.
type Leak struct {
	// Symbol is the marked function, and Name what the DWARF calls it or the part
	// that the compiler made from it.
	Symbol string `json:"symbol"`
	Name   string `json:"name"`
	As     Form   `json:"as"`
}

// Form is what an entry describes.
type Form string

// The forms.
const (
	Definition  Form = "a definition"
	InlinedCopy Form = "an inlined copy"
	Declaration Form = "a declaration"
)

func take(ctx context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	clang, isClang := job.Compiler.(*llvm.Clang)
	if !isClang {
		return nil, nil, toolchain.Unsupported("only clang has the nodebug attribute")
	}
	appearances, err := listFunctions(job.Outputs.Object)
	if err != nil {
		return nil, nil, err
	}
	// A function's own name is the last before its parameters.
	named := map[string]bool{}
	for _, appearance := range appearances {
		for _, match := range calledName.FindAllStringSubmatch(canonical(appearance.Name)+"(", -1) {
			named[match[1]] = true
		}
	}
	wanted := func(name string) bool { return named[name] }
	if slices.ContainsFunc(appearances, func(l Leak) bool { return strings.Contains(l.Name, stubPrefix) }) {
		// Clang marks a GPU kernel's host stub itself, with nothing in the source.
		wanted = nil
	}
	marked, err := clang.NoDebugFunctions(ctx, job.Unit, wanted)
	if err != nil {
		return nil, nil, err
	}
	symbols := map[string]string{}
	for _, symbol := range marked {
		symbols[canonical(symbol)] = symbol
	}
	detail := &Detail{}
	for _, leak := range appearances {
		if leak.Symbol = symbols[canonical(leak.Name)]; leak.Symbol != "" {
			detail.Leaks = append(detail.Leaks, leak)
		}
	}
	return snapshot.Metrics{metricLeaks: float64(len(detail.Leaks))}, detail, nil
}

const stubPrefix = "__device_stub__"

var calledName = regexp.MustCompile(`(\w+)[(<\[]`)

// canonical is the same for a function, the parts and stubs made from it, and all
// the variants of a constructor.
func canonical(symbol string) string {
	whole, _, _ := strings.Cut(symbol, ".")
	return strings.ReplaceAll(objfile.Demangle(whole), stubPrefix, "")
}

func listFunctions(object string) ([]Leak, error) {
	var all []Leak
	err := dwarf.WalkFile(object, func(entry *dwarf.Entry, _ int) error {
		form := Definition
		switch {
		case entry.Tag == dwarf.TagInlinedSubroutine || entry.Tag == dwarf.TagSubprogram && entry.Has(dwarf.AttrInline):
			form = InlinedCopy
		case entry.Tag != dwarf.TagSubprogram:
			return nil
		case entry.Has(dwarf.AttrDeclaration):
			form = Declaration
		}
		var declaration dwarf.Declaration
		err := entry.Declare(&declaration)
		// The name points into a mapping that is about to be closed.
		all = append(all, Leak{Name: strings.Clone(declaration.Symbol()), As: form})
		return err
	})
	slices.SortFunc(all, func(a, b Leak) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.As, b.As)) })
	return slices.Compact(all), err
}

// compare gives a finding for each function that leaks in a new way. A definition
// that becomes an inlined copy is the same leak.
func compare(base, head *Detail) measure.Difference {
	var difference measure.Difference
	// hadCode has each function that leaks in base: true if as more than a declaration.
	hadCode, reported := map[string]bool{}, map[string]bool{}
	for _, leak := range base.Leaks {
		function := canonical(leak.Symbol)
		hadCode[function] = hadCode[function] || leak.As != Declaration
	}
	for _, leak := range head.Leaks {
		if code, leaked := hadCode[canonical(leak.Symbol)]; code || leaked && leak.As == Declaration || reported[leak.Symbol] {
			continue
		}
		reported[leak.Symbol] = true
		message := "marked nodebug, but the DWARF has " + string(leak.As)
		if leak.Name != leak.Symbol {
			message += fmt.Sprintf(" named %s", leak.Name)
		}
		difference.Findings = append(difference.Findings, finding.Finding{Rule: RuleLeak, Symbol: leak.Symbol, Function: canonical(leak.Symbol), Message: message})
	}
	return difference
}
