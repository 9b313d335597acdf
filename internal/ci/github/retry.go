package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	rest "github.com/google/go-github/v60/github"
)

// Patience is how long one operation waits for the API.
type Patience struct {
	// Fault is the first wait after a server's error, and Limit the first after
	// a rate limit that names no time. Both double with each try.
	Fault, Limit time.Duration
	// Total bounds all the waits; a limit that lifts later is not waited for.
	Total time.Duration
}

// DefaultPatience follows GitHub's advice on rate limits.
var DefaultPatience = Patience{Fault: 500 * time.Millisecond, Limit: time.Minute, Total: 5 * time.Minute}

const mostTries = 5

// retry repeats a whole operation, reads included: a write can take effect and
// still be answered with an error, and only reading again tells.
func retry[T any](ctx context.Context, c *Client, doing string, operation func() (T, error)) (T, error) {
	var last error
	limitWait := c.Patience.Limit
	policy := &backoff.ExponentialBackOff{InitialInterval: c.Patience.Fault, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Minute}
	value, err := backoff.Retry(ctx, func() (value T, err error) {
		value, last = operation()
		switch wait, limited := rateLimitWait(last); {
		case limited:
			wait, limitWait = cmp.Or(wait, limitWait), 2*limitWait
			return value, &backoff.RetryAfterError{Duration: wait}
		case transient(last):
			return value, last
		}
		return value, backoff.Permanent(last)
	}, backoff.WithBackOff(policy), backoff.WithMaxTries(mostTries), backoff.WithMaxElapsedTime(c.Patience.Total))
	if err != nil {
		return value, fmt.Errorf("%s: %w", doing, last)
	}
	return value, nil
}

func (c *Client) retry(ctx context.Context, doing string, operation func() error) error {
	_, err := retry(ctx, c, doing, func() (struct{}, error) { return struct{}{}, operation() })
	return err
}

func transient(err error) bool {
	code := statusCode(err)
	return err != nil && (code == 0 || code >= http.StatusInternalServerError) && !errors.Is(err, errRedirected)
}

// rateLimitWait recognises both rate limits, which the library types only when
// they come with the status 403. The wait is 0 if the answer names none.
func rateLimitWait(err error) (wait time.Duration, limited bool) {
	untilReset := func(reset time.Time) time.Duration { return max(time.Until(reset), 0) + time.Second }
	if primary, ok := errors.AsType[*rest.RateLimitError](err); ok {
		return untilReset(primary.Rate.Reset.Time), true
	}
	var header http.Header
	if secondary, ok := errors.AsType[*rest.AbuseRateLimitError](err); ok {
		header = secondary.Response.Header
	} else if refusal, ok := errors.AsType[*rest.ErrorResponse](err); ok {
		header = refusal.Response.Header
		saysLimit := header.Get("Retry-After") != "" || strings.Contains(strings.ToLower(refusal.Message), "rate limit")
		if code := statusCode(err); code != http.StatusTooManyRequests && (code != http.StatusForbidden || !saysLimit) {
			return 0, false
		}
	} else {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return untilReset(time.Unix(reset, 0)), true
	}
	return 0, true
}
