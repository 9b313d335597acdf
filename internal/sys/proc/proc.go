// Package proc runs other programs within bounds: how many at once, for how
// long, with how much output and memory, and without the job's secrets.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/digate/digate/internal/sys/secret"
)

// Default limits on one command.
const (
	DefaultTimeout   = 10 * time.Minute
	DefaultMaxOutput = 1 << 30
	DefaultMaxMemory = 16 << 30
	// Unlimited lifts a limit.
	Unlimited = -1

	watchInterval = 100 * time.Millisecond
)

// Limits bound one command and its children. Zero fields take the runner's.
type Limits struct {
	Timeout   time.Duration
	MaxOutput int64
	MaxMemory int64
}

// Runner runs a bounded number of commands at a time.
type Runner struct {
	Limits Limits
	// Env is added to every command's environment.
	Env []string
	// NoTerminal makes a prompt for a password fail, where it would suspend the command.
	NoTerminal bool
	slots      chan struct{}
}

// CheckJobs refuses a number that NewRunner cannot take.
func CheckJobs(jobs int) error {
	const most = 4096
	if jobs < 0 || jobs > most {
		return fmt.Errorf("the number of jobs must be from 1 to %d, or 0 for one per CPU", most)
	}
	return nil
}

// NewRunner allows jobs commands at once, or one per CPU if jobs is zero.
func NewRunner(jobs int) *Runner {
	return &Runner{
		Limits: Limits{DefaultTimeout, DefaultMaxOutput, DefaultMaxMemory},
		slots:  make(chan struct{}, cmp.Or(jobs, runtime.GOMAXPROCS(0))),
	}
}

// Jobs is the number of commands that may run at once.
func (r *Runner) Jobs() int { return cap(r.slots) }

// Command is a program to run.
type Command struct {
	Args []string
	// Name, if set, is what the program is told that it is called.
	Name string
	Dir  string
	// Env is added to Environ.
	Env   []string
	Stdin []byte
	// Log, if set, receives both output streams as they are written, and
	// Output stays empty.
	Log io.Writer
	// Trace, if set, has the command start under ptrace. It is called on the tracing thread, and
	// returns when the process has ended or has been killed, without reaping it.
	Trace func(pid int) error
	Limits
}

// ErrNoPtrace is for a command that was to be traced.
var ErrNoPtrace = errors.New("ptrace is not allowed here; in a container, add the capability SYS_PTRACE")

// Output is what a command wrote.
type Output struct {
	Stdout, Stderr []byte
	// Duration is the wall time of the process, without the wait for a slot.
	Duration time.Duration
}

// Environ is the environment for a child: no secrets, and the C locale.
func Environ() []string { return append(secret.Environ(), "LC_ALL=C") }

// Run waits for a free slot, then for the command. If the command ran and did
// not succeed the error is a *Failure, and Output holds what it had written.
// A command that ran out of disk is no Failure, since the fault is the machine's.
// No child of the command outlives the call, except one that made itself a daemon.
func (r *Runner) Run(ctx context.Context, c Command) (Output, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return Output{}, context.Cause(ctx)
	}
	streams, err := newCapture()
	if err != nil {
		return Output{}, fmt.Errorf("capturing the output of %s: %w", c.Args[0], err)
	}
	defer streams.close()

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, slices.Concat(Environ(), r.Env, c.Env)
	cmd.Stdout, cmd.Stderr = streams.stdout, streams.stderr
	if c.Log != nil {
		cmd.Stdout, cmd.Stderr = c.Log, c.Log
	}
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	// A daemon left behind by a build would otherwise hold the pipes for ever.
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.Args[0] = cmp.Or(c.Name, cmd.Args[0])
	isolate(cmd, r.NoTerminal)
	wait := cmd.Wait
	if c.Trace != nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		startTraced(cmd)
		wait = func() error {
			traceErr := c.Trace(cmd.Process.Pid)
			return cmp.Or(traceErr, cmd.Wait())
		}
	}
	if err := cmd.Start(); c.Trace != nil && (errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.ENOSYS)) {
		return Output{}, ErrNoPtrace
	} else if err != nil {
		return Output{}, cmp.Or(context.Cause(ctx), err)
	}
	defer tether(cmd.Process)()
	limits := Limits{
		Timeout:   cmp.Or(c.Timeout, r.Limits.Timeout),
		MaxOutput: cmp.Or(c.MaxOutput, r.Limits.MaxOutput),
		MaxMemory: cmp.Or(c.MaxMemory, r.Limits.MaxMemory),
	}
	startTime := time.Now()
	failure, err := supervise(cmd.Process, wait, streams, limits)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return Output{}, err
	}
	output, err := streams.read(failure != nil && failure.Kind == Flooded)
	output.Duration = time.Since(startTime)
	if err != nil || failure == nil {
		return output, err
	}
	failure.Args, failure.Stderr = c.Args, output.Stderr
	if failure.ranOutOfDisk() {
		return Output{}, fmt.Errorf("running %s: %w", filepath.Base(c.Args[0]), syscall.ENOSPC)
	}
	return output, failure
}

// supervise waits for a process on this goroutine, and stops it if it passes a limit.
func supervise(process *os.Process, wait func() error, streams capture, limits Limits) (*Failure, error) {
	passed := func(used, limit int64) bool { return limit != Unlimited && used > limit }
	done, verdict := make(chan struct{}), make(chan *Failure, 1)
	go func() {
		defer close(verdict)
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for started := time.Now(); ; {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			switch {
			case passed(int64(time.Since(started)), int64(limits.Timeout)):
				verdict <- &Failure{Kind: TimedOut, Limits: limits}
			case passed(streams.size(), limits.MaxOutput):
				verdict <- &Failure{Kind: Flooded, Limits: limits}
			case limits.MaxMemory != Unlimited && treeMemory(process.Pid) > limits.MaxMemory:
				verdict <- &Failure{Kind: OutOfMemory, Limits: limits}
			default:
				continue
			}
			_ = killTree(process)
			return
		}
	}()
	err := wait()
	close(done)
	stopped := <-verdict
	_ = killTree(process)
	var exit *exec.ExitError
	switch {
	case stopped != nil:
		return stopped, nil
	case passed(streams.size(), limits.MaxOutput):
		return &Failure{Kind: Flooded, Limits: limits}, nil
	case errors.As(err, &exit):
		return exitFailure(exit), nil
	case errors.Is(err, exec.ErrWaitDelay):
		return nil, nil
	}
	return nil, err
}
