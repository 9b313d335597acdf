// Package cache keeps results on disk under digests of what produced them.
//
// Entries are written whole and renamed into place, and carry a checksum, so
// any number of runs can share a cache and a killed one leaves nothing wrong.
package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/klauspost/compress/zstd"

	"github.com/digate/digate/internal/sys/disk"
)

// DefaultLimit is the size in bytes to which a cache is trimmed.
const DefaultLimit = 2 << 30

// Cache is a folder of results.
type Cache struct {
	// Dir is the folder; other things than results may live in it.
	Dir          string
	compressor   *zstd.Encoder
	decompressor *zstd.Decoder
	grown        atomic.Bool
	computing    singleflight.Group
}

// Open uses the folder that DIGATE_CACHE names, or else the user's cache.
func Open() (*Cache, error) {
	dir := os.Getenv("DIGATE_CACHE")
	if dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for the cache; set DIGATE_CACHE: %w", err)
		}
		dir = filepath.Join(home, "digate")
	}
	dir, pathErr := filepath.Abs(dir)
	compressor, encoderErr := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	decompressor, decoderErr := zstd.NewReader(nil)
	return &Cache{Dir: dir, compressor: compressor, decompressor: decompressor}, errors.Join(pathErr, encoderErr, decoderErr)
}

func (c *Cache) results() string { return filepath.Join(c.Dir, "results") }

func (c *Cache) path(key string) string { return filepath.Join(c.results(), key[:2], key) }

// Get returns the entry under a key made by Key. A damaged entry is a miss.
func (c *Cache) Get(key string) ([]byte, bool) {
	stored, err := os.ReadFile(c.path(key))
	if err != nil || len(stored) == 0 {
		return nil, false
	}
	data, err := c.decompressor.DecodeAll(stored, nil)
	// The time of last use decides what Trim removes.
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now())
	return data, err == nil
}

// Put stores an entry if it can: a full or read-only cache only costs time.
func (c *Cache) Put(key string, data []byte) {
	_ = disk.WriteFile(c.path(key), c.compressor.EncodeAll(data, nil))
	c.grown.Store(true)
}

// Load decodes the entry that Store put under key.
func Load[T any](c *Cache, key string) (value T, found bool) {
	data, found := c.Get(key)
	if text, isText := any(&value).(*string); isText {
		*text = string(data)
		return value, found
	}
	return value, found && json.Unmarshal(data, &value) == nil
}

// Store puts a value under key: a string as it is, and anything else as JSON.
func Store[T any](c *Cache, key string, value T) {
	if text, isText := any(value).(string); isText {
		c.Put(key, []byte(text))
	} else if data, err := json.Marshal(value); err == nil {
		c.Put(key, data)
	}
}

// Memo returns the value stored under key, or computes and stores it. Callers that
// ask at the same time share one value. Errors are not stored.
func Memo[T any](c *Cache, key string, compute func() (T, error)) (T, error) {
	shared, err, _ := c.computing.Do(key, func() (any, error) {
		if value, found := Load[T](c, key); found {
			return value, nil
		}
		value, err := compute()
		if err == nil {
			Store(c, key, value)
		}
		return value, err
	})
	value, _ := shared.(T)
	return value, err
}

type entry struct {
	path string
	size int64
	used time.Time
}

func entries(dir string) (all []entry, size int64) {
	// Another run may be removing entries; those are simply not listed.
	_ = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			if info, err := file.Info(); err == nil {
				all = append(all, entry{path, info.Size(), info.ModTime()})
				size += info.Size()
			}
		}
		return nil
	})
	return all, size
}

// FolderSize is the size in bytes of the files under dir.
func FolderSize(dir string) int64 {
	_, size := entries(dir)
	return size
}

// Usage is the number of results and their size in bytes.
func (c *Cache) Usage() (count int, size int64) {
	all, size := entries(c.results())
	return len(all), size
}

// Trim removes the least recently used results until the rest fit in limit
// bytes. It does nothing unless this process has added some.
func (c *Cache) Trim(limit int64) {
	if !c.grown.Swap(false) {
		return
	}
	all, size := entries(c.results())
	slices.SortFunc(all, func(a, b entry) int { return cmp.Or(a.used.Compare(b.used), cmp.Compare(a.path, b.path)) })
	for _, oldest := range all {
		if size <= limit {
			break
		}
		_ = os.Remove(oldest.path)
		size -= oldest.size
	}
}

// Clear removes every result, but for those that another run adds meanwhile.
func (c *Cache) Clear() error {
	if err := os.RemoveAll(c.results()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
