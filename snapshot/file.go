package snapshot

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/klauspost/compress/zstd"
)

// Limits on one unit's record once decompressed. Past freeBytes, it may be only so
// many times the size of the file up to its end.
const (
	MaxRecordBytes = 1 << 30
	maxExpansion   = 1000
	freeBytes      = 16 << 20
)

// line is one line of the file: the manifest first, the count of units last.
type line struct {
	Manifest *Manifest `json:"manifest,omitempty"`
	Unit     *Unit     `json:"unit,omitempty"`
	End      *int      `json:"end,omitempty"`
}

// Writer streams a snapshot as zstd-compressed JSON lines.
type Writer struct {
	compressor *zstd.Encoder
	encoder    *json.Encoder
	summary    Summary
	last       string
	count      int
}

// NewWriter starts a snapshot in the current format version.
func NewWriter(w io.Writer, manifest Manifest) (*Writer, error) {
	manifest.Version = Version
	if err := manifest.validate(); err != nil {
		return nil, err
	}
	compressor, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	writer := &Writer{compressor: compressor, encoder: json.NewEncoder(compressor), summary: Summary{Manifest: manifest}}
	return writer, writer.encoder.Encode(line{Manifest: &manifest})
}

// Write appends a unit. Units must come in ascending order of name.
func (w *Writer) Write(unit Unit) error {
	if err := checkNext(w.last, unit); err != nil {
		return err
	}
	w.last = unit.Name
	w.count++
	w.summary.Add(unit)
	text, err := json.Marshal(line{Unit: &unit})
	if err == nil && len(text) >= MaxRecordBytes {
		err = fmt.Errorf("the record of %q is larger than the limit of %d bytes", unit.Name, MaxRecordBytes)
	}
	if err == nil {
		_, err = w.compressor.Write(append(text, '\n'))
	}
	return err
}

// Finish ends the snapshot and returns its summary. A file that was not
// finished is refused by Reader.
func (w *Writer) Finish() (Summary, error) {
	return w.summary, errors.Join(w.encoder.Encode(line{End: &w.count}), w.compressor.Close())
}

func checkNext(last string, unit Unit) error {
	if err := unit.validate(); err != nil {
		return err
	}
	if unit.Name <= last {
		return fmt.Errorf("unit %q is repeated or out of order", unit.Name)
	}
	return nil
}

// Reader streams a snapshot's units, validating as it goes.
type Reader struct {
	Manifest Manifest

	name         string
	file         *os.File
	decompressor *zstd.Decoder
	lines        *bufio.Scanner
	number       int
	last         string
	ended        bool
}

// IsSnapshot reports whether a file's first bytes could start a snapshot.
func IsSnapshot(start []byte) bool { return bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")) }

// Open reads the manifest of the snapshot at path.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	reader, err := NewReader(path, file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	reader.file = file
	return reader, nil
}

// NewReader reads a snapshot's manifest. The name is used in errors.
func NewReader(name string, source io.Reader) (*Reader, error) {
	unread := &io.LimitedReader{R: source, N: math.MaxInt64}
	decompressor, err := zstd.NewReader(unread, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return nil, err
	}
	r := &Reader{name: name, decompressor: decompressor, lines: bufio.NewScanner(decompressor)}
	r.lines.Buffer(nil, MaxRecordBytes)
	r.lines.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		advance, record, err := bufio.ScanLines(data, atEnd)
		if advance == 0 && int64(len(data)) > freeBytes+maxExpansion*(math.MaxInt64-unread.N) {
			err = fmt.Errorf("it expands to over %d times its compressed size", maxExpansion)
		}
		return advance, record, err
	})
	first, err := r.readLine()
	if err == nil && first.Manifest == nil {
		err = errors.New("not a digate snapshot: no manifest")
	}
	if err == nil {
		r.Manifest = *first.Manifest
		err = r.Manifest.validate()
	}
	if err != nil {
		r.Close()
		return nil, r.located(err)
	}
	return r, nil
}

// Next returns the next unit, or io.EOF after the last.
func (r *Reader) Next() (Unit, error) {
	if r.ended {
		return Unit{}, io.EOF
	}
	next, err := r.readLine()
	switch {
	case err != nil:
	case next.Unit != nil:
		if err = checkNext(r.last, *next.Unit); err == nil {
			r.last = next.Unit.Name
			return *next.Unit, nil
		}
	case next.End != nil:
		if err = r.checkEnd(*next.End); err == nil {
			r.ended = true
			return Unit{}, io.EOF
		}
	default:
		err = errors.New("expected a unit")
	}
	return Unit{}, r.located(err)
}

// Summarize reads the remaining units and totals them.
func (r *Reader) Summarize() (Summary, error) {
	summary := Summary{Manifest: r.Manifest}
	for {
		unit, err := r.Next()
		if errors.Is(err, io.EOF) {
			return summary, nil
		} else if err != nil {
			return Summary{}, err
		}
		summary.Add(unit)
	}
}

// Close releases the reader, and its file if it came from Open.
func (r *Reader) Close() {
	r.decompressor.Close()
	if r.file != nil {
		_ = r.file.Close()
	}
}

func (r *Reader) checkEnd(written int) error {
	read := r.number - 2
	switch {
	case written != read:
		return fmt.Errorf("%d units were written but %d are here", written, read)
	case r.Manifest.Shard.Whole() && read != r.Manifest.Units:
		return fmt.Errorf("the corpus has %d units but %d are here", r.Manifest.Units, read)
	case r.lines.Scan():
		return errors.New("data after the end")
	}
	// Reading to the end is what verifies the checksum.
	return r.lines.Err()
}

func (r *Reader) readLine() (line, error) {
	r.number++
	var next line
	if r.lines.Scan() {
		return next, decode(r.lines.Bytes(), &next)
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return next, fmt.Errorf("larger than the limit of %d bytes", MaxRecordBytes)
	case errors.Is(err, zstd.ErrMagicMismatch):
		return next, errors.New("not a digate snapshot")
	case err != nil:
		return next, err
	}
	return next, errors.New("the snapshot is cut short")
}

func (r *Reader) located(err error) error {
	return fmt.Errorf("%s: record %d: %w", r.name, r.number, err)
}
