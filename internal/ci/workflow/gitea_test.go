//go:build unix

package workflow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// giteaForge has a private repository, so that every fetch needs the token.
type giteaForge struct {
	*forge
	gitea githubtest.Gitea
}

func newGiteaForge(t *testing.T, gitea githubtest.Gitea, name string) giteaForge {
	repository := "ci/" + name
	gitea.Call("ci", "POST", "user/repos", fmt.Sprintf(`{"name":%q,"private":true,"default_branch":"main"}`, name), nil)
	return giteaForge{&forge{t, gittest.New(t), gitea.URL, gitea.URL + "/api/v1", gitea.Tokens["ci"], repository,
		gitea.URL + "/" + repository, gitea.PushURL("ci", repository), nil}, gitea}
}

func (f giteaForge) call(user, method, path, body string, reply any) {
	f.t.Helper()
	f.gitea.Call(user, method, "repos/"+f.repository+"/"+path, body, reply)
}

func (f giteaForge) expectOnPull(head, state string, texts ...string) {
	f.t.Helper()
	var comments []struct{ Body string }
	var combined struct {
		Statuses []struct{ Status, Context string }
	}
	f.call("ci", "GET", "issues/1/comments", "", &comments)
	f.call("ci", "GET", "commits/"+head+"/status", "", &combined)
	if len(comments) != 1 || fmt.Sprint(combined.Statuses) != "[{"+state+" digate}]" {
		f.t.Fatalf("statuses %v, want %s; comments %q, want one", combined.Statuses, state, comments)
	}
	expectText(f.t, comments[0].Body, texts...)
}

// pluginRepository is the example pass, and a version of it with a bug.
func pluginRepository(t *testing.T) (sound, buggy files) {
	source, err := os.ReadFile(testkit.Path("examples", "plugin", "Tidy.cpp"))
	if err != nil {
		t.Fatal(err)
	}
	const check = "      if (!isInstructionTriviallyDead(&I))"
	bug := "      if (I.getOpcode() == Instruction::Mul)\n        replaceDbgUsesWithUndef(&I);\n"
	return files{
		"Tidy.cpp": string(source), "corpus/a.c": corpusSource, ".gitignore": "*.so\n",
		"Makefile":    "tidy.so: Tidy.cpp\n\tclang++-19 $$(llvm-config-19 --cxxflags) -shared -fPIC $< -o $@\n",
		".digate.yml": "version: 1\nbuild:\n  run: make\n  cc: clang-19 -fpass-plugin=tidy.so\ncorpus:\n  - files: [\"corpus/**/*.c\"]\n",
	}, files{"Tidy.cpp": strings.Replace(string(source), check, bug+check, 1)}
}

// breakAndFix takes a pass plugin through a push, a bad pull request and its fix.
func breakAndFix(t *testing.T, f giteaForge, run func(*job) ended) {
	sound, buggy := pluginRepository(t)
	main := f.commit("main", sound)
	run(f.pushJob(noCommit, main)).expect(0, "warn", "Recorded "+main[:10], "head is the first commit")

	broken := f.commit("topic", buggy)
	f.gitea.AwaitPushes()
	f.call("ci", "POST", "pulls", `{"title":"t","head":"topic","base":"main"}`, nil)
	checked := run(f.pullJob(1, f.repository, "topic").with(inputs{"reduce-for": "20s"})).expect(1, "fail", "file=corpus/a.c,line=5", "Building base", "!::warning")
	f.expectOnPull(broken, "failure", "`product`", "`scaled`", "`tidy`", "digate check")
	if result := checked.result(); result.Baseline == nil || result.Baseline.Commit != main || result.Base.Commit != main {
		t.Errorf("base %s, baseline %+v; want %s", result.Base.Commit, result.Baseline, main)
	}

	fixed := f.commit("topic", files{"Tidy.cpp": sound["Tidy.cpp"] + "// Fixed.\n"})
	run(f.pullJob(1, f.repository, "topic")).expect(0, "pass", "!Building base", "!::warning")
	f.expectOnPull(fixed, "success", "Nothing exercised the change to `Tidy.cpp`", "!product")
}

func TestOnGitea(t *testing.T) {
	t.Parallel()
	gitea := githubtest.StartGitea(t, "ci", "guest")
	t.Run("a plugin is broken and fixed", func(t *testing.T) {
		breakAndFix(t, newGiteaForge(t, gitea, "plugin"), (*job).run)
	})
	t.Run("one line of LLVM and a new lit test", func(t *testing.T) { patchLLVM(t, newGiteaForge(t, gitea, "llvm")) })
	t.Run("a fork, with baselines in another repository", func(t *testing.T) {
		f, data := newGiteaForge(t, gitea, "quick"), newGiteaForge(t, gitea, "data")
		main := f.commit("main", merged(quickRepository(), files{".digate.yml": quickConfig + "baseline: {repository: ci/data}\n"}))
		f.pushJob(noCommit, main).run().expect(0, "warn", "Recorded", "ci/data")
		expectText(t, f.work.Git("ls-remote", data.push)+"|"+f.work.Git("ls-remote", f.push, "refs/digate/*")+"|", "refs/digate/baselines||")

		f.call("ci", "PUT", "collaborators/guest", `{"permission":"read"}`, nil)
		data.call("ci", "PUT", "collaborators/guest", `{"permission":"read"}`, nil)
		gitea.AwaitPushes()
		f.call("guest", "POST", "forks", `{}`, nil)
		guest := *f.forge
		guest.push = gitea.PushURL("guest", "guest/quick")
		head := guest.commit("topic", regression(t))
		gitea.AwaitPushes()
		f.call("guest", "POST", "pulls", `{"title":"t","head":"guest:topic","base":"main"}`, nil)
		checked := f.pullJob(1, "guest/quick", "topic").with(inputs{"github-token": gitea.Tokens["guest"]}).run()
		checked.expect(1, "fail", "a fork's run has a read-only token", "`product`")

		results := inputs{"results": filepath.Join(checked.workspace, "digate-out", "result*.json")}
		f.publishJob("guest/quick", "topic", 1).with(results).run().expect(1, "fail", "!::warning")
		f.expectOnPull(head, "failure", "`product`")

		f.call("ci", "POST", "labels", `{"name":"digate-accept","color":"#00aa00"}`, nil)
		f.call("ci", "POST", "issues/1/labels", `{"labels":["digate-accept"]}`, nil)
		f.publishJob("guest/quick", "topic", 2).with(results).run().expect(0, "warn")
		f.expectOnPull(head, "success", "accepted", "`product`")
	})
}
