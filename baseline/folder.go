package baseline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/digate/digate/internal/sys/disk"
)

// OpenFolder opens the store in the folder dir, which is relative to within and
// is made when first written. No link in it can lead outside within.
func OpenFolder(ctx context.Context, within, dir string) (*Store, error) {
	store := &Store{Location: filepath.Join(within, dir), files: folder{within, path.Clean(filepath.ToSlash(dir))}}
	return store, store.located(store.refresh(ctx))
}

// folder needs no lock: each file appears whole, by a rename.
type folder struct{ within, dir string }

func (f folder) list(context.Context) ([]string, error) {
	var paths []string
	err := f.with(func(root *os.Root) error {
		return fs.WalkDir(root.FS(), f.dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, strings.TrimPrefix(name, f.dir+"/"))
			}
			return unlessAbsent(err)
		})
	})
	return paths, unlessAbsent(err)
}

func (f folder) read(_ context.Context, paths []string) (map[string][]byte, error) {
	texts := map[string][]byte{}
	return texts, unlessAbsent(f.with(func(root *os.Root) error {
		for _, name := range paths {
			if text, err := root.ReadFile(path.Join(f.dir, name)); err == nil {
				texts[name] = text
			} else if unlessAbsent(err) != nil {
				return err
			}
		}
		return nil
	}))
}

func (f folder) apply(_ context.Context, edit edit) error {
	if err := os.MkdirAll(f.within, 0o777); err != nil {
		return err
	}
	return f.with(func(root *os.Root) error {
		for _, next := range edit.writes {
			if err := f.replace(root, path.Join(f.dir, next.path), next.data); err != nil {
				return err
			}
		}
		for _, name := range edit.deletes {
			if err := unlessAbsent(root.Remove(path.Join(f.dir, name))); err != nil {
				return err
			}
		}
		f.sweep(root)
		return nil
	})
}

func (f folder) replace(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return disk.ReplaceIn(root, name, f.dir+"/", func(file *os.File) error {
		_, err := file.Write(data)
		return errors.Join(err, file.Sync())
	})
}

// sweep removes what killed writers left, once no live one could own it.
func (f folder) sweep(root *os.Root) {
	entries, _ := fs.ReadDir(root.FS(), f.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), disk.Partial) && time.Since(info.ModTime()) > time.Hour {
			_ = root.Remove(path.Join(f.dir, entry.Name()))
		}
	}
}

func (f folder) with(use func(*os.Root) error) error {
	root, err := os.OpenRoot(f.within)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
