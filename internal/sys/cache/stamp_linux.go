package cache

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// changeStamp differs after any write to a file: unlike the time of modification,
// that of change cannot be set back. It is not reliable while another write could
// fall in the same tick, nor where an image or an old file system rounds it.
func changeStamp(info fs.FileInfo) (stamp string, reliable bool) {
	status, known := info.Sys().(*syscall.Stat_t)
	if !known {
		return "", false
	}
	changed := time.Unix(status.Ctim.Unix())
	return fmt.Sprint(status.Dev, status.Ino, status.Size, status.Mtim, status.Ctim), changed.Nanosecond() != 0 && time.Since(changed) > 2*time.Second
}
