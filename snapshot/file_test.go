package snapshot_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/snapshot"
)

type note struct{ Text string }

func encodeNotes(t interface{ Fatal(...any) }, texts []string) []byte {
	var file bytes.Buffer
	writer, err := snapshot.NewWriter(&file, snapshot.Manifest{Compiler: "cc", Corpus: "c", Units: len(texts)})
	for i, text := range texts {
		err = errors.Join(err, writer.Write(snapshot.Unit{Name: strings.Repeat("u", i+1), Measurements: map[string]snapshot.Measurement{
			"m": {Status: snapshot.Measured, Metrics: snapshot.Metrics{"n": 1, snapshot.PeakKey("n"): float64(i)}, Detail: snapshot.NewDetail(&note{text})}}}))
	}
	if _, finishErr := writer.Finish(); errors.Join(err, finishErr) != nil {
		t.Fatal(err, finishErr)
	}
	return file.Bytes()
}

func decodeNotes(file []byte) ([]string, error) {
	reader, err := snapshot.NewReader("test", bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	texts := []string{}
	for {
		unit, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		detail, err := snapshot.DetailOf[note](unit.Measurements["m"])
		if err != nil {
			return nil, err
		}
		texts = append(texts, detail.Text)
	}
}

func TestFileReadsBackWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.String(), 1, 6).Draw(t, "texts")
		file := encodeNotes(t, texts)
		if got, err := decodeNotes(file); err != nil || !cmp.Equal(got, texts) {
			t.Fatalf("read %q, %v", got, err)
		}
		at := rapid.IntRange(0, len(file)-1).Draw(t, "at")
		if got, err := decodeNotes(file[:at]); err == nil {
			t.Fatalf("a file cut at byte %d reads as %q", at, got)
		}
		file[at] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if got, err := decodeNotes(file); err == nil && !cmp.Equal(got, texts) {
			t.Fatalf("a damaged file reads as %q", got)
		}
	})
}

func TestSummaryAddsCountsAndKeepsPeaks(t *testing.T) {
	reader, err := snapshot.NewReader("test", bytes.NewReader(encodeNotes(t, []string{"a", "b", "c"})))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	summary, err := reader.Summarize()
	if diff := cmp.Diff(snapshot.Totals{"": {"n": 3, "max.n": 2}}, summary.Totals); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func compress(text string) []byte {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return encoder.EncodeAll([]byte(text), nil)
}

const (
	oneUnit = `{"manifest":{"version":1,"units":1}}` + "\n"
	unitA   = `{"unit":{"name":"a","measurements":{"m":{"status":"measured","detail":{}}}}}` + "\n"
)

func TestFaultsAreNamedWithTheirRecord(t *testing.T) {
	for text, want := range map[string]string{
		`{"manifest":{"version":2}}`:          "record 1: format version 2 is newer",
		unitA:                                 "record 1: not a digate snapshot",
		oneUnit + unitA + unitA:               `record 3: unit "a" is repeated`,
		oneUnit + `{"end":0}`:                 "record 2: the corpus has 1 units but 0",
		oneUnit + unitA + `{"end":1}` + "\n1": "data after the end",
		oneUnit + strings.Replace(unitA, "measured", "fine", 1): `unknown status "fine"`,
	} {
		if _, err := decodeNotes(compress(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	testkit.FuzzText(f, func(t *testing.T, text string) {
		for _, file := range [][]byte{[]byte(text), encoder.EncodeAll([]byte(text), nil)} {
			if texts, err := decodeNotes(file); err == nil && len(texts) > strings.Count(text, "\n") && !snapshot.IsSnapshot([]byte(text)) {
				t.Errorf("%d units from %q", len(texts), text)
			}
		}
	}, oneUnit+unitA+`{"end":1}`)
}

func TestWhatIsWrittenWithInvalidNamesOpens(t *testing.T) {
	var file bytes.Buffer
	writer, _ := snapshot.NewWriter(&file, snapshot.Manifest{Units: 1})
	err := writer.Write(snapshot.Unit{Name: "a", Measurements: map[string]snapshot.Measurement{
		"m": {Status: snapshot.Measured, Metrics: snapshot.Metrics{"n@\xfe": 1, "n@\xff": 1}, Detail: snapshot.NewDetail(&note{"\xff"})}}})
	_, finishErr := writer.Finish()
	if texts, readErr := decodeNotes(file.Bytes()); errors.Join(err, finishErr, readErr) != nil || len(texts) != 1 {
		t.Error(texts, err, finishErr, readErr)
	}
}
