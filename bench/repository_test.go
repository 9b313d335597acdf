//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// newRepository has a compiler whose flags are in a file, and a corpus of one
// small file and some from csmith.
func newRepository(s *stopwatch, programs int) (repo gittest.Repo, first string) {
	repo = gittest.New(s.B)
	s.dir = repo.Dir
	shell(s.B, s.dir, fmt.Sprintf("for seed in $(seq %d); do csmith --seed $seed --max-funcs 6 --max-block-depth 3 -o $seed.c; done", programs))
	return repo, repo.Commit("First", gittest.Files{tiny.name: tiny.text, "flags": "-w", ".gitignore": "out\ndigate-out\n", ".digate.yml": `version: 1
build: {run: 'mkdir -p out; cp flags out', cc: 'env PLANT=kill:last:sum:total clang-19 @out/flags'}
corpus: [{files: '*.c', flags: '` + csmithFlags + `'}]`})
}

// timeRepository follows a pull request that loses one variable.
func timeRepository(s *stopwatch, programs int) {
	repo, first := newRepository(s, programs)
	s.yardstick("compile once", "ls *.c | xargs -P $(nproc) -n 1 clang-19 -O2 -g -c -o /dev/null "+csmithFlags)
	s.time("init --dry-run", 0, "init --dry-run")
	s.time("measure", 0, "measure -o out/whole")
	s.time("measure, a cached half", 0, "measure --shard 1/2 -o out/1")
	s.time("measure, the other half", 0, "measure --shard 2/2 -o out/2")
	s.time("merge", 0, "merge -o out/merged out/1 out/2")
	s.time("diff of snapshots", 0, "diff out/whole out/merged")
	s.time("baseline record, cached", 0, "baseline record")
	repo.Git("checkout", "-q", "-b", "topic")
	head := repo.Commit("Regress", gittest.Files{"flags": "-w -fpass-plugin=" + testkit.Plugin(s.B)})
	s.time("check, with a baseline", 1, "check")
	s.time("check, again", 1, "check --format json -o out/result.json")
	s.time("check --dry-run", 0, "check --dry-run")
	s.time("explain", 0, "explain --variable total")
	s.time("reduce", 0, "reduce --variable total")
	s.time("audit", 0, "audit --compiler clang-19 --config .digate.yml")
	repo.Git("branch", "later")
	repo.Git("checkout", "-q", "later")
	for i := range 7 {
		repo.Commit("Change nothing", gittest.Files{"notes": strconv.Itoa(i)})
	}
	s.time("bisect of 8 commits", 0, "bisect main..later")
	repo.Git("checkout", "-q", "topic")
	s.time("report", 1, "report out/result.json --format markdown")
	s.time("cache", 0, "cache")
	s.time("cache clear", 0, "cache clear")
	s.time("schema", 0, "schema")
	s.time("completion", 0, "completion bash")

	origin, api := gittest.NewBare(s.B), githubtest.NewFake(s.B)
	repo.Git("push", "-q", origin.URL(), "main", "topic")
	repo.Git("remote", "add", "origin", origin.URL())
	config, _ := os.ReadFile(filepath.Join(s.dir, ".digate.yml"))
	api.Files["main:.digate.yml"] = string(config)
	api.Pulls = []githubtest.Pull{{Number: 1, Repository: githubtest.Repository, Branch: "topic", Head: head}}
	event := githubtest.Payload(s.B, "pull_request", githubtest.Fields{"pull_request.number": 1, "pull_request.head.sha": head,
		"pull_request.base.sha": first, "pull_request.head.repo.full_name": githubtest.Repository})
	runner := []string{"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + event, "GITHUB_WORKSPACE=" + s.dir,
		"GITHUB_REPOSITORY=" + githubtest.Repository, "GITHUB_API_URL=" + api.URL, "GITHUB_SERVER_URL=http://127.0.0.1:1",
		"GITHUB_TOKEN=" + githubtest.Token, "GITHUB_OUTPUT=", "GITHUB_STEP_SUMMARY=", "INPUT_REDUCE-FOR=0"}
	s.time("action, with no baseline or cache", 1, "action", runner...)
	s.time("publish", 1, "publish digate-out/result.json", runner...)
	if len(api.Comments) != 1 {
		s.Errorf("%d comments were posted", len(api.Comments))
	}
}

// timeHistory gives each of many commits a copy of one real record.
func timeHistory(s *stopwatch, commits int) {
	repo, first := newRepository(s, 0)
	s.time("baseline record, the first", 0, "baseline record")
	records, _ := filepath.Glob(filepath.Join(s.dir, ".git/digate-baselines/v1/*/metrics/*/*/*"))
	if len(records) != 1 {
		s.Fatalf("recorded %q", records)
	}
	record, _ := os.ReadFile(records[0])
	shell(s.B, s.dir, fmt.Sprintf(`for n in $(seq %d); do
		printf 'commit refs/heads/main\ncommitter a <a@invalid> %%d +0000\ndata 0\n' $((%d + n)); [ $n != 1 ] || echo from %s
		done | git fast-import --quiet`, commits, time.Now().Unix(), first))
	copies := gittest.Files{}
	for id := range strings.FieldsSeq(repo.Git("rev-list", "HEAD")) {
		copies[strings.Replace(filepath.Base(records[0]), first, id, 1)] = strings.ReplaceAll(string(record), first, id)
	}
	copies.Write(s.B, filepath.Dir(records[0]))
	s.time("baseline record", 0, "baseline record --again")
	s.time("check", 0, "check --base-rev HEAD~1")
	for _, command := range []string{"list", "history", "history -n 99999 --format csv", "pin", "unpin", "prune --keep 1"} {
		s.time("baseline "+command, 0, "baseline "+command)
	}
}
