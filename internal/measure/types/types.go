// Package types checks that the types that variables can reach are still described in full.
package types

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

// RuleLost is the rule of this measurement's findings.
const RuleLost = "type-lost"

// Measurement is the completeness of types.
var Measurement = measure.Measurement{
	Name: "types",
	Rules: []gate.Rule{{Name: RuleLost, Title: "type lost", Level: finding.Fail,
		Why:    "A debugger cannot show a variable of this type as it could in base, and no other file of the program describes the type.",
		Remedy: "Emit the type in full here, or where the program is sure to have it."}},
	Requires:              measure.CompiledObject,
	Schedule:              measure.IfObjectsDiffer,
	Collect:               measure.NewObjectCollector(read),
	Compare:               measure.NewComparator(compare),
	IsResolvedByOtherUnit: definedIn,
}

// Detail has the structures, classes, unions and enumerations of a file, by qualified name.
type Detail struct {
	Types map[string]*Type `json:"types,omitempty"`
}

// Type is one of those.
type Type struct {
	// Complete is false for a type that is only declared.
	Complete bool `json:"complete,omitempty"`
	// Ambiguous means that several different types have its name.
	Ambiguous bool   `json:"ambiguous,omitempty"`
	Size      uint64 `json:"size,omitempty"`
	// Parts are listed only for a type that a variable can reach, and Via is the first that does.
	Parts []Part    `json:"parts,omitempty"`
	Via   *Variable `json:"via,omitempty"`
}

// Part is a member, a base class, an enumerator or a template argument.
type Part struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	// Offset and Width, which only a bit-field has, are in bits.
	Offset int    `json:"offset,omitempty"`
	Width  uint64 `json:"width,omitempty"`
}

// Variable is a local, a parameter or a global.
type Variable struct {
	measure.Variable
	Line int `json:"line,omitempty"`
}

func compare(base, head *Detail) (difference measure.Difference) {
	for _, name := range slices.Sorted(maps.Keys(head.Types)) {
		was, now := base.Types[name], head.Types[name]
		if was == nil || now == nil || !was.Complete || was.Via == nil || now.Via == nil || was.Ambiguous || now.Ambiguous {
			continue
		}
		if loss := lossOf(was, now); loss != "" {
			difference.Findings = append(difference.Findings, finding.Finding{Rule: RuleLost, Symbol: now.Via.Symbol, Function: objfile.Demangle(now.Via.Symbol),
				Variable: now.Via.Name, Line: now.Via.Line, Subject: name, DeclarationOnly: !now.Complete,
				Lost: 1, Had: 1, Message: fmt.Sprintf("the type %s %s", name, loss)})
		}
	}
	return difference
}

// lossOf is empty if the layout differs, for then the source or the ABI does, and not only the
// debug info. It does if a part is new or has moved, or if a part and some of the size are gone.
func lossOf(was, now *Type) string {
	if !now.Complete {
		return "is only declared"
	}
	find := func(parts []Part, wanted Part) int {
		return slices.IndexFunc(parts, func(p Part) bool { return p.Kind == wanted.Kind && p.Name == wanted.Name })
	}
	var loss string
	for _, part := range now.Parts {
		switch at := find(was.Parts, part); {
		case at < 0 && part.Kind != templateArgument, at >= 0 && was.Parts[at].Offset != part.Offset:
			return ""
		case at >= 0 && was.Parts[at].Width > part.Width:
			loss = "has lost the width of " + part.Name
		}
	}
	gone := slices.IndexFunc(was.Parts, func(p Part) bool { return find(now.Parts, p) < 0 })
	switch {
	case gone >= 0 && (now.Size == was.Size || now.Size == 0):
		return fmt.Sprintf("has lost its %s %s", was.Parts[gone].Kind, cmp.Or(was.Parts[gone].Name, "that has no name"))
	case now.Size == 0 && was.Size > 0:
		return "has lost its size"
	}
	return loss
}

// definedIn reports whether another unit defines a type that is only declared in the finding's.
func definedIn(f finding.Finding, other snapshot.Measurement) bool {
	detail, err := snapshot.DetailOf[Detail](other)
	return err == nil && f.DeclarationOnly && detail.Types[f.Subject] != nil && detail.Types[f.Subject].Complete
}
