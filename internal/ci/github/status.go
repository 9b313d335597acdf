package github

import (
	"context"
	"strings"
	"unicode"

	rest "github.com/google/go-github/v60/github"
)

// State is the state of a commit status.
type State string

// The states that end a run.
const (
	Success State = "success"
	Failure State = "failure"
	Error   State = "error"
)

// Status is a commit status.
type Status struct {
	Commit, Context  string
	State            State
	Description, URL string
}

// SetStatus sets a status, with as much of its description as GitHub takes.
func (c *Client) SetStatus(ctx context.Context, status Status) error {
	const longest = 140
	description := []rune(strings.Map(func(r rune) rune {
		// GitHub refuses characters of four bytes here.
		if r > 0xFFFF || unicode.IsControl(r) {
			return '?'
		}
		return r
	}, status.Description))
	if len(description) > longest {
		description = append(description[:longest-1], '…')
	}
	request := &rest.RepoStatus{State: new(string(status.State)), Context: &status.Context, Description: new(string(description))}
	if status.URL != "" {
		request.TargetURL = &status.URL
	}
	return c.retry(ctx, "setting the commit status", func() error {
		_, _, err := c.api.Repositories.CreateStatus(ctx, c.owner, c.name, status.Commit, request)
		return err
	})
}
