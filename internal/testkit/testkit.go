// Package testkit builds what digate's tests run: digate itself, and a pass
// plugin that damages debug info on request.
package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/digate/digate/internal/sys/cache"
)

// SkipIfShort skips a test that needs a real compiler or another tool besides Go and git,
// if -short is set. Without -short, a missing tool fails the test.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short excludes tests that need tools other than Go and git")
	}
}

// Path is a file of the repository.
func Path(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, parts...)...)
}

// lock reserves a path, in a folder that all test processes share and that outlives them.
func lock(name string) (path string, unlock func(), err error) {
	home, err := os.UserCacheDir()
	dir := filepath.Join(home, "digate-tests")
	if err := errors.Join(err, os.MkdirAll(dir, 0o750)); err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, name)
	file := flock.New(path + ".lock")
	return path, func() { _ = file.Close() }, file.Lock()
}

// built makes a file once for all test processes.
func built(name string, build func(path string) *exec.Cmd, rebuild bool) (string, error) {
	path, unlock, err := lock(name)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(path); err == nil && !rebuild {
		return path, nil
	}
	if output, err := build(path).CombinedOutput(); err != nil {
		return "", errors.Join(err, errors.New(string(output)), os.RemoveAll(path))
	}
	return path, nil
}

var binary = sync.OnceValues(func() (string, error) {
	// go build leaves a binary alone if it is up to date.
	return built("digate-"+cache.Digest(Path()), func(path string) *exec.Cmd {
		build := exec.Command("go", "build", "-o", path, "./cmd/digate")
		build.Dir = Path()
		return build
	}, true)
})

var plugin = sync.OnceValues(func() (string, error) {
	source := Path("testdata", "plugin", "plant.cpp")
	digest, digestErr := cache.FileDigest(source)
	flags, flagsErr := exec.Command("llvm-config-19", "--cxxflags").Output()
	if err := errors.Join(digestErr, flagsErr); err != nil {
		return "", err
	}
	return built("plant-"+cache.Digest(digest, string(flags))+".so", func(path string) *exec.Cmd {
		return exec.Command("clang++-19", append(strings.Fields(string(flags)), "-shared", "-fPIC", source, "-o", path)...)
	}, false)
})

func must(t testing.TB, get func() (string, error)) string {
	t.Helper()
	SkipIfShort(t)
	path, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Binary is the path of digate, built from this checkout.
func Binary(t testing.TB) string { return must(t, binary) }

// Plugin is the path of testdata/plugin/plant.cpp, built for clang 19.
func Plugin(t testing.TB) string { return must(t, plugin) }

// Planted is a clang 19 command whose plugin does what plant says; plant.cpp
// has the syntax.
func Planted(t testing.TB, plant string) string {
	return "env PLANT=" + plant + " clang-19 -fpass-plugin=" + Plugin(t)
}

// Outcome is how a run of digate ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Command is digate in dir, with a cache that lasts as long as the test.
func Command(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	stored, _ := caches.LoadOrStore(t, t.TempDir())
	cacheDir, _ := stored.(string)
	command := exec.CommandContext(t.Context(), Binary(t), args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "DIGATE_CACHE="+cacheDir, "GITHUB_ACTIONS=", "GITHUB_API_URL=http://127.0.0.1:1")
	return command
}

// Finish runs a command to its end.
func Finish(t testing.TB, command *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && command.ProcessState == nil {
		t.Fatal(err)
	}
	return Outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Digate runs Command to its end.
func Digate(t testing.TB, dir string, args ...string) Outcome {
	t.Helper()
	return Finish(t, Command(t, dir, args...))
}

var caches sync.Map
