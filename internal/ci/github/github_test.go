package github

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	rest "github.com/google/go-github/v60/github"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/ci/github/githubtest"
)

const patch = "@@ -10,3 +10,3 @@ run()\n keep\n-old\n+new\n keep"

var thread = Thread{Pull: 7, Gate: "digate", Head: "aaa", Run: 100, Attempt: 1}

func connect(t *testing.T) (*githubtest.Fake, *Client) {
	t.Helper()
	fake := githubtest.NewFake(t)
	fake.Pulls = []githubtest.Pull{{Number: 7, Repository: "fork/cc", Branch: "topic", Head: "aaa", Files: []githubtest.File{{Path: "LICM.cpp", Patch: patch}}}}
	client, err := New(fake.URL, githubtest.Repository, githubtest.Token)
	must(t, err)
	client.Patience = Patience{Fault: time.Millisecond, Limit: time.Millisecond, Total: time.Minute}
	return fake, client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectSaid compares the last lines of comments.
func expectSaid(t *testing.T, comments []githubtest.Comment, want ...string) {
	t.Helper()
	var got []string
	for _, comment := range comments {
		got = append(got, comment.Body[strings.LastIndexByte(comment.Body, '\n')+1:])
	}
	if !slices.Equal(got, want) {
		t.Errorf("comments %q, want %q", got, want)
	}
}

func TestOneCommentAmongManyOfOthers(t *testing.T) {
	for _, user := range []string{githubtest.Bot, "a-maintainer"} {
		fake, client := connect(t)
		fake.User = user
		for id := range 230 {
			fake.Comments = append(fake.Comments, githubtest.Comment{ID: id + 1, Pull: 7, User: "someone", Body: thread.marker() + "pasted"})
		}
		must(t, client.Comment(t.Context(), thread, "nothing to say", false))
		expectSaid(t, fake.Comments[229:], "pasted")
		must(t, client.Comment(t.Context(), thread, strings.Repeat("x", MaxBodyBytes), true))
		racer := fake.Comments[230]
		racer.ID++
		fake.Comments = append(fake.Comments, racer)
		must(t, client.Comment(t.Context(), thread, "fixed", false))
		must(t, client.Comment(t.Context(), thread, "fixed", true))
		must(t, client.Comment(t.Context(), Thread{Pull: 7, Gate: "digate/arm", Head: "aaa"}, "another gate", true))
		expectSaid(t, fake.Comments[229:], "pasted", "fixed", "another gate")
		if fake.Comments[0].Body != fake.Comments[229].Body || fake.Calls["issues/update-comment"] != 1 {
			t.Errorf("first comment %q, calls %v", fake.Comments[0].Body, fake.Calls)
		}
	}
}

func TestALateRunLeavesANewerComment(t *testing.T) {
	for _, test := range []struct {
		head    string
		run     int64
		attempt int
		late    bool
	}{
		{"old", 99, 1, true}, {"old", 99, 3, true}, {"aaa", 99, 1, true}, {"aaa", 100, 1, true},
		{"aaa", 99, 2, false}, {"aaa", 100, 3, false}, {"new", 101, 1, false},
	} {
		fake, client := connect(t)
		must(t, client.Comment(t.Context(), Thread{7, "digate", "aaa", 100, 2}, "first", true))
		err := client.Comment(t.Context(), Thread{7, "digate", test.head, test.run, test.attempt}, "second", true)
		if errors.Is(err, ErrSuperseded) != test.late || strings.HasSuffix(fake.Comments[0].Body, "first") != test.late {
			t.Errorf("%+v: %v, %q", test, err, fake.Comments[0].Body)
		}
	}
}

func TestFaults(t *testing.T) {
	const create, list = "issues/create-comment", "issues/list-comments"
	exhausted := func(in time.Duration) http.Header {
		return http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Add(in).Unix())}}
	}
	for name, test := range map[string]struct {
		operation     string
		fault         githubtest.Fault
		times, posts  int
		errorContains string
	}{
		"a post that took effect":  {create, githubtest.Fault{Status: 500, Late: true}, 1, 1, ""},
		"a post that did not":      {create, githubtest.Fault{Status: 502}, 2, 3, ""},
		"a list that recovers":     {list, githubtest.Fault{Status: 503}, 2, 1, ""},
		"a list that never does":   {list, githubtest.Fault{Status: 500}, 9, 0, "500"},
		"an unknown identity":      {"users/get-authenticated", githubtest.Fault{Status: 500}, 9, 0, "500"},
		"primary limit, 403":       {list, githubtest.Fault{Status: 403, Header: exhausted(0)}, 1, 1, ""},
		"primary limit, 429":       {create, githubtest.Fault{Status: 429, Header: exhausted(0)}, 1, 2, ""},
		"a distant reset":          {create, githubtest.Fault{Status: 403, Header: exhausted(time.Hour), Message: "API rate limit exceeded"}, 1, 1, "rate limit"},
		"secondary limit, 403":     {create, githubtest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit"}, 2, 3, ""},
		"secondary limit, 429":     {create, githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"1"}}}, 1, 2, ""},
		"a limit that never lifts": {create, githubtest.Fault{Status: 429}, 9, mostTries, "429"},
		"no permission":            {create, githubtest.Fault{Status: 403, Message: "not accessible"}, 9, 1, "not accessible"},
		"a post made a get":        {create, githubtest.Fault{Status: 301, Header: http.Header{"Location": {"comments"}}}, 1, 1, "refusing a redirect"},
		"a post kept a post":       {create, githubtest.Fault{Status: 307, Header: http.Header{"Location": {"comments"}}}, 1, 2, ""},
		"a moved list":             {list, githubtest.Fault{Status: 301, Header: http.Header{"Location": {"comments"}}}, 1, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake, client := connect(t)
			fake.Faults[test.operation] = slices.Repeat([]githubtest.Fault{test.fault}, test.times)
			err := client.Comment(t.Context(), thread, "report", true)
			if test.errorContains == "" {
				must(t, err)
				expectSaid(t, fake.Comments, "report")
			} else if !strings.Contains(fmt.Sprint(err), test.errorContains) || len(fake.Comments) > 0 {
				t.Errorf("error %v, comments %v", err, fake.Comments)
			}
			if fake.Calls[create] != test.posts || Forbidden(err) != (name == "no permission") {
				t.Errorf("%d posts, want %d; forbidden: %v", fake.Calls[create], test.posts, Forbidden(err))
			}
		})
	}
}

func TestRateLimitsSayHowLongToWait(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(100 * time.Minute).Unix())
	for want, header := range map[time.Duration]http.Header{
		2 * time.Minute:   {"Retry-After": {"120"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}},
		100 * time.Minute: {"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}},
		0:                 {"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}},
	} {
		wait, limited := rateLimitWait(&rest.ErrorResponse{Response: &http.Response{StatusCode: http.StatusTooManyRequests, Header: header}})
		if !limited || wait.Round(time.Minute) != want {
			t.Errorf("%v: waits %v, want %v", header, wait, want)
		}
	}
}

func TestAStatusFitsGitHubsLimits(t *testing.T) {
	fake, client := connect(t)
	must(t, client.SetStatus(t.Context(), Status{Commit: "aaa", Context: "digate", State: Failure, Description: "😀\n" + strings.Repeat("é", 200)}))
	if want := (githubtest.Status{Commit: "aaa", State: "failure", Context: "digate", Description: "??" + strings.Repeat("é", 137) + "…"}); fake.Statuses[0] != want {
		t.Errorf("got %+v", fake.Statuses)
	}
}

func TestReviewCommentsFollowTheFindings(t *testing.T) {
	fake, client := connect(t)
	files, err := client.ChangedFiles(t.Context(), 7)
	must(t, err)
	licm := Remark{Key: "licm", Path: files[0].Path, Line: files[0].Lines[1], Body: "licm"}
	sink := Remark{Key: "--> sink", Path: files[0].Path, Line: files[0].Lines[0], Body: "sink"}
	fake.Faults["pulls/create-review-comment"] = []githubtest.Fault{{Status: 500, Late: true}}
	for range 2 {
		must(t, client.Review(t.Context(), thread, []Remark{licm, sink}))
		expectSaid(t, fake.Remarks, "licm", "sink")
	}
	if first, second := fake.Remarks[0], fake.Remarks[1]; first.Line != 11 || first.Side != "RIGHT" || second.Side != "LEFT" {
		t.Errorf("placed %+v", fake.Remarks)
	}

	fake.Remarks[0].Line, sink.Body = 0, "sink, again"
	must(t, client.Review(t.Context(), thread, []Remark{licm, sink}))
	expectSaid(t, fake.Remarks, "sink, again", "licm")

	fake.Remarks = append(fake.Remarks, githubtest.Comment{ID: 1, Pull: 7, User: "author", Body: "why?", InReplyTo: fake.Remarks[0].ID})
	must(t, client.Review(t.Context(), thread, nil))
	expectSaid(t, fake.Remarks, resolvedNote[1:], "why?")
}

func TestChangedLinesAreNumberedAsInTheirFiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := map[bool][]string{}
		var patch strings.Builder
		changes := 0
		for n, kind := range rapid.SliceOf(rapid.SampledFrom([]string{" ", "+", "-", "gap"})).Draw(t, "lines") {
			text := fmt.Sprint("-@@ +", n)
			if n == 0 {
				patch.WriteString("@@ -1 +1 @@\n")
			}
			for _, inBase := range map[string][]bool{" ": {true, false}, "gap": {true, false}, "-": {true}, "+": {false}}[kind] {
				files[inBase] = append(files[inBase], text)
			}
			if kind == "gap" {
				fmt.Fprintf(&patch, "@@ -%d,9 +%d,9 @@ f()\n", len(files[true])+1, len(files[false])+1)
				continue
			}
			fmt.Fprintf(&patch, "%s%s\n\\ No newline at end of file\n", kind, text)
			changes += len(strings.TrimSpace(kind))
		}
		lines := ChangedLines(patch.String())
		if len(lines) != changes || slices.ContainsFunc(lines, func(l ChangedLine) bool { return files[l.Deleted][l.Number-1] != l.Text }) {
			t.Fatalf("%+v from\n%s", lines, &patch)
		}
	})
}

func TestFindingAForksPullRequest(t *testing.T) {
	fake, client := connect(t)
	fake.Pulls = append(fake.Pulls, githubtest.Pull{Number: 8, Repository: "fork/other", Branch: "topic", Head: "aaa"})
	if pulls, err := client.FindPulls(t.Context(), "fork/cc", "topic", "aaa"); err != nil || len(pulls) != 1 || pulls[0].Number != 7 {
		t.Errorf("found %v, %v", pulls, err)
	}
	if pulls, err := client.FindPulls(t.Context(), "fork/cc", "topic", "older"); err != nil || len(pulls) != 0 {
		t.Errorf("for an older commit, found %v, %v", pulls, err)
	}
}

func TestFiles(t *testing.T) {
	fake, client := connect(t)
	fake.Files["main:é dir/c.yml"], fake.Files["main:big"] = "text", strings.Repeat("x", 1<<20+1)
	if text, err := client.File(t.Context(), "main", "é dir/c.yml"); string(text) != "text" {
		t.Errorf("read %q, %v", text, err)
	}
	if _, err := client.File(t.Context(), "other", "é dir/c.yml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := client.File(t.Context(), "main", "big"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a large file gave %v", err)
	}
}

func TestArtifactsOfTheLastAttemptWithinTheLimit(t *testing.T) {
	fake, client := connect(t)
	fake.Artifacts = []githubtest.Artifact{
		{Run: 1, Name: "digate-a", Files: map[string]string{"old": ""}}, {Run: 1, Name: "digate-a", Files: map[string]string{"new": ""}},
		{Run: 1, Name: "compiler"}, {Run: 2, Name: "digate-b"},
	}
	if archives, err := client.Artifacts(t.Context(), 1, "digate", 1<<20); err != nil || len(archives) != 1 || archives[0].File[0].Name != "new" {
		t.Errorf("got %v, %v", archives, err)
	}
	if _, err := client.Artifacts(t.Context(), 1, "digate", 50); !strings.Contains(fmt.Sprint(err), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}
