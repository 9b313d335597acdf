// Package test runs the digate command as its users do, on real compilers.
package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// workspace is a folder to run commands in.
type workspace struct {
	*testing.T
	dir string
}

// newWorkspace writes files, given as a name and then its text.
func newWorkspace(t *testing.T, files ...string) workspace {
	testkit.SkipIfShort(t)
	t.Parallel()
	w := workspace{t, t.TempDir()}
	for pair := range slices.Chunk(files, 2) {
		w.write(pair[0], pair[1])
	}
	return w
}

func (w workspace) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		w.Fatal(err)
	}
}

func (w workspace) read(name string) string {
	w.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		w.Fatal(err)
	}
	return string(text)
}

func (w workspace) try(script string) (string, error) {
	command := exec.CommandContext(w.Context(), "bash", "-eo", "pipefail", "-c", script)
	command.Dir = w.dir
	output, err := command.CombinedOutput()
	return string(output), err
}

func (w workspace) shell(script string) string {
	w.Helper()
	output, err := w.try(script)
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

// digate runs the command, demands an exit status, and returns all it printed.
func (w workspace) digate(status int, args ...string) string {
	w.Helper()
	outcome := testkit.Digate(w.T, w.dir, args...)
	if outcome.Status != status {
		w.Fatalf("digate %q: status %d, want %d\n%.1500s%s", args, outcome.Status, status, outcome.Stdout, outcome.Stderr)
	}
	if outcome.Stdout == "" {
		return outcome.Stderr
	}
	return outcome.Stdout
}

// result runs a command that gives a verdict.
func (w workspace) result(status int, command string, args ...string) gate.Result {
	w.Helper()
	var result gate.Result
	if err := json.Unmarshal([]byte(w.digate(status, append([]string{command, "--format", "json"}, args...)...)), &result); err != nil {
		w.Fatal(err)
	}
	return result
}

func (w workspace) check(status int, base, head string, args ...string) gate.Result {
	w.Helper()
	return w.result(status, "check", append([]string{"--base", base, "--head", head}, args...)...)
}

// finding returns the first finding with all the non-empty fields of want. The
// function need only be part of the name.
func (w workspace) finding(result gate.Result, want finding.Finding) finding.Finding {
	w.Helper()
	same := func(wanted, got string) bool { return wanted == "" || wanted == got }
	var seen []string
	for _, f := range result.Findings {
		if same(want.Rule, f.Rule) && same(string(want.Level), string(f.Level)) && same(want.Variable, f.Variable) && same(want.Pass, f.Pass) &&
			same(string(want.Origin), string(f.Origin)) && same(want.Unit, f.Unit) && strings.Contains(f.Function, want.Function) {
			return f
		}
		seen = append(seen, strings.Join([]string{string(f.Level), f.Rule, f.Unit, f.Function, f.Variable, f.Pass, string(f.Origin), f.Message, f.Why}, " | "))
	}
	w.Fatalf("no finding like %+v among:\n%s", want, strings.Join(seen, "\n"))
	return finding.Finding{}
}

func (w workspace) delta(result gate.Result, metric, pass string) gate.Delta {
	w.Helper()
	index := slices.IndexFunc(result.Deltas, func(d gate.Delta) bool { return d.Metric == metric && d.Pass == pass })
	if index < 0 {
		w.Fatalf("no delta for %s %s", metric, pass)
	}
	return result.Deltas[index]
}

func (w workspace) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// loops has a callee that a higher inlining threshold inlines.
const loops = `int next(int);
void show(int);

int scale(int factor, int rounds) {
  int total = 0;
  for (int i = 0; i < rounds; i++) {
    int sample = next(i);
    show(sample);
    total += sample * factor;
    show(total);
  }
  return total;
}

int twice(int rounds) {
  int first = scale(2, rounds);
  show(first);
  int second = scale(3, rounds);
  show(second);
  return first + second;
}
`

// lessInlining is a harmless change that alters the code of loops.
const lessInlining = " -mllvm -inline-threshold=0 -fno-omit-frame-pointer"
