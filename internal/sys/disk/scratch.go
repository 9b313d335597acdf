package disk

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A run's folder holds a lock, and then the folder that it works in.
const (
	scratchPrefix = "digate-run-"
	lockName      = "lock"
	workName      = "work"
)

// Scratch is a folder for one run's temporary files.
type Scratch struct {
	dir  string
	lock *flock.Flock
}

func scratchAt(dir string) *Scratch { return &Scratch{dir, flock.New(filepath.Join(dir, lockName))} }

// NewScratch makes a scratch folder, and removes those of runs that were killed.
func NewScratch() (*Scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	others, _ := os.ReadDir(parent)
	for _, other := range others {
		if other.IsDir() && strings.HasPrefix(other.Name(), scratchPrefix) {
			scratchAt(filepath.Join(parent, other.Name())).removeIfAbandoned()
		}
	}
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	scratch := scratchAt(dir)
	if err := errors.Join(scratch.lock.Lock(), os.Mkdir(scratch.Named(""), 0o700)); err != nil {
		scratch.Close()
		return nil, err
	}
	return scratch, nil
}

func (s *Scratch) removeIfAbandoned() {
	const timeToLock = time.Minute
	if _, err := os.Lstat(s.Named("")); err != nil {
		if info, err := os.Lstat(s.dir); err != nil || time.Since(info.ModTime()) < timeToLock {
			return
		}
	}
	if abandoned, _ := s.lock.TryLock(); abandoned {
		s.Close()
	}
}

// Dir makes an empty folder inside the scratch folder. Call remove when done
// with it, so that disk use does not grow with the corpus.
func (s *Scratch) Dir() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp(s.Named(""), "")
	return dir, func() { _ = RemoveTree(dir) }, err
}

// Named is the path of a folder that all who give the name share, until Close.
func (s *Scratch) Named(name string) string { return filepath.Join(s.dir, workName, name) }

// Close removes the folder.
func (s *Scratch) Close() {
	_ = s.lock.Close()
	_ = RemoveTree(s.dir)
}

var scratchPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:` + regexp.QuoteMeta(os.TempDir()) + `|[^\s'"]*)[/\\]` + scratchPrefix + `\d+[/\\]` + workName + `(?:[/\\]\d+)?`)
})

// HideScratch shortens the paths of scratch folders in a message to "...", since
// they differ from run to run.
func HideScratch(message string) string { return scratchPath().ReplaceAllString(message, "...") }
