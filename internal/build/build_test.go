package build

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/sys/git/gittest"
)

func acquire(t *testing.T, cacheDir string, work gittest.Repo) *Checkout {
	t.Helper()
	repo, err := git.Open(t.Context(), work.Dir, git.Access{})
	if err != nil {
		t.Fatal(err)
	}
	checkout, err := Acquire(cacheDir, repo)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(checkout.Release)
	return checkout
}

func TestOnlyAFinishedBuildOfTheSameCommitIsReused(t *testing.T) {
	work := gittest.New(t)
	first := work.Commit("first", gittest.Files{"version": "1"})
	second := work.Commit("second", gittest.Files{"version": "2"})
	gittest.Files{"version": "uncommitted"}.Write(t, work.Dir)
	checkout := acquire(t, t.TempDir(), work)
	wanted := filepath.Join(t.TempDir(), "wanted")
	t.Setenv("WANTED", wanted)
	recipe := Recipe{Script: `cat version >> built; test "$(git rev-parse HEAD)" = "$(cat "$WANTED")"; git diff --exit-code`}
	for i, step := range []struct{ commit, wanted, built string }{
		{first, first, "1"}, {first, first, "11"}, {second, second, "2"}, {second, "a failure", "22"}, {second, second, "2"},
	} {
		if err := os.WriteFile(wanted, []byte(step.wanted), 0o600); err != nil {
			t.Fatal(err)
		}
		err := checkout.Build(t.Context(), "base", step.commit, recipe, io.Discard)
		built, _ := os.ReadFile(filepath.Join(checkout.Dir, "built"))
		if string(built) != step.built || (err == nil) != (step.wanted == step.commit) {
			t.Errorf("step %d: built %q, want %q; error %v", i, built, step.built, err)
		}
	}
	if status, trees := work.Git("status", "--porcelain"), work.Git("worktree", "list"); status != "M version" || strings.Contains(trees, "\n") {
		t.Errorf("the work tree was touched: %q, %q", status, trees)
	}
}

func TestConcurrentRunsGetSeparateCheckouts(t *testing.T) {
	work, cacheDir := gittest.New(t), t.TempDir()
	first, second := acquire(t, cacheDir, work), acquire(t, cacheDir, work)
	first.Release()
	if third := acquire(t, cacheDir, work); first.Dir == second.Dir || third.Dir != first.Dir {
		t.Errorf("folders %s, %s, %s", first.Dir, second.Dir, third.Dir)
	}
}

func TestAFailedBuildNamesItsCause(t *testing.T) {
	for script, want := range map[string]string{
		"seq 100000; echo 'a.c:3: error: no' >&2; echo stop; false | cat; echo reached": "the build of head exited with status 1: a.c:3: error: no",
		"no-such-tool": "the build of head exited with status 127: build.run: line 1: no-such-tool: command not found",
	} {
		if err := (Recipe{Script: script}).Run(t.Context(), "head", t.TempDir(), io.Discard); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	err := Recipe{Script: "sleep 60", Timeout: time.Millisecond}.Run(t.Context(), "base", t.TempDir(), io.Discard)
	if want := "the build of base was stopped after 1ms"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCommandExpandsInTheCheckoutWithoutSecrets(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "a-secret-token")
	dir := t.TempDir()
	gittest.Files{"out/p.so": ""}.Write(t, dir)
	words, err := Recipe{Compiler: `cc "-fpass-plugin=$PWD/out/p.so" '-DA=b c' -DT=$GITHUB_TOKEN`}.Command(dir)
	if want := []string{"cc", "-fpass-plugin=" + dir + "/out/p.so", "-DA=b c", "-DT="}; err != nil || !slices.Equal(words, want) {
		t.Errorf("got %q, %v; want %q", words, err, want)
	}
	for command, want := range map[string]bool{"out/p.so": true, "cc -fplugin=" + dir + "/out/p.so": true, "gcc -Bout": true, "/bin/sh -O2 -DX=": false} {
		if got := slices.ContainsFunc(Files(strings.Fields(command), dir), func(path string) bool { return Within(dir, path) }); got != want {
			t.Errorf("%s uses the checkout: %v", command, got)
		}
	}
}
