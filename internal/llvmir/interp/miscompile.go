package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// difference is a way in which a caller can tell the two runs apart.
type difference struct {
	// subject is a phrase such as "the result". It is empty if a correct pass could be the cause.
	subject          string
	expected, actual string
}

// findValueDifference compares two values of type t, ignoring what is unknown in either.
func findValueDifference(subject string, expected, actual value, t *irType) (difference, bool) {
	for i, lane := range expected.lanes {
		if isCompatible(lane, actual.lane(i)) {
			continue
		}
		member, _ := t.member(int64(i))
		return findValueDifference(fmt.Sprintf("element %d of %s", i, subject), lane, actual.lane(i), member)
	}
	if isCompatible(expected, actual) {
		return difference{}, false
	}
	if t.kind == otherType || t.format != nil && t.format.areInterchangeable(expected.n, actual.n) {
		return difference{}, t.kind == otherType
	}
	return difference{subject, expected.describeScalar(t), actual.describeScalar(t)}, true
}

// findDifference compares the results and the memory of two finished runs that made the same calls.
func (s *sample) findDifference() (difference, bool) {
	resultType := s.before.lowerType(s.original.Header().Type)
	if found, isDifferent := findValueDifference("the result", s.reference.result, s.actual.result, resultType); isDifferent {
		if s.original.Header().Type.Text != s.transformed.Header().Type.Text {
			found = difference{}
		}
		return found, true
	}
	pages := slices.AppendSeq(slices.Collect(maps.Keys(s.reference.memory)), maps.Keys(s.actual.memory))
	pages = slices.DeleteFunc(pages, func(key pageKey) bool { return !s.isVisibleToCaller(key.object) })
	slices.SortFunc(pages, func(a, b pageKey) int {
		return cmp.Or(cmp.Compare(a.object.address, b.object.address), cmp.Compare(a.number, b.number))
	})
	for _, key := range slices.Compact(pages) {
		for i := range int64(pageSize) {
			if found, isDifferent := s.findByteDifference(key.object, key.number*pageSize+i); isDifferent {
				return found, true
			}
		}
	}
	return difference{}, false
}

func (s *sample) isVisibleToCaller(o *object) bool {
	if o.kind == globalObject {
		original, transformed := s.before.GlobalByReference(o.name), s.after.GlobalByReference(o.name)
		return original != nil && transformed != nil && !original.IsLocal() && !transformed.IsLocal()
	}
	return o.kind == inputObject && !s.reference.freed[o]
}

func (s *sample) findByteDifference(o *object, offset int64) (difference, bool) {
	expected, actual := s.reference.peekCell(o, offset), s.actual.peekCell(o, offset)
	describe := func(c cell) string {
		if c.state == unsetCell {
			return "unchanged"
		}
		return fmt.Sprint(c.byte)
	}
	isPlain := func(c cell) bool { return c.state == unsetCell || c.state == knownCell && c.object == nil }
	if !isPlain(expected) || !isPlain(actual) || expected.state == actual.state && expected.byte == actual.byte {
		return difference{}, false
	}
	// A store may be sunk past a call that exits, if that call cannot read it.
	if s.reference.status != returned {
		return difference{}, expected.state == actual.state
	}
	return difference{fmt.Sprintf("the byte at %s%+d", o.name, offset), describe(expected), describe(actual)}, true
}

// reportMiscompile claims a difference only if the reference run is fully defined, and the only
// one that the original function allows on these inputs.
func (s *sample) reportMiscompile(found difference) {
	r := s.reference
	if found.subject == "" || r.status != returned || r.isApproximate || r.isUnderspecified || s.actual.isUnderspecified || s.inputs.hasAliases {
		return
	}
	if s.original.IsLocal() || s.transformed.IsLocal() || s.before.DataLayout() != s.after.DataLayout() {
		return
	}
	for f := range r.entered {
		if f.hasUnmodeledAssumptions(f == s.original && !f.mayRecurse()) {
			return
		}
	}
	subprogram := s.before.Node(s.original.Header().Attachment("!dbg"))
	s.miscompile = &Claim{
		Kind:       Miscompile,
		VariableID: llvmir.VariableID{Symbol: s.original.Name, Line: subprogram.IntField("line")},
		File:       s.before.Node(subprogram.Field("file")).StringField("filename"),
		Counterexample: finding.Counterexample{
			IsMiscompile: true, Inputs: s.inputs.describe(),
			Statement: found.subject, ExpectedValue: found.expected, ActualValue: found.actual,
		},
	}
}

var (
	// modeledAttributes are the flags and attributes that the evaluator checks, or that allow a pass
	// no assumption.
	modeledAttributes = newSet(`nuw nsw nusw exact disjoint nneg inbounds samesign volatile addrspace tail notail
		atomic unordered monotonic acquire release acq_rel seq_cst syncscope noundef nonnull range signext zeroext inreg
		immarg fastcc nounwind noinline alwaysinline cold dso_local internal private hidden`)
	// satisfiedAttributes hold for every generated argument.
	satisfiedAttributes = newSet("align noalias dereferenceable dereferenceable_or_null")
	modeledAttachments  = newSet("!dbg !prof !DIAssignID !annotation !unpredictable !nontemporal !noundef !nonnull")
	// restrictiveAttributes make some executions of a function undefined.
	restrictiveAttributes = newSet(`memory readnone readonly writeonly argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly
		noreturn nofree naked strictfp allockind allocsize presplitcoroutine denormal_fpenv`)
)

// hasUnmodeledAssumptions reports whether the function lets passes assume something, such as the
// absence of aliasing or of signed zeros, that a run may violate unnoticed.
func (f *function) hasUnmodeledAssumptions(hasGeneratedArguments bool) bool {
	isRestrictive := func(a llvmir.Attribute) bool {
		return restrictiveAttributes[a.Name] || strings.Contains(a.Name, "fp-math")
	}
	if slices.ContainsFunc(f.FunctionAttributes(), isRestrictive) || slices.ContainsFunc(f.Header().Keywords, isUnmodeledAttribute) {
		return true
	}
	for _, parameter := range f.Header().Parameters {
		for _, attribute := range parameter.Attributes {
			if isUnmodeledAttribute(attribute) && (!hasGeneratedArguments || !satisfiedAttributes[attribute.Name]) {
				return true
			}
		}
	}
	for in := range f.source.Instructions() {
		if !in.IsRecord() && f.program.statesUnmodeledAssumption(in) {
			return true
		}
	}
	return false
}

func isUnmodeledAttribute(a llvmir.Attribute) bool { return !modeledAttributes[a.Name] }

func (p *program) statesUnmodeledAssumption(in *llvmir.Instruction) bool {
	for _, attribute := range p.ExpandAttributes(in.Attributes) {
		// The alignment of an access is checked, and that of a call's result is not.
		if isUnmodeledAttribute(attribute) && (attribute.Name != "align" || in.Call != nil) {
			return true
		}
	}
	return in.Call != nil && len(in.Call.BundleOperands) > 0 ||
		slices.ContainsFunc(in.Operands, func(v llvmir.Value) bool { return slices.ContainsFunc(v.Attributes, isUnmodeledAttribute) }) ||
		slices.ContainsFunc(in.Attachments, func(a llvmir.Attachment) bool { return !modeledAttachments[a.Name] })
}
