package interp

import "github.com/digate/digate/internal/llvmir"

// resolveGlobal returns the address of a global. One that other modules cannot change starts with
// its initializer.
func (r *run) resolveGlobal(p *program, reference string) value {
	g := p.resolveAlias(p.GlobalByReference(reference))
	if g == nil || g.Kind == llvmir.AliasGlobal {
		return value{}
	}
	name := g.Reference
	isVariable := g.Kind == llvmir.VariableGlobal
	isConstant := isVariable && g.Has("constant")
	// Passes may know that a local variable is never read while it has its initial value.
	r.isUnderspecified = r.isUnderspecified || isVariable && !isConstant && g.IsLocal() || g.Has("extern_weak") || g.Has("externally_initialized")
	if original := r.comparison.before.GlobalByReference(name); isVariable && original != nil && original != g && original.Header().Type.Text != g.Header().Type.Text {
		name += " after the passes"
	}
	if o := r.inputs.objectsByName[name]; o != nil {
		return o.pointerAt(0)
	}
	o := r.inputs.findOrCreateObject(name, globalObject)
	o.isConstant = isConstant
	if !isVariable || !g.IsDefined || isInterposable(g) {
		return o.pointerAt(0)
	}
	t := p.lowerType(g.Header().Type)
	if t.size > maxObjectExtent || t.kind == otherType {
		// Its contents are unknown, and not inputs.
		o.kind = heapObject
		return o.pointerAt(0)
	}
	o.size = t.size
	if isConstant || g.IsLocal() {
		o.isZeroed = true
		r.initializeGlobal(p, o, 0, p.lowerInitializer(g))
	}
	return o.pointerAt(0)
}

func (p *program) lowerInitializer(g *llvmir.Global) *operand {
	if p.initializers[g] == nil {
		source, isValid := g.ParseInitializer()
		if !isValid {
			source = llvmir.Value{Type: g.Header().Type}
		}
		p.initializers[g] = new(lowerer{program: p}.lowerOperand(&source))
	}
	return p.initializers[g]
}

func (r *run) initializeGlobal(p *program, o *object, offset int64, initializer *operand) {
	switch t := initializer.typ; {
	case initializer.isZero:
	case initializer.text != "":
		cells := make([]cell, len(initializer.text))
		for i := range cells {
			cells[i] = cell{byte: initializer.text[i], state: knownCell}
		}
		r.inputs.memory.put(o, offset, cells)
	case initializer.lanes != nil && t.isStoredByMember():
		for i := range initializer.lanes {
			_, memberOffset := t.member(int64(i))
			r.initializeGlobal(p, o, offset+memberOffset, &initializer.lanes[i])
		}
	default:
		cells := make([]cell, min(t.storeSize(), maxObjectExtent))
		if int64(len(cells)) == t.storeSize() {
			p.layout.encode(cells, r.evaluateConstant(p, initializer), t)
			r.inputs.memory.put(o, offset, cells)
		}
	}
}
