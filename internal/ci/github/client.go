// Package github is the part of GitHub's REST API that digate uses. Each of its
// operations can be repeated safely, and is, when the API falters.
package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	rest "github.com/google/go-github/v60/github"
)

// Client reaches one repository.
type Client struct {
	Patience    Patience
	api         *rest.Client
	owner, name string
	// login is the token's user, or empty for an app, once it has been asked.
	login *string
}

// New makes a client for the repository OWNER/NAME. The API's URL is taken as it
// is, which suits github.com, Enterprise servers and Gitea alike.
func New(apiURL, repository, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("GITHUB_API_URL is %q, which is not a URL", apiURL)
	}
	owner, name, found := strings.Cut(repository, "/")
	if !found {
		return nil, fmt.Errorf("GITHUB_REPOSITORY is %q, which is not OWNER/NAME", repository)
	}
	api := rest.NewClient(&http.Client{Transport: authenticating{base, token}, CheckRedirect: checkRedirect, Timeout: time.Minute})
	api.BaseURL, api.UserAgent = base, "digate"
	return &Client{Patience: DefaultPatience, api: api, owner: owner, name: name}, nil
}

// authenticating adds the token only for the API's own host; the library's
// transport would send it wherever a redirect led.
type authenticating struct {
	api   *url.URL
	token string
}

func (a authenticating) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.token != "" && request.URL.Scheme == a.api.Scheme && request.URL.Host == a.api.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

var errRedirected = errors.New("refusing a redirect")

// checkRedirect keeps a write from turning into a read that reports success.
func checkRedirect(next *http.Request, before []*http.Request) error {
	const most = 5
	switch first := before[0]; {
	case len(before) > most:
		return fmt.Errorf("%w after %d others", errRedirected, most)
	case next.Method != first.Method || first.Method != http.MethodGet && next.URL.Host != first.URL.Host:
		return fmt.Errorf("%w of a write; has the repository moved?", errRedirected)
	}
	return nil
}

// everyPage collects a whole list.
func everyPage[T any](page func(rest.ListOptions) ([]T, *rest.Response, error)) ([]T, error) {
	var all []T
	for options := (rest.ListOptions{Page: 1, PerPage: 100}); ; {
		items, response, err := page(options)
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); response.NextPage <= options.Page {
			return all, nil
		}
		options.Page = response.NextPage
	}
}

func statusCode(err error) int {
	if refusal, ok := errors.AsType[*rest.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// Forbidden reports whether the token lacks the permission for a call.
func Forbidden(err error) bool {
	_, limited := rateLimitWait(err)
	return statusCode(err) == http.StatusForbidden && !limited
}

// unlessGone forgives deleting what an earlier try has deleted.
func unlessGone(_ *rest.Response, err error) error {
	if statusCode(err) == http.StatusNotFound {
		return nil
	}
	return err
}
