package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
)

// checkouts lists the folders that have a lock, and so are digate's.
func checkouts(cacheDir string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(cacheDir, checkoutsFolder))
	for _, entry := range entries {
		dir := filepath.Join(cacheDir, checkoutsFolder, entry.Name())
		if _, err := os.Stat(dir + lockSuffix); err == nil && entry.IsDir() {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// CheckoutUsage is the number of checkouts in a cache and their size in bytes.
func CheckoutUsage(cacheDir string) (count int, size int64) {
	dirs := checkouts(cacheDir)
	for _, dir := range dirs {
		size += cache.FolderSize(dir)
	}
	return len(dirs), size
}

// RemoveIdleCheckouts removes the checkouts that no run is using.
func RemoveIdleCheckouts(cacheDir string) (err error) {
	for _, dir := range checkouts(cacheDir) {
		err = errors.Join(err, removeIfIdle(dir))
	}
	return err
}

func removeIfIdle(dir string) error {
	lock := flock.New(dir + lockSuffix)
	defer lock.Close()
	if idle, err := lock.TryLock(); !idle {
		return err
	}
	// The stamp goes first, so that half a tree is never taken for a build.
	if err := os.Remove(dir + stampSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.RemoveTree(dir)
}
