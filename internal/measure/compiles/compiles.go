// Package compiles records whether a compiler gets through a file, and where it
// stopped if not.
package compiles

import (
	"cmp"
	"context"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// The rules.
const (
	RuleCrash    = "compiler-crash"
	RuleRejected = "unit-left-out"
)

// FixedSubject is the subject of a file that is left out because only head compiles it.
const FixedSubject = "base"

const name, hangSubject = "compiles", "time limit"

// Measurement is whether the file compiles.
var Measurement = measure.Measurement{
	Name: name,
	Rules: []gate.Rule{
		{Name: RuleCrash, Title: "compiler fails", Level: finding.Fail,
			Why:    "Base compiles this file.",
			Remedy: "Run the command to see the failure; digate reduce makes a test of a crash."},
		{Name: RuleRejected, Title: "file left out", Level: finding.Warn,
			Why:    "The sides were not compared on this file.",
			Remedy: "Correct its flags, or exclude it from the corpus."},
	},
	Metrics:  []gate.Metric{{Name: "units", Help: "files that compile"}},
	Tests:    map[string]measure.Test{RuleCrash: {Kind: measure.InFailure}},
	For:      func(corpus.Unit) bool { return true },
	Requires: measure.Compiler,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail has no outcome for a file that compiles.
type Detail struct {
	// Outcome is a phrase such as "crashes" or "rejects the file".
	Outcome   string `json:"outcome,omitempty"`
	Complaint string `json:"complaint,omitempty"`
	Pass      string `json:"pass,omitempty"`
	Symbol    string `json:"symbol,omitempty"`
	// Hangs means that it was stopped at the time limit.
	Hangs bool `json:"hangs,omitempty"`
	// NeedsDebug means that the file compiles without -g.
	NeedsDebug bool `json:"needs_debug,omitempty"`
	// SetAside are the flags of its build that it was compiled without.
	SetAside []string `json:"set_aside,omitempty"`
}

func take(ctx context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	if job.Failure == nil {
		return snapshot.Metrics{"units": 1}, &Detail{SetAside: job.Unit.SetAside}, nil
	}
	crash := llvm.ReadCrash(ctx, job.Compiler, job.Unit, job.Failure)
	detail := &Detail{Outcome: crash.Outcome, Complaint: crash.ErrorMessage, Pass: crash.Pass, Symbol: crash.Symbol, Hangs: job.Failure.Kind == proc.TimedOut}
	if detail.Hangs {
		// Trying it without -g would be as long a wait again.
		return nil, detail, nil
	}
	dir, remove, err := job.Exec.Scratch.Dir()
	if err != nil {
		return nil, nil, err
	}
	defer remove()
	_, err = job.Compiler.Compile(ctx, job.Unit, toolchain.Request{Dir: dir, NoDebug: true})
	if proc.MachineFault(err) {
		return nil, nil, err
	}
	detail.NeedsDebug = err == nil && job.Unit.Language() != corpus.IR
	return nil, detail, nil
}

func (d *Detail) describe() string {
	text := d.Outcome
	if d.NeedsDebug {
		text += ", but only with -g"
	}
	if d.Complaint != "" {
		text += ": " + d.Complaint
	}
	return text
}

func (d *Detail) getFailureKind() finding.FailureKind {
	switch {
	case d.Hangs:
		return finding.Timeout
	case d.Outcome == llvm.OutcomeRejected:
		return finding.Rejection
	}
	return finding.Crash
}

func compare(before, after *Detail) measure.Difference {
	f := finding.Finding{Rule: RuleRejected}
	switch {
	case before.Outcome == "" && len(after.SetAside) > 0:
		return measure.Difference{Caveat: "Files were compiled without their build's " + strings.Join(after.SetAside, " ")}
	case before.Outcome == "" && after.Outcome == "":
		return measure.Difference{}
	case before.Outcome == "":
		f = finding.Finding{Rule: RuleCrash, Pass: after.Pass, Symbol: after.Symbol, Function: objfile.Demangle(after.Symbol),
			Message: "head " + after.describe(), Failure: after.getFailureKind()}
		if after.Hangs {
			f.Subject = hangSubject
		}
	case after.Outcome == "":
		f.Subject = FixedSubject
		f.Summary = "head compiles it, but base " + before.describe()
		f.Message = "not compared: " + f.Summary
	default:
		f.Summary = "neither side compiles it; head " + after.describe()
		f.Message = "not compared: " + f.Summary
	}
	return measure.Difference{Findings: []finding.Finding{f}}
}

// Complaint says why a unit did not compile; it is empty if it did.
func Complaint(unit snapshot.Unit) string {
	detail, err := snapshot.DetailOf[Detail](unit.Measurements[name])
	if err != nil {
		return ""
	}
	return cmp.Or(detail.Complaint, detail.Outcome)
}

// Hangs reports whether a unit's compiler ran out of time.
func Hangs(unit snapshot.Unit) bool {
	detail, err := snapshot.DetailOf[Detail](unit.Measurements[name])
	return err == nil && detail.Hangs
}

// IsHang reports whether a finding is that head alone ran out of time.
func IsHang(f finding.Finding) bool {
	return f.Failure == finding.Timeout
}
