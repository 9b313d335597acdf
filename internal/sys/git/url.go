package git

import (
	"net/url"
	"regexp"
)

// WithoutLogin removes a user and password from an HTTP remote's URL.
func WithoutLogin(remote string) string {
	if parsed, err := url.Parse(remote); err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") {
		parsed.User = nil
		return parsed.String()
	}
	return remote
}

var ownerAndName = regexp.MustCompile(`[^/:]+/[^/]+/*$`)

// Sibling is the URL of the repository OWNER/NAME on the same server as remote,
// or remote itself if no name is given.
func Sibling(remote, name string) string {
	if name == "" {
		return remote
	}
	return ownerAndName.ReplaceAllLiteralString(remote, name)
}
