package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	rest "github.com/google/go-github/v60/github"
)

// MaxBodyBytes is the longest body that fits in a comment with its markers.
const MaxBodyBytes = 65536 - 1024

// Thread is what one gate says on one pull request.
type Thread struct {
	Pull int
	// Gate keeps apart the comments of gates that publish separately.
	Gate string
	// Head, Run and Attempt say who is speaking, and so who spoke last.
	Head    string
	Run     int64
	Attempt int
}

// ErrSuperseded means that a newer run has commented.
var ErrSuperseded = errors.New("a newer run has already commented")

const stampFormat = "<!-- head %s run %d attempt %d -->\n"

func (t Thread) marker() string { return "<!-- " + url.PathEscape(t.Gate) + " -->\n" }

// supersededBy reads the stamp of a comment. Someone who re-runs an old run of
// the same commit wants its answer, so that run is not late.
func (t Thread) supersededBy(body string) bool {
	var other Thread
	_, _ = fmt.Sscanf(strings.TrimPrefix(body, t.marker()), stampFormat, &other.Head, &other.Run, &other.Attempt)
	return other.Run == t.Run && other.Attempt > t.Attempt || other.Run > t.Run && (other.Head != t.Head || t.Attempt <= 1)
}

// Comment keeps the thread's one comment up to date. If there is none yet, it
// makes one only when create is set.
func (c *Client) Comment(ctx context.Context, thread Thread, body string, create bool) error {
	wanted := &rest.IssueComment{Body: new(thread.marker() + fmt.Sprintf(stampFormat, thread.Head, thread.Run, thread.Attempt) + "\n" + body)}
	superseded := false
	err := c.retry(ctx, "posting the comment", func() error {
		own, err := c.ownComments(ctx, thread)
		superseded = slices.ContainsFunc(own, func(comment *rest.IssueComment) bool { return thread.supersededBy(comment.GetBody()) })
		switch {
		case err != nil || superseded || len(own) == 0 && !create:
			return err
		case len(own) == 0:
			_, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.name, thread.Pull, wanted)
			return err
		case own[0].GetBody() != wanted.GetBody():
			if _, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, own[0].GetID(), wanted); err != nil {
				return err
			}
		}
		// Two runs that started together may each have made one.
		for _, duplicate := range own[1:] {
			if err := unlessGone(c.api.Issues.DeleteComment(ctx, c.owner, c.name, duplicate.GetID())); err != nil {
				return err
			}
		}
		return nil
	})
	if superseded {
		return ErrSuperseded
	}
	return err
}

func (c *Client) ownComments(ctx context.Context, thread Thread) ([]*rest.IssueComment, error) {
	if err := c.identify(ctx); err != nil {
		return nil, err
	}
	comments, err := everyPage(func(page rest.ListOptions) ([]*rest.IssueComment, *rest.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, thread.Pull, &rest.IssueListCommentsOptions{ListOptions: page})
	})
	return slices.DeleteFunc(comments, func(comment *rest.IssueComment) bool {
		return !c.isSelf(comment.GetUser()) || !strings.HasPrefix(comment.GetBody(), strings.TrimSpace(thread.marker()))
	}), err
}

// identify learns who the token is, since anyone can paste a marker. An app's
// token, such as a workflow's own, is refused the question.
func (c *Client) identify(ctx context.Context) error {
	if c.login != nil {
		return nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	if err != nil && !Forbidden(err) && statusCode(err) != http.StatusNotFound {
		return err
	}
	c.login = new(user.GetLogin())
	return nil
}

func (c *Client) isSelf(author *rest.User) bool {
	if *c.login == "" {
		return strings.HasSuffix(author.GetLogin(), "[bot]")
	}
	return author.GetLogin() == *c.login
}
