// Package baseline stores and finds snapshots by commit.
//
// A store is a tree of files, kept in a folder or on a git ref:
//
//	digate-baselines                                    marks the tree as a store
//	v1/SERIES/metrics/YYYY-MM/DD/HHMMSS-COMMIT.json     a Record, for every commit
//	v1/SERIES/snapshots/YYYY-MM/DD/HHMMSS-COMMIT.zst    for recent and pinned ones
//	v1/pins/NAME                                        a commit's id
//
// The time is the commit's own, in UTC, so the names alone say what is stored and
// how old it is, and two writers never touch one file. Files of any other shape
// are left alone: a later layout will live beside this one.
package baseline

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/digate/digate/snapshot"
)

// Version is the format of the records that this release writes.
const Version = 1

const (
	markerPath = "digate-baselines"
	markerText = "These files are written by digate. See \"digate baseline --help\".\n"
	pinsDir    = "v1/pins/"
	timeLayout = "2006-01/02/150405"
)

var (
	entryPath = regexp.MustCompile(`^v1/([0-9a-f]{16})/(metrics|snapshots)/(\d{4}-\d\d/\d\d/\d{6})-([0-9a-f]{40,64})\.(?:json|zst)$`)
	pinName   = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.+ -]*$`)
)

// Series names the records that may be compared with each other.
type Series string

// SeriesOf identifies a configuration's name with a corpus digest, which covers
// sources and flags, and a target.
func SeriesOf(configuration, corpus, target string) Series {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", configuration, corpus, target))
	return Series(fmt.Sprintf("%x", sum[:8]))
}

// Record is what is kept for every commit.
type Record struct {
	Version       int       `json:"version"`
	Commit        string    `json:"commit"`
	Time          time.Time `json:"time"`
	Subject       string    `json:"subject,omitempty"`
	Configuration string    `json:"configuration,omitempty"`
	// Recipe digests how the compiler was built and measured. The snapshot can
	// stand in for a build only under the same recipe.
	Recipe string `json:"recipe,omitempty"`
	// Checksum is the SHA-256 of the snapshot that was stored with the record.
	Checksum string           `json:"snapshot_sha256,omitempty"`
	Summary  snapshot.Summary `json:"summary"`
}

// Series is the series that the record belongs to.
func (r Record) Series() Series {
	return SeriesOf(r.Configuration, r.Summary.Manifest.Corpus, r.Summary.Manifest.Target)
}

// Entry is what a store's file names say about one record.
type Entry struct {
	Series Series
	Commit string
	Time   time.Time
	// Whole means that the snapshot is kept too.
	Whole bool
}

func (e Entry) path(kind, extension string) string {
	return fmt.Sprintf("v1/%s/%s/%s-%s.%s", e.Series, kind, e.Time.UTC().Format(timeLayout), e.Commit, extension)
}

func (e Entry) recordPath() string   { return e.path("metrics", "json") }
func (e Entry) snapshotPath() string { return e.path("snapshots", "zst") }

func parseEntry(path string) (Entry, bool) {
	parts := entryPath.FindStringSubmatch(path)
	if parts == nil {
		return Entry{}, false
	}
	when, err := time.Parse(timeLayout, parts[3])
	return Entry{Series(parts[1]), parts[4], when, parts[2] == "snapshots"}, err == nil
}

// errNewer marks a record that is not damaged, though it cannot be read.
var errNewer = errors.New("newer than this digate reads; upgrade digate")

func (e Entry) decode(text []byte) (Record, error) {
	var record Record
	err := json.Unmarshal(text, &record)
	switch {
	case record.Version > Version:
		err = fmt.Errorf("format version %d is %w", record.Version, errNewer)
	case err == nil && (record.Commit != e.Commit || record.Series() != e.Series):
		err = fmt.Errorf("it holds %s of the series %s", record.Commit, record.Series())
	}
	if err != nil {
		return Record{}, fmt.Errorf("%s: %w", e.recordPath(), err)
	}
	return record, nil
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
