package llvm

import (
	"context"
	"regexp"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// OutcomeRejected is the Outcome of a compiler that reported an error and did not crash.
// Snapshots store it, so its text is fixed.
const OutcomeRejected = "rejects the file"

// Crash is what a compiler's failure says about itself.
type Crash struct {
	// Outcome is a phrase that follows the compiler's name.
	Outcome, ErrorMessage string
	Pass, Symbol          string
}

var (
	crashedPass = regexp.MustCompile(`(?m)^\d+\.\s+Running pass ['"](.*)['"] on (?:function|loop|module) ['"](.*)['"]`)
	crashReason = regexp.MustCompile(`(?m)(Assertion .* failed|UNREACHABLE executed|LLVM ERROR: .*|fatal error: error in backend: .*|internal compiler error: .*)`)
	ownFrame    = regexp.MustCompile(`(?m)^ *#\d+ 0x\w+ ((?:llvm|clang)::[\w:~]+)`)
	loggedPass  = regexp.MustCompile(`(?m)^Running pass: (.*?) on (.*?)(?: \(\d+ \w+\))?$`)
)

// ReadCrash explains why a compiler failed on a unit.
func ReadCrash(ctx context.Context, compiler toolchain.Compiler, unit corpus.Unit, failure *proc.Failure) Crash {
	log := string(failure.Stderr)
	switch {
	case !failure.Repeatable():
		return Crash{Outcome: failure.Outcome()}
	case !hasCrashed(failure):
		return Crash{Outcome: OutcomeRejected, ErrorMessage: failure.Complaint()}
	}
	crash := Crash{Outcome: "crashes", ErrorMessage: proc.Quote(crashReason.FindString(log))}
	for _, frame := range ownFrame.FindAllStringSubmatch(log, -1) {
		if crash.ErrorMessage == "" && !strings.HasPrefix(frame[1], "llvm::sys::") && !strings.HasPrefix(frame[1], "llvm::CrashRecoveryContext") {
			crash.ErrorMessage = "in " + frame[1]
		}
	}
	if crash.ErrorMessage == "" && !strings.Contains(log, "Stack dump:") {
		crash.ErrorMessage = failure.Complaint()
	}
	if clang, ok := compiler.(*Clang); ok {
		clang.locateCrash(ctx, unit, log, &crash)
	}
	return crash
}

// hasCrashed distinguishes a crash from a diagnostic about the input.
func hasCrashed(failure *proc.Failure) bool {
	log := string(failure.Stderr)
	return failure.Kind == proc.Signaled || isSignalStatus(failure.Status) || strings.Contains(log, "Stack dump:") || crashReason.MatchString(log)
}

// isSignalStatus reports whether a status is how a shell passes on a fatal signal.
func isSignalStatus(status int) bool { return status > 128 && status <= 128+64 }

func (c *Clang) locateCrash(ctx context.Context, unit corpus.Unit, log string, crash *Crash) {
	optimizer, err := c.Optimizer(ctx, unit)
	if err != nil {
		return
	}
	for _, match := range crashedPass.FindAllStringSubmatch(log, -1) {
		crash.Pass = className(match[1])
		if strings.Contains(match[0], " on function ") {
			crash.Symbol = strings.TrimPrefix(match[2], "@")
		}
	}
	if passes, err := optimizer.BackEnd(ctx, ""); err == nil {
		for _, pass := range passes {
			if pass.Title == crash.Pass || strings.Contains(log, "Running pass '"+pass.Title+"' on function") {
				crash.Pass = pass.Name
				return
			}
		}
	}
	if crash.Symbol != "" && !strings.ContainsAny(crash.Pass, "(,") && crash.Pass != "function" {
		return
	}
	// Older versions, and loop passes, name no pass in the stack dump.
	var output proc.Output
	if unit.Passes != "" {
		output, err = optimizer.opt(ctx, nil, unit.Passes, "-debug-pass-manager", "-disable-output", unit.Path())
	} else {
		output, err = c.frontEnd(ctx, unit, "-S", "-emit-llvm", "-o", "-", "-Xclang", "-fdebug-pass-manager")
	}
	if err == nil {
		return
	}
	var step Step
	for _, match := range loggedPass.FindAllStringSubmatch(string(output.Stderr), -1) {
		step = optimizer.stepAfter(ctx, step, match[1], match[2])
		crash.Pass, crash.Symbol = step.Pass, step.Function
	}
}
