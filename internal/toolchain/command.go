package toolchain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
)

// SplitCommand separates a compiler's program, with any launcher such as env
// before it, from its own flags.
func SplitCommand(command []string) (program, flags []string) {
	first := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "-") })
	if first < 0 {
		first = len(command)
	}
	return command[:first:first], command[first:]
}

// CheckLanguage refuses a unit that is in none of a compiler's languages, which
// would otherwise read as a file that the compiler rejects.
func CheckLanguage(compiler Compiler, unit corpus.Unit, languages ...corpus.Language) error {
	if slices.Contains(languages, unit.Language()) {
		return nil
	}
	return fmt.Errorf("%s does not compile %s; give it %s files", compiler.Identity().Version, unit.Language(), languages[0])
}
