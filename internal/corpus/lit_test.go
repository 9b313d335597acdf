package corpus_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/internal/corpus"
)

func TestLitDigests(t *testing.T) {
	directory := t.TempDir()
	computeDigests := func(testText, inputText string) (series, tests string) {
		t.Helper()
		for name, text := range map[string]string{"a.ll": "; RUN: opt -passes=dce %S/input.in\n" + testText, "input.in": inputText} {
			if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		units, err := corpus.Named(corpus.Group{Lit: []string{directory}})
		if err == nil {
			series, err = corpus.Digest(units)
		}
		if err == nil {
			tests, err = corpus.TestsDigest(units)
		}
		if err != nil {
			t.Fatal(err)
		}
		return series, tests
	}
	series, tests := computeDigests("", "")
	// Releases that used debugify gave a corpus of lit tests the digest of an empty corpus.
	if debugifySeries, err := corpus.Digest(nil); err != nil || series == debugifySeries {
		t.Errorf("Digest = %s (%v), expected a series that excludes baselines made with debugify", series, err)
	}
	for _, edit := range [][2]string{{"; edited", ""}, {"", "; edited"}} {
		if editedSeries, editedTests := computeDigests(edit[0], edit[1]); editedSeries != series || editedTests == tests {
			t.Errorf("the edit %q must change TestsDigest, and not Digest", edit)
		}
	}
}
