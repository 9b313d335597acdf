//go:build !linux

package actions

// BecomeOwner does nothing: container actions run only on Linux.
func BecomeOwner(string) error { return nil }
