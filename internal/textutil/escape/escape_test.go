package escape_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/textutil/escape"
)

func TestShellSplitsIntoTheSameWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		command := rapid.SliceOfN(rapid.StringMatching("[-a=~$`'\" ;*{,}#!\\\\\n\té]*"), 1, 4).Draw(t, "command")
		line := escape.Shell(append([]string{"printf", `%s\0`}, command...))
		output, err := exec.Command("bash", "-c", line).Output()
		if got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); err != nil || !slices.Equal(got, command) || strings.Contains(line, "\n") {
			t.Fatalf("%s gives %q, %v", line, got, err)
		}
	})
}

func TestCellDefusesFormulas(t *testing.T) {
	for got, want := range map[string]string{
		escape.Cell(" =1+1"): "' =1+1",
		escape.Cell("a=1"):   "a=1",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
