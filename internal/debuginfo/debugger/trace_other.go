//go:build !linux || !(amd64 || arm64)

package debugger

import "errors"

// Format is that of the objects that can be run here, which is none.
const Format = ""

const stackPointer = 0

var preserved []uint64

// Trace is for Linux alone.
func (*Program) Trace(int, []*Stop, func(*Halt) bool) error { return errors.ErrUnsupported }
