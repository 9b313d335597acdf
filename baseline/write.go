package baseline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// MaxSnapshotBytes is the largest snapshot that is stored whole: GitHub refuses
// a file of 100 MB.
const MaxSnapshotBytes = 90 << 20

// idleAfter is how long a series may go without a record before its snapshots
// are taken to be of a corpus that is no longer used.
const idleAfter = 90 * 24 * time.Hour

var errOvertaken = errors.New("another writer came first")

// edit is one change to a store's files.
type edit struct {
	subject string
	// writes are made in order.
	writes  []write
	deletes []string
	// compact forgets earlier states, so that deleting frees space.
	compact bool
}

type write struct {
	path string
	data []byte
}

// update applies the edit that plan makes from the store's state, planning
// again whenever another writer has changed that state.
func (s *Store) update(ctx context.Context, plan func() (edit, error)) error {
	// Losing a race means that someone made progress, so only faults are counted.
	const mostFaults = 3
	faults := 0
	jittered := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 1, Multiplier: 1.7, MaxInterval: 10 * time.Second}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := s.refresh(ctx)
		if err == nil {
			planned, planErr := plan()
			if planErr != nil || len(planned.writes)+len(planned.deletes) == 0 {
				return struct{}{}, backoff.Permanent(planErr)
			}
			planned.writes = append(planned.writes, write{markerPath, []byte(markerText)})
			err = s.files.apply(ctx, planned)
		}
		if err != nil && !errors.Is(err, errOvertaken) {
			if faults++; faults > mostFaults {
				err = backoff.Permanent(err)
			}
		}
		return struct{}{}, err
	}, backoff.WithBackOff(jittered))
	if err == nil {
		err = s.refresh(ctx)
	}
	return s.located(err)
}

// Put stores a record with its snapshot, or alone if that is nil. Once twice
// keep snapshots have gathered in its series, those beyond keep are dropped.
func (s *Store) Put(ctx context.Context, record Record, snapshot []byte, keep int) error {
	entry := Entry{Series: record.Series(), Commit: record.Commit, Time: record.Time}
	switch _, valid := parseEntry(entry.recordPath()); {
	case !valid:
		return fmt.Errorf("cannot record the commit %q of %v", record.Commit, record.Time)
	case !record.Summary.Manifest.Shard.Whole():
		return fmt.Errorf("cannot record shard %s alone", record.Summary.Manifest.Shard)
	case len(snapshot) > MaxSnapshotBytes:
		return fmt.Errorf("cannot store a snapshot of over %d MiB", MaxSnapshotBytes>>20)
	}
	// The snapshot goes first, so that no record is ever seen without it.
	var writes []write
	record.Version, record.Checksum = Version, ""
	if snapshot != nil {
		record.Checksum = checksum(snapshot)
		writes = append(writes, write{entry.snapshotPath(), snapshot})
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	writes = append(writes, write{entry.recordPath(), append(text, '\n')})
	return s.update(ctx, func() (edit, error) {
		planned := edit{subject: "Record " + record.Commit, writes: writes}
		if surplus := s.surplus(Retention{Keep: keep, Series: []Series{entry.Series}}); len(surplus) >= keep {
			planned.deletes = slices.DeleteFunc(surplus, func(path string) bool { return path == entry.snapshotPath() })
			planned.compact = true
		}
		return planned, nil
	})
}

// Pin names a recorded commit, which pruning then spares.
func (s *Store) Pin(ctx context.Context, name, commit string) error {
	return s.update(ctx, func() (edit, error) {
		switch {
		case !pinName.MatchString(name):
			return edit{}, fmt.Errorf("%q cannot name a pin", name)
		case !slices.ContainsFunc(s.entries, func(e Entry) bool { return e.Commit == commit }):
			return edit{}, fmt.Errorf("%s has no record; record it first", commit)
		}
		return edit{subject: "Pin " + name, writes: []write{{pinsDir + name, []byte(commit + "\n")}}}, nil
	})
}

// Unpin removes a pin.
func (s *Store) Unpin(ctx context.Context, name string) error {
	return s.update(ctx, func() (edit, error) {
		if _, present := s.pins[name]; !present {
			return edit{}, fmt.Errorf("there is no pin named %q", name)
		}
		return edit{subject: "Unpin " + name, deletes: []string{pinsDir + name}}, nil
	})
}

// Retention says what pruning spares besides pinned commits.
type Retention struct {
	// Keep is how many snapshots each of Series keeps. The other series belong to
	// configurations with limits of their own.
	Keep   int
	Series []Series
	// Since, unless zero, is the time before which records go too.
	Since time.Time
}

// Prune deletes what retention does not spare and the records that are damaged, and
// returns how many files that was.
func (s *Store) Prune(ctx context.Context, retention Retention) (deleted int, err error) {
	err = s.update(ctx, func() (edit, error) {
		for some := range slices.Chunk(s.entries, 1000) {
			if _, err := s.Records(ctx, some); err != nil {
				return edit{}, err
			}
		}
		surplus := s.surplus(retention)
		for _, orphan := range s.orphans {
			surplus = append(surplus, orphan.snapshotPath())
		}
		deleted = len(surplus)
		return edit{subject: "Prune", deletes: surplus, compact: true}, nil
	})
	return deleted, err
}

func (s *Store) surplus(retention Retention) []string {
	var paths []string
	pinned := slices.Collect(maps.Values(s.pins))
	kept, latest := map[Series]int{}, map[Series]time.Time{}
	for _, entry := range s.entries {
		if _, seen := latest[entry.Series]; !seen {
			latest[entry.Series] = entry.Time
		}
		if slices.Contains(pinned, entry.Commit) {
			continue
		}
		fault := s.unreadable[entry]
		expired := entry.Time.Before(retention.Since) || fault != nil && !errors.Is(fault, errNewer)
		if expired {
			paths = append(paths, entry.recordPath())
		}
		idle := s.entries[0].Time.Sub(latest[entry.Series]) > idleAfter
		full := kept[entry.Series] >= retention.Keep && slices.Contains(retention.Series, entry.Series)
		if entry.Whole && (idle || expired || full) {
			paths = append(paths, entry.snapshotPath())
		} else if entry.Whole {
			kept[entry.Series]++
		}
	}
	return paths
}
