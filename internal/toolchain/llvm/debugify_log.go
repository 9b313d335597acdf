package llvm

import (
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
)

// Loss is what one run of one pass lost of debugify's synthetic debug info.
type Loss struct {
	Pass  string
	Scope Scope
	// Class is the pass's name as opt's CSV has it; empty for a pass that opt
	// does not check.
	Class string
	// Function is empty for a run on the whole module.
	Function string
	// Instructions is how many the pass was given; 0 if opt did not say.
	Instructions                int
	MissingLines, MissingValues int
	Empty                       []EmptyLocation
}

// EmptyLocation is an instruction with no location.
type EmptyLocation struct {
	Function, Instruction string
}

// Site is what an EmptyLocation keeps from one dump or compiler to the next.
type Site struct {
	Function, Opcode string
}

// Site leaves out the operands, whose names are not stable.
func (e EmptyLocation) Site() Site {
	return Site{e.Function, string(llvmir.ParseOpcode(e.Instruction))}
}

// parseDebugifyLog returns a Loss for each check in the log of opt, which may
// have been run with -debug-pass-manager.
func parseDebugifyLog(log string) []Loss {
	var losses []Loss
	var current Loss
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "WARNING: Missing line "):
			current.MissingLines++
		case strings.HasPrefix(line, "WARNING: Missing variable "):
			current.MissingValues++
		case strings.HasPrefix(line, "WARNING: Instruction with empty DebugLoc in function "):
			_, rest, _ := strings.Cut(line, " in function ")
			function, instruction, _ := strings.Cut(rest, " --")
			instruction, _, _ = strings.Cut(strings.TrimSpace(instruction), ", !")
			current.Empty = append(current.Empty, EmptyLocation{strings.TrimPrefix(function, "\x01"), instruction})
		case strings.HasPrefix(line, "Running pass: "):
			_, unit, _ := strings.Cut(line, " on ")
			function, size, _ := strings.Cut(unit, " (")
			count, _, _ := strings.Cut(size, " ")
			current.Function = strings.TrimPrefix(function, "\x01")
			current.Instructions, _ = strconv.Atoi(count)
		case strings.HasSuffix(line, ": PASS") || strings.HasSuffix(line, ": FAIL"):
			banner, class, _ := strings.Cut(line[:len(line)-len(": PASS")], " [")
			current.Class, current.Scope = strings.TrimSuffix(class, "]"), FunctionScope
			if banner == "CheckModuleDebugify" {
				current.Scope, current.Function, current.Instructions = ModuleScope, "", 0
			} else if banner != "CheckFunctionDebugify" {
				continue
			}
			losses, current = append(losses, current), Loss{}
		}
	}
	return losses
}

// since is the part of a cumulative loss that an earlier check had not seen.
func (l Loss) since(earlier Loss) Loss {
	l.MissingLines = max(0, l.MissingLines-earlier.MissingLines)
	l.MissingValues = max(0, l.MissingValues-earlier.MissingValues)
	l.Empty = newEmpties(earlier.Empty, l.Empty)
	return l
}

// newEmpties is after less before, matching by text first and then by site.
func newEmpties(before, after []EmptyLocation) []EmptyLocation {
	sites, texts := map[Site]int{}, map[EmptyLocation]bool{}
	for _, empty := range after {
		sites[empty.Site()]++
	}
	for _, empty := range before {
		sites[empty.Site()]--
		texts[empty] = true
	}
	var added []EmptyLocation
	for _, familiar := range []bool{false, true} {
		for _, empty := range after {
			if texts[empty] == familiar && sites[empty.Site()] > 0 {
				sites[empty.Site()]--
				added = append(added, empty)
			}
		}
	}
	return added
}
