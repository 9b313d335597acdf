package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
)

// Limits on a saved result. Two bytes of JSON can decode to a finding of several
// hundred, so its values are counted too.
const (
	MaxJSONBytes  = 128 << 20
	MaxJSONValues = 4 << 20
)

// CountValues is about the number of values in some JSON.
func CountValues(text []byte) int { return bytes.Count(text, []byte(",")) }

// JSON writes a result with all its evidence.
func JSON(w io.Writer, result gate.Result) error { return escape.JSON(w, result, " ") }

// ReadJSON reads what JSON wrote. The verdict and levels in it are only claims:
// pass its Evidence to gate.Decide if it may have been tampered with.
func ReadJSON(r io.Reader) (gate.Result, error) {
	var result gate.Result
	data, err := io.ReadAll(io.LimitReader(r, MaxJSONBytes+1))
	if err != nil {
		return result, err
	}
	if len(data) > MaxJSONBytes || CountValues(data) > MaxJSONValues {
		return result, fmt.Errorf("the result is larger than the limit of %d MiB or %d values", MaxJSONBytes>>20, MaxJSONValues)
	}
	// Windows PowerShell saves what is redirected as UTF-16.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return result, err
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, fmt.Errorf("not a digate result: %w", err)
	}
	if _, known := verdictMarks[result.Verdict]; result.Version != gate.ResultVersion || !known {
		return result, fmt.Errorf("not a digate result of version %d", gate.ResultVersion)
	}
	for _, count := range []int{result.Units, result.Changed, result.LeftOut, result.Better} {
		if count < 0 {
			return result, fmt.Errorf("not a digate result: it has a count of %d", count)
		}
	}
	result.Migrate()
	return result, nil
}
