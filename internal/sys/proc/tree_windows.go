package proc

import (
	"os"
	"os/exec"
)

// Windows has no process groups to kill, so only the command itself is stopped.
func isolate(*exec.Cmd, bool) {}

func killTree(leader *os.Process) error { return leader.Kill() }
