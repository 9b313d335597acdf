package test

import (
	"os"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

func TestRustcExampleDoesNotWarnOfAuxiliaryCrates(t *testing.T) {
	example, err := os.ReadFile(testkit.Path("examples", "rustc.digate.yml"))
	if err != nil {
		t.Fatal(err)
	}
	w := newWorkspace(t, "c.yml", string(example),
		"tests/debuginfo/plain.rs", "fn main() { println!(\"{}\", std::env::args().count()); }\n",
		"tests/debuginfo/cross-crate.rs", "//@ aux-build:helper.rs\nextern crate helper;\nfn main() {}\n")
	result := w.check(0, "rustc", "rustc", "--config", "c.yml")
	w.finding(result, finding.Finding{Rule: "unit-left-out", Level: finding.Note, Unit: "tests/debuginfo/cross-crate.rs"})
	if result.Verdict != gate.Passed {
		t.Errorf("verdict is %s, expected %s", result.Verdict, gate.Passed)
	}
}
