package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/secret"
	"github.com/digate/digate/internal/textutil/escape"
)

// Kind is the way in which a command failed.
type Kind string

// The kinds of failure.
const (
	Exited      Kind = "exited"
	Signaled    Kind = "signaled"
	TimedOut    Kind = "timed-out"
	Flooded     Kind = "flooded"
	OutOfMemory Kind = "out-of-memory"
)

// Failure is a command that started and did not succeed.
type Failure struct {
	Args []string
	Kind Kind
	// Status is the exit status, and Signal describes the fatal signal.
	Status int
	Signal string
	Limits Limits
	Stderr []byte
}

func exitFailure(exit *exec.ExitError) *Failure {
	if exit.Exited() {
		return &Failure{Kind: Exited, Status: exit.ExitCode()}
	}
	signal := strings.TrimSuffix(strings.TrimPrefix(exit.String(), "signal: "), " (core dumped)")
	return &Failure{Kind: Signaled, Signal: signal}
}

// Outcome says what happened, as a phrase that follows the program's name.
func (f *Failure) Outcome() string {
	switch f.Kind {
	case Signaled:
		if !f.Repeatable() {
			return "was killed, perhaps by the system for lack of memory"
		}
		return "died (" + f.Signal + ")"
	case TimedOut:
		return fmt.Sprintf("was stopped after %v", f.Limits.Timeout)
	case Flooded:
		return fmt.Sprintf("was stopped after writing over %d MiB of output", f.Limits.MaxOutput>>20)
	case OutOfMemory:
		return fmt.Sprintf("was stopped after using over %d MiB of memory", f.Limits.MaxMemory>>20)
	default:
		return fmt.Sprintf("exited with status %d", f.Status)
	}
}

// complaint matches an error as clang, GCC, rustc and git write it.
var complaint = regexp.MustCompile(`error(\[\w+\])?:|^fatal:`)

// Complaint is the line of standard error most likely to name the cause: the
// first that mentions an error, or else the last before any stack dump.
func (f *Failure) Complaint() string {
	var chosen []byte
	beforeStack, _, _ := bytes.Cut(f.Stderr, []byte("PLEASE submit a bug report"))
	for line := range bytes.Lines(beforeStack) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			chosen = line
			if lower := bytes.ToLower(line[:min(len(line), longestQuote)]); complaint.Match(lower) {
				break
			}
		}
	}
	return Quote(string(chosen))
}

const longestQuote = 300

// Quote makes a line of a program's output fit to be stored and shown.
func Quote(line string) string {
	return escape.Plain(fmt.Sprintf("%.*s", longestQuote, disk.HideScratch(secret.Redact(line))))
}

// ranOutOfDisk goes by the C library's words, which tools repeat in either case.
func (f *Failure) ranOutOfDisk() bool {
	return slices.ContainsFunc([]string{"o space left on device", "isk quota exceeded"}, func(phrase string) bool {
		return bytes.Contains(f.Stderr, []byte(phrase))
	})
}

// MachineFault reports whether err is a lack of disk, memory, processes or open
// files, and so says nothing about what was being measured.
func MachineFault(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.ENOMEM, syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE, syscall.EIO}, errno)
}

// Repeatable reports whether the program would fail this way again: no limit and
// no other process stopped it.
func (f *Failure) Repeatable() bool {
	return f.Kind == Exited || f.Kind == Signaled && f.Signal != syscall.SIGKILL.String()
}

func (f *Failure) Error() string {
	message := filepath.Base(f.Args[0]) + " " + f.Outcome()
	if complaint := f.Complaint(); complaint != "" {
		message += ": " + complaint
	}
	return message
}
