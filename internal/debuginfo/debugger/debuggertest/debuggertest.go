// Package debuggertest reads a program's variables at every statement, with digate's debugger
// and with gdb, in one form.
package debuggertest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
	"github.com/digate/digate/internal/sys/proc"
)

// Statements loads a program, and lists its stops.
func Statements(t testing.TB, path, source string) (*debugger.Program, []*debugger.Stop) {
	t.Helper()
	program, err := debugger.Load(path, source)
	if err != nil {
		t.Fatal(err)
	}
	return program, slices.DeleteFunc(slices.Clone(program.Stops), func(s *debugger.Stop) bool {
		return s.Address != s.Body.Entry && (!s.Statement || s.Line == 0 || s.InPrologue())
	})
}

// Read gives a line for each of the first visits to each stop: its address, and the bits of
// each field that is available there, other than a pointer. A function's entry only clears the
// stack, whose leftovers differ from run to run.
func Read(t testing.TB, path, source string, visits int) (lines []string) {
	t.Helper()
	program, stops := Statements(t, path, source)
	counts := map[*debugger.Stop]int{}
	var readings []debugger.Reading
	visit := func(halt *debugger.Halt) bool {
		words := []string{fmt.Sprintf("%x", halt.Address)}
		variables := halt.Scope.InScope()
		if halt.Address == halt.Body.Entry {
			halt.PaintStack(0)
			variables = nil
		}
		for _, v := range variables {
			readings = halt.Read(readings[:0], v)
			for i, reading := range readings {
				if f := v.Fields[i]; reading.Available && !f.Pointer {
					words = append(words, fmt.Sprintf("%s%s=%d", v.Name, f.Path, expr.Value{Bits: reading.Bits, Type: f.Type}.Extended()))
				}
			}
		}
		lines = append(lines, strings.Join(words, " "))
		counts[halt.Stop]++
		return counts[halt.Stop] < visits
	}
	if _, err := proc.NewRunner(1).Run(t.Context(), proc.Command{Args: []string{path}, Trace: func(pid int) error { return program.Trace(pid, stops, visit) }}); err != nil {
		t.Fatal(err)
	}
	return lines
}

//go:embed read.py
var script string

// ReadWithGDB is Read, by a script of gdb's. The program must not be position-independent.
func ReadWithGDB(t testing.TB, path, source string, visits int) []string {
	t.Helper()
	_, stops := Statements(t, path, source)
	var addresses, entries []string
	for _, stop := range stops {
		addresses = append(addresses, fmt.Sprint(stop.Address))
		entries = append(entries, fmt.Sprint(stop.Body.Entry))
	}
	dir := t.TempDir()
	settings := fmt.Sprintf("addresses, entries, visits, log = [%s], {%s}, %d, open(%q, 'w')\n", strings.Join(addresses, ","), strings.Join(entries, ","), visits, filepath.Join(dir, "log"))
	if err := os.WriteFile(filepath.Join(dir, "read.py"), []byte(settings+script), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", filepath.Join(dir, "read.py"), path).CombinedOutput()
	log, readErr := os.ReadFile(filepath.Join(dir, "log"))
	if err != nil || readErr != nil || len(log) == 0 {
		t.Fatalf("gdb: %v, %v\n%s", err, readErr, output)
	}
	return strings.Split(strings.TrimSpace(string(log)), "\n")
}
