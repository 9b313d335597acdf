//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the command a process group of its own, or a whole session. Linux
// may schedule each session apart, which would defeat nice for a hundred compilers.
func isolate(cmd *exec.Cmd, session bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: session, Setpgid: !session}
	dieWithParent(cmd.SysProcAttr)
}

// killTree kills a command's group, and those that its descendants have made:
// ninja and timeout give each of their children one.
func killTree(leader *os.Process) error {
	// A stopped group cannot fork while it is listed.
	err := syscall.Kill(-leader.Pid, syscall.SIGSTOP)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	for _, pid := range family(leader.Pid) {
		_, _ = syscall.Kill(-pid, syscall.SIGKILL), syscall.Kill(pid, syscall.SIGKILL)
	}
	return err
}
