package github

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	rest "github.com/google/go-github/v60/github"
)

// Pull is a pull request as it is now.
type Pull struct {
	Number     int
	Head       string
	BaseBranch string
	Labels     []string
}

func newPull(pull *rest.PullRequest) Pull {
	converted := Pull{Number: pull.GetNumber(), Head: pull.GetHead().GetSHA(), BaseBranch: pull.GetBase().GetRef()}
	for _, label := range pull.Labels {
		converted.Labels = append(converted.Labels, label.GetName())
	}
	return converted
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	return retry(ctx, c, "reading the pull request", func() (Pull, error) {
		pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
		if err != nil {
			return Pull{}, err
		}
		return newPull(pull), nil
	})
}

// FindPulls lists the open pull requests whose head is a commit on a branch of
// the repository OWNER/NAME.
func (c *Client) FindPulls(ctx context.Context, repository, branch, commit string) ([]Pull, error) {
	owner, _, _ := strings.Cut(repository, "/")
	return retry(ctx, c, "finding the pull request", func() (found []Pull, err error) {
		pulls, err := everyPage(func(page rest.ListOptions) ([]*rest.PullRequest, *rest.Response, error) {
			return c.api.PullRequests.List(ctx, c.owner, c.name, &rest.PullRequestListOptions{State: "open", Head: owner + ":" + branch, ListOptions: page})
		})
		for _, pull := range pulls {
			if head := pull.GetHead(); head.GetSHA() == commit && head.GetRef() == branch && strings.EqualFold(head.GetRepo().GetFullName(), repository) {
				found = append(found, newPull(pull))
			}
		}
		return found, err
	})
}

// MergedBy finds the pull request that a commit merged. Its Number is 0 if there
// is none.
func (c *Client) MergedBy(ctx context.Context, commit string) (Pull, error) {
	return retry(ctx, c, "finding the merged pull request", func() (Pull, error) {
		pulls, _, err := c.api.PullRequests.ListPullRequestsWithCommit(ctx, c.owner, c.name, commit, nil)
		for _, pull := range pulls {
			if pull.GetMergeCommitSHA() == commit {
				return newPull(pull), nil
			}
		}
		return Pull{}, err
	})
}

// MaxChangedFiles is where GitHub cuts a pull request's list of files short.
const MaxChangedFiles = 3000

// ChangedFile is a file in a pull request's diff.
type ChangedFile struct {
	// Path is its name in head, and OldPath that in base if it was renamed.
	Path, OldPath string
	// Lines is empty for a binary file or a very large change.
	Lines []ChangedLine
}

// ChangedLine is a line that a change adds, or deletes.
type ChangedLine struct {
	// Number counts in head, or in base if the line is Deleted.
	Number  int
	Deleted bool
	Text    string
}

// ChangedFiles lists a pull request's files.
func (c *Client) ChangedFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	return retry(ctx, c, "listing the changed files", func() (changed []ChangedFile, err error) {
		files, err := everyPage(func(page rest.ListOptions) ([]*rest.CommitFile, *rest.Response, error) {
			return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, number, &page)
		})
		var patches map[string]string
		if len(files) > 0 && !slices.ContainsFunc(files, func(file *rest.CommitFile) bool { return file.Patch != nil || file.SHA != nil }) {
			patches, err = c.patches(ctx, number)
		}
		for _, file := range files {
			patch := cmp.Or(file.GetPatch(), patches[file.GetFilename()])
			changed = append(changed, ChangedFile{file.GetFilename(), file.GetPreviousFilename(), ChangedLines(patch)})
		}
		return changed, err
	})
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

// ChangedLines reads the hunks of one file's unified diff.
func ChangedLines(patch string) []ChangedLine {
	var lines []ChangedLine
	var inBase, inHead int
	for line := range strings.SplitSeq(patch, "\n") {
		switch header := hunkHeader.FindStringSubmatch(line); {
		case header != nil:
			inBase, _ = strconv.Atoi(header[1])
			inHead, _ = strconv.Atoi(header[2])
		case strings.HasPrefix(line, "+"):
			lines = append(lines, ChangedLine{inHead, false, line[1:]})
			inHead++
		case strings.HasPrefix(line, "-"):
			lines = append(lines, ChangedLine{inBase, true, line[1:]})
			inBase++
		case strings.HasPrefix(line, " "):
			inBase, inHead = inBase+1, inHead+1
		}
	}
	return lines
}

// File reads a file of up to 1 MB at a commit or branch. If there is none the
// error is fs.ErrNotExist.
func (c *Client) File(ctx context.Context, ref, path string) ([]byte, error) {
	file, err := retry(ctx, c, "reading "+path, func() (*rest.RepositoryContent, error) {
		file, _, _, err := c.api.Repositories.GetContents(ctx, c.owner, c.name, path, &rest.RepositoryContentGetOptions{Ref: ref})
		return file, err
	})
	if statusCode(err) == http.StatusNotFound || err == nil && file == nil {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	text, err := file.GetContent()
	if err != nil {
		return nil, fmt.Errorf("reading %s, of %d bytes: %w", path, file.GetSize(), err)
	}
	return []byte(text), nil
}
