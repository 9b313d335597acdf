// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files are contents by slash-separated path.
type Files map[string]string

// Write creates the files under root. One that starts with "#!" is executable.
func (f Files) Write(t testing.TB, root string) {
	t.Helper()
	for name, text := range f {
		path, mode := filepath.Join(root, name), os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// Repo is a repository in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// New makes an empty repository on the branch main.
func New(t testing.TB) Repo {
	repo := Repo{filepath.Join(t.TempDir(), "work tree"), t}
	Repo{t: t}.Git("init", "-q", "-b", "main", repo.Dir)
	return repo
}

// NewBare makes a repository that serves partial and shallow fetches, as a forge
// does.
func NewBare(t testing.TB) Repo {
	repo := Repo{t.TempDir(), t}
	repo.Git("init", "-q", "--bare", "-b", "main")
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	return repo
}

// Checkout fetches one commit with no history, as actions/checkout does.
func Checkout(t testing.TB, url, commit string) Repo {
	repo := New(t)
	repo.Git("remote", "add", "origin", url)
	repo.Git("fetch", "-q", "--depth=1", "origin", commit)
	repo.Git("checkout", "-q", "--detach", "FETCH_HEAD")
	return repo
}

// URL reaches the repository through git's network protocol.
func (r Repo) URL() string { return "file://" + r.Dir }

// Git runs git and returns its trimmed output.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+filepath.Join(r.Dir, "no-such-config"), "GIT_TERMINAL_PROMPT=0")
	output, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// Commit writes the files, commits everything and returns the commit's id.
func (r Repo) Commit(subject string, files Files) string {
	r.t.Helper()
	files.Write(r.t, r.Dir)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", subject)
	return r.Git("rev-parse", "HEAD")
}

// At is the repository that is already in dir.
func At(t testing.TB, dir string) Repo { return Repo{dir, t} }
