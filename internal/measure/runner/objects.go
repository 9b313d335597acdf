package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

func isBundle(path string) bool {
	return strings.EqualFold(filepath.Ext(filepath.Clean(path)), ".dsym")
}

// listObjects takes every file under a folder that is, or is named as, an object:
// a damaged one must be reported, not passed over.
func listObjects(dir string) (names []string, err error) {
	root := filepath.Clean(dir) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		extension := strings.ToLower(filepath.Ext(path))
		bundle := entry.IsDir() && isBundle(path)
		if info, err := os.Stat(path); !bundle && (err != nil || !info.Mode().IsRegular() || extension == ".dwo" || extension == ".dwp") {
			return nil //nolint:nilerr // A dangling link is no object.
		}
		if isObject(path) || slices.Contains([]string{".o", ".obj"}, extension) {
			name, _ := filepath.Rel(root, path)
			names = append(names, filepath.ToSlash(name))
		}
		if bundle {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(names)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no object files", dir)
	}
	return names, err
}

// isObject is true of a damaged one too.
func isObject(path string) bool {
	input, err := objfile.Open(path)
	if err == nil {
		defer input.Close()
		if len(input.Members) > 0 {
			_, err = input.Members[0].Parse()
		}
	}
	return !errors.Is(err, objfile.ErrNotObject)
}

// readObject is the record of a finished object, which takes what can be taken of that alone.
func (e *Engine) readObject(ctx context.Context, name, path string) (*Record, error) {
	r := &Record{
		FromObject: true, Unit: snapshot.Unit{Name: name, Measurements: map[string]snapshot.Measurement{}},
		measurements: slices.DeleteFunc(slices.Clone(e.Measurements), func(m measure.Measurement) bool { return !m.NeedsOnlyObject() }),
		job:          measure.Job{Outputs: toolchain.CompileOutputs{Object: path}}, compile: func() error { return nil },
	}
	// A bundle has no digest, and counts as changed.
	digest, _ := cache.FileDigest(path)
	r.Object = cmp.Or(digest, path)
	return r, r.Collect(ctx, isAlwaysCollected)
}
