package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/snapshot"
)

// MostHangs ends a run that would otherwise wait out the limit on every file.
const MostHangs = 3

// WriteSnapshot takes every measurement of one shard of a corpus.
func (s *Side) WriteSnapshot(ctx context.Context, units []corpus.Unit, shard snapshot.Shard, w io.Writer) (snapshot.Summary, error) {
	mine, err := corpus.Shard(units, shard)
	if err != nil {
		return snapshot.Summary{}, err
	}
	manifest, err := s.Unstored().Manifest(ctx, units)
	if err != nil {
		return snapshot.Summary{}, err
	}
	if !shard.Whole() {
		manifest.Shard = shard
	}
	writer, err := snapshot.NewWriter(w, manifest)
	if err != nil {
		return snapshot.Summary{}, err
	}

	compiled, hung, complaint := 0, 0, ""
	err = ForEach(ctx, s.engine, "measuring", mine, s.Measure, func(record snapshot.Unit) error {
		if why := compiles.Complaint(record); why == "" {
			compiled++
		} else if complaint == "" {
			complaint = record.Name + ": " + why
		}
		if compiles.Hangs(record) {
			hung++
			if hung == MostHangs && compiled == 0 {
				return fmt.Errorf("the compiler ran out of time on %d files and has compiled none; %s", hung, complaint)
			}
		}
		return writer.Write(record)
	})
	if err != nil {
		return snapshot.Summary{}, err
	}
	if compiled == 0 && shard.Whole() {
		return snapshot.Summary{}, fmt.Errorf("no file of the corpus compiles; %s", complaint)
	}
	summary, err := writer.Finish()
	if err == nil && shard.Whole() {
		err = measuredAnything(summary)
	}
	return summary, err
}

func measuredAnything(summary snapshot.Summary) error {
	for _, metrics := range summary.Totals {
		for _, value := range metrics {
			if value != 0 {
				return nil
			}
		}
	}
	return errors.New("nothing could be measured: the compiler gave no debug info for any unit")
}

// Store makes what write gives the side's stored records, in a temporary file.
func (s *Side) Store(write func(io.Writer) (snapshot.Summary, error)) (snapshot.Summary, error) {
	dir, _, err := s.engine.Exec.Scratch.Dir()
	if err != nil {
		return snapshot.Summary{}, err
	}
	path := filepath.Join(dir, "snapshot")
	summary, err := snapshot.Save(path, write)
	if err == nil {
		s.Stored = path
	}
	return summary, err
}

// Summarize takes and stores all of the side's measurements, unless it has them.
func (s *Side) Summarize(ctx context.Context, units []corpus.Unit) (snapshot.Summary, error) {
	if s.Stored == "" {
		return s.Store(func(w io.Writer) (snapshot.Summary, error) { return s.WriteSnapshot(ctx, units, snapshot.Shard{}, w) })
	}
	stream, err := s.Stream(ctx, units)
	if err != nil {
		return snapshot.Summary{}, err
	}
	defer stream.Close()
	summary, err := stream.reader.Summarize()
	return summary, cmp.Or(err, measuredAnything(summary))
}
