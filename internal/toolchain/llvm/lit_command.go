package llvm

import (
	"path/filepath"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/lit"
)

// getDisplayPaths returns the test's paths relative to the corpus's root.
func getDisplayPaths(unit corpus.Unit) lit.Paths {
	return lit.Paths{Directory: filepath.Dir(unit.Source), Test: unit.Source}
}

// LitCommand returns a shell pipeline that repeats a run on its input with debug info.
func LitCommand(unit corpus.Unit) string {
	paths, run := getDisplayPaths(unit), unit.Lit
	stages := []string{
		lit.FormatFiles(run.Command, paths) + lit.FormatInput(run.Input, paths),
		"digate instrument",
		lit.FormatCommand(run.Command, paths, lit.IsMIR(run.Input, paths)),
	}
	if run.EmitsObject() {
		stages[len(stages)-1] += " -filetype=obj | llvm-dwarfdump --debug-info --debug-line -"
	}
	return strings.Join(stages, " | ")
}
