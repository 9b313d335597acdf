package secret_test

import (
	"slices"
	"testing"

	"github.com/digate/digate/internal/sys/secret"
)

func TestTokenIsRemovedFromEnvironmentAndText(t *testing.T) {
	const token = "example-token-value"
	t.Setenv("GITHUB_TOKEN", token)
	t.Setenv("COPY", "prefix "+token)
	t.Setenv("UNRELATED", "kept")
	environment := secret.Environ()
	for entry, expected := range map[string]bool{"GITHUB_TOKEN=" + token: false, "COPY=prefix " + token: false, "UNRELATED=kept": true} {
		if actual := slices.Contains(environment, entry); actual != expected {
			t.Errorf("%s is in the environment: %t, expected %t", entry, actual, expected)
		}
	}
	if actual := secret.Redact(token + " " + secret.Basic(token)); actual != "*** ***" {
		t.Errorf("redacted text is %q", actual)
	}
}
