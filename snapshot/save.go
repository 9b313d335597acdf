package snapshot

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/digate/digate/internal/sys/disk"
)

// Save puts the snapshot that write makes at path. A file that is there already
// is replaced only by a finished one.
func Save(path string, write func(io.Writer) (Summary, error)) (summary Summary, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace a device or a pipe.
		return Summary{}, fmt.Errorf("%s is not a file that a snapshot can be saved in", path)
	}
	// Measuring takes long enough for a run to be killed in the middle of it.
	siblings, _ := os.ReadDir(filepath.Dir(path))
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), filepath.Base(path)+disk.Partial) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), sibling.Name()))
		}
	}
	err = disk.Replace(path, func(file *os.File) (err error) {
		summary, err = write(file)
		return err
	})
	return summary, err
}
