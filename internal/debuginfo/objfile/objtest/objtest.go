// Package objtest builds object files for tests, with real tools.
package objtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// Dir is a scratch folder to run tools in.
type Dir struct {
	t    testing.TB
	Root string
}

// New makes a folder that holds files, given by name.
func New(t testing.TB, files map[string]string) Dir {
	t.Helper()
	d := Dir{t, t.TempDir()}
	for name, text := range files {
		d.Write(name, []byte(text))
	}
	return d
}

// Path is the absolute path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(d.Root, name) }

// Write creates a file.
func (d Dir) Write(name string, data []byte) {
	d.t.Helper()
	if err := os.WriteFile(d.Path(name), data, 0o644); err != nil {
		d.t.Fatal(err)
	}
}

// Read returns a file's contents.
func (d Dir) Read(name string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(d.Path(name))
	if err != nil {
		d.t.Fatal(err)
	}
	return data
}

// Run runs a shell script that must succeed, and returns its standard output.
func (d Dir) Run(script string) string {
	d.t.Helper()
	testkit.SkipIfShort(d.t)
	var stderr bytes.Buffer
	command := exec.CommandContext(d.t.Context(), "sh", "-ec", script)
	command.Dir, command.Stderr = d.Root, &stderr
	stdout, err := command.Output()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", script, err, stderr.Bytes())
	}
	return string(stdout)
}
