package baseline

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// files is where a store's tree is kept.
type files interface {
	// list names the files as they are now. Later calls work on that state.
	list(ctx context.Context) ([]string, error)
	// read leaves out the files that have gone since.
	read(ctx context.Context, paths []string) (map[string][]byte, error)
	// apply fails with errOvertaken if another writer came first.
	apply(ctx context.Context, edit edit) error
}

// Store is a set of baselines. It shows them as they were when it was opened or
// last written, and is not safe for concurrent use; separate Stores are.
type Store struct {
	// Location says where it is, for people.
	Location string
	files    files
	entries  []Entry
	// orphans are snapshots whose writer was killed before their record.
	orphans    []Entry
	pins       map[string]string
	unreadable map[Entry]error
}

func (s *Store) refresh(ctx context.Context) error {
	paths, err := s.files.list(ctx)
	if err != nil {
		return err
	}
	var pinPaths []string
	snapshots := map[Entry]bool{}
	s.entries, s.orphans, s.pins, s.unreadable = nil, nil, map[string]string{}, map[Entry]error{}
	for _, path := range paths {
		switch entry, valid := parseEntry(path); {
		case valid && entry.Whole:
			entry.Whole = false
			snapshots[entry] = true
		case valid:
			s.entries = append(s.entries, entry)
		case strings.HasPrefix(path, pinsDir) && pinName.MatchString(path[len(pinsDir):]):
			pinPaths = append(pinPaths, path)
		}
	}
	for i, entry := range s.entries {
		s.entries[i].Whole = snapshots[entry]
		delete(snapshots, entry)
	}
	for entry := range snapshots {
		s.orphans = append(s.orphans, entry)
	}
	slices.SortFunc(s.entries, newestFirst)
	pins, err := s.files.read(ctx, pinPaths)
	for path, text := range pins {
		s.pins[path[len(pinsDir):]] = strings.TrimSpace(string(text))
	}
	return err
}

func newestFirst(a, b Entry) int {
	return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Commit, b.Commit), cmp.Compare(a.Series, b.Series))
}

// Entries lists everything that is stored, newest first.
func (s *Store) Entries() []Entry { return s.entries }

// Pins maps the name of each pin to its commit.
func (s *Store) Pins() map[string]string { return s.pins }

// Find returns the entries that a series has for the commits, in their order.
func (s *Store) Find(series Series, commits ...string) []Entry {
	byCommit := map[string]Entry{}
	for _, entry := range s.entries {
		if entry.Series == series {
			byCommit[entry.Commit] = entry
		}
	}
	var found []Entry
	for _, commit := range commits {
		if entry, ok := byCommit[commit]; ok {
			found = append(found, entry)
		}
	}
	return found
}

// Records reads the records of entries, in their order. One that cannot be decoded
// is passed over, and is in Unreadable from then on.
func (s *Store) Records(ctx context.Context, entries []Entry) ([]Record, error) {
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.recordPath()
	}
	texts, err := s.files.read(ctx, paths)
	if err != nil {
		return nil, s.located(err)
	}
	var records []Record
	for i, entry := range entries {
		text, present := texts[paths[i]]
		if !present {
			continue
		}
		if record, err := entry.decode(text); err == nil {
			records = append(records, record)
		} else {
			s.unreadable[entry] = err
		}
	}
	return records, nil
}

// Unreadable says why each record that was passed over could not be decoded.
func (s *Store) Unreadable() (faults []error) {
	for _, entry := range slices.SortedFunc(maps.Keys(s.unreadable), newestFirst) {
		faults = append(faults, s.located(s.unreadable[entry]))
	}
	return faults
}

// Snapshot reads a record's snapshot. If it is no longer kept the error matches
// fs.ErrNotExist.
func (s *Store) Snapshot(ctx context.Context, record Record) ([]byte, error) {
	path := Entry{Series: record.Series(), Commit: record.Commit, Time: record.Time}.snapshotPath()
	texts, err := s.files.read(ctx, []string{path})
	data, present := texts[path]
	switch {
	case err != nil:
	case !present || record.Checksum == "":
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case checksum(data) != record.Checksum:
		err = fmt.Errorf("%s does not match its record", path)
	}
	return data, s.located(err)
}

func (s *Store) located(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("baselines in %s: %w", s.Location, err)
}

// Newest reads the newest readable record of each series, newest first.
func (s *Store) Newest(ctx context.Context) ([]Record, error) {
	var newest []Entry
	seen := map[Series]bool{}
	for _, entry := range s.entries {
		if !seen[entry.Series] && s.unreadable[entry] == nil {
			seen[entry.Series], newest = true, append(newest, entry)
		}
	}
	faults := len(s.unreadable)
	records, err := s.Records(ctx, newest)
	if err == nil && len(s.unreadable) > faults {
		return s.Newest(ctx)
	}
	return records, err
}

// Series lists every series.
func (s *Store) Series() []Series {
	found := map[Series]bool{}
	for _, entry := range s.entries {
		found[entry.Series] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// SeriesNamed lists the series of one configuration.
func (s *Store) SeriesNamed(ctx context.Context, configuration string) (series []Series, err error) {
	records, err := s.Newest(ctx)
	for _, record := range records {
		if record.Configuration == configuration {
			series = append(series, record.Series())
		}
	}
	return series, err
}
