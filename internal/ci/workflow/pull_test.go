//go:build unix

package workflow_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

const own = githubtest.Repository

func TestAPullRequestFromBugToFix(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	harmless := f.commit("topic", files{"README": "words"})
	main := f.commit("main", files{"NEWS": "main moves on"})
	quiet := f.pullJob(1, own, "topic").run().expect(0, "pass", "no stored baseline").built("head base")
	if f.expectStatus(harmless, "success"); len(f.fake.Comments) > 0 || quiet.result().Base.Commit != main {
		t.Errorf("comments %v; base %s, want %s", f.fake.Comments, quiet.result().Base.Commit, main)
	}

	broken := f.commit("topic", regression(t))
	slow := f.pullJob(1, own, "topic")
	for range 2 {
		run := slow.run().expect(1, "fail", "::error title=digate%3A variable-lost,file=corpus/a.c,line=5::")
		f.expectStatus(broken, "failure")
		expectText(t, run.read(run.workspace, "digate-out", "report.html"), "Debug info regressed", `"kind":"source"`)
		expectText(t, f.onlyComment(), "`product`")
		if remarks := f.fake.Remarks; len(remarks) != 1 || remarks[0].Path != "Planted.cpp" || !strings.Contains(remarks[0].Body, "`product`") {
			t.Errorf("review comments %+v", remarks)
		}
	}

	f.fake.Pulls[0].Labels = []string{"Digate-Accept"}
	slow.run().expect(0, "warn", "!::error")
	expectText(t, f.onlyComment(), "accepted", "`product`")

	fixed := f.commit("topic", files{"Planted.cpp": quickRepository()["Planted.cpp"]})
	f.pullJob(1, own, "topic").run().expect(0, "pass")
	f.expectStatus(fixed, "success")
	slow.run().expect(1, "fail", "newer commits")
	if expectText(t, f.onlyComment(), "No debug-info regression"); len(f.fake.Remarks) > 0 {
		t.Errorf("review comments remain: %+v", f.fake.Remarks)
	}
}

func TestAPullRequestAndItsOwnGate(t *testing.T) {
	t.Parallel()
	const floor = "thresholds: [{metric: coverage.percent, min: 99.9}]\n"
	const waiver = "waivers: [{variable: product, reason: it was wrong}]\n"
	f := newFakeForge(t)
	f.commit("main", merged(quickRepository(), files{".digate.yml": quickConfig + floor}))
	f.commit("topic", merged(regression(t), files{".digate.yml": quickConfig + waiver, "corpus/b.c": corpusSource}))
	result := f.pullJob(1, own, "topic").run().expect(1, "fail").result()
	expectText(t, f.onlyComment(), "edits the thresholds", "edits the waivers", "edits the corpus", "below the floor", "it was wrong")
	if result.Units != 2 {
		t.Errorf("%d units were compared; head's corpus has 2", result.Units)
	}
}

func TestThePullRequestThatAddsDigate(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", files{"README": "a compiler"})
	f.commit("topic", merged(quickRepository(), files{".digate.yml": quickConfig + "thresholds: [{metric: coverage.percent, max-drop: 1}]\n"}))
	f.pullJob(1, own, "topic").run().expect(0, "warn")
	expectText(t, f.onlyComment(), "No base to compare with", "adds .digate.yml", "the build of base exited", "coverage.percent")

	f.commit("main", files{"Planted.cpp": quickRepository()["Planted.cpp"]})
	f.pullJob(1, own, "topic").run().expect(0, "pass")
	expectText(t, f.onlyComment(), "1 file compared", "adds .digate.yml")
}

func TestWhatCannotBeComparedIsAnError(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	for _, test := range []struct {
		old, new string
		status   int
		want     string
	}{
		{"mkdir -p out", "echo '::warning::x ##[error]y error: no rule'; cat planted; exit 2", 3, "the build of head exited with status 2"},
		{"mkdir -p out", `echo "error: $(cat planted)"; exit 1`, 3, "error: ***"},
		{"env PLANT=kill:last:scaled:product clang-19", "clang-0", 3, "clang-0"},
		{"corpus/*.c", "gone/*.c", 3, "no file matches gone/*.c"},
		{"corpus:", "corpsu:", 2, `.digate.yml:9:1: unknown key "corpsu"`},
	} {
		head := f.commit("topic", files{".digate.yml": strings.Replace(quickConfig, test.old, test.new, 1)})
		j := f.pullJob(1, own, "topic")
		// As a checkout that keeps its credentials would leave the token.
		files{"planted": f.token}.Write(t, j.workspace)
		j.run().expect(test.status, "error", test.want)
		f.expectStatus(head, "error")
		expectText(t, f.onlyComment(), "Could not compare", test.want, "!"+f.token)
	}
	f.pullJob(1, own, "topic").with(inputs{"shard": "3/2", "full": "yes"}).run().expect(2, "error", "input shard", "input full")
}

func TestAFailureToPostLeavesTheVerdict(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	f.commit("topic", files{"README": ""})
	f.fake.ReadOnly = true
	f.pullJob(1, own, "topic").run().expect(0, "pass", `needs the permission "statuses: write"`)

	head := f.commit("topic", regression(t))
	j := f.pullJob(1, own, "topic")
	f.fake.ReadOnly = false
	f.fake.Faults["issues/create-comment"] = []githubtest.Fault{{Status: http.StatusGone}}
	f.fake.Faults["pulls/get"] = []githubtest.Fault{{Status: http.StatusNotFound}}
	j.run().expect(1, "fail", "::warning title=digate::posting the comment", "`product`")
	f.expectStatus(head, "failure")
	j.with(inputs{"github-token": ""}).run().expect(1, "fail", "no github-token")
}

func TestACheckoutOfThePullRequestsOwnHead(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	fork := f.commit("main", quickRepository())
	f.commit("topic", files{"one": ""})
	head := f.commit("topic", files{"two": ""})
	main := f.commit("main", regression(t))
	payload := func() fields {
		return fields{"pull_request.head.sha": head, "pull_request.base.sha": main, "pull_request.head.repo.full_name": own}
	}
	if base := f.job("pull_request", head, payload()).with(inputs{"publish": "false"}).run().expect(0, "pass").result().Base.Commit; base != fork {
		t.Errorf("base is %s, want %s", base, fork)
	}
	f.job("pull_request_target", main, payload()).with(inputs{"publish": "false"}).run().expect(3, "error", "does not contain the pull request's head")
	ended := fields{"workflow_run.head_sha": head, "workflow_run.head_repository.full_name": own}
	f.job("workflow_run", main, ended).with(inputs{"mode": "check"}).run().expect(3, "error", "is not the commit of the run")
}

func TestAForksCodeIsNotBuiltInAPrivilegedEvent(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	head := f.commit("topic", files{"README": ""})
	target := f.pullJob(1, "guest/cc", "topic")
	target.env["GITHUB_EVENT_NAME"] = "pull_request_target"
	target.run().expect(2, "error", "refusing to build a fork's code").built("")
	for _, args := range [][]string{{"check"}, {"measure", "-o", "x"}, {"baseline", "record"}} {
		target.runCommand(target.command(slices.Concat([]string{testkit.Binary(t)}, args)...)).expect(2, "", "refusing").built("")
	}
	f.job("workflow_run", head, fields{"workflow_run.head_repository.full_name": "guest/cc"}).with(inputs{"mode": "check"}).run().expect(2, "error", "refusing").built("")
}

func TestCompilersFromEarlierSteps(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", merged(quickRepository(), files{".digate.yml": "version: 1\ncorpus: [{files: corpus/a.c}]\n"}))
	f.commit("topic", files{"README": ""})
	j := f.pullJob(1, own, "topic")
	// The repository is in a folder of the workspace, beside the compilers.
	inner := j.workspace
	j.workspace = filepath.Dir(inner)
	if err := os.Symlink(testkit.Plugin(t), filepath.Join(j.workspace, "head.so")); err != nil {
		t.Fatal(err)
	}
	j.with(inputs{"config": filepath.Base(inner) + "/.digate.yml"}).run().expect(2, "error", "no compiler for head")
	j.with(inputs{"base": "clang-19", "head": "env PLANT=kill:last:scaled:product clang-19 -fpass-plugin=head.so"}).run().expect(1, "fail", "`product`").built("")
	if status := gittest.At(t, inner).Git("status", "--porcelain"); status != "" {
		t.Errorf("the checkout was changed: %s", status)
	}
}
