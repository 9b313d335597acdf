package toolchain_test

import (
	"testing"

	"github.com/digate/digate/internal/toolchain"
)

func TestEnvironmentDigestIgnoresOnlySessionVariables(t *testing.T) {
	for name, isCovered := range map[string]bool{"CPATH": true, "PLUGIN_MODE": true, "TERMINATOR_LIMIT": true, "SHLVL": false, "SSH_TTY": false, "GITHUB_RUN_ID": false} {
		before := toolchain.DigestEnvironment()
		t.Setenv(name, "changed")
		if changed := toolchain.DigestEnvironment() != before; changed != isCovered {
			t.Errorf("setting %s changes the digest: %t, expected %t", name, changed, isCovered)
		}
	}
}
