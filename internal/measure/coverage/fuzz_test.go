package coverage

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/llvmstats"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/textutil/escape"
)

// seeds returns the files that testdata/seeds/build.sh made.
func seeds(f *testing.F) (files [][]byte) {
	f.Helper()
	paths, err := filepath.Glob("testdata/seeds/*.bin")
	if err != nil || len(paths) == 0 {
		f.Fatalf("no seeds: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, data)
	}
	return files
}

// readBytes runs every reader, and returns the detail unless that fails.
func readBytes(t testing.TB, data []byte) *Detail {
	in, err := objfile.FromBytes("fuzz.o", data)
	if err != nil {
		return nil
	}
	defer in.Close()
	_, surveyErr := locstats.Survey(in, locstats.Selection{Top: 3})
	llvmErr := llvmstats.Write(io.Discard, in)
	_, detail, err := read(in)
	for _, err := range []error{surveyErr, llvmErr, err} {
		if err != nil && escape.Plain(err.Error()) != err.Error() {
			t.Errorf("the error %q is not printable", err)
		}
	}
	return detail
}

// exercise checks that a valid detail can be compared, and equals itself.
func exercise(t *testing.T, detail, other *Detail) {
	if pairs, available := detail.countStops(); pairs < 0 || available < 0 {
		t.Errorf("%d of %d pairs", available, pairs)
	}
	if findings := Compare(detail, detail).Findings; len(findings) > 0 {
		t.Errorf("it differs from itself: %+v", findings)
	}
	Compare(detail, other)
	Compare(other, detail)
	Changed(other, detail)
}

func FuzzFile(f *testing.F) {
	var originals []*Detail
	for index, seed := range seeds(f) {
		f.Add(seed, uint8(index))
		if originals = append(originals, readBytes(f, seed)); originals[index] == nil {
			f.Fatalf("seed %d cannot be read", index)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, original uint8) {
		if detail := readBytes(t, data); detail != nil {
			if err := detail.Validate(); err != nil {
				t.Fatal(err)
			}
			exercise(t, detail, originals[int(original)%len(originals)])
		}
	})
}

func FuzzDetail(f *testing.F) {
	original := readBytes(f, seeds(f)[0])
	text, err := json.Marshal(original)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		if detail := new(Detail); json.Unmarshal(text, detail) == nil && detail.Validate() == nil {
			exercise(t, detail, original)
		}
	})
}
