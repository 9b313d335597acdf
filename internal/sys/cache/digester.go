package cache

import (
	"os"

	"github.com/digate/digate/internal/sys/parallel"
)

// Digester remembers facts about files that do not change during a run, such as
// compilers and headers.
type Digester struct {
	// Libraries has what each program loads.
	Libraries parallel.Once[[]string]
	results   *Cache
	files     parallel.Once[string]
}

// NewDigester starts with no knowledge of the files that have changed.
func (c *Cache) NewDigester() *Digester { return &Digester{results: c} }

// File is FileDigest, computed once for each path. That of a large file is kept from
// run to run, for as long as the system can vouch that nothing has written to it.
func (d *Digester) File(path string) (string, error) {
	return d.files.Do(path, func() (string, error) {
		compute := func() (string, error) { return FileDigest(path) }
		if info, err := os.Stat(path); err == nil && info.Size() >= largeFile {
			if stamp, reliable := changeStamp(info); reliable {
				return Memo(d.results, Key("digest", path, stamp), compute)
			}
		}
		return compute()
	})
}
