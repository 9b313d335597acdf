package test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

// writeTrackingOpt returns an opt that behaves as a build with coverage tracking does if it marked
// every drop in the runs that have silencedOption: it leaves their preservation report empty.
// scripts/test-llvm checks the same on a real build.
func (w workspace) writeTrackingOpt(directory, clang, silencedOption string) string {
	w.Helper()
	tools := filepath.Dir(clang)
	w.write(directory+"/opt", fmt.Sprintf(`#!/bin/bash
case " $* " in *" "%s" "*) set -- "${@/#-verify-di-preserve-export=*/-verify-di-preserve-export=/dev/null}" ;; esac
exec %s/opt "$@"
`, silencedOption, tools))
	if err := os.Symlink(filepath.Join(tools, "llc"), filepath.Join(w.dir, directory, "llc")); err != nil {
		w.Fatal(err)
	}
	return filepath.Join(w.dir, directory, "opt")
}

func TestLitDropFailsUnlessTheBuildMarksItAsDeliberate(t *testing.T) {
	w := newWorkspace(t, "rest.ll", `; RUN: opt -passes=gvn -S %s
define i32 @clear(i32 %bits, i32 %mask) {
  %set = udiv i32 %bits, %mask
  %difference = sub i32 %bits, %set
  ret i32 %difference
}
`)
	base, head := testkit.Variant(t), testkit.Variant(t, careless...)
	// digate's probe for coverage tracking uses only the option that checks each pass.
	result := w.check(1, base, w.writeTrackingOpt("unmarked", head, "-verify-each-debuginfo-preserve"), "--lit", "rest.ll")
	w.finding(result, finding.Finding{Level: finding.Fail, Rule: "location-dropped", Pass: "gvn"})
	if result := w.check(0, base, w.writeTrackingOpt("marked", head, "-verify-*debuginfo-preserve"), "--lit", "rest.ll"); result.Changed != 1 {
		t.Errorf("%d runs changed, expected 1", result.Changed)
	}
}
