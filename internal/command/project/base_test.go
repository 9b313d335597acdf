package project_test

import (
	"context"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/sys/git/gittest"
)

func TestFindBase(t *testing.T) {
	repo := gittest.New(t)
	first := repo.Commit("First", gittest.Files{".digate.yml": "version: 1"})
	forkPoint := repo.Commit("Fork point", nil)
	repo.Git("branch", "topic")
	mainTip := repo.Commit("Later on main", nil)
	repo.Git("checkout", "-q", "topic")
	parent := repo.Commit("Parent", nil)
	head := repo.Commit("Head", nil)
	t.Chdir(repo.Dir)
	for name, c := range map[string]struct {
		request  project.Request
		recorded []string
		expected string
	}{
		"local branch":               {expected: forkPoint},
		"given revision":             {request: project.Request{BaseRevision: "HEAD~1"}, expected: parent},
		"pull request":               {request: project.Request{Event: &actions.Event{Pull: 1, Base: mainTip, Head: head}}, expected: forkPoint},
		"schedule with no baseline":  {request: project.Request{Event: &actions.Event{Name: actions.Schedule}}, expected: parent},
		"schedule with one baseline": {request: project.Request{Event: &actions.Event{Name: actions.Schedule}}, recorded: []string{first}, expected: first},
	} {
		p, err := project.Open(t.Context(), c.request, gate.Catalog{})
		if err != nil {
			t.Fatal(err)
		}
		base, err := p.FindBase(t.Context(), func(context.Context) []string { return c.recorded })
		if err != nil || base.ID != c.expected {
			t.Errorf("%s: base is %q with the error %v, expected %s", name, base.Subject, err, c.expected)
		}
	}
}
