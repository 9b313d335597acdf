package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
)

// LLVM 22's loop-bound-split makes this loop write past the prefix.
const splitLoop = `; RUN: opt -passes=loop-bound-split -S < %s
define void @fill_prefix(ptr %out, i64 %limit) {
entry:
  br label %header
header:
  %index = phi i64 [ 0, %entry ], [ %next, %latch ]
  %in_prefix = icmp slt i64 %index, 3
  br i1 %in_prefix, label %write, label %skip
write:
  %slot = getelementptr inbounds i8, ptr %out, i64 %index
  store i8 1, ptr %slot
  br label %latch
skip:
  br label %latch
latch:
  %next = add nuw nsw i64 %index, 1
  %done = icmp sgt i64 %next, %limit
  br i1 %done, label %exit, label %header
exit:
  ret void
}
`

func TestMiscompileIsReportedWithInputsAndNoWrongValue(t *testing.T) {
	w := newWorkspace(t, "test/split.ll", splitLoop)
	expected := finding.Finding{Level: finding.Fail, Rule: "miscompile", Function: "fill_prefix", Pass: "loop-bound-split"}
	audit := w.result(0, "audit", "--compiler", "opt-22", "--lit", "test")
	if inputs := w.finding(audit, expected).Counterexample.Inputs; !strings.Contains(inputs, "%limit = ") {
		t.Errorf("the inputs are %q", inputs)
	}
	if slices.ContainsFunc(audit.Findings, func(f finding.Finding) bool { return f.Rule == "wrong-value" }) {
		t.Errorf("findings are %+v", audit.Findings)
	}
	// With this limit, base skips the pass.
	w.finding(w.check(1, "opt-22 -opt-bisect-limit=0", "opt-22", "--lit", "test"), expected)
}
