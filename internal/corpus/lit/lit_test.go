package lit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/testkit"
)

var displayPaths = lit.Paths{Directory: ".", Test: "a.ll"}

func mustParse(t rapid.TB, text string) []lit.Run {
	t.Helper()
	runs, err := lit.Parse("a.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

// formatRuns returns a line for each run: its line number, and its pipeline or why it is unusable.
func formatRuns(runs []lit.Run) string {
	var lines []string
	for _, run := range runs {
		description := string(run.Unusable)
		if description == "" {
			description = lit.FormatInput(lit.ToolOutput{Command: run.Command, Input: run.Input}, displayPaths)
			description = strings.ReplaceAll(description, "'", "")
		}
		lines = append(lines, fmt.Sprint(run.Line, ": ", description))
	}
	return strings.Join(lines, "\n")
}

func TestParse(t *testing.T) {
	const noTool = string(lit.NoTool)
	cases := []struct{ name, text, expected string }{
		{"quotes", "; RUN: opt -S -passes='function(gvn),dce' < %s | FileCheck %s", "1: cat a.ll | opt -passes=function(gvn),dce -S"},
		{"unquoted parentheses", "; RUN: opt -passes=function(gvn) %s", "1: cat a.ll | opt -passes=function(gvn) -S"},
		{"continuation", "\n; RUN: opt %s -p licm \\\n; RUN:   -licm-x=1 -o - | FileCheck %s", "2: cat a.ll | opt -passes=licm -licm-x=1 -S"},
		{"output options", "; RUN: opt -O2 -debug-only=isel -stats -disable-output %s 2>&1 | grep x", "1: cat a.ll | opt -O2 -S"},
		{"pipe", "; RUN: llvm-as < %s | opt -passes=sroa | llc -O1 -filetype=obj -o %t",
			"1: cat a.ll | opt -passes=sroa -S\n1: cat a.ll | opt -passes=sroa -S | llc -O1"},
		{"temporary file", "; RUN: opt -passes=sroa %s -o %t.bc\n; RUN: opt -passes=gvn -S %t.bc",
			"1: cat a.ll | opt -passes=sroa -S\n2: cat a.ll | opt -passes=sroa -S | opt -passes=gvn -S"},
		{"split-file", "; RUN: split-file %s %t && opt -passes=dce %t/b.ll\n;--- b.ll\n", "1: split-file a.ll parts && cat parts/b.ll | opt -passes=dce -S"},
		{"cd", "; RUN: rm -rf %t && split-file %s %t && cd %t\n; RUN: llc -O1 b.ll -o b.s\n;--- b.ll\n",
			"1: " + noTool + "\n2: split-file a.ll parts && cat parts/b.ll | llc -O1"},
		{"cd and copy", "; RUN: mkdir %t; cp %s %t; cd %t; llc < a.ll", "1: cat a.ll | llc"},
		{"removed file", "; RUN: cp %s %t; rm %t; llc %t", "1: " + string(lit.GeneratedInput)},
		{"sed", "; RUN: sed s/a/b/ %s | opt -passes=dce", "1: cat a.ll | sed -e s/a/b/ | opt -passes=dce -S"},
		{"sed in place", "; RUN: cp %s %t && sed -i s/a/b/ %t && llc %t", "1: cat a.ll | sed -e s/a/b/ | llc"},
		{"unsupported sed", "; RUN: sed -n 1,5p %s | llc", "1: " + string(lit.GeneratedInput)},
		{"append", "; RUN: cat %s > %t; echo -n x >> %t; llc %t", "1: (cat a.ll; printf %s x) | llc"},
		{"other input", "; RUN: opt -passes=dce %S/Inputs/b.ll", "1: cat ./Inputs/b.ll | opt -passes=dce -S"},
		{"option file", "; RUN: echo -n v1 > %t; llc < %s -sections %t", "1: printf %s v1 | install -D /dev/stdin temporary && cat a.ll | llc -sections temporary"},
		{"generated option file", "; RUN: llvm-lto -o %t %s; opt -passes=x -summary-file=%t.thinlto.bc %s", "1: " + string(lit.GeneratedOptionFile)},
		{"generated input", "; RUN: %python gen.py | llc", "1: " + string(lit.GeneratedInput)},
		{"redefinition", "; DEFINE: %{p} = -p a\n; RUN: opt %{p} %s\n; REDEFINE: %{p} = -p b\n; RUN: opt %{p} %s",
			"2: cat a.ll | opt -passes=a -S\n4: cat a.ll | opt -passes=b -S"},
		{"undefined substitution", "; DEFINE: %{o} = opt %{p} %s\n; RUN: %{o}", "2: " + string(lit.UnknownSubstitution)},
		{"line number", "; RUN: llc -n=%(line+2) %s", "1: cat a.ll | llc -n=3"},
		{"conditional check", "; RUN: %llc_dwarf %s %if ptxas %{ | %ptxas %}", "1: cat a.ll | llc"},
		{"existing source file", "; RUN: opt -passes=x -x-file %S/lit.go %s", "1: cat a.ll | opt -passes=x -x-file ./lit.go -S"},
		{"outputs beside the test", "; RUN: opt -passes=x -pass-remarks-output=%s.yaml -x-log=%S/Inputs/log %s -o %S/out", "1: cat a.ll | opt -passes=x -x-log=log -S"},
		{"duplicate", "; RUN: llc %s | FileCheck\n; RUN: llc < %s -filetype=obj", "1: cat a.ll | llc\n2: " + string(lit.Duplicate)},
		{"expected failure", "; RUN: not --crash llc %s", "1: " + string(lit.ExpectsFailure)},
		{"analysis", "; RUN: opt -passes='print<loops>' %s", "1: " + string(lit.NoTransform)},
		{"command substitution", "; RUN: opt -passes=dce $(touch x) \"$HOME\" %s", "1: cat a.ll | opt -passes=dce $(touch x) $HOME -S"},
		{"plugin", "; RUN: opt -load-pass-plugin=x.so -passes=x %s", "1: " + string(lit.LoadsPlugin)},
		{"loop", "; RUN: for i in 1 2; do llc %s; done", "1: " + string(lit.InvalidSyntax)},
		{"end", "; RUN: clang %s\n; END.\n; RUN: opt -passes=dce %s", "1: " + noTool},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n") + "\r\n"} {
				if actual := formatRuns(mustParse(t, text)); actual != c.expected {
					t.Errorf("Parse(%q) =\n%s\nexpected\n%s", text, actual, c.expected)
				}
			}
		})
	}
}

func TestParseRejectsUnfinishedDirective(t *testing.T) {
	if _, err := lit.Parse("a.ll", "\n; RUN: opt \\"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("Parse returned %v, expected an error for line 2", err)
	}
}

func TestEveryRunLineHasARunWithACommandOrAReason(t *testing.T) {
	fragments := []string{
		"opt -passes=dce", "llc", "not", "%s", "%t", "< %s", "> %t", ">> %t", "-o %t", "|", "&&", ";", "cat", "sed s/a/b/", "cd", "'", "(", ")",
		"FileCheck", "%if a %{", "%if b %{", "%} %else %{", "%}", "echo",
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 8), 1, 5).Draw(t, "lines")
		var text strings.Builder
		for _, words := range lines {
			fmt.Fprintln(&text, "; RUN:", strings.Join(words, " "))
		}
		type position struct{ line, index int }
		seen := map[position]bool{}
		for _, run := range mustParse(t, text.String()) {
			if run.Unusable == "" && (run.Tool == "" || run.Input == nil) || seen[position{run.Line, run.Index}] {
				t.Fatalf("run %+v is incomplete or repeated", run)
			}
			seen[position{run.Line, run.Index}] = true
		}
		for index := range lines {
			if !seen[position{index + 1, 0}] {
				t.Fatalf("line %d has no run", index+1)
			}
		}
	})
}

// evaluateInput returns the input of the last run of a test.
func evaluateInput(t *testing.T, text string) (lit.Source, error) {
	t.Helper()
	directory := t.TempDir()
	paths := lit.Paths{Directory: directory, Test: filepath.Join(directory, "a.ll")}
	if err := os.WriteFile(paths.Test, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	runs := mustParse(t, text)
	return lit.Evaluator{Paths: paths}.Evaluate(runs[len(runs)-1].Input)
}

func TestPartKeepsItsLineNumberThroughSed(t *testing.T) {
	source, err := evaluateInput(t, "; RUN: split-file %s %t; sed s/two/2/ %t/b.mir | llc\n;--- a.ll\none\n#--- b.mir\ntwo\n")
	if expected := (lit.Source{Text: "2\n", FirstLine: 5}); err != nil || source != expected {
		t.Errorf("Evaluate = %+v, %v; expected %+v", source, err, expected)
	}
}

func TestExponentialInputIsRefused(t *testing.T) {
	runs := mustParse(t, "; RUN: cp %s %t\n"+strings.Repeat("; RUN: cat %t %t > %t.2; mv %t.2 %t\n", 60)+"; RUN: llc %t")
	if reason := runs[len(runs)-1].Unusable; reason != lit.TooManyCommands {
		t.Errorf("Unusable = %q, expected %q", reason, lit.TooManyCommands)
	}
}

func TestListSourceFiles(t *testing.T) {
	run := mustParse(t, "; RUN: cat %s %S/Inputs/b.ll | opt -passes=x -profile=%p/Inputs/p -data=%s")[0]
	actual := run.ListSourceFiles(lit.Paths{Directory: "dir", Test: "dir/a.ll"})
	slices.Sort(actual)
	if expected := []string{"dir/Inputs/b.ll", "dir/Inputs/p"}; !slices.Equal(actual, expected) {
		t.Errorf("ListSourceFiles = %q, expected %q", actual, expected)
	}
}

func FuzzParse(f *testing.F) {
	testkit.FuzzText(f, func(_ *testing.T, text string) {
		runs, _ := lit.Parse("a.ll", text)
		for _, run := range runs[:min(len(runs), 4)] {
			run.Passes()
			run.CheckFeatures([]string{"a"})
		}
	}, "; DEFINE: %{a} = -p «x,»y\n«; RUN: opt %{a} %s | llc -o %t\n»; REQUIRES: «a || »{{b}}\n;--- p\n",
		"; RUN: «%if a %{ »sed 's/«a»/b/;/c/d' %s | llc %} %else %{ cd %t %}\n")
}
