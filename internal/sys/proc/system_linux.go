package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithParent covers the moment before tether.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

func startTraced(cmd *exec.Cmd) { cmd.SysProcAttr.Ptrace = true }

// tether has the kernel kill a command's whole group if this process is killed.
// Each end of a pipe is set to send the group SIGKILL when the other end closes.
func tether(leader *os.Process) (release func()) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		for _, setting := range [][2]int{{unix.F_SETOWN, -leader.Pid}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
			_, _ = unix.FcntlInt(uintptr(end), setting[0], setting[1])
		}
	}
	return func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
}

func scratchFile() (*os.File, error) {
	descriptor, err := unix.MemfdCreate("digate-output", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), "output"), nil
}

func discard(file *os.File) { _ = file.Close() }

// family lists a process and its descendants.
func family(pid int) []int {
	pids := []int{pid}
	for i := 0; i < len(pids); i++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[i]))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for field := range strings.FieldsSeq(string(children)) {
				if child, err := strconv.Atoi(field); err == nil {
					pids = append(pids, child)
				}
			}
		}
	}
	return pids
}

// treeMemory is the resident size of a process and its descendants. One that
// ends while being read counts as nothing.
func treeMemory(leader int) (total int64) {
	for _, pid := range family(leader) {
		var virtualPages, residentPages int64
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(statm), &virtualPages, &residentPages)
		total += residentPages * int64(os.Getpagesize())
	}
	return total
}
