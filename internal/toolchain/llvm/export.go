package llvm

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ExportHeader is the header of the CSV that -debugify-export writes.
var ExportHeader = []string{
	"Pass Name", "# of missing debug values", "# of missing locations", "Missing/Expected value ratio", "Missing/Expected location ratio",
}

// Exported is one row of that CSV.
type Exported struct {
	Class                       string
	MissingValues, MissingLines int
	// Instructions is worked back from the location ratio; 0 if no line is missing.
	Instructions int
}

// ParseExported reads the fields of one row. opt does not quote names, and some
// have commas, so the numbers are taken from the right.
func ParseExported(fields []string) (Exported, error) {
	numbers := len(fields) - (len(ExportHeader) - 1)
	if numbers < 1 {
		return Exported{}, fmt.Errorf("%d columns where %d are expected", len(fields), len(ExportHeader))
	}
	row := Exported{Class: strings.TrimSpace(strings.Join(fields[:numbers], ","))}
	if row.Class == "" {
		return row, errors.New("the pass has no name")
	}
	var valuesErr, linesErr error
	row.MissingValues, valuesErr = ParseCount(fields[numbers])
	row.MissingLines, linesErr = ParseCount(fields[numbers+1])
	if ratio, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(fields[numbers+3]), ",", ".", 1), 64); err == nil && ratio > 1e-12 {
		row.Instructions = int(math.Round(float64(row.MissingLines) / ratio))
	}
	return row, errors.Join(valuesErr, linesErr)
}

var (
	// zeroFraction is how a spreadsheet may end a whole number. Three zeros may be thousands.
	zeroFraction = regexp.MustCompile(`[.,](00?|0{4,})$`)
	// grouped has a mark between thousands, as in 1,234. A count has no fraction, so only
	// a single group of zeros is in doubt.
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+$`)
	doubtful = regexp.MustCompile(`^\d{1,3}[.,]000$`)
	nonDigit = regexp.MustCompile(`\D`)
)

// ParseCount reads a cell that holds a count.
func ParseCount(cell string) (int, error) {
	digits := strings.TrimSpace(cell)
	if doubtful.MatchString(digits) {
		return 0, fmt.Errorf("%q may be thousands or a decimal; save counts with neither", cell)
	}
	if digits = zeroFraction.ReplaceAllString(digits, ""); grouped.MatchString(digits) {
		digits = nonDigit.ReplaceAllString(digits, "")
	}
	count, err := strconv.ParseUint(digits, 10, 40)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a count", cell)
	}
	return int(count), nil
}
