package preserve

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/digate/digate/internal/llvmir"
)

// valueNumber is equal for values that are known to be equal, before or after a pass.
type valueNumber uint64

// unknownValue is the number of a value that cannot be recognised on the other side of the pass.
const unknownValue valueNumber = 0

// valueTable numbers the values of one function.
type valueTable struct {
	function       *llvmir.Function
	isIdentifiable func(reference string) bool
	numbers        map[string]valueNumber
	// referencesByNumber and isUsed are filled on first use.
	referencesByNumber map[valueNumber][]string
	isUsed             map[string]bool
}

func newValueTable(function *llvmir.Function, isIdentifiable func(string) bool) *valueTable {
	return &valueTable{function: function, isIdentifiable: isIdentifiable, numbers: map[string]valueNumber{}}
}

// getNumber goes by the operands of a pure instruction, and by the name and type of any other value.
func (t *valueTable) getNumber(reference string) valueNumber {
	if number, isKnown := t.numbers[reference]; isKnown {
		return number
	}
	// Unreachable code can use its own result.
	t.numbers[reference] = unknownValue
	key := reference
	switch definition := t.function.Definition(reference); {
	case definition != nil && definition.Opcode.Has(llvmir.Pure) && !definition.IsOpaque:
		key = t.describeComputation(definition)
	case !t.isIdentifiable(reference):
		key = ""
	case definition != nil:
		key += " " + string(definition.Opcode) + " " + definition.ResultType().Text
	}
	if key != "" {
		t.numbers[reference] = valueNumber(xxh3.HashString(key))
	}
	return t.numbers[reference]
}

// describeComputation returns "" if an operand is unknown. It omits flags such as nuw, which only
// make a result poison.
func (t *valueTable) describeComputation(in *llvmir.Instruction) string {
	var key strings.Builder
	key.WriteString(string(in.Opcode) + " " + in.Predicate)
	if in.Type != nil {
		key.WriteString(" " + in.Type.Text)
	}
	for _, operand := range in.Operands {
		text := operand.Text
		if operand.Kind == llvmir.LocalValue {
			number := t.getNumber(operand.Text)
			if number == unknownValue {
				return ""
			}
			text = "#" + strconv.FormatUint(uint64(number), 16)
		}
		key.WriteString(", " + operand.Type.Text + " " + text)
	}
	if len(in.Indices) > 0 {
		fmt.Fprint(&key, in.Indices)
	}
	return key.String()
}

// findAvailableValue returns a value with a number that has been computed on every path to point,
// or "". It tries the value preferred first.
func (t *valueTable) findAvailableValue(number valueNumber, point llvmir.Point, preferred string) string {
	if number == unknownValue {
		return ""
	}
	if t.referencesByNumber == nil {
		t.indexValues()
	}
	found := ""
	for _, reference := range t.referencesByNumber[number] {
		definition := t.function.Definition(reference)
		if (found == "" || reference == preferred) && (definition == nil || definition.Dominates(point)) {
			found = reference
		}
	}
	return found
}

func (t *valueTable) indexValues() {
	t.referencesByNumber = map[valueNumber][]string{}
	add := func(reference string) {
		number := t.getNumber(reference)
		t.referencesByNumber[number] = append(t.referencesByNumber[number], reference)
	}
	for _, parameter := range t.function.Body().Parameters {
		add(parameter.Text)
	}
	for in := range t.function.Instructions() {
		if in.Result != "" {
			add(in.Result)
		}
	}
}

// hasUse reports whether an instruction other than a debug record reads a value.
func (t *valueTable) hasUse(reference string) bool {
	if t.isUsed == nil {
		t.isUsed = map[string]bool{}
		for in := range t.function.Instructions() {
			for value := range in.Uses() {
				t.isUsed[value.Text] = t.isUsed[value.Text] || !in.IsRecord()
			}
		}
	}
	return t.isUsed[reference]
}

// maxExpressionBits is the width of the stack of a DIExpression.
const maxExpressionBits = 64

func fitsExpression(valueType *llvmir.Type) bool {
	return valueType.Kind != llvmir.VectorType && (valueType.Kind != llvmir.IntegerType || valueType.Bits <= maxExpressionBits)
}

// isSalvageable reports whether llvm::salvageDebugInfo can express an instruction by its operands.
func isSalvageable(in *llvmir.Instruction) bool {
	if in == nil || in.IsOpaque || !in.Opcode.Has(llvmir.Salvageable) || !fitsExpression(in.ResultType()) {
		return false
	}
	for _, operand := range in.Operands {
		if !fitsExpression(operand.Type) {
			return false
		}
	}
	// The offset of an element of scalable size is not a constant multiple of its index.
	return in.Opcode != llvmir.OpGetElementPtr || !in.Type.IsScalable
}
