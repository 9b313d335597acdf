package actions

import (
	"errors"
	"os"
	"syscall"
)

// BecomeOwner gives up root for the account that owns dir. The runner starts a
// container as root, and whatever root left in the workspace, even in a job that
// was killed, would break the next checkout on that machine.
func BecomeOwner(dir string) error {
	var status syscall.Stat_t
	if err := syscall.Stat(dir, &status); err != nil {
		return &os.PathError{Op: "stat", Path: dir, Err: err}
	}
	if os.Geteuid() != 0 || status.Uid == 0 {
		return nil
	}
	return errors.Join(syscall.Setgroups(nil), syscall.Setgid(int(status.Gid)), syscall.Setuid(int(status.Uid)))
}
