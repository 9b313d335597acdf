// Package snapshot holds what one build of a compiler measured on a corpus.
//
// A snapshot is a manifest followed by one record per unit, in name order, so
// that it can be written, compared and merged without holding it in memory.
// The package knows no measurement by name: each stores named metrics and a
// detail of its own type.
package snapshot

import (
	"errors"
	"fmt"
	"math"
)

// Version is the format that this release writes.
const Version = 1

// Manifest says what was measured, and with what.
type Manifest struct {
	Version  int    `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Compiler string `json:"compiler"`
	Target   string `json:"target,omitempty"`
	// Corpus is a digest of the units' names, flags and sources. Snapshots are
	// comparable only when it and Target are equal.
	Corpus string `json:"corpus"`
	// Tests is a digest of the corpus's lit tests, which Corpus leaves out.
	Tests string `json:"tests,omitempty"`
	// Units is the size of the whole corpus, of which a shard holds a part.
	Units int   `json:"units"`
	Shard Shard `json:"shard,omitzero"`
}

// Shard is part Index, counted from 1, of a corpus split Count ways. The zero
// value is the whole corpus.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Parse reads what String writes.
func (s *Shard) Parse(text string) error {
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count); err != nil || s.String() != text || s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("%q is not a shard: write I/N, from 1/N to N/N", text)
	}
	return nil
}

// Whole reports whether s covers the entire corpus.
func (s Shard) Whole() bool { return s.Count <= 1 }

// Unit is the record of one source file compiled with one set of flags.
type Unit struct {
	Name  string `json:"name"`
	Group string `json:"group,omitempty"`
	// Object is a digest of the compiler's output; empty if there was none.
	Object       string                 `json:"object,omitempty"`
	Measurements map[string]Measurement `json:"measurements"`
}

// Status says whether a measurement has a value.
type Status string

// The statuses of a measurement.
const (
	Measured    Status = "measured"
	Skipped     Status = "skipped"     // not needed for this run
	Unsupported Status = "unsupported" // this compiler or input cannot give it
	Failed      Status = "failed"
)

// Measurement is one measurement of one unit.
type Measurement struct {
	Status Status `json:"status"`
	// Reason explains any status but Measured.
	Reason  string  `json:"reason,omitempty"`
	Metrics Metrics `json:"metrics,omitempty"`
	Detail  Detail  `json:"detail,omitzero"`
}

func (m Manifest) validate() error {
	switch {
	case m.Version > Version:
		return fmt.Errorf("format version %d is newer than this digate reads (%d); upgrade digate", m.Version, Version)
	case m.Version < 1:
		return errors.New("no format version")
	case m.Units < 0:
		return fmt.Errorf("a corpus of %d units", m.Units)
	case m.Shard != Shard{} && (m.Shard.Index < 1 || m.Shard.Index > m.Shard.Count):
		return fmt.Errorf("there is no shard %s", m.Shard)
	}
	return nil
}

func (u Unit) validate() error {
	if u.Name == "" {
		return errors.New("a unit has no name")
	}
	for name, m := range u.Measurements {
		switch m.Status {
		case Measured, Skipped, Unsupported, Failed:
		default:
			return fmt.Errorf("unit %q: %s has the unknown status %q", u.Name, name, m.Status)
		}
		for metric, value := range m.Metrics {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				return fmt.Errorf("unit %q: metric %s is not a number", u.Name, metric)
			}
		}
	}
	return nil
}
