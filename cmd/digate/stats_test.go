package main

import (
	"strings"
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
)

func TestStatsCommand(t *testing.T) {
	dir := objtest.New(t, map[string]string{"a.c": "int square(int x) { int y = x * x; return y; }"})
	dir.Run("gcc -g -c a.c; gcc -c a.c -o plain.o")
	object := dir.Path("a.o")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{object}, exitPassed, "a.o: 2 variables cover 100.0%"},
		{[]string{"--only", "params", "--match", "x", object}, exitPassed, "x in square (a.c:1)"},
		{[]string{"--format", "json", object, object}, exitPassed, `"coverage.variables": 2`},
		{[]string{"--format", "csv", object}, exitPassed, "a.o,coverage.percent,100\n"},
		{[]string{"--format", "csv", "--table", "buckets", object}, exitPassed, "a.o,100%,2\n"},
		{[]string{"--format", "csv", "--table", "variables", "--match", "y", object}, exitPassed, "a.o,square,y,,a.c,1,"},
		{[]string{"--format", "llvm", object}, exitPassed, dir.Run("llvm-dwarfdump-22 --statistics " + object)},
		{[]string{"--format", "llvm", "--only", "params", object}, exitUsage, "always prints every key"},
		{[]string{"--match", "(", object}, exitUsage, "--match: error parsing regexp"},
		{[]string{"--format", "llvm", dir.Path("plain.o")}, exitNoVerdict, "plain.o: no DWARF debug info"},
		{[]string{dir.Path("absent.o")}, exitNoVerdict, "absent.o: no such file"},
	} {
		var output strings.Builder
		status := run(t.Context(), append([]string{"stats"}, c.args...), &output, &output)
		if status != c.status || !strings.Contains(output.String(), c.want) {
			t.Errorf("%q: got status %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, &output)
		}
	}
}
