package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// regression is a case.json: a difference between two released LLVMs.
type regression struct {
	Kind, Input, Passes, Expect string
	Function, Variable, Pass    string
	Good, Bad                   int
	Flags                       []string
	// Right is what a debugger should show, in a case that needs its program run.
	Right json.RawMessage
}

func loadCase(t *testing.T, name string) (workspace, regression) {
	dir := testkit.Path("testdata", "cases", name)
	var c regression
	description, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if err == nil {
		err = json.Unmarshal(description, &c)
	}
	input, inputErr := os.ReadFile(filepath.Join(dir, c.Input))
	if err != nil || inputErr != nil {
		t.Fatal(err, inputErr)
	}
	return newWorkspace(t, c.Input, string(input)), c
}

func (c regression) arguments() []string {
	args := []string{"--base", fmt.Sprint("clang-", c.Good), "--head", fmt.Sprint("clang-", c.Bad), c.Input}
	if c.Right != nil || c.Kind == "wrong-line" {
		args = append(args, "--execute")
	}
	if c.Passes != "" {
		args = append(args, "--passes", c.Passes)
	}
	return append(append(args, "--"), c.Flags...)
}

func TestCases(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir(testkit.Path("testdata", "cases"))
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]string{"pass": "location-dropped", "crash": "compiler-crash", "invalid": "invalid-dwarf",
		"codegen": "debug-changes-code", "nodebug": "nodebug-leak", "inline": "inlining-changed",
		"wrong-value": "wrong-value", "wrong-line": "wrong-line", "type": "type-lost"}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			w, c := loadCase(t, entry.Name())
			want := finding.Finding{Rule: rules[c.Kind], Function: c.Function, Variable: c.Variable, Pass: c.Pass}
			switch {
			case c.Expect == "audited":
				w.finding(w.result(0, "audit", slices.Concat([]string{"--compiler", fmt.Sprint("clang-", c.Bad)}, c.arguments()[4:])...), want)
				return
			case c.Kind == "callsite" && c.Right != nil:
				// The fault is the caller's, and shows in its callee.
				want.Rule, want.Function = "wrong-value", ""
			case c.Expect == "reported" && c.Kind == "wrong-value":
				want.Rule = "values-differ"
			case c.Kind == "wrong-value" || c.Kind == "wrong-line":
				fix := c
				fix.Good, fix.Bad = c.Bad, c.Good
				w.finding(w.result(0, "check", fix.arguments()...), finding.Finding{Rule: "wrong-fixed"})
			}
			status := 0
			if c.Expect == "regressed" {
				status, want.Level = 1, finding.Fail
			}
			result := w.result(status, "check", c.arguments()...)
			if c.Expect != "ok" {
				w.finding(result, want)
			} else if result.Verdict != gate.Passed {
				t.Errorf("verdict %s, want pass", result.Verdict)
			}
			for _, gap := range result.Gaps {
				if gap.Status == "failed" {
					t.Errorf("%s failed: %s", gap.Measurement, gap.Reason)
				}
			}
		})
	}
}

func TestIdenticalCompilersNeverDiffer(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"14", "16", "19", "22"} {
		t.Run(version, func(t *testing.T) {
			w := newWorkspace(t, "loops.c", loops)
			// The option changes nothing, but keeps the cache from standing in for head.
			result := w.check(0, "clang-"+version, "clang-"+version+" -DUNUSED", "--full", "loops.c")
			if len(result.Findings) > 0 || result.Changed > 0 || *w.delta(result, "passes.missing_locations", "sroa").Head == 0 {
				t.Errorf("findings %+v, %d changed", result.Findings, result.Changed)
			}
			for _, delta := range result.Deltas {
				if *delta.Base != *delta.Head {
					t.Errorf("%s %s: %v against %v", delta.Metric, delta.Pass, *delta.Base, *delta.Head)
				}
			}
		})
	}
}

func TestExplainShowsBothSides(t *testing.T) {
	w, c := loadCase(t, "licm-address-split")
	w.contains(w.digate(0, append([]string{"explain", "--variable", "cursor"}, c.arguments()...)...),
		"8 |     emit(cursor[shift], text, offset);", "What licm changes in head", `+  #dbg_value(ptr undef, "cursor"`, "What licm changes in base", "DIArgList")
}

func TestReduceWritesATestThatTellsTheSidesApart(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"licm-address-split", "divrem-recompose", "bool-call-result"} {
		t.Run(name, func(t *testing.T) {
			w, c := loadCase(t, name)
			w.digate(0, append([]string{"reduce", "--for", "4s", "-o", "test.ll"}, c.arguments()...)...)
			w.contains(w.read("test.ll"), "; CHECK")
			const lit = `PATH=/usr/lib/llvm-%d/bin:$PATH; eval "$(sed -n 's/^; RUN: //p' test.ll | sed 's/%%s/test.ll/g')"`
			w.shell(fmt.Sprintf(lit, c.Good))
			output, _ := w.try(fmt.Sprintf(lit, c.Bad))
			w.contains(output, "error: CHECK")
		})
	}
}
