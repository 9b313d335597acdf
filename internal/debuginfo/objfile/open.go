package objfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/digate/digate/internal/textutil/escape"
)

// Input is the objects that one path holds.
type Input struct {
	Members []Member
	closers []func() error
}

// Member is an object whose headers have not been read yet.
type Member struct {
	Name string
	path string
	data []byte
	// mapped is false if data is on the heap.
	mapped bool
}

// Evict says that the member will hardly be read again.
func (m Member) Evict() {
	if m.mapped {
		evict(m.data)
	}
}

// Parse reads the member's headers.
func (m Member) Parse() (*File, error) {
	f, err := Parse(m.Name, m.data)
	if err != nil {
		return nil, err
	}
	if f.Path = m.path; m.mapped {
		f.mapping = m.data
	}
	return f, nil
}

// Open maps an object, an archive, a universal binary or a dSYM bundle.
func Open(path string) (*Input, error) {
	in := &Input{}
	for _, file := range bundleContents(path) {
		data, err := in.load(file)
		if err == nil {
			err = in.add(Member{Name: file, path: file, data: data, mapped: true})
		}
		if err != nil {
			return nil, errors.Join(err, in.Close())
		}
	}
	return in, nil
}

// FromBytes is Open for a file that is already in memory.
func FromBytes(name string, data []byte) (*Input, error) {
	in := &Input{}
	if err := in.add(Member{Name: name, path: name, data: data}); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// OpenOne opens a path that must hold exactly one object.
func OpenOne(path string) (*Input, *File, error) {
	in, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	if len(in.Members) != 1 {
		return nil, nil, errors.Join(fmt.Errorf("%s: holds %d objects, not one", escape.Plain(path), len(in.Members)), in.Close())
	}
	f, err := in.Members[0].Parse()
	if err != nil {
		return nil, nil, errors.Join(err, in.Close())
	}
	return in, f, nil
}

// Close unmaps the input. Nothing read from it may be used afterwards.
func (in *Input) Close() error {
	var err error
	for _, closer := range in.closers {
		err = errors.Join(err, closer())
	}
	in.closers = nil
	return err
}

// CloseWith makes Close call closer too.
func (in *Input) CloseWith(closer func() error) { in.closers = append(in.closers, closer) }

// bundleContents lists the objects of a dSYM bundle, or else the path itself.
func bundleContents(path string) []string {
	if !strings.HasSuffix(filepath.Clean(path), ".dSYM") {
		return []string{path}
	}
	folder := filepath.Join(path, "Contents", "Resources", "DWARF")
	entries, err := os.ReadDir(folder)
	if err != nil || len(entries) == 0 {
		return []string{path}
	}
	files := make([]string, len(entries))
	for index, entry := range entries {
		files[index] = filepath.Join(folder, entry.Name())
	}
	return files
}

func (in *Input) load(path string) ([]byte, error) {
	// Paths also come from inside objects, and opening a pipe would block.
	info, err := os.Stat(path)
	if err != nil {
		return nil, printableError{err}
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", escape.Plain(path))
	}
	if info.Size() == 0 {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, printableError{err}
	}
	defer file.Close()
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", escape.Plain(path), err)
	}
	in.CloseWith(mapping.Unmap)
	return mapping, nil
}

func (in *Input) add(m Member) error {
	if isUniversal(m.data) {
		return in.addUniversal(m)
	}
	return in.addThin(m)
}

// addThin adds an object or an archive for one architecture.
func (in *Input) addThin(m Member) error {
	if bytes.HasPrefix(m.data, []byte(archiveMagic)) || bytes.HasPrefix(m.data, []byte(thinArchiveMagic)) {
		return in.addArchive(m)
	}
	in.Members = append(in.Members, m)
	return nil
}

type printableError struct{ error }

func (e printableError) Error() string { return escape.Plain(e.error.Error()) }
func (e printableError) Unwrap() error { return e.error }
