//go:build slow && linux

package workflow_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/testkit"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// TestSlowContainer needs neither a Docker engine nor a registry: it makes the
// Dockerfile's base images from Debian's packages and the installed Go.
func TestSlowContainer(t *testing.T) {
	storage := t.TempDir()
	buildah := []string{"buildah", "--root", storage + "/root", "--runroot", storage + "/run", "--storage-driver", "vfs"}
	do := func(args ...string) string { return output(t, slices.Concat(buildah, args)...) }

	mirrors := output(t, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Codename: bookworm")
	if mirrors == "" {
		t.Fatal("apt's sources have no mirror of Debian bookworm")
	}
	base := do("from", "scratch")
	output(t, "debootstrap", "--variant=minbase", "bookworm", do("mount", base), strings.Fields(mirrors)[0])
	do("commit", "--quiet", base, "localhost/base")
	do("copy", base, output(t, "go", "env", "GOROOT"), "/usr/local/go")
	do("config", "--env", "PATH=/usr/local/go/bin:/usr/bin:/bin", "--env", "GOMODCACHE=/modules", "--env", "GOCACHE=/built", "--env", "GOPROXY=off", base)
	do("commit", "--quiet", "--rm", base, "localhost/go")

	started := time.Now()
	do("bud", "--isolation", "chroot", "--pull-never", "--build-arg", "GO_IMAGE=localhost/go", "--build-arg", "BASE_IMAGE=localhost/base",
		"-v", output(t, "go", "env", "GOMODCACHE")+":/modules:ro", "-v", output(t, "go", "env", "GOCACHE")+":/built", "-t", "localhost/digate", testkit.Path())
	container := do("from", "--pull-never", "localhost/digate")
	t.Logf("the image took %v to build, and holds %s", time.Since(started).Round(time.Second), output(t, "du", "-sh", do("mount", container)))
	do("run", "--isolation", "chroot", container, "--", "sh", "-ec", "cmake --version; ninja --version; c++ --version; python3 --version; ccache --version; clang --version")
	entrypoint := strings.Fields(do("inspect", "--format", `{{range .OCIv1.Config.Entrypoint}}{{.}} {{end}}`, container))

	breakAndFix(t, newGiteaForge(t, githubtest.StartGitea(t, "ci"), "plugin"), func(j *job) ended {
		files{"home/.keep": "", "output": "", "summary": "", "workflow/event.json": j.read(j.env["GITHUB_EVENT_PATH"])}.Write(t, j.temp)
		githubtest.GiveToNobody(t, j.temp)
		githubtest.GiveToNobody(t, j.workspace)
		args := slices.Concat(buildah, []string{"run", "--isolation", "chroot", "--workingdir", "/github/workspace",
			"-v", j.workspace + ":/github/workspace", "-v", filepath.Join(j.temp, "home") + ":/github/home",
			"-v", filepath.Join(j.temp, "workflow") + ":/github/workflow", "-v", j.temp + ":/github/file_commands"})
		inside := merged(j.env, files{
			"GITHUB_WORKSPACE": "/github/workspace", "HOME": "/github/home", "GITHUB_EVENT_PATH": "/github/workflow/event.json",
			"GITHUB_OUTPUT": "/github/file_commands/output", "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
		})
		for name, value := range inside {
			if name != "PATH" && name != "TMPDIR" {
				args = append(args, "--env", name+"="+value)
			}
		}
		args = slices.Concat(args, []string{container, "--"}, entrypoint, readAction(t, "action.yml").Runs.Args)
		command := exec.Command(args[0], args[1:]...)
		ended := j.runCommand(command)
		if owned := output(t, "find", j.workspace, j.temp, "-user", "root"); owned != "" {
			t.Errorf("root owns\n%s", owned)
		}
		return ended
	})
}
