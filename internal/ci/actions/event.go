package actions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
)

// The events that digate runs on.
const (
	PullRequest       = "pull_request"
	PullRequestTarget = "pull_request_target"
	Push              = "push"
	MergeGroup        = "merge_group"
	Schedule          = "schedule"
	WorkflowDispatch  = "workflow_dispatch"
	WorkflowRun       = "workflow_run"
)

// Event is why the workflow runs, and where.
type Event struct {
	Name string
	// Repository has the form OWNER/NAME.
	Repository        string
	ServerURL, APIURL string
	Workspace         string
	// Run is the run whose result is reported: for workflow_run, the one that
	// has ended.
	Run Run
	// Head is the commit that gets the status.
	Head string
	// Base is the event's own word on what Head is compared with, if it has one.
	// That of a pull request may lag behind its test merge.
	Base string
	// Branch is the branch that was pushed or run on; empty for a tag or a pull
	// request.
	Branch, DefaultBranch string
	// Deleted marks the push that removes a branch.
	Deleted bool
	// Pull is the pull request's number. For workflow_run it is not known, but
	// HeadRepository and HeadBranch lead to it.
	Pull                       int
	Labels                     []string
	HeadRepository, HeadBranch string
	// Queued is the pull request that a merge group adds.
	Queued int
}

// Run is a run of a workflow.
type Run struct {
	ID      int64 `json:"id"`
	Attempt int   `json:"run_attempt"`
	// Event and Conclusion are known only of a run that has ended.
	Event      string `json:"event"`
	Conclusion string `json:"conclusion"`
}

type payloadRepository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type payloadBranch struct {
	SHA  string            `json:"sha"`
	Ref  string            `json:"ref"`
	Repo payloadRepository `json:"repo"`
}

type payload struct {
	Repository  payloadRepository `json:"repository"`
	Ref         string            `json:"ref"`
	Before      string            `json:"before"`
	After       string            `json:"after"`
	Deleted     bool              `json:"deleted"`
	Number      int               `json:"number"`
	PullRequest struct {
		Number int           `json:"number"`
		Head   payloadBranch `json:"head"`
		Base   payloadBranch `json:"base"`
		Labels []struct {
			Name string `json:"name"`
		} `json:"labels"`
	} `json:"pull_request"`
	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	WorkflowRun struct {
		Run
		HeadSHA        string            `json:"head_sha"`
		HeadBranch     string            `json:"head_branch"`
		HeadRepository payloadRepository `json:"head_repository"`
	} `json:"workflow_run"`
}

// ErrNoEvent means that this is not a step of a workflow.
var ErrNoEvent = errors.New("not running in GitHub Actions: GITHUB_EVENT_NAME is not set")

// ReadEvent reads the runner's variables and the event's payload.
func ReadEvent() (Event, error) {
	event := Event{
		Name: os.Getenv("GITHUB_EVENT_NAME"), Repository: os.Getenv("GITHUB_REPOSITORY"), Head: os.Getenv("GITHUB_SHA"),
		ServerURL: strings.TrimSuffix(os.Getenv("GITHUB_SERVER_URL"), "/"), APIURL: os.Getenv("GITHUB_API_URL"),
		Workspace: cmp.Or(os.Getenv("GITHUB_WORKSPACE"), "."),
	}
	if event.Name == "" {
		return Event{}, ErrNoEvent
	}
	event.Run.ID, _ = strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64)
	event.Run.Attempt, _ = strconv.Atoi(os.Getenv("GITHUB_RUN_ATTEMPT"))
	var p payload
	text, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if err != nil {
		return Event{}, fmt.Errorf("reading the event that GITHUB_EVENT_PATH names: %w", err)
	}
	event.DefaultBranch = p.Repository.DefaultBranch
	if branch, isBranch := strings.CutPrefix(cmp.Or(os.Getenv("GITHUB_REF"), p.Ref), "refs/heads/"); isBranch {
		event.Branch = branch
	}
	switch event.Name {
	case PullRequest, PullRequestTarget:
		pull := p.PullRequest
		event.Pull, event.Head, event.Base, event.Branch = cmp.Or(pull.Number, p.Number), pull.Head.SHA, pull.Base.SHA, ""
		event.HeadRepository, event.HeadBranch = pull.Head.Repo.FullName, pull.Head.Ref
		for _, label := range pull.Labels {
			event.Labels = append(event.Labels, label.Name)
		}
	case MergeGroup:
		event.Head, event.Base = p.MergeGroup.HeadSHA, p.MergeGroup.BaseSHA
		_, _ = fmt.Sscanf(path.Base(p.MergeGroup.HeadRef), "pr-%d-", &event.Queued)
	case Push:
		// GITHUB_SHA is the commit, where "after" may be an annotated tag.
		event.Head, event.Deleted = cmp.Or(event.Head, p.After), p.Deleted
		if strings.Trim(p.Before, "0") != "" {
			event.Base = p.Before
		}
	case Schedule:
		// Its payload names no repository, and it runs on no other branch.
		event.DefaultBranch = event.Branch
	case WorkflowRun:
		run := p.WorkflowRun
		event.Run, event.Head, event.Branch = run.Run, run.HeadSHA, ""
		event.HeadRepository, event.HeadBranch = run.HeadRepository.FullName, run.HeadBranch
	}
	if event.Head == "" {
		return Event{}, fmt.Errorf("the %s event names no commit", event.Name)
	}
	return event, nil
}

// Fork reports whether the code under test comes from another repository. That
// of a deleted fork has no name.
func (e Event) Fork() bool {
	return (e.Pull != 0 || e.Name == WorkflowRun) && !strings.EqualFold(e.HeadRepository, e.Repository)
}

// CheckMayBuild refuses the events in which a job holds secrets and a write
// token while its checkout may be a stranger's code.
func (e Event) CheckMayBuild() error {
	switch e.Name {
	case PullRequest, Push, MergeGroup, Schedule, WorkflowDispatch:
		return nil
	case PullRequestTarget, WorkflowRun:
		if !e.Fork() {
			return nil
		}
		return fmt.Errorf("refusing to build a fork's code under %s, where it could take the job's secrets; "+
			"build under pull_request, and post with \"digate publish\" under workflow_run", e.Name)
	}
	return fmt.Errorf("refusing to build under %s, which does not say whose code is checked out; "+
		"use pull_request, push, merge_group, schedule or workflow_dispatch", e.Name)
}

// RunURL is the page of the run; empty if that is not known.
func (e Event) RunURL() string {
	if e.ServerURL == "" || e.Run.ID == 0 {
		return ""
	}
	return fmt.Sprintf("%s/%s/actions/runs/%d", e.ServerURL, e.Repository, e.Run.ID)
}
