package llvmir

import "strings"

// MachineLocations are the locations in one dump of a machine function.
type MachineLocations struct {
	// Empty are the instructions that will become code and have no location.
	Empty     []string
	positions map[string]bool
}

// needsNoLocation has the machine opcodes that emit no code.
var needsNoLocation = map[Opcode]bool{
	machinePhi: true, "IMPLICIT_DEF": true, "KILL": true, "LIFETIME_START": true, "LIFETIME_END": true, "EH_LABEL": true, "BUNDLE": true,
}

// ReadMachineDump reads a machine function as -print-changed prints it. Such a dump defines no
// metadata, and gives each position in a comment.
func ReadMachineDump(text string) MachineLocations {
	locations := MachineLocations{positions: map[string]bool{}}
	module := &Module{}
	_, blocks, _ := strings.Cut(text, "bb.0")
	for line := range strings.Lines(blocks) {
		// A slot index, if there is one, precedes a tab.
		line = line[strings.IndexByte(line, '\t')+1:]
		if !strings.HasPrefix(line, "  ") {
			continue
		}
		if strings.Contains(line, " debug-location ") {
			if position := line[strings.LastIndex(line, "; ")+1:]; !strings.HasSuffix(strings.TrimSpace(position), ":0") {
				locations.positions[position] = true
			}
			continue
		}
		p := newTextParser(module, line)
		if p.isAtEnd() || p.token.Kind == LabelToken || p.isAt("}") {
			continue
		}
		in := p.parseMachineInstruction()
		isFrameCode := in.Attributes.Has("frame-setup") || in.Attributes.Has("frame-destroy")
		if !in.IsRecord() && !isFrameCode && !needsNoLocation[in.Opcode] && !markerOpcodes[in.Opcode] {
			locations.Empty = append(locations.Empty, dropDefinitions(strings.TrimSpace(line)))
		}
	}
	return locations
}

func dropDefinitions(instruction string) string {
	if _, operation, hasDefinitions := strings.Cut(instruction, " = "); hasDefinitions {
		return operation
	}
	return instruction
}

// LinesMissingFrom counts the positions that l has and later lacks.
func (l MachineLocations) LinesMissingFrom(later MachineLocations) int {
	missingCount := 0
	for position := range l.positions {
		if !later.positions[position] {
			missingCount++
		}
	}
	return missingCount
}
