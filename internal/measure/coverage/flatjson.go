package coverage

import (
	"bytes"
	"fmt"
	"strconv"
)

// MarshalJSON implements json.Marshaler.
func (s Spans) MarshalJSON() ([]byte, error) {
	return marshalFlat(s, 2, func(s Span) [3]uint32 { return [3]uint32{s.Low, s.High} }), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Spans) UnmarshalJSON(data []byte) (err error) {
	*s, err = unmarshalFlat(data, 2, func(n [3]uint32) Span { return Span{Low: n[0], High: n[1]} })
	return err
}

// MarshalJSON implements json.Marshaler.
func (s Stops) MarshalJSON() ([]byte, error) {
	return marshalFlat(s, 3, func(s Stop) [3]uint32 { return [3]uint32{s.Offset, s.File, s.Line} }), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Stops) UnmarshalJSON(data []byte) (err error) {
	*s, err = unmarshalFlat(data, 3, func(n [3]uint32) Stop { return Stop{n[0], n[1], n[2]} })
	return err
}

// MarshalJSON implements json.Marshaler.
func (e Extents) MarshalJSON() ([]byte, error) {
	return marshalFlat(e, 3, func(e Extent) [3]uint32 { return [3]uint32{e.Low, e.High, uint32(e.Grade)} }), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Extents) UnmarshalJSON(data []byte) (err error) {
	*e, err = unmarshalFlat(data, 3, func(n [3]uint32) Extent { return Extent{Span{Low: n[0], High: n[1]}, Grade(n[2])} })
	return err
}

func marshalFlat[T any](items []T, width int, fields func(T) [3]uint32) []byte {
	text := append(make([]byte, 0, 2+4*width*len(items)), '[')
	for _, item := range items {
		numbers := fields(item)
		for _, number := range numbers[:width] {
			if len(text) > 1 {
				text = append(text, ',')
			}
			text = strconv.AppendUint(text, uint64(number), 10)
		}
	}
	return append(text, ']')
}

// unmarshalFlat is given valid JSON. Decoding each short list with encoding/json
// took most of the time of reading a snapshot.
func unmarshalFlat[T any](data []byte, width int, item func([3]uint32) T) ([]T, error) {
	list := bytes.Trim(data, "[] \t\r\n")
	if len(list) == 0 || string(data) == "null" {
		return nil, nil
	}
	count := bytes.Count(list, []byte(",")) + 1
	if count%width != 0 {
		return nil, fmt.Errorf("a list of %d numbers does not divide into groups of %d", count, width)
	}
	items := make([]T, count/width)
	for i := range items {
		var fields [3]uint32
		for j := range width {
			var text []byte
			text, list, _ = bytes.Cut(list, []byte(","))
			number, err := strconv.ParseUint(string(bytes.TrimSpace(text)), 10, 32)
			if err != nil {
				return nil, fmt.Errorf("%.20q is not a number of 32 bits", text)
			}
			fields[j] = uint32(number)
		}
		items[i] = item(fields)
	}
	return items, nil
}
