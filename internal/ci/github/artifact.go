package github

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v60/github"
)

// Artifacts downloads a run's artifacts whose names start with prefix, at most
// limit bytes in all. They stay in memory, so no name in them is ever a path.
func (c *Client) Artifacts(ctx context.Context, run int64, prefix string, limit int64) ([]*zip.Reader, error) {
	artifacts, err := retry(ctx, c, "listing the run's artifacts", func() ([]*rest.Artifact, error) {
		return everyPage(func(page rest.ListOptions) ([]*rest.Artifact, *rest.Response, error) {
			list, response, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.name, run, &page)
			if err != nil {
				return nil, nil, err
			}
			return list.Artifacts, response, nil
		})
	})
	if err != nil {
		return nil, err
	}
	// A run that was repeated lists the artifacts of every attempt.
	latest := map[string]int64{}
	for _, artifact := range artifacts {
		latest[artifact.GetName()] = max(latest[artifact.GetName()], artifact.GetID())
	}
	artifacts = slices.DeleteFunc(artifacts, func(a *rest.Artifact) bool {
		return !strings.HasPrefix(a.GetName(), prefix) || a.GetExpired() || a.GetID() != latest[a.GetName()]
	})
	var archives []*zip.Reader
	left := limit
	for _, artifact := range artifacts {
		data, err := retry(ctx, c, "downloading an artifact", func() ([]byte, error) { return c.download(ctx, artifact.GetID(), left+1) })
		if err != nil {
			return nil, err
		}
		if left -= int64(len(data)); left < 0 {
			return nil, fmt.Errorf("the run's artifacts are larger than the limit of %d MiB", limit>>20)
		}
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, fmt.Errorf("the artifact %q: %w", artifact.GetName(), err)
		}
		archives = append(archives, archive)
	}
	return archives, nil
}

// download follows the API's redirect to storage, which is on another host and
// so does not get the token.
func (c *Client) download(ctx context.Context, artifact, limit int64) ([]byte, error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/actions/artifacts/%d/zip", c.owner, c.name, artifact), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.api.BareDo(ctx, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, limit))
}
