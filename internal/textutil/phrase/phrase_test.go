package phrase_test

import (
	"testing"

	"github.com/digate/digate/internal/textutil/phrase"
)

func TestPhrases(t *testing.T) {
	for got, want := range map[string]string{
		phrase.Lines([]int{4}):                         "line 4",
		phrase.Lines([]int{3, 4, 5, 9}):                "lines 3-5, 9",
		phrase.Lines([]int{1, 3, 5, 7, 9, 11, 12, 20}): "lines 1, 3, 5, 7, 9, and 3 more",
		phrase.Shorten("ééééééééééxyz", 10):            "éééééé…xyz",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
