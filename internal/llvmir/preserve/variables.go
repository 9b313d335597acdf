package preserve

import (
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
)

// recordsByVariable groups debug records, each group in program order.
type recordsByVariable map[llvmir.VariableID][]*llvmir.Instruction

func groupRecords(block *llvmir.Block) recordsByVariable {
	groups := recordsByVariable{}
	if block == nil {
		return groups
	}
	for _, in := range block.Instructions {
		if in.IsRecord() {
			groups[in.Record.Variable.ID] = append(groups[in.Record.Variable.ID], in)
		}
	}
	return groups
}

// recordKey identifies a record by its variable and its operands.
type recordKey struct {
	id       llvmir.VariableID
	operands string
}

func getRecordKey(record *llvmir.Instruction) recordKey {
	key := recordKey{id: record.Record.Variable.ID}
	for _, operand := range record.Operands {
		key.operands += operand.Text + " "
	}
	return key
}

// ClassifyVariables returns a result for each variable that has a live record before the pass, or
// that the pass cloned a record of. By LLVM's rules, a killed or deleted record could have been
// kept if its value is still there, or has an equal, or can be salvaged from values that do.
func (c *Change) ClassifyVariables() map[llvmir.VariableID]finding.Recovery {
	// Records move with their code when a block is merged or split, or an instruction is sunk.
	isKept, hasMoved := map[recordKey]bool{}, map[llvmir.VariableID]bool{}
	for _, block := range c.After.Blocks() {
		original := groupRecords(findCounterpart(block, c.Before))
		for id, records := range groupRecords(block) {
			for _, record := range records {
				isKept[getRecordKey(record)] = true
				hasMoved[id] = hasMoved[id] || record.IsLive() && len(records) > len(original[id])
			}
		}
	}
	recoveries := map[llvmir.VariableID][]finding.Recovery{}
	for _, record := range c.findUnmappedClones() {
		id := record.Record.Variable.ID
		recoveries[id] = append(recoveries[id], finding.Recovery{Means: finding.Remap, Instruction: record.FindUndominatedOperand().String()})
	}
	for _, block := range c.Before.Blocks() {
		counterpart := findCounterpart(block, c.After)
		isIdentifiable, remaining := c.isIdentifiable(getBlockKey(block)), groupRecords(counterpart)
		for id, records := range groupRecords(block) {
			var results []finding.Recovery
			isLost := func(record *llvmir.Instruction) bool { return record.IsLive() && !isKept[getRecordKey(record)] }
			switch {
			case !slices.ContainsFunc(records, (*llvmir.Instruction).IsLive):
				continue
			case counterpart != nil && hasMoved[id] && len(remaining[id]) == 0:
			case counterpart != nil && isIdentifiable:
				results = c.classifyBlockRecords(records, remaining[id], counterpart)
			case !slices.ContainsFunc(records, isLost):
			case isIdentifiable:
				results = []finding.Recovery{{Means: finding.Deleted}}
			default:
				results = []finding.Recovery{{Means: finding.Unexplained}}
			}
			recoveries[id] = append(recoveries[id], results...)
		}
	}
	combined := make(map[llvmir.VariableID]finding.Recovery, len(recoveries))
	for id, results := range recoveries {
		if combined[id] = combineRecoveries(results); len(results) > 0 && !c.isUnderstood() {
			combined[id] = finding.Recovery{Means: finding.Unexplained}
		}
	}
	return combined
}

// combineRecoveries summarises the results for the changed records of one variable. The loss is
// avoidable only if no record's loss is unavoidable. With no changed record the variable is intact.
func combineRecoveries(recoveries []finding.Recovery) finding.Recovery {
	combined := finding.Recovery{Means: finding.Intact}
	for _, recovery := range recoveries {
		if recovery.Means == finding.Intact {
			continue
		}
		if recovery.Unavoidable() {
			return recovery
		}
		if !combined.Avoidable() {
			combined = recovery
		}
	}
	return combined
}

// findUnmappedClones lists the records of new blocks that name a value which does not dominate
// them, and that are copies of a record which it does dominate.
func (c *Change) findUnmappedClones() (clones []*llvmir.Instruction) {
	if len(c.After.Blocks()) <= len(c.Before.Blocks()) {
		return nil
	}
	isValid := map[recordKey]bool{}
	for record := range c.After.Instructions() {
		switch {
		case !record.IsRecord():
		case record.FindUndominatedOperand() == nil:
			isValid[getRecordKey(record)] = true
		case findCounterpart(record.Block, c.Before) == nil && c.isIdentifiable(record.Block.Label):
			clones = append(clones, record)
		}
	}
	return slices.DeleteFunc(clones, func(record *llvmir.Instruction) bool {
		// A record that came with an inlined function was invalid there already.
		wasInlined := !c.Before.Sources()[record.Record.Variable.ID.Symbol] || c.Before.Definition(record.FindUndominatedOperand().Result) == nil
		return wasInlined || !isValid[getRecordKey(record)]
	})
}

// classifyBlockRecords pairs one variable's records in a block before and after the pass, and
// classifies each that changed. block is the block after the pass.
func (c *Change) classifyBlockRecords(before, after []*llvmir.Instruction, block *llvmir.Block) (recoveries []finding.Recovery) {
	hasLiveRecord := slices.ContainsFunc(after, (*llvmir.Instruction).IsLive)
	isKept := map[recordKey]bool{}
	for _, record := range after {
		isKept[getRecordKey(record)] = true
	}
	for i, record := range before {
		switch isPaired := len(after) == len(before); {
		case !record.IsLive():
		case isPaired && !after[i].IsLive():
			recoveries = append(recoveries, c.classifyLostRecord(record, after[i].Point()))
		case isPaired && record.Record.Expression.Text != after[i].Record.Expression.Text:
			recoveries = append(recoveries, finding.Recovery{Means: finding.Rewritten})
		case isPaired:
		case len(after) == 0:
			recoveries = append(recoveries, c.classifyLostRecord(record, llvmir.Point{Block: block, Index: len(block.Instructions)}))
		case !hasLiveRecord:
			recoveries = append(recoveries, c.classifyLostRecord(record, after[0].Point()))
		case !isKept[getRecordKey(record)]:
			// Some records are gone and others remain, and nothing says which is which.
			recoveries = append(recoveries, finding.Recovery{Means: finding.Unexplained})
		}
	}
	return recoveries
}

// maxSalvageOperands is LLVM's limit on the location operands of a salvaged record.
const maxSalvageOperands = 16

// classifyLostRecord says whether a record from before the pass could stand at point after it.
func (c *Change) classifyLostRecord(record *llvmir.Instruction, point llvmir.Point) finding.Recovery {
	if c.hasLostGlobal(record) || c.hasLostScope(record) {
		return finding.Recovery{Means: finding.Deleted}
	}
	if c.After.IsMachine {
		// The value table does not model registers.
		return finding.Recovery{Means: finding.Unexplained}
	}
	combined, budget := finding.Recovery{Means: finding.Keep}, maxSalvageOperands
	for _, operand := range record.Operands {
		if operand.Kind != llvmir.LocalValue {
			continue
		}
		recovery := c.classifyLostValue(operand.Text, point, &budget)
		if !recovery.Avoidable() {
			return recovery
		}
		if combined.Means == finding.Keep {
			combined = recovery
		}
	}
	return combined
}

func (c *Change) hasLostGlobal(record *llvmir.Instruction) bool {
	for value := range llvmir.Flatten(record.Record.Values) {
		if value.Kind == llvmir.GlobalValue && c.After.Module.GlobalByReference(value.Text) == nil {
			return true
		}
	}
	return false
}

// hasLostScope reports whether the record is in a block or an inlined copy that has no code left.
func (c *Change) hasLostScope(record *llvmir.Instruction) bool {
	location := record.Location
	if location == nil || location.InlinedAt == nil && location.Scope.Parent == nil {
		return false
	}
	return !c.getScopesWithCode()[getScopeKey(location.Scope, location.InlinedAt)]
}

// classifyLostValue says how a value from before the pass can be described at point. Each value
// that it visits takes one from budget.
func (c *Change) classifyLostValue(reference string, point llvmir.Point, budget *int) finding.Recovery {
	recovery := finding.Recovery{Means: finding.Deleted, Instruction: reference}
	definition := c.Before.Definition(reference)
	if definition != nil {
		recovery.Instruction = definition.String()
	}
	*budget--
	switch equal := c.valuesAfter.findAvailableValue(c.valuesBefore.getNumber(reference), point, reference); {
	case equal == reference && definition != nil && definition.Opcode == llvmir.OpCall && c.valuesBefore.hasUse(reference) && !c.valuesAfter.hasUse(reference):
		// The call stays for its side effects, and poison has replaced its result in every use.
	case equal == reference:
		recovery.Means = finding.Keep
	case equal != "":
		recovery.Means, recovery.Equal = finding.Replace, equal
	case *budget >= 0 && isSalvageable(definition):
		for _, operand := range definition.Operands {
			if operand.Kind != llvmir.LocalValue {
				continue
			}
			if operandRecovery := c.classifyLostValue(operand.Text, point, budget); !operandRecovery.Avoidable() {
				recovery.Means = operandRecovery.Means
				return recovery
			}
		}
		recovery.Means = finding.Salvage
	case !c.isIdentifiable(reference):
		// The value may still be there under another number.
		recovery.Means = finding.Unexplained
	}
	return recovery
}

// FindDeletedRecords lists the records of the variables whose every record the pass deleted
// instead of killing it. Such a variable would go on showing any value that it had before.
func (c *Change) FindDeletedRecords() (records []*llvmir.Instruction) {
	hasRecord := map[llvmir.VariableID]bool{}
	for _, id := range (llvmir.View{c.After}).Variables() {
		hasRecord[id] = true
	}
	for in := range c.Before.Instructions() {
		if in.IsRecord() && !hasRecord[in.Record.Variable.ID] {
			records = append(records, in)
		}
	}
	return records
}
