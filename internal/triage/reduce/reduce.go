package reduce

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Job is IR to reduce.
type Job struct {
	Exec toolchain.ExecContext
	// Tools is the older side's LLVM, whose output both sides can read.
	Tools *llvm.Optimizer
	IR    string
	// Trials are tried in order, and the first that shows the finding is used.
	Trials []Trial
	Budget time.Duration
	// Folder is that of llvm/test in which a test of the middle-end pass belongs.
	Folder string
}

// Test is a lit test.
type Test struct {
	// Path is where it belongs in llvm-project.
	Path, Text string
}

// ErrNotShown means that no trial shows the finding on the IR.
var ErrNotShown = toolchain.Unsupported("the finding does not show on IR that both compilers read")

// reduction is a job with the trial that shows its finding.
type reduction struct {
	Job
	Trial
	scratch string
}

// Run returns a test that fails with head's tools and passes with base's, if there is a base.
// When the budget runs out, it uses the smallest IR found by then.
func (j Job) Run(ctx context.Context) (Test, error) {
	if err := errors.Join(j.Tools.Has("llvm-reduce"), j.Tools.Has("FileCheck")); err != nil {
		return Test{}, err
	}
	dir, remove, err := j.Exec.Scratch.Dir()
	if err != nil {
		return Test{}, err
	}
	defer remove()
	for _, trial := range j.Trials {
		trial.Hazards = hazards(j.IR)
		r := &reduction{j, trial, dir}
		if shown, err := r.showsOn(ctx, j.IR); err != nil {
			return Test{}, err
		} else if shown {
			return r.run(ctx)
		}
	}
	return Test{}, ErrNotShown
}

func (r *reduction) showsOn(ctx context.Context, ir string) (bool, error) {
	return r.shows(ctx, r.Exec.Runner, ir, r.scratch)
}

func (r *reduction) run(ctx context.Context) (Test, error) {
	for _, step := range []func(context.Context) error{r.tidy, r.shrink, r.tidy, r.finish} {
		if err := step(ctx); err != nil {
			return Test{}, err
		}
	}
	return r.write(ctx)
}

// adopt makes some IR the current one, if it still shows the finding.
func (r *reduction) adopt(ctx context.Context, ir string) error {
	if ir == r.IR || ir == "" {
		return nil
	}
	shown, err := r.showsOn(ctx, ir)
	if shown {
		r.IR, r.Hazards = ir, hazards(ir)
	}
	return err
}

func (r *reduction) shrink(ctx context.Context) error {
	self, selfErr := os.Executable()
	saved, savedErr := json.Marshal(r.Trial)
	trialPath, input, output := filepath.Join(r.scratch, "trial.json"), filepath.Join(r.scratch, "input.ll"), filepath.Join(r.scratch, "reduced.ll")
	if err := errors.Join(selfErr, savedErr, os.WriteFile(trialPath, saved, 0o600), os.WriteFile(input, []byte(r.IR), 0o600)); err != nil {
		return err
	}
	args := []string{"llvm-reduce", "--test=" + self, "--test-arg=" + TestCommand, "--test-arg=" + trialPath, "-o", output, input}
	if r.Tools.Major >= 16 {
		// Each test runs two compilers. Version 14 is unreliable with more jobs. Names tell a
		// reader more than numbers, and tidy does better with the debug info.
		args = append(args, "-j", strconv.Itoa(max(1, r.Exec.Runner.Jobs()/2)), "--skip-delta-passes=di-metadata,metadata,named-metadata,ir-passes,opcodes,simplify-instructions")
	}
	_, err := r.Tools.Run(ctx, proc.Command{Args: args, Dir: r.scratch, Env: []string{"TMPDIR=" + r.scratch}, Limits: proc.Limits{Timeout: r.Budget}})
	if err != nil && toolchain.AsFailure(err) == nil {
		return err
	}
	// llvm-reduce saves as it goes, so its file is of use even if it was stopped.
	reduced, _ := os.ReadFile(output)
	return r.adopt(ctx, string(reduced))
}
