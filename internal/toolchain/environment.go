package toolchain

import (
	"regexp"
	"slices"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
)

// sessionVariable matches the variables that identify a shell, a terminal, a login or a CI
// job, and digate's own. They differ from run to run, and configure no compiler.
var sessionVariable = regexp.MustCompile(`^(` +
	`_|PWD|OLDPWD|SHLVL|HOSTNAME|TMPDIR|` +
	`COLUMNS|LINES|DISPLAY|WINDOWID|STY|(TERM|ITERM|TMUX|VSCODE|WT)(_\w+)?|` +
	`(SSH|XDG_SESSION|DBUS|SYSTEMD)_\w+|INVOCATION_ID|JOURNAL_STREAM|` +
	`(GITHUB|RUNNER|DIGATE)_\w+)=`)

// DigestEnvironment digests the environment that compilers inherit. A compiler, a plugin or
// a wrapper can read any variable, so only those that match sessionVariable are left out.
func DigestEnvironment() string {
	variables := slices.DeleteFunc(proc.Environ(), sessionVariable.MatchString)
	slices.Sort(variables)
	return cache.Digest(variables...)
}
