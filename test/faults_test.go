//go:build linux

package test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// machine is a workspace with a cache and a temporary folder that can be watched.
type machine struct {
	workspace
	cache, temp string
}

func newMachine(t *testing.T, files ...string) machine {
	return machine{newWorkspace(t, files...), t.TempDir(), t.TempDir()}
}

func (m machine) command(args ...string) *exec.Cmd {
	command := testkit.Command(m.T, m.dir, args...)
	command.Env = append(command.Env, "DIGATE_CACHE="+m.cache, "TMPDIR="+m.temp)
	return command
}

func (m machine) run(args ...string) testkit.Outcome { return testkit.Finish(m.T, m.command(args...)) }

// processes lists what digate has started here, however far down.
func (m machine) processes() (names []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte("DIGATE_CACHE="+m.cache+"\x00")) {
			name, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			names = append(names, strings.ReplaceAll(string(name), "\x00", " "))
		}
	}
	return names
}

func (m machine) await(what string, happened func() bool) {
	m.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatalf("gave up waiting for %s, with %q running", what, m.processes())
		}
	}
}

func (m machine) awaitQuiet() {
	m.Helper()
	m.await("every child to end", func() bool { return len(m.processes()) == 0 })
}

func (m machine) expectTidy() {
	m.Helper()
	m.awaitQuiet()
	if left, _ := filepath.Glob(m.temp + "/*"); len(left) > 0 {
		m.Errorf("left behind %q", left)
	}
}

// faulty is clang, but for doing something else when it is to write an object.
func faulty(misdeed string) string {
	return `#!/bin/bash
[[ " $* " =~ " -c -o "([^ ]+) ]] || exec clang-19 "$@"
object=${BASH_REMATCH[1]}
mktemp > /dev/null
` + misdeed + "\n"
}

func TestMisbehavingCompilerIsStoppedAndReported(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, misdeed, limit string
		status               int
		want                 string
	}{
		{"hang", "timeout 600 sleep 600 & setsid sleep 600 & wait", "timeout: 4s", 1, "head was stopped after 4s"},
		{"forks", "for i in {1..200}; do (sleep 600 &); done; sleep 600", "timeout: 4s", 1, "head was stopped after 4s"},
		{"flood", "yes '::error::flood' >&2", "output: 8MiB", 1, "after writing over 8 MiB"},
		{"memory", "(head -c 600M /dev/zero; sleep 600) | tail", "memory: 400MiB", 1, "after using over 400 MiB"},
		{"killed", "kill -KILL $$", "", 1, "perhaps by the system for lack of memory"},
		{"full disk", `clang-19 "$@" -o /dev/full`, "", 3, "no space left on device"},
		{"no object", "", "", 3, "wrote no object"},
		{"cut short", `clang-19 "$@" && truncate -s 900 "$object"`, "", 1, "coverage was not measured in head for loops.c: the object: offset 0x"},
		{"stripped", `clang-19 "$@" && strip -g "$object"`, "", 3, "no DWARF debug info"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t, "loops.c", loops, "cc", faulty(c.misdeed), "gate.yml", "version: 1\nlimits: {"+c.limit+"}\n")
			outcome := m.run("check", "-c", "gate.yml", "--base", "clang-19", "--head", "./cc", "loops.c")
			if m.contains(outcome.Stdout, c.want); outcome.Status != c.status {
				t.Errorf("status %d, want %d", outcome.Status, c.status)
			}
			m.expectTidy()
		})
	}
}

func TestFullDiskOnBaseLeavesNoFileOut(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops, "fine.c", "int fine;\n", "cc", faulty(`[[ $* = *loops.c* ]] && set -- "$@" -o /dev/full; clang-19 "$@"`))
	w.contains(w.digate(3, "check", "--base", "./cc", "--head", "clang-19", "loops.c", "fine.c"), "no space left on device")
}

func TestCompilerThatAlwaysHangsEndsTheRunEarly(t *testing.T) {
	w := newWorkspace(t, "cc", faulty(`[[ $* = *-g0* ]] || sleep 600`), "gate.yml", "version: 1\ncorpus: [{files: '*.c'}]\nlimits: {timeout: 5s}\n")
	for i := range 99 {
		w.write(fmt.Sprintf("%02d.c", i), "int x;\n")
	}
	result := w.check(1, "clang-19", "./cc", "-j", "8", "-c", "gate.yml")
	w.finding(result, finding.Finding{Rule: "compiler-crash", Unit: "02.c"})
	if w.contains(strings.Join(result.Unmet, ""), "03.c", "run out of time on 3 files"); len(result.Findings) != 3 {
		t.Errorf("%d findings", len(result.Findings))
	}
}

func TestSignalEndsAHungBuildOrCompiler(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for name, build := range map[string]string{"build": "{cc: clang-19, run: 'sleep 600 & sleep 600; true'}", "compiler": "{cc: ./cc}"} {
			t.Run(name+" "+signal.String(), func(t *testing.T) {
				m := newMachine(t, "loops.c", loops, "cc", faulty("sleep 600 & sleep 600; true"), ".digate.yml", "version: 1\nbuild: "+build)
				victim := m.command("measure", "-o", "out/head.snapshot", "loops.c")
				if err := victim.Start(); err != nil {
					t.Fatal(err)
				}
				m.await("the hang", func() bool {
					return len(slices.DeleteFunc(m.processes(), func(name string) bool { return name != "sleep 600 " })) == 2
				})
				_, _ = victim.Process.Signal(signal), victim.Wait()
				if m.awaitQuiet(); signal == syscall.SIGKILL {
					m.run("measure", "--compiler", "clang-19", "-o", "out/head.snapshot", "loops.c")
				}
				m.expectTidy()
				if left, _ := filepath.Glob(m.dir + "/out/*.snapshot?*"); len(left) > 0 {
					t.Errorf("left behind %q", left)
				}
			})
		}
	}
}

// regressedBranch makes a repository whose last commit loses a variable. It gives
// the commands of a day's work there, and a check that they have left all well.
func regressedBranch(t *testing.T) (m machine, commands [][]string, verify func()) {
	m = newMachine(t)
	repo := gittest.New(t)
	m.dir = repo.Dir
	first := repo.Commit("First", gittest.Files{".gitignore": "out\n", "flags": "-w", "loops.c": loops, ".digate.yml": `version: 1
build: {run: 'mkdir -p out; : > out/flags; sleep 0.05; cp flags out', cc: 'env PLANT=kill:scalar:scale:sample clang-19 @out/flags'}
corpus: [{files: loops.c}]`})
	repo.Git("checkout", "-q", "-b", "topic")
	repo.Commit("Regress", gittest.Files{"flags": "-fpass-plugin=" + testkit.Plugin(t)})
	commands = [][]string{{"check"}, {"baseline", "record", "--again", first}, {"measure", "-o", "out/head.snapshot"}, {"check", "--reduce-for", "1s"}, {"cache", "clear"}}
	return m, commands, func() {
		t.Helper()
		outcome := m.run("check")
		if m.contains(outcome.Stdout, "variable sample lost in PlantedPass"); outcome.Status != 1 || regexp.MustCompile("base alone|not be read|afresh|Not measured").MatchString(outcome.Stdout) {
			t.Errorf("the next run gave %d:\n%s%s", outcome.Status, outcome.Stdout, outcome.Stderr)
		}
		if _, err := os.Stat(m.dir + "/out/head.snapshot"); err == nil {
			m.digate(0, "diff", "out/head.snapshot", "out/head.snapshot")
		}
		if status, trees := repo.Git("status", "--porcelain"), repo.Git("worktree", "list"); status != "" || strings.Contains(trees, "\n") {
			t.Errorf("left behind %q and %q", status, trees)
		}
		m.expectTidy()
	}
}

// interrupt sends a signal to each of some runs at a random point, and returns how
// many it reached in time.
func interrupt(t *testing.T, rounds, verifyEvery int) (reached int) {
	m, commands, verify := regressedBranch(t)
	random := rand.New(rand.NewPCG(3, 4))
	for round := range rounds {
		victim := m.command(commands[round%len(commands)]...)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGINT}[random.IntN(2)]
		timer := time.AfterFunc(time.Duration(random.IntN(1+random.IntN(1500)))*time.Millisecond, func() { _ = victim.Process.Signal(signal) })
		if _ = victim.Wait(); !timer.Stop() {
			reached++
		}
		if m.awaitQuiet(); victim.ProcessState.Success() && victim.Args[1] == "check" {
			t.Fatalf("round %d: an interrupted check passed", round)
		}
		if round%verifyEvery == verifyEvery-1 {
			verify()
		}
	}
	return reached
}

func TestTheRunAfterAKilledOneWorks(t *testing.T) { interrupt(t, 14, 7) }

func shareACache(t *testing.T, rounds int) {
	m, commands, verify := regressedBranch(t)
	// Each has a clone of its own, since two builds cannot share a work tree.
	var runs sync.WaitGroup
	for i, args := range commands {
		clone := m
		clone.dir = t.TempDir()
		m.shell("cp -a . " + clone.dir)
		runs.Go(func() {
			for range rounds {
				if outcome := clone.run(args...); outcome.Status != []int{1, 0, 0, 1, 0}[i] {
					t.Errorf("%s: status %d\n%s%s", args, outcome.Status, outcome.Stdout, outcome.Stderr)
				}
			}
		})
	}
	runs.Wait()
	verify()
}

func TestRunsShareACache(t *testing.T) { shareACache(t, 2) }
