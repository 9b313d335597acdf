package history_test

import (
	"testing"

	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
)

func TestOnlyCleanCheckoutOfTrustedBranchMayRecord(t *testing.T) {
	settings := config.Default()
	settings.Baseline.Branches = []config.Glob{"release/*"}
	for name, c := range map[string]struct {
		event             actions.Event
		isDirty, expected bool
	}{
		"default branch": {event: actions.Event{Name: actions.Push, Branch: "main", Head: "head"}, expected: true},
		"listed branch":  {event: actions.Event{Name: actions.Push, Branch: "release/1", Head: "head"}, expected: true},
		"other branch":   {event: actions.Event{Name: actions.Push, Branch: "topic", Head: "head"}},
		"pull request":   {event: actions.Event{Name: actions.PullRequest, Branch: "main", Head: "head"}},
		"other commit":   {event: actions.Event{Name: actions.Push, Branch: "main", Head: "other"}},
		"edited files":   {event: actions.Event{Name: actions.Push, Branch: "main", Head: "head"}, isDirty: true},
	} {
		c.event.DefaultBranch = "main"
		p := &project.Project{
			Request: project.Request{Event: &c.event}, Configs: config.Pair{Base: &settings, Head: settings},
			Repo: &git.Repo{}, Head: git.Commit{ID: "head"}, Dirty: c.isDirty,
		}
		if actual := (&history.History{Engine: &runner.Engine{Project: p}}).MayRecord(); actual != c.expected {
			t.Errorf("%s: %t, expected %t", name, actual, c.expected)
		}
	}
}
