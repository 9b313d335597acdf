package reduce

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/textutil/escape"
)

// proposals lists sets of CHECK lines, the shortest first. They pin what base prints or, with no
// base, what the rules for updating debug info ask for.
func (r *reduction) proposals(ctx context.Context, f form, base, head string) [][]string {
	switch {
	case f.filter != nil:
		return dwarfChecks(f.Finding, base, head)
	case len(f.Base) == 0:
		return r.expectations(ctx, f, head)
	}
	module, err := llvmir.ParseEither(base)
	if err != nil {
		return nil
	}
	if f.Finding.Variable == "" {
		return locationChecks(module, head)
	}
	return append(recordChecks(module, f.Finding.Variable), []string{"CHECK: !DIGlobalVariableExpression({{.*}}DW_OP_const"}, []string{"CHECK: = {{.*}}global {{.*}}, !dbg"})
}

var numbered = regexp.MustCompile(`!\d+`)

// literal is text that FileCheck matches as it is, but for the numbers of metadata.
func literal(text string) string {
	if strings.Contains(text, "{{") || strings.Contains(text, "[[") || escape.Plain(text) != text || directive.MatchString(text) {
		return "{{.*}}"
	}
	return numbered.ReplaceAllString(text, "!{{[0-9]+}}")
}

// pattern matches an instruction without its attachments and attribute group, or a record up to
// its location.
func pattern(in *llvmir.Instruction) string {
	text := in.String()
	var last llvmir.Token
	for last = range llvmir.References(text) { //nolint:revive // The loop only finds the last reference.
	}
	switch rest := text[last.Span().End:]; {
	case last.Kind == llvmir.HashToken && rest == "":
		text = strings.TrimSuffix(text[:last.Offset], " ")
	case last.Kind == llvmir.MetadataToken && rest == ")" && strings.HasPrefix(text, "#dbg_"):
		text = strings.TrimSuffix(text[:last.Offset], ", ")
	}
	return literal(text)
}

// getLine returns the line of an instruction, or -1 if it has no location.
func getLine(in *llvmir.Instruction) int {
	if in.Location == nil {
		return -1
	}
	return in.Location.Line
}

func label(m *llvmir.Module, function string) string {
	if m.IsSelected() {
		return "CHECK-LABEL: name: " + literal(function)
	}
	return "CHECK-LABEL: define {{.*}}@" + literal(function) + "("
}

// recordChecks pin a variable's records: first alone, and then each after its instruction.
func recordChecks(m *llvmir.Module, variable string) [][]string {
	var alone, placed []string
	for _, function := range m.AllFunctions().Names() {
		started, previous := false, ""
		for s := range m.View(function).Instructions() {
			if s.Record == nil || s.Record.Variable.ID.Name != variable || s.Text == "" {
				if previous = ""; s.Record == nil {
					previous = "CHECK: " + pattern(s)
				}
				continue
			}
			if !started {
				started, alone, placed = true, append(alone, label(m, function)), append(placed, label(m, function))
			}
			if alone = append(alone, "CHECK: "+pattern(s)); previous != "" {
				placed = append(placed, previous, "CHECK-NEXT: "+pattern(s))
			} else {
				placed = append(placed, "CHECK: "+pattern(s))
			}
			previous = ""
		}
	}
	const noMore = "CHECK-NOT: {{dbg[._]value\\(|DBG_VALUE|DBG_INSTR_REF}}"
	return [][]string{alone, placed, append(slices.Clone(placed), noMore)}
}

// locationChecks pin the location of each instruction in turn that head prints otherwise.
func locationChecks(base *llvmir.Module, headText string) (proposals [][]string) {
	const most = 20
	inHead := map[string]bool{}
	if head, err := llvmir.ParseEither(headText); err == nil {
		for s := range head.AllFunctions().Instructions() {
			inHead[fmt.Sprint(pattern(s), getLine(s))] = true
		}
	}
	for _, function := range base.AllFunctions().Names() {
		for s := range base.View(function).Instructions() {
			if line := getLine(s); s.Record == nil && !inHead[fmt.Sprint(pattern(s), line)] && len(proposals) < most {
				proposals = append(proposals, append([]string{label(base, function)}, locationCheck(base, s, line)...))
			}
		}
	}
	return proposals
}

func locationCheck(m *llvmir.Module, s *llvmir.Instruction, line int) []string {
	switch {
	case line < 0:
		return []string{"CHECK: " + pattern(s) + "{{( #[0-9]+)?$}}"}
	case m.IsSelected() && line == 0:
		return []string{"CHECK: " + pattern(s) + "{{.*}} debug-location !DILocation(line: 0"}
	case m.IsSelected():
		return []string{"CHECK: " + pattern(s) + "{{.*}} debug-location " + s.Attachment("!dbg")}
	}
	return []string{"CHECK: " + pattern(s) + "{{.*}}, !dbg [[LOCATION:![0-9]+]]", fmt.Sprintf("CHECK: [[LOCATION]] = !DILocation(line: %d,", line)}
}

// expectations are for a compiler alone. Where something is wrong, they forbid just that, since
// the right thing and nothing at all would both do.
func (r *reduction) expectations(ctx context.Context, f form, headText string) (proposals [][]string) {
	head, headErr := llvmir.Parse(headText)
	input, inputErr := llvmir.Parse(f.input)
	if headErr != nil || inputErr != nil {
		return nil
	}
	found := f.Finding
	for _, function := range head.AllFunctions().Names() {
		for s := range head.View(function).Instructions() {
			var checks []string
			switch w, recovery := found.Counterexample, found.Facts.Recovery; {
			case s.Record != nil && s.Record.Variable.ID.Name != found.Variable:
			case s.Record != nil && w != nil && strings.Contains(w.Statement, "("+s.Record.ValueText+", ") && w.Stale:
				checks = []string{"CHECK: " + pattern(s), "CHECK: dbg_value("}
			case s.Record != nil && w != nil && strings.Contains(w.Statement, "("+s.Record.ValueText+", "):
				checks = []string{"CHECK-NOT: " + pattern(s)}
			case s.Record != nil:
			case w != nil && s.String() == w.Statement:
				checks = []string{"CHECK: " + pattern(s) + "{{( #[0-9]+)?$}}"}
			case w == nil && found.Variable == "" && s.String() == recovery.Instruction:
				checks = locationCheck(head, s, lineOf(input, recovery.Equal))
			}
			if checks != nil {
				proposals = append(proposals, append([]string{label(head, function)}, checks...))
			}
		}
	}
	if found.Counterexample == nil && found.Variable != "" {
		proposals = r.keptRecord(ctx, f, input)
	}
	return proposals
}

func lineOf(m *llvmir.Module, instruction string) int {
	for s := range m.AllFunctions().Instructions() {
		if s.Record == nil && s.String() == instruction {
			return max(0, getLine(s))
		}
	}
	return 0
}

// keptRecord is the record that a lost one should have become. For a value that can be salvaged,
// it is what the compiler's own salvageDebugInfo makes of it.
func (r *reduction) keptRecord(ctx context.Context, f form, input *llvmir.Module) [][]string {
	recovery := f.Finding.Facts.Recovery
	text := input.IRText()
	switch recovery.Means {
	case finding.Replace:
		text = extract.RedirectRecords(input, recovery.Value(), recovery.Equal)
	case finding.Salvage:
		salvaged, err := r.Tools.RunPipeline(ctx, extract.MoveRecordsToUnusedCopy(input, recovery.Value()), "function(dce)")
		if err != nil {
			return nil
		}
		text = salvaged
	}
	module, err := llvmir.Parse(text)
	if err != nil {
		return nil
	}
	checks := recordChecks(module, f.Finding.Variable)[0]
	if last := len(checks) - 1; recovery.Means == finding.Remap && last > 0 {
		checks = append(checks, strings.Replace(checks[last], "CHECK:", "CHECK-NOT:", 1))
	}
	return [][]string{checks}
}

func dwarfChecks(f finding.Finding, base, head string) (proposals [][]string) {
	for _, line := range f.Lines {
		proposals = append(proposals, []string{fmt.Sprintf("CHECK: {{^0x[0-9a-f]+ +%d }}", line)})
	}
	var located []string
	for line := range strings.Lines(base) {
		if start := strings.Index(line, "DW_OP_"); start >= 0 {
			located = append(located, "CHECK: "+literal(strings.TrimRight(line[start:], ")\n")))
		} else if strings.Contains(line, "DW_AT_const_value") {
			located = append(located, "CHECK: "+literal(strings.Join(strings.Fields(line), " ")))
		}
	}
	// Failing those, the first line that only base prints.
	for line := range strings.Lines(base) {
		if line = strings.TrimSpace(line); !strings.Contains(head, line) && (strings.Contains(line, "DW_OP_") || f.Variable == "" && strings.HasPrefix(line, "0x")) {
			return append(proposals, located, []string{"CHECK: " + literal(strings.Join(strings.Fields(line), " "))})
		}
	}
	return append(proposals, located)
}
