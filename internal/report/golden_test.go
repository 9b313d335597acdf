package report_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// exampleOf is a finding of a rule, in the same code so that the table blames it.
func exampleOf(rule gate.Rule) finding.Finding {
	f := finding.Finding{Rule: rule.Name, Unit: "a.c", File: "a.c", Line: 3, Function: "emit", Message: "what happened", SameCode: true}
	switch rule.Name {
	case "variable-lost":
		f.Variable, f.Pass, f.Lines = "sum", "gvn", []int{4, 5}
		f.Facts = &finding.Facts{Recovery: finding.Recovery{Means: finding.Salvage, Instruction: "%add = add i32 %a, %b"}}
		f.Exhibits = []finding.Exhibit{{Kind: finding.DiffExhibit, Title: "gvn in head", Text: " entry:\n-  %add = add i32 %a, %b\n"}}
	case "wrong-value":
		f.Variable, f.Pass, f.Counterexample = "sum", "dce", &finding.Counterexample{ExpectedValue: "3", ActualValue: "-1"}
	case "wrong-line":
		f.Pass, f.Counterexample = "licm", &finding.Counterexample{}
	case "miscompile":
		f.Pass, f.SameCode, f.Counterexample = "licm", false, &finding.Counterexample{IsMiscompile: true}
	}
	return f
}

func TestCommentForEachKindOfFinding(t *testing.T) {
	var comments strings.Builder
	for _, rule := range command.Catalog().Rules {
		if _, madeByGate := (gate.Catalog{Rules: gate.PolicyRules}).Rule(rule.Name); madeByGate {
			continue
		}
		result := judged(gate.Evidence{Units: 1, Changed: 1, Base: gate.Side{Compiler: "base"}, Head: gate.Side{Compiler: "head"}, Findings: []finding.Finding{exampleOf(rule)}})
		if f := result.Findings[0]; f.Why == "" || f.Remedy == "" && f.Level != finding.Note {
			t.Errorf("%s has the reason %q and the remedy %q", rule.Name, f.Why, f.Remedy)
		}
		comments.WriteString("<!-- " + rule.Name + " -->\n" + report.Markdown([]gate.Result{result}, report.MarkdownOptions{}))
	}
	path := filepath.Join("testdata", "comments.golden")
	if *update {
		must(t, os.WriteFile(path, []byte(comments.String()), 0o600))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if diff := cmp.Diff(string(want), comments.String()); diff != "" {
		t.Errorf("run with -update if this is meant:\n%s", diff)
	}
}
