//go:build !linux

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func scratchFile() (*os.File, error) { return os.CreateTemp("", "digate-output-") }

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// Only Linux can do the rest.

func dieWithParent(*syscall.SysProcAttr) {}

func tether(*os.Process) (release func()) { return func() {} }

func family(pid int) []int { return []int{pid} }

func treeMemory(int) int64 { return 0 }

func startTraced(*exec.Cmd) {}
