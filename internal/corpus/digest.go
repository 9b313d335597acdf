package corpus

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
)

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(?:include|include_next|import|embed)[ \t]*["<]([^">\n]+)[">]`)

// Digest identifies a corpus wherever it is checked out. It covers the units'
// names, groups, flags and pipelines, their sources and profiles, and the
// headers found beside them or through their flags; the system's headers belong
// to the compiler. Of a project or a Go module, it covers every source.
//
// Stored baselines are filed under it, so it must not change between releases.
func Digest(units []Unit) (string, error) {
	sum := sha256.New()
	files := &scanner{files: map[string]*scannedFile{}, present: map[string]bool{}, reached: map[reach][]string{}}
	var all []Unit
	for _, unit := range units {
		all = append(append(all, unit), unit.Members...)
	}
	if slices.ContainsFunc(units, func(unit Unit) bool { return unit.Lit != nil }) {
		fmt.Fprintln(sum, litFormat)
	}
	for _, unit := range all {
		if unit.Lit != nil {
			continue
		}
		fmt.Fprintf(sum, "%q %q %q %q\n", unit.Name, unit.Group, unit.PortableFlags(), unit.Passes)
		if unit.Execute == Always {
			fmt.Fprintln(sum, "execute")
		}
		if err := files.digest(sum, unit); err != nil {
			return "", fmt.Errorf("reading the corpus: %w", err)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16]), nil
}

// litFormat identifies how lit tests are turned into units and given debug info. Changing it starts
// a new series of baselines, since records of different formats must not be compared.
const litFormat = "lit 2"

// TestsDigest identifies the lit tests, which Digest leaves out so that adding one starts
// no new series of baselines. It is empty if there are none.
func TestsDigest(units []Unit) (string, error) {
	var parts []string
	for _, unit := range units {
		if unit.Lit == nil {
			continue
		}
		test, err := cache.FileDigest(unit.Lit.Path)
		if err != nil {
			return "", fmt.Errorf("reading the corpus: %w", err)
		}
		parts = append(parts, unit.Name, unit.Group, test)
		for _, path := range unit.Lit.ListSourceFiles(unit.LitPaths()) {
			// A run may name a directory, or a file that does not exist.
			text, _ := lit.Read(path)
			parts = append(parts, cache.Digest(text))
		}
	}
	if len(parts) == 0 {
		return "", nil
	}
	return cache.Digest(parts...), nil
}

type scannedFile struct {
	// sum is a line of hexadecimal.
	sum      []byte
	includes []string
}

// reach is a file as a unit's header search sees it.
type reach struct{ path, search string }

// scanner reads and resolves once a header that thousands of units share.
type scanner struct {
	files   map[string]*scannedFile
	present map[string]bool
	reached map[reach][]string
}

func (s *scanner) scan(path string) (*scannedFile, error) {
	if file := s.files[path]; file != nil {
		return file, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file := &scannedFile{sum: fmt.Appendf(nil, "%x\n", sha256.Sum256(text))}
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) {
			if match := includeLine.FindSubmatch(line); match != nil {
				file.includes = append(file.includes, string(match[1]))
			}
		}
	}
	if filepath.Ext(path) == ".rs" {
		file.includes = rustModules(path, text)
	}
	s.files[path] = file
	return file, nil
}

// find lists the files that each name has in each folder.
func (s *scanner) find(dir string, names, folders []string) (paths []string) {
	for _, name := range names {
		for _, folder := range folders {
			path := disk.Resolve(disk.Resolve(dir, folder), name)
			if _, known := s.present[path]; !known {
				info, err := os.Stat(path)
				s.present[path] = err == nil && info.Mode().IsRegular()
			}
			if s.present[path] {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// digest writes the sum of each file that the unit may read. It follows every
// include into every folder, whatever the conditions around it: a header too
// many only makes two corpora differ that might have been compared.
func (s *scanner) digest(w io.Writer, unit Unit) error {
	queue, err := companions(unit)
	if err != nil {
		return err
	}
	if unit.Project != nil {
		fmt.Fprintf(w, "%q\n", unit.Project.Script)
	} else {
		queue = append(queue, unit.Path())
	}
	seen := map[string]bool{}
	for _, path := range queue {
		seen[path] = true
	}
	follow := func(paths []string) {
		for _, path := range paths {
			if !seen[path] {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	folders := flagValues(unit.Flags, input.FolderFlags)
	search := fmt.Sprintf("%q %q", unit.Dir, folders)
	follow(s.find(unit.WorkDir(), flagValues(unit.Flags, input.InputFlags), append([]string{"."}, folders...)))
	for ; len(queue) > 0; queue = queue[1:] {
		file, err := s.scan(queue[0])
		if err != nil {
			return err
		}
		_, _ = w.Write(file.sum) // A hash takes all that it is given.
		key := reach{queue[0], search}
		if _, known := s.reached[key]; !known {
			s.reached[key] = s.find(unit.Dir, file.includes, append([]string{filepath.Dir(queue[0])}, folders...))
		}
		follow(s.reached[key])
	}
	return nil
}

func flagValues(flags, names []string) []string {
	var values []string
	input.MapValues(flags, names, func(value string) string {
		values = append(values, value)
		return value
	})
	return values
}
