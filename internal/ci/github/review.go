package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	rest "github.com/google/go-github/v60/github"
)

// Remark is a review comment on a changed line.
type Remark struct {
	// Key tells it from the thread's other remarks, from one run to the next.
	Key  string
	Path string
	Line ChangedLine
	Body string
}

const resolvedNote = "\nResolved: the latest run no longer finds this."

// Review makes the thread's review comments be exactly the remarks. One that
// someone has answered is marked as resolved rather than deleted.
func (c *Client) Review(ctx context.Context, thread Thread, remarks []Remark) error {
	prefix := "<!-- " + url.PathEscape(thread.Gate) + " on "
	return c.retry(ctx, "posting review comments", func() error {
		if err := c.identify(ctx); err != nil {
			return err
		}
		all, err := everyPage(func(page rest.ListOptions) ([]*rest.PullRequestComment, *rest.Response, error) {
			return c.api.PullRequests.ListComments(ctx, c.owner, c.name, thread.Pull, &rest.PullRequestListCommentsOptions{ListOptions: page})
		})
		if statusCode(err) == http.StatusNotFound {
			return c.replaceReview(ctx, thread, prefix, remarks)
		} else if err != nil {
			return err
		}
		stale := slices.DeleteFunc(slices.Clone(all), func(comment *rest.PullRequestComment) bool {
			return !c.isSelf(comment.GetUser()) || !strings.HasPrefix(comment.GetBody(), prefix)
		})
		for _, remark := range remarks {
			marker := prefix + url.PathEscape(remark.Key) + " -->\n"
			// A comment whose line has since changed has no line, and is hidden.
			current := slices.IndexFunc(stale, func(comment *rest.PullRequestComment) bool {
				return strings.HasPrefix(comment.GetBody(), marker) && comment.GetPath() == remark.Path && comment.GetLine() != 0
			})
			if remark.Body = marker + "\n" + remark.Body; current < 0 {
				err = c.createRemark(ctx, thread, remark)
			} else {
				err = c.editRemark(ctx, stale[current], remark.Body)
				stale = slices.Delete(stale, current, current+1)
			}
			if err != nil {
				return err
			}
		}
		for _, comment := range stale {
			if slices.ContainsFunc(all, func(other *rest.PullRequestComment) bool { return other.GetInReplyTo() == comment.GetID() }) {
				marker, _, _ := strings.Cut(comment.GetBody(), "\n")
				err = c.editRemark(ctx, comment, marker+"\n"+resolvedNote)
			} else {
				err = unlessGone(c.api.PullRequests.DeleteComment(ctx, c.owner, c.name, comment.GetID()))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Client) createRemark(ctx context.Context, thread Thread, remark Remark) error {
	side := "RIGHT"
	if remark.Line.Deleted {
		side = "LEFT"
	}
	_, _, err := c.api.PullRequests.CreateComment(ctx, c.owner, c.name, thread.Pull, &rest.PullRequestComment{
		Body: &remark.Body, CommitID: &thread.Head, Path: &remark.Path, Line: &remark.Line.Number, Side: &side,
	})
	return err
}

func (c *Client) editRemark(ctx context.Context, comment *rest.PullRequestComment, body string) error {
	if comment.GetBody() == body {
		return nil
	}
	_, _, err := c.api.PullRequests.EditComment(ctx, c.owner, c.name, comment.GetID(), &rest.PullRequestComment{Body: &body})
	return err
}
