package runner

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/snapshot"
)

// Stream gives a side's records in order of name. Close it when done with it.
type Stream struct {
	// Manifest has no Corpus unless the records come from a snapshot.
	Manifest snapshot.Manifest
	// Single means that there is one unit, whose name does not matter.
	Single bool
	// Table is set, in place of records, for a CSV file.
	Table *passloss.Table

	reader  *snapshot.Reader
	entries []Entry
}

// Entry is a unit whose record has not been read or measured yet.
type Entry struct {
	Name string
	Load func(ctx context.Context, advance func(float64)) (*Record, error)
}

// Stream opens the side's records of a corpus, which are measured unless they are
// stored. With no corpus, it gives whatever is stored.
func (s *Side) Stream(ctx context.Context, units []corpus.Unit) (*Stream, error) {
	if s.Stored == "" {
		return s.measuredStream(ctx, units)
	}
	stream, err := s.engine.openStored(s.Stored)
	if err != nil || len(units) == 0 {
		return stream, err
	}
	stream.Manifest.Commit = cmp.Or(s.Commit.ID, stream.Manifest.Commit)
	digest, digestErr := corpus.Digest(units)
	tests, err := corpus.TestsDigest(units)
	if err = cmp.Or(digestErr, err); err == nil && (stream.Manifest.Corpus != digest || stream.Manifest.Tests != tests || !stream.Manifest.Shard.Whole()) {
		err = fmt.Errorf("the snapshot of %s is not of this whole corpus with these flags", s.Role)
	}
	if err != nil {
		stream.Close()
		return nil, err
	}
	return stream, nil
}

// Manifest says what the side's records of a corpus are of.
func (s *Side) Manifest(ctx context.Context, units []corpus.Unit) (snapshot.Manifest, error) {
	stream, err := s.Stream(ctx, units)
	if err != nil {
		return snapshot.Manifest{}, err
	}
	defer stream.Close()
	if stream.reader == nil {
		var testsErr error
		stream.Manifest.Corpus, err = corpus.Digest(units)
		stream.Manifest.Tests, testsErr = corpus.TestsDigest(units)
		err = cmp.Or(err, testsErr)
	}
	return stream.Manifest, err
}

func (s *Side) measuredStream(ctx context.Context, units []corpus.Unit) (*Stream, error) {
	compiler, err := s.BuildCompiler(ctx)
	if err != nil {
		return nil, err
	}
	identity := compiler.Identity()
	stream := &Stream{Manifest: snapshot.Manifest{Commit: s.Commit.ID, Compiler: identity.Version, Target: identity.Target, Units: len(units)}}
	for _, unit := range units {
		stream.entries = append(stream.entries, Entry{unit.Name, func(ctx context.Context, advance func(float64)) (*Record, error) { return s.Record(ctx, unit, advance) }})
	}
	return stream, nil
}

// openStored takes a snapshot, a CSV file, an object or a folder of objects.
func (e *Engine) openStored(path string) (*Stream, error) {
	object := func(name, path string) Entry {
		return Entry{name, func(ctx context.Context, _ func(float64)) (*Record, error) { return e.readObject(ctx, name, path) }}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() && !isBundle(path) {
		stream := &Stream{}
		names, err := listObjects(path)
		for _, name := range names {
			stream.entries = append(stream.entries, object(name, filepath.Join(path, name)))
		}
		return stream, err
	}
	text := bufio.NewReader(file)
	// What cannot be read here is reported when it is read as an object.
	start, _ := text.Peek(16)
	switch {
	case snapshot.IsSnapshot(start):
		reader, err := snapshot.Open(path)
		if err != nil {
			return nil, err
		}
		return &Stream{Manifest: reader.Manifest, Single: reader.Manifest.Units == 1, reader: reader}, nil
	case slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(path))) || bytes.HasPrefix(start, []byte("Pass Name,")):
		table, err := passloss.ReadCSV(path, text)
		return &Stream{Table: table}, err
	}
	return &Stream{Single: true, entries: []Entry{object(path, path)}}, nil
}

// Next returns an entry with no name after the last.
func (s *Stream) Next() (entry Entry, err error) {
	if len(s.entries) > 0 {
		entry, s.entries = s.entries[0], s.entries[1:]
	}
	if s.reader == nil {
		return entry, nil
	}
	unit, err := s.reader.Next()
	if errors.Is(err, io.EOF) {
		return Entry{}, nil
	}
	return Entry{unit.Name, func(context.Context, func(float64)) (*Record, error) { return &Record{Unit: unit}, nil }}, err
}

// Close releases the snapshot, if there is one.
func (s *Stream) Close() {
	if s.reader != nil {
		s.reader.Close()
	}
}
