package objfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A section may expand to either of these multiples: of its stored size, or of
// its file's. The second is for tables that hold only zeros until relocated.
const (
	maxExpansion     = 100
	maxFileExpansion = 4
)

// gnuCompressed reads the header of a .zdebug section.
func gnuCompressed(data []byte) (size uint64, stream []byte, ok bool) {
	if len(data) < 12 || string(data[:4]) != "ZLIB" {
		return 0, nil, false
	}
	return Order{Big: true}.Uint64(data[4:]), data[12:], true
}

// plain returns a section's bytes without GNU-style compression, and whether
// they are a copy that the caller may change.
func (f *File) plain(s *Section) (data []byte, owned bool, err error) {
	if size, stream, ok := gnuCompressed(s.data); ok && s.Kind == DebugSection {
		data, err = f.decompress(s, elf.COMPRESS_ZLIB, stream, size)
		return data, true, err
	}
	return s.data, false, nil
}

func (f *File) decompress(s *Section, method elf.CompressionType, stream []byte, size uint64) ([]byte, error) {
	if size > max(uint64(len(stream))*maxExpansion, uint64(f.size)*maxFileExpansion) {
		return nil, f.Errorf(s.Name, 0, "%d compressed bytes claim to hold %d, over the limit of %d to 1", len(stream), size, maxExpansion)
	}
	data := make([]byte, size)
	var err error
	switch method {
	case elf.COMPRESS_ZLIB:
		err = inflate(data, stream)
	case elf.COMPRESS_ZSTD:
		err = unzstd(data, stream)
	default:
		err = fmt.Errorf("unknown method %d", uint32(method))
	}
	if err != nil {
		return nil, f.Errorf(s.Name, 0, "decompressing: %v", err)
	}
	f.Evict(stream)
	return data, nil
}

var errWrongSize = errors.New("the size differs from the header's")

func inflate(data, stream []byte) error {
	reader, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		return err
	}
	if _, err := io.ReadFull(reader, data); err != nil {
		return err
	}
	// The checksum is verified on reaching the end.
	if extra, err := reader.Read(make([]byte, 1)); extra > 0 {
		return errWrongSize
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func unzstd(data, stream []byte) error {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return err
	}
	defer decoder.Close()
	decoded, err := decoder.DecodeAll(stream, data[:0])
	if err == nil && len(decoded) != len(data) {
		return errWrongSize
	}
	copy(data, decoded)
	return err
}
