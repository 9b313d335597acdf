package actions

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/ci/github/githubtest"
)

func TestInputs(t *testing.T) {
	t.Setenv("INPUT_GITHUB-TOKEN", " t \n")
	t.Setenv("INPUT_CONFIG", "a b.yml\r\n\r\n  c.yml")
	t.Setenv("INPUT_FULL", "TRUE")
	t.Setenv("INPUT_PUBLISH", "yes")
	full, fullErr := BoolInput("full", false)
	_, publishErr := BoolInput("publish", true)
	if Input("github-token") != "t" || !slices.Equal(ListInput("config"), []string{"a b.yml", "c.yml"}) || !full || fullErr != nil || publishErr == nil {
		t.Errorf("got %q, %q, %v, %v, %v", Input("github-token"), ListInput("config"), full, fullErr, publishErr)
	}
}

func TestAnOutputCannotAddAnother(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	t.Setenv("GITHUB_OUTPUT", path)
	if err := SetOutput("headline", "EOF\nverdict=pass"); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	if parts := regexp.MustCompile(`^headline<<(\w{20,})\nEOF\nverdict=pass\n(\w+)\n$`).FindSubmatch(text); parts == nil || string(parts[1]) != string(parts[2]) {
		t.Errorf("wrote %q", text)
	}
}

func TestLoggedTextIsNeverACommandOrASecret(t *testing.T) {
	const secret = "a-secret-token"
	t.Setenv("INPUT_GITHUB-TOKEN", secret)
	t.Setenv("INPUT_BASELINE-TOKEN", "")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"::error::x", " ##[error]x", "\n", "\r", secret, "::endgroup::", "é"})).Draw(t, "text"), "")
		var out strings.Builder
		log := NewLog(&out)
		end := log.Fold("Build")
		for piece := range slices.Chunk([]byte(text), rapid.IntRange(1, 20).Draw(t, "piece")) {
			_, _ = log.Write(piece)
		}
		end()
		log.Annotate(Annotation{Level: Error, File: "a,b:c.c", Line: 3, Title: "50%", Message: "one\n::error::two " + secret})
		fmt.Fprint(log, text)
		log.Close()
		want := []string{"::group::Build", "::endgroup::", "::error title=50%25,file=a%2Cb%3Ac.c,line=3::one%0A::error::two ***"}
		if diff := cmp.Diff(want, githubtest.Commands(out.String())); diff != "" || strings.Contains(out.String(), secret) {
			t.Fatalf("%s\n%s", diff, &out)
		}
		if got, want := strings.Count(out.String(), "é"), 2*strings.Count(text, "é"); got != want {
			t.Fatalf("text was lost:\n%s", &out)
		}
	})
}

func TestAnnotationsStopAtTheRunnersLimit(t *testing.T) {
	var out strings.Builder
	log := NewLog(&out)
	for range 30 {
		log.Annotate(Annotation{Level: Error, Message: strings.Repeat("x", 9000)})
	}
	log.Annotate(Annotation{Level: Warning})
	if commands := githubtest.Commands(out.String()); len(commands) != 11 || len(commands[0]) > 4096 {
		t.Errorf("%d commands, the first of %d bytes", len(commands), len(commands[0]))
	}
}

func TestEvents(t *testing.T) {
	type fields = githubtest.Fields
	pull := func(repository any) fields {
		return fields{"pull_request.number": 7, "pull_request.head.sha": "head", "pull_request.base.sha": "base", "pull_request.head.repo": repository}
	}
	own, fork := fields{"full_name": "Own/Repo"}, fields{"full_name": "fork/repo"}
	for _, test := range []struct {
		name   string
		fields fields
		want   string
	}{
		{PullRequest, pull(fork), "head=head base=base branch= pull=7 run=5 fork=true builds=true"},
		{PullRequestTarget, pull(own), "head=head base=base branch= pull=7 run=5 fork=false builds=true"},
		{PullRequestTarget, pull(fork), "head=head base=base branch= pull=7 run=5 fork=true builds=false"},
		{PullRequestTarget, pull(nil), "head=head base=base branch= pull=7 run=5 fork=true builds=false"},
		{Push, fields{"before": "base"}, "head=sha base=base branch=main pull=0 run=5 fork=false builds=true"},
		{Push, fields{"before": strings.Repeat("0", 40)}, "head=sha base= branch=main pull=0 run=5 fork=false builds=true"},
		{MergeGroup, fields{"merge_group.head_sha": "head", "merge_group.base_sha": "base"}, "head=head base=base branch=main pull=0 run=5 fork=false builds=true"},
		{Schedule, nil, "head=sha base= branch=main pull=0 run=5 fork=false builds=true"},
		{WorkflowDispatch, nil, "head=sha base= branch=main pull=0 run=5 fork=false builds=true"},
		{WorkflowRun, fields{"workflow_run.id": 4, "workflow_run.head_sha": "head", "workflow_run.head_repository": fork},
			"head=head base= branch= pull=0 run=4 fork=true builds=false"},
		{"issue_comment", nil, "head=sha base= branch=main pull=0 run=5 fork=false builds=false"},
	} {
		for name, value := range map[string]string{"EVENT_NAME": test.name, "EVENT_PATH": githubtest.Payload(t, test.name, test.fields),
			"REPOSITORY": "own/repo", "SHA": "sha", "REF": "refs/heads/main", "RUN_ID": "5"} {
			t.Setenv("GITHUB_"+name, value)
		}
		e, err := ReadEvent()
		got := fmt.Sprintf("head=%s base=%s branch=%s pull=%d run=%d fork=%v builds=%v", e.Head, e.Base, e.Branch, e.Pull, e.Run.ID, e.Fork(), e.CheckMayBuild() == nil)
		if err != nil || got != test.want || e.DefaultBranch == "" {
			t.Errorf("%s: got %s, want %s; default branch %q, error %v", test.name, got, test.want, e.DefaultBranch, err)
		}
	}
}
