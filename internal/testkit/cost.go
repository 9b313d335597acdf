package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Cost is what a run took.
type Cost struct {
	// CPU includes the children's.
	Wall, CPU time.Duration
	// PeakMiB is digate's own, as last seen while it ran. The kernel's figure at exit
	// would include the compilers'.
	PeakMiB int
}

// Time runs a command, which must end with the status.
func Time(t testing.TB, command *exec.Cmd, status int) Cost {
	t.Helper()
	var log strings.Builder
	var cost Cost
	command.Stdout, command.Stderr = &log, &log
	started, done := time.Now(), make(chan error)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { done <- command.Wait() }()
	for {
		select {
		case err := <-done:
			state := command.ProcessState
			if cost.Wall, cost.CPU = time.Since(started), state.UserTime()+state.SystemTime(); state.ExitCode() != status {
				t.Fatalf("%q: %v, where status %d was wanted\n%.3000s", command.Args, err, status, &log)
			}
			return cost
		case <-time.After(2*time.Millisecond + time.Since(started)/100):
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			_, highWater, _ := strings.Cut(string(text), "VmHWM:")
			var kibibytes int
			_, _ = fmt.Sscan(highWater, &kibibytes)
			cost.PeakMiB = max(cost.PeakMiB, kibibytes>>10)
		}
	}
}
