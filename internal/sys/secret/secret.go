// Package secret knows the job's tokens, and keeps them from children and text.
package secret

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
)

var (
	privatePrefixes = []string{"INPUT_", "ACTIONS_"}
	// The last six are files through which a child could steer later steps.
	privateNames = []string{
		"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
		"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "GITHUB_ARTIFACTS",
	}
)

// Basic is a token as HTTP's basic authentication carries it.
func Basic(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// split sorts the environment into the entries that are not the runner's own, and
// every form of the tokens among those that are.
func split() (public, tokens []string) {
	const shortestToken = 8
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		name, value = strings.ToUpper(name), strings.TrimSpace(value)
		hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		switch {
		case !slices.Contains(privateNames, name) && !slices.ContainsFunc(privatePrefixes, hasPrefix):
			public = append(public, entry)
		case strings.HasSuffix(name, "TOKEN") && len(value) >= shortestToken:
			tokens = append(tokens, value, Basic(value))
		}
	}
	return public, tokens
}

// Environ is this process's environment without the runner's inputs, tokens and
// command files, and without any other variable that holds a copy of a token.
func Environ() []string {
	public, tokens := split()
	return slices.DeleteFunc(public, func(entry string) bool {
		return slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(entry, token) })
	})
}

// Redact removes the tokens from text. Do it before cutting or escaping the text,
// after which they can no longer be found.
func Redact(text string) string {
	_, tokens := split()
	for _, token := range tokens {
		text = strings.ReplaceAll(text, token, "***")
	}
	return text
}
