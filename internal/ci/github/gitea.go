package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	rest "github.com/google/go-github/v60/github"
)

// What Gitea does differently: its list of a pull request's files has no patches, and
// its review comments exist only within a review.

// patches cuts a pull request's whole diff into each file's hunks, by its path in head.
func (c *Client) patches(ctx context.Context, number int) (map[string]string, error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/pulls/%d.diff", c.owner, c.name, number), nil)
	if err != nil {
		return nil, err
	}
	var diff strings.Builder
	err = unlessGone(c.api.Do(ctx, request, &diff))
	patches := map[string]string{}
	for file := range strings.SplitSeq("\n"+diff.String(), "\ndiff --git ") {
		if _, after, found := strings.Cut(file, "\n+++ b/"); found {
			path, hunks, _ := strings.Cut(after, "\n")
			patches[strings.TrimSuffix(path, "\t")] = hunks
		}
	}
	return patches, err
}

type giteaReview struct {
	Commit   string         `json:"commit_id"`
	Event    string         `json:"event"`
	Body     string         `json:"body"`
	Comments []giteaComment `json:"comments"`
}

type giteaComment struct {
	Path    string `json:"path"`
	Body    string `json:"body"`
	OldLine int    `json:"old_position"`
	NewLine int    `json:"new_position"`
}

// replaceReview keeps one review, whose body starts with prefix, that has all the remarks.
func (c *Client) replaceReview(ctx context.Context, thread Thread, prefix string, remarks []Remark) error {
	reviews, err := everyPage(func(page rest.ListOptions) ([]*rest.PullRequestReview, *rest.Response, error) {
		return c.api.PullRequests.ListReviews(ctx, c.owner, c.name, thread.Pull, &page)
	})
	if err != nil {
		return unlessGone(nil, err)
	}
	wanted := giteaReview{Commit: thread.Head, Event: "COMMENT", Body: fmt.Sprintf("%s%.8x -->", prefix, sha256.Sum256(fmt.Append(nil, remarks)))}
	posted := len(remarks) == 0
	for _, review := range reviews {
		switch {
		case !c.isSelf(review.GetUser()) || !strings.HasPrefix(review.GetBody(), prefix):
		case review.GetBody() == wanted.Body:
			posted = true
		default:
			if _, response, err := c.api.PullRequests.DeletePendingReview(ctx, c.owner, c.name, thread.Pull, review.GetID()); unlessGone(response, err) != nil {
				return err
			}
		}
	}
	if posted {
		return nil
	}
	for _, remark := range remarks {
		comment := giteaComment{Path: remark.Path, Body: remark.Body, NewLine: remark.Line.Number}
		if remark.Line.Deleted {
			comment.OldLine, comment.NewLine = remark.Line.Number, 0
		}
		wanted.Comments = append(wanted.Comments, comment)
	}
	request, err := c.api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/%s/pulls/%d/reviews", c.owner, c.name, thread.Pull), wanted)
	if err == nil {
		_, err = c.api.Do(ctx, request, nil)
	}
	return err
}
