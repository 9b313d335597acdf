package command_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/testkit"
)

// FuzzSnapshotDiff takes an edited snapshot through every measurement's comparison,
// as either side, and on to the reports.
func FuzzSnapshotDiff(f *testing.F) {
	original, edited := testkit.Path("testdata", "formats", "v1.snapshot"), filepath.Join(f.TempDir(), "edited")
	stored, err := os.ReadFile(original)
	if err != nil {
		f.Fatal(err)
	}
	decoder, _ := zstd.NewReader(nil)
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	text, err := decoder.DecodeAll(stored, nil)
	if err != nil {
		f.Fatal(err)
	}
	testkit.FuzzText(f, func(t *testing.T, text string) {
		if err := os.WriteFile(edited, encoder.EncodeAll([]byte(text), nil), 0o600); err != nil {
			t.Fatal(err)
		}
		for i, pair := range [][2]string{{edited, edited}, {original, edited}, {edited, original}} {
			evidence, err := command.Diff(t.Context(), pair[0], pair[1], 1)
			if err != nil {
				return
			}
			result := gate.Decide(evidence, gate.Policy{Catalog: command.Catalog()})
			if i == 0 && result.Verdict == gate.Regressed {
				t.Errorf("a snapshot is worse than itself: %+v", result.Findings[0])
			}
			if err := report.Text(io.Discard, result, report.TextOptions{All: true}); err != nil {
				t.Error(err)
			}
		}
	}, string(text))
}
