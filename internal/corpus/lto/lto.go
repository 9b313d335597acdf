// Package lto joins the files that are compiled for link-time optimisation into programs.
package lto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus/input"
)

// Mode is "thin" or "full" for flags that ask for link-time optimisation, and otherwise empty.
func Mode(flags []string) (mode string) {
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag, "="); {
		case name == "-fno-lto":
			mode = ""
		case name == "-flto" && value == "thin":
			mode = value
		case name == "-flto":
			mode = "full"
		}
	}
	return mode
}

// Join makes one unit of those of a group that ask for it, at each level and for each target.
// A file that is known to be a whole program is linked alone.
func Join(units []input.Unit) (joined []input.Unit) {
	programs := map[string]int{}
	for _, unit := range units {
		if language := unit.Language(); Mode(unit.Flags) == "" || unit.Project != nil || language != input.C && language != input.CXX {
			joined = append(joined, unit)
			continue
		}
		key := fmt.Sprint(slices.DeleteFunc(slices.Clone(unit.Chosen()), func(flag string) bool { return !input.IsLevel(flag) && !strings.HasPrefix(flag, "--target=") }))
		if unit.Execute == input.IfPossible {
			key = unit.Name
		}
		if _, known := programs[key]; !known {
			programs[key], joined = len(joined), append(joined, unit)
			joined[len(joined)-1].Execute = input.Never
		}
		// The compiler remembers a unit by its name.
		unit.Name, unit.InProgram = fmt.Sprint(unit.Group, " ", unit.Name, " ", len(joined[programs[key]].Members)), true
		joined[programs[key]].Members = append(joined[programs[key]].Members, unit)
	}
	for _, at := range programs {
		if others := len(joined[at].Members) - 1; others > 0 {
			joined[at].Name += fmt.Sprintf(" and %d more, linked", others)
		}
	}
	return joined
}
