// Package disk writes files whole or not at all, and leaves no temporary ones.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Partial is in the name of a file that is still being written.
const Partial = ".partial-"

// ReplaceIn has write fill a new file named after prefix, and renames it to name.
// A link at name is replaced, not followed.
func ReplaceIn(root *os.Root, name, prefix string, write func(*os.File) error) error {
	partial := prefix + Partial + rand.Text()
	file, err := root.Create(partial)
	if err != nil {
		return &fs.PathError{Op: "writing", Path: filepath.Join(root.Name(), name), Err: errors.Unwrap(err)}
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = root.Rename(partial, name)
	}
	if err != nil {
		_ = root.Remove(partial)
	}
	return err
}

// Replace is ReplaceIn for a path, whose folder it makes.
func Replace(path string, write func(*os.File) error) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return ReplaceIn(root, name, name, write)
}

// WriteFile is Replace for data that is at hand.
func WriteFile(path string, data []byte) error {
	return Replace(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// RemoveTree is os.RemoveAll that also removes read-only folders.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Resolve is the path that a program running in dir would take path for.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
