//go:build unix

package objfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// evict takes the whole pages of part of a mapping out of the process's memory.
// They come back from the file if they are read again.
func evict(mapped []byte) {
	page := os.Getpagesize()
	skip := int(-address(mapped) & uintptr(page-1))
	if size := (len(mapped) - skip) &^ (page - 1); size >= minEviction {
		_ = unix.Madvise(mapped[skip:skip+size], unix.MADV_DONTNEED) // It is only advice.
	}
}

// minEviction is the least that is worth a system call.
const minEviction = 64 << 10
