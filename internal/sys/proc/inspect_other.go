//go:build !linux

package proc

import "context"

// InspectAtOpen returns no image, since processes can be inspected only on Linux.
func (*Runner) InspectAtOpen(context.Context, Command, string) ([]Image, error) { return nil, nil }
