package gcc

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/digate/digate/internal/toolchain"
)

// writeCounters turns the output of -fdump-statistics into a unit's counters.
func writeCounters(statistics, path string) error {
	text, err := os.ReadFile(statistics)
	// GCC writes no file if it has counted nothing.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	counters, err := json.Marshal(readStatistics(string(text)))
	if err != nil {
		return err
	}
	return os.WriteFile(path, counters, 0o600)
}

// readStatistics sums lines such as `39 ccp "Constants propagated" "f" 1` over
// functions and the runs of a pass, as ccp.constants_propagated.
func readStatistics(text string) map[string]int64 {
	counters := map[string]int64{toolchain.AllCounters: 1}
	for line := range strings.Lines(text) {
		head, rest, _ := strings.Cut(line, ` "`)
		_, pass, _ := strings.Cut(head, " ")
		name, _, named := strings.Cut(rest, `" "`)
		count, err := strconv.ParseInt(strings.TrimSpace(rest[strings.LastIndexByte(rest, '"')+1:]), 10, 64)
		// A histogram would give a counter for each value that it has seen.
		if err == nil && named && !strings.Contains(name, " == ") {
			counters[identifier(pass)+"."+identifier(name)] += count
		}
	}
	return counters
}

// identifier makes a name that an expression can use.
func identifier(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), "_")
}
