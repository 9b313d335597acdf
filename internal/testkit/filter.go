package testkit

import (
	"os/exec"
	"strings"
	"testing"
)

// RunFilter gives input to an external tool and returns its standard output. The test fails if the
// tool fails or prints to standard error.
func RunFilter(t testing.TB, input string, command ...string) string {
	t.Helper()
	SkipIfShort(t)
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	process.Stdin, process.Stderr = strings.NewReader(input), &stderr
	output, err := process.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%.600s", command[0], err, stderr.String())
	}
	return string(output)
}
