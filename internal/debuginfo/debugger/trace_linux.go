//go:build linux && (amd64 || arm64)

package debugger

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// process is a tracee. What it has read stays valid until the process goes on.
type process struct {
	pid    int
	memory int

	general, vectors [528]byte
	generalSize      int
	hasVectors       bool
	chunks           map[uint64][]byte
	// buffers are those of allBuffers that no chunk is using.
	buffers, allBuffers [][]byte
}

type breakpoint struct {
	*Stop
	original []byte
}

// Trace runs a process that has just been started under ptrace, on the thread that started it.
// It calls visit at each stop, until that returns false for it, and returns when the process has
// ended, without reaping it.
//
// A breakpoint is put back at the next stop, which saves stepping over it. So a loop with no
// other stop in it is seen once.
func (p *Program) Trace(pid int, stops []*Stop, visit func(*Halt) bool) error {
	t := &process{pid: pid, chunks: map[uint64][]byte{}}
	if _, alive := t.wait(); !alive {
		return nil
	}
	defer shareProcessor(pid)()
	bias, err := t.attach(p.entry)
	if err != nil {
		return errors.Join(err, t.kill())
	}
	defer unix.Close(t.memory)
	breakpoints := map[uint64]breakpoint{}
	for _, stop := range stops {
		breakpoints[stop.Address+bias] = breakpoint{stop, append([]byte{}, t.read(stop.Address+bias, len(trap))...)}
		t.write(stop.Address+bias, trap)
	}
	halt := &Halt{}
	var lifted uint64
	for signal := 0; ; {
		t.resume(signal)
		status, alive := t.wait()
		if !alive {
			return nil
		}
		if event := status >> 8; event != 0 {
			return errors.Join(misbehaviours[event], t.kill())
		}
		pc := t.pc() - trapAdvance
		b, ours := breakpoints[pc]
		if signal = status; status != int(unix.SIGTRAP) || !ours || pc == lifted {
			continue
		}
		if signal = 0; lifted != 0 {
			t.write(lifted, trap)
		}
		t.write(pc, b.original)
		t.setPC(pc)
		halt.Stop, halt.frame = b.Stop, stackFrame{program: p, target: t, bias: bias, body: b.Body, pc: b.Address}
		if lifted = pc; !visit(halt) {
			lifted = 0
			delete(breakpoints, pc)
		}
	}
}

var misbehaviours = map[int]error{
	unix.PTRACE_EVENT_FORK: Misbehaviour("forks"), unix.PTRACE_EVENT_VFORK: Misbehaviour("forks"),
	unix.PTRACE_EVENT_CLONE: Misbehaviour("uses threads"), unix.PTRACE_EVENT_EXEC: Misbehaviour("runs another program"),
}

var turns atomic.Uint32

// shareProcessor puts this thread and the tracee on one processor. They never run at once, and
// waking another processor takes longer than all the rest of a stop.
func shareProcessor(pid int) (restore func()) {
	var allowed, chosen unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return func() {}
	}
	for cpu, skip := 0, int(turns.Add(1)+uint32(os.Getpid()))%allowed.Count(); chosen.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			if skip--; skip < 0 {
				chosen.Set(cpu)
			}
		}
	}
	// A refusal only costs time.
	_, _ = unix.SchedSetaffinity(0, &chosen), unix.SchedSetaffinity(pid, &chosen)
	return func() { _ = unix.SchedSetaffinity(0, &allowed) }
}

// attach returns how far from its own addresses the program was loaded.
func (t *process) attach(entry uint64) (bias uint64, err error) {
	const auxEntry = 9
	if err := unix.PtraceSetOptions(t.pid, unix.PTRACE_O_EXITKILL|unix.PTRACE_O_TRACEFORK|unix.PTRACE_O_TRACEVFORK|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACEEXEC); err != nil {
		return 0, err
	}
	vector, err := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", t.pid))
	for ; len(vector) >= 16; vector = vector[16:] {
		if binary.LittleEndian.Uint64(vector) == auxEntry {
			bias = binary.LittleEndian.Uint64(vector[8:]) - entry
		}
	}
	if err == nil {
		t.memory, err = unix.Open(fmt.Sprintf("/proc/%d/mem", t.pid), unix.O_RDWR|unix.O_CLOEXEC, 0)
	}
	return bias, err
}

// wait returns a stop's signal, with any event above it.
func (t *process) wait() (status int, alive bool) {
	const childTrapped, childStopped, statusOffset = 4, 5, 24
	var info unix.Siginfo
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, t.pid, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil)
	}
	return int(*(*int32)(unsafe.Add(unsafe.Pointer(&info), statusOffset))), err == nil && (info.Code == childTrapped || info.Code == childStopped)
}

// kill also reaps a new thread or child, without which the process itself could not be reaped.
func (t *process) kill() error {
	child, _ := unix.PtraceGetEventMsg(t.pid)
	err := unix.Kill(t.pid, unix.SIGKILL)
	if int(child) == t.pid || child == 0 {
		return err
	}
	_ = unix.Kill(int(child), unix.SIGKILL)
	for status := unix.WaitStatus(0); ; {
		if _, waitErr := unix.Wait4(int(child), &status, unix.WALL, nil); !errors.Is(waitErr, unix.EINTR) && (waitErr != nil || !status.Stopped()) {
			return err
		}
	}
}

// resume and the other requests fail only if the process has been killed, which wait then sees.
func (t *process) resume(signal int) {
	t.hasVectors, t.buffers = false, t.allBuffers
	clear(t.chunks)
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_CONT, uintptr(t.pid), 0, uintptr(signal), 0, 0)
}

func (t *process) registerSet(request, set int, buffer []byte) (size int) {
	vector := unix.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}
	_, _, _ = unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t.pid), uintptr(set), uintptr(unsafe.Pointer(&vector)), 0, 0)
	return int(vector.Len)
}

const generalSet, vectorSet = 1, 2

func (t *process) pc() uint64 {
	t.generalSize = t.registerSet(unix.PTRACE_GETREGSET, generalSet, t.general[:])
	return binary.LittleEndian.Uint64(t.general[8*pcSlot:])
}

func (t *process) setPC(pc uint64) {
	binary.LittleEndian.PutUint64(t.general[8*pcSlot:], pc)
	t.registerSet(unix.PTRACE_SETREGSET, generalSet, t.general[:t.generalSize])
}

func (t *process) register(number uint64) []byte {
	if number < uint64(len(slots)) {
		return t.general[8*slots[number]:][:8]
	}
	if number < firstVector || number >= firstVector+vectorCount {
		return nil
	}
	if !t.hasVectors {
		t.hasVectors = true
		t.registerSet(unix.PTRACE_GETREGSET, vectorSet, t.vectors[:])
	}
	return t.vectors[vectorsStart+16*(number-firstVector):][:16]
}

// chunk is the step by which memory is read. Each read also takes what a variable may need beyond it.
const chunk = 1024

func (t *process) read(address uint64, size int) []byte {
	start := address &^ (chunk - 1)
	bytes, found := t.chunks[start]
	if !found {
		if len(t.buffers) == 0 {
			t.allBuffers = append(t.allBuffers, make([]byte, chunk+mostBytes))
			t.buffers = t.allBuffers[len(t.allBuffers)-1:]
		}
		count, _ := unix.Pread(t.memory, t.buffers[0], int64(start))
		bytes, t.buffers = t.buffers[0][:max(0, count)], t.buffers[1:]
		t.chunks[start] = bytes
	}
	bytes = bytes[min(len(bytes), int(address-start)):]
	return bytes[:min(len(bytes), size)]
}

func (t *process) write(address uint64, bytes []byte) {
	_, _ = unix.Pwrite(t.memory, bytes, int64(address))
}
