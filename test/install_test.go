//go:build slow

package test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/textutil/escape"
)

// cloned has what is committed, in the folder clone.
func cloned(t *testing.T) workspace {
	w := newWorkspace(t)
	w.shell(escape.Shell([]string{"git", "clone", "--quiet", "file://" + testkit.Path(), "clone"}))
	return w
}

// expectInstalled runs bin/digate, once the clone is gone, in an empty folder.
func (w workspace) expectInstalled() {
	w.Helper()
	w.contains(w.shell(`rm -rf clone; mkdir empty; cd empty
		export PATH=$OLDPWD/bin:$PATH DIGATE_CACHE=$OLDPWD/cache GITHUB_ACTIONS= GITHUB_API_URL=http://127.0.0.1:1
		digate init
		digate check --base clang-19 --head clang-19
		digate check --base clang-19 --head 'clang-19 -mllvm -livedebugvalues-max-stack-slots=0' --format html -o report.html || echo "status $?"
		grep '<h1>' report.html`),
		"wrote  .digate.yml", "PASS  No debug-info regression in 5 files", "status 1", "Debug info regressed")
}

func TestSlowInstallFromAClone(t *testing.T) {
	w := cloned(t)
	w.shell("GOBIN=$PWD/bin go install -C clone ./cmd/digate")
	w.expectInstalled()
}

func TestSlowInstallFromAnArchive(t *testing.T) {
	w := cloned(t)
	w.shell(`cd clone; git tag v9.8.7; git remote set-url origin http://127.0.0.1:1/team/digate
		goreleaser check
		GITHUB_REPOSITORY=team/digate GORELEASER_CURRENT_TAG=v9.8.7 goreleaser release --skip=publish --parallelism=1`)
	w.contains(w.shell("cd clone/dist; sha256sum --check checksums.txt"),
		"linux_amd64.tar.gz: OK", "linux_arm64.tar.gz: OK", "darwin_amd64.tar.gz: OK", "darwin_arm64.tar.gz: OK", "windows_amd64.zip: OK")
	archive := filepath.Join("clone", "dist", fmt.Sprintf("digate_9.8.7_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH))
	w.contains(w.shell("mkdir bin; tar -xvzf "+archive+" -C bin; bin/digate --version"), "docs/configuration.md", "digate 9.8.7\n")
	w.expectInstalled()
	w.contains(w.read("empty/.github/workflows/digate.yml"), "uses: team/digate@v1")
}
