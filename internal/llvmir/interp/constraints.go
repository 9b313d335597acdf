package interp

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// constraints are what attributes and metadata require of a value.
type constraints struct {
	isNonNull, isNoAlias bool
	// rangeStart and rangeSize are nil unless an integer is limited to a range, which may wrap.
	rangeStart, rangeSize *big.Int
	excludedClasses       floatClass
}

// lowerConstraints reads the attributes and the metadata attachments of one value.
func (p *program) lowerConstraints(attributes llvmir.Attributes, attachments []llvmir.Attachment) (c constraints) {
	for _, attribute := range attributes {
		switch attribute.Name {
		case "nonnull", "dereferenceable":
			c.isNonNull = true
		case "byval", "sret", "inalloca", "preallocated":
			c.isNonNull, c.isNoAlias = true, true
		case "noalias":
			c.isNoAlias = true
		case "nofpclass":
			for name := range strings.FieldsSeq(attribute.Argument) {
				c.excludedClasses |= cmp.Or(floatClassesByName[name], allFloatClasses)
			}
		case "range":
			startText, endText, _ := strings.Cut(attribute.Argument, ", ")
			start := p.lowerTypedConstant(startText)
			c.setRange(start, decodeInteger(endText, start.typ))
		}
	}
	for _, attachment := range attachments {
		switch attachment.Name {
		case "!nonnull", "!dereferenceable":
			c.isNonNull = true
		case "!nofpclass":
			c.excludedClasses = allFloatClasses
		case "!range":
			if bounds := p.Node(attachment.Node).Elements(); len(bounds) > 1 {
				c.setRange(p.lowerTypedConstant(bounds[0]), p.lowerTypedConstant(bounds[1]).constant)
			}
		}
	}
	return c
}

func (c *constraints) setRange(start operand, end value) {
	if start.constant.n == nil || end.n == nil {
		return
	}
	if size := truncate(new(big.Int).Sub(end.n, start.constant.n), start.typ.bits); size.Sign() > 0 {
		c.rangeStart, c.rangeSize = start.constant.n, size
	}
}

// combine adds the constraints of other. Of two ranges it keeps the smaller.
func (c constraints) combine(other constraints) constraints {
	c.isNonNull, c.isNoAlias = c.isNonNull || other.isNonNull, c.isNoAlias || other.isNoAlias
	c.excludedClasses |= other.excludedClasses
	if c.rangeSize == nil || other.rangeSize != nil && other.rangeSize.Cmp(c.rangeSize) < 0 {
		c.rangeStart, c.rangeSize = other.rangeStart, other.rangeSize
	}
	return c
}

// allows reports whether no known part of v, which has type t, violates the constraints.
func (c constraints) allows(v value, t *irType) bool {
	if c == (constraints{}) {
		return true
	}
	for i, lane := range v.lanes {
		if member, _ := t.member(int64(i)); !c.allows(lane, member) {
			return false
		}
	}
	switch {
	case v.n == nil:
	case t.kind == pointerType:
		return !c.isNonNull || v.n.Sign() != 0
	case t.kind == integerType && c.rangeSize != nil:
		return truncate(new(big.Int).Sub(v.n, c.rangeStart), t.bits).Cmp(c.rangeSize) < 0
	case t.kind == floatType:
		return c.excludedClasses&t.format.classify(v.n) == 0
	}
	return true
}
