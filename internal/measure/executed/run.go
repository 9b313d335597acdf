package executed

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// paint fills the stack and the heap, so that what was never set can be told.
const paint = 0xa5

// The limits on a program, unless the configuration's are lower.
const (
	longestRun = 30 * time.Second
	mostOutput = 16 << 20
	mostMemory = 2 << 30
)

func lower[T ~int64](configured, own T) T {
	if configured == proc.Unlimited {
		return own
	}
	return min(configured, own)
}

// run traces a program, and returns a digest of what it printed and of its exit status. Its
// stack starts stackPadding bytes lower, even where addresses are not randomised.
func run(ctx context.Context, job measure.Job, path string, stackPadding int, program *debugger.Program, stops []*debugger.Stop, visit func(*debugger.Halt) bool) (string, error) {
	dir, remove, err := job.Exec.Scratch.Dir()
	if err != nil {
		return "", err
	}
	defer remove()
	limits := job.Exec.Runner.Limits
	output, err := job.Exec.Runner.Run(ctx, proc.Command{
		Args: []string{path}, Name: "program", Dir: dir,
		Env:    []string{"HOME=.", "TMPDIR=.", fmt.Sprint("MALLOC_PERTURB_=", paint^0xff), "DIGATE_PADDING=" + strings.Repeat("x", stackPadding)},
		Limits: proc.Limits{Timeout: lower(limits.Timeout, longestRun), MaxOutput: lower(limits.MaxOutput, mostOutput), MaxMemory: lower(limits.MaxMemory, mostMemory)},
		Trace:  func(pid int) error { return program.Trace(pid, stops, visit) },
	})
	status := 0
	if failure := toolchain.AsFailure(err); failure != nil && failure.Kind == proc.Exited {
		status, err = failure.Status, nil
	} else if failure != nil {
		err = debugger.Misbehaviour(failure.Outcome())
	}
	return cache.Digest(string(output.Stdout), fmt.Sprint(status)), err
}

func load(job measure.Job, path string) (*debugger.Program, error) {
	program, err := debugger.Load(path, filepath.Base(job.Unit.Source))
	if err != nil {
		return nil, err
	}
	if len(program.Stops) == 0 {
		return nil, errors.New("the program has no line table")
	}
	sourceDir := filepath.Dir(job.Unit.Path())
	for _, stop := range program.Stops {
		stop.InLibrary = isLibraryFile(disk.Resolve(job.Unit.WorkDir(), stop.File), sourceDir)
	}
	return program, nil
}

// isLibraryFile reports whether path, from a line table, is a file of a compiler's own
// library. Its code may also run from a shared library, where it is not observed. sourceDir is
// the directory of the unit's source, and may contain the compiler's installation.
func isLibraryFile(path, sourceDir string) bool {
	if filepath.Dir(path) == sourceDir {
		return false
	}
	if strings.Contains(path, "/include/c++/") {
		return true
	}
	if strings.HasPrefix(path, sourceDir+"/") {
		return false
	}
	// These are the prefixes to which digate and rustc map the directories of a toolchain.
	prefixes := []string{"/clang/include/", "/gcc/include/", "/rust/lib/", "/rust/deps/", "/rustc/", "/usr/src/rustc-"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// sampler bounds the visits to each stop by counting alone, so that every run sees the same ones.
type sampler struct {
	// most is the limit on one stop's visits, which falls to few once all come to the budget.
	most, budget int
	visits       map[*debugger.Stop]int
	total        int
}

const few = 8

// again reports whether a stop is to be visited once more.
func (s *sampler) again(stop *debugger.Stop) bool {
	s.visits[stop]++
	s.total++
	return s.visits[stop] < few || s.visits[stop] < s.most && s.total < s.budget
}
