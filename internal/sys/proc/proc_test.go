//go:build linux

package proc_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/internal/sys/proc"
)

func script(text string, limits proc.Limits) proc.Command {
	return proc.Command{Args: []string{"bash", "-c", text}, Limits: limits}
}

func awaitExit(t *testing.T, pid string) {
	for range 200 {
		if status, err := os.ReadFile("/proc/" + pid + "/status"); err != nil || strings.Contains(string(status), "zombie") {
			return
		}
		time.Sleep(25 * time.Millisecond)
	}
	t.Errorf("process %s outlived the command", pid)
}

func TestMisbehaviourIsStoppedWithItsChildren(t *testing.T) {
	for _, c := range []struct {
		kind   proc.Kind
		text   string
		limits proc.Limits
	}{
		{proc.TimedOut, "wait", proc.Limits{Timeout: time.Second}},
		{proc.Flooded, "yes >&2", proc.Limits{MaxOutput: 1 << 20}},
		{proc.OutOfMemory, "(head -c 400M /dev/zero; sleep 60) | tail", proc.Limits{MaxMemory: 100 << 20}},
		{proc.Signaled, "kill -SEGV $$", proc.Limits{}},
		{proc.Exited, "exit 7", proc.Limits{}},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			t.Parallel()
			output, err := proc.NewRunner(1).Run(t.Context(), script("sleep 60 & echo $!; "+c.text, c.limits))
			if failure, _ := errors.AsType[*proc.Failure](err); failure == nil || failure.Kind != c.kind {
				t.Fatalf("got %v", err)
			}
			awaitExit(t, strings.TrimSpace(string(output.Stdout)))
		})
	}
}

func TestInterruptionIsNoFailureOfTheCommand(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := proc.NewRunner(1).Run(ctx, script("sleep 60", proc.Limits{})); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFailureQuotesTheFirstError(t *testing.T) {
	_, err := proc.NewRunner(1).Run(t.Context(), script(`printf 'note: x\na.c:1: error: bad\n1 error generated\n' >&2; exit 1`, proc.Limits{}))
	if want := "bash exited with status 1: a.c:1: error: bad"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestChildrenSeeNoToken(t *testing.T) {
	const token = "ghs_0123456789abcdef"
	for name, value := range map[string]string{"INPUT_GITHUB-TOKEN": token, "MY_URL": "https://x:" + token + "@host", "GITHUB_ENV": "/file", "KEPT": "yes"} {
		t.Setenv(name, value)
	}
	output, err := proc.NewRunner(1).Run(t.Context(), proc.Command{Args: []string{"env"}})
	if seen := string(output.Stdout); err != nil || strings.Contains(seen, token) || strings.Contains(seen, "GITHUB_ENV") || !strings.Contains(seen, "KEPT=yes") {
		t.Errorf("%v: the environment is wrong", err)
	}
}
