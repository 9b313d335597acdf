package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/callsites"
	"github.com/digate/digate/internal/measure/types"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

func FuzzTypesAndCallSites(f *testing.F) {
	seeds, err := filepath.Glob("../measure/coverage/testdata/seeds/*.bin")
	if err != nil || len(seeds) == 0 {
		f.Fatalf("no seeds: %v", err)
	}
	for _, path := range seeds {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	object := filepath.Join(f.TempDir(), "fuzz.o")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(object, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, m := range []measure.Measurement{types.Measurement, callsites.Measurement} {
			_, detail, err := m.Collect(t.Context(), measure.Job{Outputs: toolchain.CompileOutputs{Object: object}})
			if err != nil {
				continue
			}
			taken := snapshot.Measurement{Status: snapshot.Measured, Detail: detail}
			if difference, err := m.Compare(taken, taken); err != nil || len(difference.Findings) > 0 {
				t.Errorf("%s differs from itself: %+v, %v", m.Name, difference, err)
			}
		}
	})
}
