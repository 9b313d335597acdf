package llvmir

import (
	"slices"
	"strconv"
	"strings"
)

// Excerpt lists the records of a variable in the first function that has any, trying
// preferredFunctions first. Each record follows its block's label and the preceding instruction.
func (m *Module) Excerpt(id VariableID, preferredFunctions ...string) string {
	for _, function := range slices.Concat(m.View(preferredFunctions...), m.ViewOfSource(id.Symbol)) {
		var text strings.Builder
		for _, block := range function.Blocks() {
			label := formatLabel(block)
			var previous *Instruction
			for _, in := range block.Instructions {
				if !in.IsRecord() {
					previous = in
					continue
				}
				if !in.Record.Variable.Matches(id) || in.Text == "" {
					continue
				}
				text.WriteString(label)
				if previous != nil {
					text.WriteString("  " + formatForListing(previous) + "\n")
				}
				text.WriteString("  " + formatForListing(in) + "\n")
				label, previous = "", nil
			}
		}
		if text.Len() > 0 {
			return text.String()
		}
	}
	return "; no record of " + id.Name + "\n"
}

// Listing lists the instructions of the functions, each with its line.
func (v View) Listing() string {
	var text strings.Builder
	for _, function := range v {
		for _, block := range function.Blocks() {
			text.WriteString(formatLabel(block))
			for _, in := range block.Instructions {
				switch {
				case in.IsRecord():
				case in.Location == nil:
					text.WriteString("  " + formatForListing(in) + "  ; no location\n")
				default:
					text.WriteString("  " + formatForListing(in) + "  ; line " + strconv.Itoa(in.Location.Line) + "\n")
				}
			}
		}
	}
	return text.String()
}

func formatLabel(block *Block) string {
	if block.Index == 0 && block.LabelSpan.IsEmpty() {
		return "entry:\n"
	}
	return block.Label[1:] + ":\n"
}

// formatForListing omits the numbers of metadata and attribute groups, which differ between two
// printings of the same code. A record gets the name of its variable.
func formatForListing(in *Instruction) string {
	record := in.Record
	if record != nil && !in.Block.Function.IsMachine {
		fields := []string{record.ValueText, strconv.Quote(record.Variable.ID.Name), record.Expression.Text}
		if len(record.Address) == 1 {
			fields = append(fields, record.Address[0].Type.Text+" "+record.Address[0].Text, record.AddressExpression.Text)
		}
		return "#dbg_" + string(record.Kind) + "(" + strings.Join(fields, ", ") + ")"
	}
	return strings.TrimSpace(ReplaceReferences(in.String(), func(reference Token) string {
		switch {
		case !IsNumbered(reference.Text):
		case reference.Kind == HashToken:
			return ""
		case reference.Kind == MetadataToken && record != nil:
			return strconv.Quote(record.Variable.ID.Name)
		}
		return reference.Text
	}))
}
