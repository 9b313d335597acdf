package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	strict "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Detail is a measurement's own record. It stays in the form it arrived in,
// typed or encoded, so that neither a comparison in memory nor a merge of
// files pays for a conversion.
type Detail struct {
	typed   any
	encoded json.RawMessage
}

// NewDetail wraps a measurement's record.
func NewDetail[T any](record *T) Detail { return Detail{typed: record} }

// DetailOf returns m's record. One that was read from a file is checked with
// its Validate method, if it has one.
func DetailOf[T any](m Measurement) (*T, error) {
	if record, ok := m.Detail.typed.(*T); ok {
		return record, nil
	}
	if m.Detail.encoded == nil {
		return nil, errors.New("the measurement has no detail")
	}
	record := new(T)
	if err := decode(m.Detail.encoded, record); err != nil {
		return nil, fmt.Errorf("decoding detail: %w", err)
	}
	if checked, ok := any(record).(interface{ Validate() error }); ok {
		if err := checked.Validate(); err != nil {
			return nil, fmt.Errorf("invalid detail: %w", err)
		}
	}
	return record, nil
}

// decode keeps a short text from filling memory with empty records. Unlike
// encoding/json, this decoder stops at the first value of the wrong type.
func decode[T any](text []byte, record *T) error {
	const leastBytesEach, free = 12, 1 << 16
	if count := bytes.Count(text, []byte("{")) + bytes.Count(text, []byte("null")); count > free+len(text)/leastBytesEach {
		return fmt.Errorf("%d bytes cannot hold %d records", len(text), count)
	}
	// Two names that are not UTF-8 may have been written alike, and bytes were written as encoding/json does.
	return strict.Unmarshal(text, record, jsontext.AllowDuplicateNames(true), jsonv1.FormatBytesWithLegacySemantics(true), jsonv1.FormatByteArrayAsArray(true))
}

// IsZero reports whether there is no record.
func (d Detail) IsZero() bool { return d.typed == nil && d.encoded == nil }

// MarshalJSON implements json.Marshaler.
func (d Detail) MarshalJSON() ([]byte, error) {
	if d.encoded != nil {
		return d.encoded, nil
	}
	return json.Marshal(d.typed)
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *Detail) UnmarshalJSON(data []byte) error {
	*d = Detail{encoded: bytes.Clone(data)}
	return nil
}
