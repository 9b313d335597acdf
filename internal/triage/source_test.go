package triage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
)

func TestEveryFindingGetsItsSourceLines(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.c"), []byte("one\r\ntwo\nthree"), 0o600); err != nil {
		t.Fatal(err)
	}
	findings := []finding.Finding{
		{Unit: "a.c", File: "a.c", Line: 1, Lines: []int{2, 3, 99}}, {Unit: "a.c", File: "a.c", Line: 1},
		{Unit: "a.c", File: "gone.h", Line: 1}, {Unit: "a.c", File: "a.c"}, {Unit: "z.c", File: "a.c", Line: 1},
	}
	AddSources(findings, []corpus.Unit{{Name: "a.c", Dir: dir}})
	for i, want := range []string{"    2 | two\n    3 | three\n", "    1 | one\n", "", "", ""} {
		got := ""
		for _, exhibit := range findings[i].Exhibits {
			got += exhibit.Text
		}
		if got != want {
			t.Errorf("finding %d: got %q, want %q", i, got, want)
		}
	}
}
