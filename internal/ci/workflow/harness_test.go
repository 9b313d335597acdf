//go:build unix

package workflow_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/sys/secret"
	"github.com/digate/digate/internal/testkit"
)

type (
	files  = gittest.Files
	fields = githubtest.Fields
	inputs map[string]string
)

const corpusSource = `void emit(int);

void scaled(int count, int gain) {
  int product = count * gain;
  emit(product);
  emit(product + 1);
}
`

// quickConfig is for a compiler whose build takes no time: clang with the flags
// in Planted.cpp's first line, which may load a plugin that kills a variable.
const quickConfig = `version: 1
build:
  run: |
    echo "$DIGATE_SIDE" >> "$BUILDS"
    env
    mkdir -p out
    sed -n '1s,^// ,,p' Planted.cpp > out/flags.rsp
  cc: env PLANT=kill:last:scaled:product clang-19 @out/flags.rsp
corpus:
  - files: ["corpus/*.c"]
`

func quickRepository() files {
	return files{".digate.yml": quickConfig, ".gitignore": "out\n", "Planted.cpp": "// -w\n", "corpus/a.c": corpusSource}
}

func regression(t *testing.T) files {
	return files{"Planted.cpp": "// -fpass-plugin=" + testkit.Plugin(t) + "\n"}
}

// forge is a server with one repository, and a developer's clone of it.
type forge struct {
	t                     *testing.T
	work                  gittest.Repo
	server, api, token    string
	repository, url, push string
	// fake is nil for a real server.
	fake *githubtest.Fake
}

func newFakeForge(t *testing.T) *forge {
	fake, origin := githubtest.NewFake(t), gittest.NewBare(t)
	return &forge{t, gittest.New(t), "http://127.0.0.1:1", fake.URL, githubtest.Token, githubtest.Repository, origin.URL(), origin.URL(), fake}
}

// commit puts a commit on a branch, which starts from main if it is new.
func (f *forge) commit(branch string, changes files) string {
	if branch != f.work.Git("branch", "--show-current") && f.work.Git("branch", "--list", branch) == "" {
		f.work.Git("checkout", "-q", "-b", branch, "main")
	} else if branch != f.work.Git("branch", "--show-current") {
		f.work.Git("checkout", "-q", branch)
	}
	id := f.work.Commit("Change "+branch, changes)
	f.work.Git("push", "-q", "--force", f.push, branch)
	if f.fake != nil {
		for name := range strings.SplitSeq(f.work.Git("ls-files"), "\n") {
			text, _ := os.ReadFile(filepath.Join(f.work.Dir, name))
			f.fake.Files[id+":"+name], f.fake.Files[branch+":"+name] = string(text), string(text)
		}
	}
	return id
}

// job is one run of the action.
type job struct {
	t         *testing.T
	workspace string
	// temp has the runner's files.
	temp    string
	env     map[string]string
	secrets []string
}

var lastRun atomic.Int64

func (f *forge) job(event, commit string, payload fields) *job {
	j := &job{t: f.t, workspace: f.t.TempDir(), temp: f.t.TempDir(), secrets: []string{f.token, secret.Basic(f.token)}}
	if commit != "" {
		clone := gittest.Checkout(f.t, f.push, commit)
		clone.Git("remote", "set-url", "origin", f.url)
		j.workspace = clone.Dir
	}
	if event != "schedule" {
		payload["repository.default_branch"] = "main"
	}
	j.env = map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": githubtest.Payload(f.t, event, payload),
		"GITHUB_SHA": commit, "GITHUB_REF": "refs/heads/main", "GITHUB_REPOSITORY": f.repository, "GITHUB_WORKSPACE": j.workspace,
		"GITHUB_SERVER_URL": f.server, "GITHUB_API_URL": f.api, "GITHUB_RUN_ID": fmt.Sprint(lastRun.Add(1)), "GITHUB_RUN_ATTEMPT": "1",
		"GITHUB_OUTPUT": filepath.Join(j.temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(j.temp, "summary"),
		"HOME": j.temp, "TMPDIR": j.temp, "PATH": os.Getenv("PATH"), "BUILDS": filepath.Join(j.temp, "builds"),
		"ACTIONS_RUNTIME_TOKEN": f.token, "COPIED_SECRET": "Bearer " + f.token,
	}
	return j.with(inputs{"github-token": f.token, "reduce-for": "0"})
}

func (j *job) with(given inputs) *job {
	for name, value := range given {
		j.env["INPUT_"+strings.ToUpper(name)] = value
	}
	return j
}

const noCommit = "0000000000000000000000000000000000000000"

func (f *forge) pushJob(before, after string) *job {
	return f.job("push", after, fields{"before": before, "after": after, "deleted": false})
}

// pullJob checks out the test merge of a branch into main, as GitHub would make
// it. The branch is taken to be in the repository from.
func (f *forge) pullJob(number int, from, branch string) *job {
	head := f.work.Git("rev-parse", branch)
	tag := "merge-" + f.work.Git("rev-parse", "--short", "main") + "-" + head
	if f.work.Git("tag", "--list", tag) == "" {
		f.work.Git("tag", tag, f.work.Git("commit-tree", f.work.Git("merge-tree", "--write-tree", "main", branch), "-p", "main", "-p", branch, "-m", "Merge"))
		f.work.Git("push", "-q", f.push, tag)
	}
	merge := f.work.Git("rev-parse", tag)
	if f.fake != nil {
		pull := githubtest.Pull{Number: number, Repository: from, Branch: branch, Head: head}
		for name := range strings.FieldsSeq(f.work.Git("diff", "--name-only", "main..."+branch)) {
			_, hunks, _ := strings.Cut(f.work.Git("diff", "main..."+branch, "--", name), "\n@@")
			pull.Files = append(pull.Files, githubtest.File{Path: name, Patch: "@@" + hunks})
		}
		f.fake.Pulls = []githubtest.Pull{pull}
	}
	j := f.job("pull_request", merge, fields{
		"pull_request.number": number, "pull_request.head.sha": head, "pull_request.head.ref": branch, "pull_request.head.repo.full_name": from,
		// As on GitHub, this lags behind the merge's first parent.
		"pull_request.base.sha": f.work.Git("merge-base", "main", branch),
	})
	j.env["GITHUB_REF"] = fmt.Sprintf("refs/pull/%d/merge", number)
	return j
}

// publishJob follows a pull request's run, with nothing checked out.
func (f *forge) publishJob(from, branch string, runID int) *job {
	return f.job("workflow_run", "", fields{
		"workflow_run.id": runID, "workflow_run.event": "pull_request", "workflow_run.conclusion": "failure", "workflow_run.pull_requests": []int{},
		"workflow_run.head_sha": f.work.Git("rev-parse", branch), "workflow_run.head_branch": branch, "workflow_run.head_repository.full_name": from,
	})
}

func (j *job) command(args ...string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = j.workspace
	for name, value := range j.env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// ended is what a job left behind.
type ended struct {
	*job
	status       int
	log, summary string
	outputs      map[string]string
}

func (j *job) run() ended { return j.runCommand(j.command(testkit.Binary(j.t), "action")) }

var outputEntry = regexp.MustCompile(`(?m)^([\w-]+)<<\w+\n(.*)\n\w+$`)

// runCommand also checks what holds for every run: no secret is left in the log
// or on disk, and the log has no command that digate did not mean.
func (j *job) runCommand(command *exec.Cmd) ended {
	j.t.Helper()
	for _, name := range []string{"output", "summary", "builds"} {
		_ = os.Truncate(filepath.Join(j.temp, name), 0)
	}
	log, err := command.CombinedOutput()
	if command.ProcessState == nil {
		j.t.Fatal(err)
	}
	e := ended{j, command.ProcessState.ExitCode(), string(log), j.read(j.temp, "summary"), map[string]string{}}
	for _, entry := range outputEntry.FindAllStringSubmatch(j.read(j.temp, "output"), -1) {
		e.outputs[entry[1]] = entry[2]
	}
	for _, secret := range j.secrets {
		holders, _ := exec.Command("grep", "-rlF", "--exclude=FETCH_HEAD", "--exclude=planted", secret, j.temp, j.workspace).Output()
		if strings.Contains(e.log, secret) || len(holders) > 0 {
			j.t.Errorf("the token is in the log or in %q", holders)
		}
	}
	meant := regexp.MustCompile(`^::(group::|endgroup::|(error|warning|notice) title=digate)`)
	for _, line := range githubtest.Commands(e.log) {
		if !meant.MatchString(line) {
			j.t.Errorf("the runner would obey %q", line)
		}
	}
	return e
}

func (j *job) read(parts ...string) string {
	text, _ := os.ReadFile(filepath.Join(parts...))
	return string(text)
}

// expect checks the exit status, the verdict, and texts that the log or the
// summary must have.
func (e ended) expect(status int, verdict string, texts ...string) ended {
	e.t.Helper()
	if e.status != status || e.outputs["verdict"] != verdict {
		e.t.Fatalf("status %d and verdict %q, want %d and %q\n%s", e.status, e.outputs["verdict"], status, verdict, e.log)
	}
	expectText(e.t, e.log+e.summary, texts...)
	return e
}

// built checks which sides were built, in order.
func (e ended) built(sides string) ended {
	e.t.Helper()
	if got := strings.Join(strings.Fields(e.read(e.temp, "builds")), " "); got != sides {
		e.t.Errorf("built %q, want %q\n%s", got, sides, e.log)
	}
	return e
}

func (e ended) saved() string { return e.read(e.workspace, "digate-out", "result.json") }

func (e ended) result() (result gate.Result) {
	e.t.Helper()
	if err := json.Unmarshal([]byte(e.saved()), &result); err != nil {
		e.t.Fatalf("%v\n%s", err, e.log)
	}
	return result
}

// expectText wants each text, or with a leading "!", its absence.
func expectText(t *testing.T, whole string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(whole, text) == absent {
			t.Errorf("%q should be absent: %v, in\n%s", text, absent, whole)
		}
	}
}

// expectStatus checks the last status that the fake was given.
func (f *forge) expectStatus(commit, state string) {
	f.t.Helper()
	if all := f.fake.Statuses; len(all) == 0 || all[len(all)-1].Commit != commit || all[len(all)-1].State != state || all[len(all)-1].Context != "digate" {
		f.t.Errorf("statuses %+v, want %s on %s", all, state, commit)
	}
}

func (f *forge) onlyComment() string {
	f.t.Helper()
	if len(f.fake.Comments) != 1 {
		f.t.Fatalf("comments %+v, want one", f.fake.Comments)
	}
	return f.fake.Comments[0].Body
}

func merged(all ...files) files {
	whole := files{}
	for _, part := range all {
		maps.Copy(whole, part)
	}
	return whole
}
