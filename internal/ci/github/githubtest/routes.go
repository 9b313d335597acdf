package githubtest

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// Pull is a pull request into main.
type Pull struct {
	Number                   int
	Repository, Branch, Head string
	Labels                   []string
	Files                    []File
	// Merge is the commit that merged it.
	Merge string
}

// File is a changed file with its hunks.
type File struct{ Path, Patch string }

// Comment is a comment on a pull request, or with a Path, on a line of it.
type Comment struct {
	ID, Pull  int
	User      string
	Body      string
	Path      string
	Line      int
	Side      string
	CommitID  string `json:"commit_id"`
	InReplyTo int
}

// Status is a commit status.
type Status struct {
	Commit, State, Context, Description string
	TargetURL                           string `json:"target_url"`
}

// Artifact is an artifact of the run with the id Run.
type Artifact struct {
	Run   int
	Name  string
	Files map[string]string
}

func (a Artifact) zipped(t testing.TB) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range a.Files {
		if file, err := archive.Create(name); err == nil {
			fmt.Fprint(file, text)
		}
	}
	if err := archive.Close(); err != nil {
		t.Error(err)
	}
	return data.Bytes()
}

type route struct {
	method, path string
	handle       func(*Fake, call) (int, any)
}

const repo = "/repos/{owner}/{repo}"

func comments(f *Fake) *[]Comment { return &f.Comments }
func remarks(f *Fake) *[]Comment  { return &f.Remarks }

var routes = []route{
	{"GET", "/user", (*Fake).user},
	{"POST", repo + "/statuses/{sha}", (*Fake).createStatus},
	{"GET", repo + "/issues/{issue_number}/comments", commentList(comments).list},
	{"POST", repo + "/issues/{issue_number}/comments", commentList(comments).create},
	{"PATCH", repo + "/issues/comments/{comment_id}", commentList(comments).change},
	{"DELETE", repo + "/issues/comments/{comment_id}", commentList(comments).change},
	{"GET", repo + "/pulls/{pull_number}/comments", commentList(remarks).list},
	{"POST", repo + "/pulls/{pull_number}/comments", commentList(remarks).create},
	{"PATCH", repo + "/pulls/comments/{comment_id}", commentList(remarks).change},
	{"DELETE", repo + "/pulls/comments/{comment_id}", commentList(remarks).change},
	{"GET", repo + "/pulls", (*Fake).listPulls},
	{"GET", repo + "/pulls/{pull_number}", (*Fake).getPull},
	{"GET", repo + "/pulls/{pull_number}/files", (*Fake).listFiles},
	{"GET", repo + "/commits/{commit_sha}/pulls", (*Fake).listMergedPulls},
	{"GET", repo + "/contents/{path}", (*Fake).content},
	{"GET", repo + "/actions/runs/{run_id}/artifacts", (*Fake).listArtifacts},
	{"GET", repo + "/actions/artifacts/{artifact_id}/{archive_format}", (*Fake).downloadArtifact},
}

func (f *Fake) user(call) (int, any) {
	if f.User == Bot {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return http.StatusOK, object{"login": f.User, "user_view_type": "private"}
}

func (f *Fake) createStatus(c call) (int, any) {
	status := Status{Commit: c.parameters["sha"]}
	_ = json.Unmarshal(c.body, &status)
	if utf8.RuneCountInString(status.Description) > 140 || strings.ContainsFunc(status.Description, func(r rune) bool { return utf8.RuneLen(r) == 4 }) {
		return refuse(http.StatusUnprocessableEntity, "description is too long or has 4-byte Unicode")
	}
	f.Statuses = append(f.Statuses, status)
	return http.StatusCreated, object{"state": status.State, "context": status.Context, "created_at": someTime, "updated_at": someTime}
}

// commentList serves either kind of comment.
type commentList func(*Fake) *[]Comment

const longestComment = 65536

func (c Comment) object() object {
	fields := object{"id": c.ID, "body": c.Body, "user": object{"login": c.User}}
	for name, value := range (object{"path": c.Path, "line": c.Line, "in_reply_to_id": c.InReplyTo}) {
		if value != "" && value != 0 {
			fields[name] = value
		}
	}
	return fields
}

func (c call) pull() int { return c.number("issue_number") + c.number("pull_number") }

func (l commentList) list(f *Fake, c call) (int, any) {
	var all []object
	for _, comment := range *l(f) {
		if comment.Pull == c.pull() {
			all = append(all, comment.object())
		}
	}
	return http.StatusOK, c.page(all)
}

func (l commentList) create(f *Fake, c call) (int, any) {
	f.lastID++
	comment := Comment{ID: f.lastID, Pull: c.pull(), User: f.User}
	_ = json.Unmarshal(c.body, &comment)
	switch pull, found := f.pull(c); {
	case !found:
		return refuse(http.StatusNotFound, "Not Found")
	case utf8.RuneCountInString(comment.Body) > longestComment:
		return refuse(http.StatusUnprocessableEntity, "body is too long")
	case comment.Path != "" && (comment.CommitID != pull.Head || !slices.ContainsFunc(pull.Files, comment.inHunkOf)):
		return refuse(http.StatusUnprocessableEntity, "line must be part of the diff")
	}
	*l(f) = append(*l(f), comment)
	return http.StatusCreated, comment.object()
}

var hunkRanges = map[string]*regexp.Regexp{
	"LEFT":  regexp.MustCompile(`(?m)^@@ -(\d+),?(\d*)`),
	"RIGHT": regexp.MustCompile(`(?m)^@@ \S+ \+(\d+),?(\d*)`),
}

func (c Comment) inHunkOf(file File) bool {
	return file.Path == c.Path && slices.ContainsFunc(hunkRanges[c.Side].FindAllStringSubmatch(file.Patch, -1), func(hunk []string) bool {
		first, _ := strconv.Atoi(hunk[1])
		count, err := strconv.Atoi(hunk[2])
		return c.Line >= first && c.Line < first+count || err != nil && c.Line == first
	})
}

func (l commentList) change(f *Fake, c call) (int, any) {
	index := slices.IndexFunc(*l(f), func(comment Comment) bool { return comment.ID == c.number("comment_id") })
	if index < 0 {
		return refuse(http.StatusNotFound, "Not Found")
	}
	if c.Method == http.MethodDelete {
		*l(f) = slices.Delete(*l(f), index, index+1)
		return http.StatusNoContent, nil
	}
	comment := &(*l(f))[index]
	if _ = json.Unmarshal(c.body, comment); utf8.RuneCountInString(comment.Body) > longestComment {
		return refuse(http.StatusUnprocessableEntity, "body is too long")
	}
	return http.StatusOK, comment.object()
}

func (p Pull) object() object {
	labels := []object{}
	for _, label := range p.Labels {
		labels = append(labels, object{"name": label})
	}
	return object{"number": p.Number, "labels": labels, "merge_commit_sha": p.Merge, "base": object{"ref": "main"},
		"head": object{"sha": p.Head, "ref": p.Branch, "repo": object{"full_name": p.Repository}}}
}

func (f *Fake) pull(c call) (Pull, bool) {
	for _, pull := range f.Pulls {
		if pull.Number == c.pull() {
			return pull, true
		}
	}
	return Pull{}, false
}

func (f *Fake) getPull(c call) (int, any) {
	if pull, found := f.pull(c); found {
		return http.StatusOK, pull.object()
	}
	return refuse(http.StatusNotFound, "Not Found")
}

func (f *Fake) listPulls(c call) (int, any) {
	var all []object
	for _, pull := range f.Pulls {
		if owner, _, _ := strings.Cut(pull.Repository, "/"); c.URL.Query().Get("head") == owner+":"+pull.Branch {
			all = append(all, pull.object())
		}
	}
	return http.StatusOK, c.page(all)
}

func (f *Fake) listMergedPulls(c call) (int, any) {
	var all []object
	for _, pull := range f.Pulls {
		if pull.Merge == c.parameters["commit_sha"] {
			all = append(all, pull.object())
		}
	}
	return http.StatusOK, c.page(all)
}

func (f *Fake) listFiles(c call) (int, any) {
	var all []object
	pull, _ := f.pull(c)
	for _, file := range pull.Files[:min(len(pull.Files), 3000)] {
		all = append(all, object{"filename": file.Path, "patch": file.Patch})
	}
	return http.StatusOK, c.page(all)
}

func (f *Fake) content(c call) (int, any) {
	text, found := f.Files[c.URL.Query().Get("ref")+":"+c.parameters["path"]]
	switch {
	case !found:
		return refuse(http.StatusNotFound, "Not Found")
	case len(text) > 1<<20:
		return http.StatusOK, object{"type": "file", "size": len(text), "encoding": "none", "content": ""}
	}
	return http.StatusOK, object{"type": "file", "size": len(text), "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text))}
}

func (f *Fake) listArtifacts(c call) (int, any) {
	var all []object
	for i, artifact := range f.Artifacts {
		if artifact.Run == c.number("run_id") {
			all = append(all, object{"id": i + 1, "name": artifact.Name})
		}
	}
	return http.StatusOK, object{"total_count": len(all), "artifacts": c.page(all)}
}

func (f *Fake) downloadArtifact(c call) (int, any) {
	c.header.Set("Location", f.storage+"/"+c.parameters["artifact_id"])
	return http.StatusFound, nil
}
