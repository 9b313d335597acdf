//go:build !linux

package secret

// Seal does nothing outside Linux.
func Seal() error { return nil }
