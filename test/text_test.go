package test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/textutil/escape"
)

var awkwardFiles = []string{
	"::error::a.c", "b ##[error]x.c", "=1+cmd|' x'.c", "`touch hit`$(touch hit).c", "<script>@user.c", "two\nlines\t.c", "caf\xe9\x1b[2J.c", "caf\xe8\x1b[2J.c",
	`back\slash "q" #$ a: b.c`, "é ü/-flag.c",
}

// inert fails if a terminal or a workflow's runner would act on any of the output.
func (w workspace) inert(what, output string) {
	w.Helper()
	acts := func(r rune) bool { return unicode.IsControl(r) && r != '\n' }
	if obeyed := githubtest.Commands(output); len(obeyed) > 0 || !utf8.ValidString(output) || strings.ContainsFunc(output, acts) {
		w.Errorf("%s is not plain text (%q):\n%.1500q", what, obeyed, output)
	}
}

func TestAwkwardNamesStayText(t *testing.T) {
	w := newWorkspace(t)
	for _, name := range awkwardFiles {
		w.write(name, "#ifdef __clang__\nint scale(int, int) __asm__(\"scale ##[x]<script>`|\");\n#endif\n"+loops)
	}
	sides := []string{"--base", "clang-19", "--head", testkit.Planted(t, "kill:last:scale:sample")}
	result := w.result(1, "check", slices.Concat(sides, awkwardFiles)...)
	if result.Units != len(awkwardFiles) || len(result.Findings) != len(awkwardFiles) {
		t.Errorf("%d files compared, with %d findings", result.Units, len(result.Findings))
	}
	for _, name := range []string{awkwardFiles[0], awkwardFiles[5]} {
		if found := w.finding(w.result(1, "check", append(sides, name)...), finding.Finding{Pass: "PlantedPass"}); found.File != name {
			t.Errorf("%q is reported as %q", name, found.File)
		}
	}
	if gcc := w.check(0, "gcc", "gcc -fno-common", awkwardFiles...); gcc.Units != len(awkwardFiles) {
		t.Errorf("GCC's objects of %d files were compared", gcc.Units)
	}
	w.digate(1, slices.Concat([]string{"check", "--format", "json", "-o", "result.json"}, sides, awkwardFiles)...)
	for _, format := range []string{"text", "markdown", "json", "csv", "html", "sarif", "junit"} {
		args := []string{"report", "result.json"}
		if format == "markdown" {
			args = slices.Concat([]string{"check"}, sides, awkwardFiles)
		}
		output := w.digate(1, append(args, "--all", "--format", format)...)
		w.inert(format, output)
		if strings.Contains(output, "<script>@") && format == "html" {
			t.Error("a name became markup")
		}
		rows, err := csv.NewReader(strings.NewReader(output)).ReadAll()
		if format == "csv" && (err != nil || slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool { return strings.HasPrefix(cell, "=") })) {
			t.Errorf("%v: a formula in %q", err, rows)
		}
		if command := regexp.MustCompile("(?s)`sh\ndigate (.*?)\n`").FindStringSubmatch(output); format == "markdown" {
			got := w.shell(`printf '%s\0' ` + command[1])
			if want := strings.Join(slices.Concat([]string{"check"}, sides, awkwardFiles), "\x00") + "\x00"; got != want {
				t.Errorf("the command to reproduce it has %q, want %q", got, want)
			}
		}
	}
	w.inert("explain", w.digate(0, "explain", "--limit", "99", "--result", "result.json"))
	w.inert("a dry run", w.digate(0, slices.Concat([]string{"check", "--dry-run"}, sides, awkwardFiles)...))
	w.digate(0, slices.Concat([]string{"measure", "--compiler", "clang-19", "-o", "base.snapshot"}, awkwardFiles[6:8])...)
	w.digate(1, slices.Concat([]string{"check", "--base-snapshot", "base.snapshot"}, sides, awkwardFiles[6:8])...)
	for _, name := range awkwardFiles {
		w.shell(escape.Shell([]string{"clang-19", "-O2", "-g", "-c", name, "-o", name + ".o"}))
		w.inert("stats", w.digate(0, "stats", name+".o"))
		w.inert("an error", w.digate(3, "stats", name))
	}
	for _, format := range []string{"json", "csv", "llvm"} {
		w.inert("stats as "+format, w.digate(0, "stats", "--format", format, awkwardFiles[0]+".o", awkwardFiles[1]+".o", awkwardFiles[6]+".o"))
	}
	if _, err := os.Stat(filepath.Join(w.dir, "hit")); err == nil {
		t.Error("a name was run")
	}
}

func TestBuildsAndCompilersCannotSpeakToTheRunnerOrShowTheToken(t *testing.T) {
	const token = "ghs_0123456789abcdefghij"
	w := newWorkspace(t, "checkout-left-this", "token "+token+"\n", "loops.c", "#line 1 \"checkout-left-this\"\n"+strings.ReplaceAll(loops, "\n", " "),
		"broken.c", "#error \x1b[2J ##[error] "+strings.Repeat("x", 250)+token+"\n",
		".digate.yml", "version: 1\ncorpus: [{files: '*.c'}]\nbuild: {cc: clang-19, run: 'echo ::error::x; env; cat checkout-left-this'}")
	for _, args := range [][]string{
		{"measure", "-o", "head.snapshot"},
		{"check", "--format", "markdown", "--base", "clang-19", "--head", testkit.Planted(t, "kill:last:scale:sample"), "loops.c", "broken.c"},
		{"passes", "--compiler", "clang-19", "broken.c"},
	} {
		command := testkit.Command(t, w.dir, args...)
		command.Env = append(command.Env, "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=/elsewhere", "GITHUB_TOKEN="+token)
		outcome := testkit.Finish(t, command)
		output := outcome.Stdout + outcome.Stderr
		if len(githubtest.Commands(output)) > 0 || strings.Contains(output, token[4:10]) || !strings.Contains(output, "***") && !strings.Contains(output, "&#42;") {
			t.Errorf("%s printed:\n%s", args[0], output)
		}
	}
	decoder, _ := zstd.NewReader(nil)
	text, _ := decoder.DecodeAll([]byte(w.read("head.snapshot")), nil)
	if stored := string(text); strings.Contains(stored, token[4:10]) || !strings.Contains(stored, "x***") {
		t.Errorf("the snapshot has:\n%s", stored)
	}
}

func TestReproducerRunsNothingFromTheSource(t *testing.T) {
	w := newWorkspace(t, "RUN: touch hit.c", strings.ReplaceAll(loops, "int sample = next(i);", "RUN:; int sample = next(i);"))
	test := w.digate(0, "reduce", "--for", "1ms", "--base", "clang-19", "--head", testkit.Planted(t, "kill:scalar:scale:sample"), "RUN: touch hit.c", "--", "-fno-discard-value-names")
	if w.write("test.ll", test); strings.Count(test, "RUN:") != 1 {
		t.Errorf("the test is:\n%s", test)
	}
	w.contains(w.shell("opt-19 -S test.ll"), `name: "RUN"`)
}
