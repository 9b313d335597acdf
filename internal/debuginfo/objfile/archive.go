package objfile

import (
	"bytes"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	archiveMagic      = "!<arch>\n"
	thinArchiveMagic  = "!<thin>\n"
	archiveHeaderSize = 60
	maxMemberName     = 4096
)

// addArchive adds the members of a GNU, BSD, COFF or thin archive.
func (in *Input) addArchive(archive Member) error {
	thin := bytes.HasPrefix(archive.data, []byte(thinArchiveMagic))
	var longNames []byte
	for offset := uint64(len(archiveMagic)); offset < uint64(len(archive.data)); offset += offset & 1 {
		start := offset
		fault := func(problem string) error { return &Error{File: archive.Name, Offset: start, Problem: problem} }
		header, ok := slice(archive.data, offset, archiveHeaderSize)
		if !ok || string(header[58:]) != "`\n" {
			return fault("damaged archive member header")
		}
		size, err := strconv.ParseUint(string(bytes.TrimSpace(header[48:58])), 10, 64)
		if err != nil {
			return fault("archive member size is not a number")
		}
		name := string(bytes.TrimRight(header[:16], " "))
		isTable := name == "/" || name == "//" || name == "/SYM64/" || strings.HasPrefix(name, "/<")
		if thin && !isTable {
			size = 0
		}
		data, ok := slice(archive.data, offset+archiveHeaderSize, size)
		if !ok {
			return fault("archive member runs past the end of the file")
		}
		offset += archiveHeaderSize + size
		if name == "//" {
			longNames = data
		}
		if isTable {
			continue
		}
		if name, data, ok = memberName(name, data, longNames); !ok {
			return fault("archive member name is out of range")
		}
		if strings.HasPrefix(name, "__.SYMDEF") {
			continue
		}
		member := Member{Name: archive.Name + "(" + name + ")", path: archive.path, data: data, mapped: archive.mapped}
		if thin {
			if member.path = name; !filepath.IsAbs(name) {
				member.path = filepath.Join(filepath.Dir(archive.path), name)
			}
			if member.data, err = in.load(member.path); err != nil {
				return err
			}
		}
		in.Members = append(in.Members, member)
	}
	return nil
}

// memberName resolves a long name, which BSD keeps in front of the data and
// the others in a table.
func memberName(field string, data, longNames []byte) (name string, rest []byte, ok bool) {
	if digits, isBSD := strings.CutPrefix(field, "#1/"); isBSD {
		length, err := strconv.ParseUint(digits, 10, 64)
		if err != nil || length > uint64(min(len(data), maxMemberName)) {
			return "", nil, false
		}
		return string(bytes.TrimRight(data[:length], "\x00")), data[length:], true
	}
	if digits, isLong := strings.CutPrefix(field, "/"); isLong {
		start, err := strconv.ParseUint(digits, 10, 64)
		if err != nil || start >= uint64(len(longNames)) {
			return "", nil, false
		}
		entry := longNames[start:]
		end := bytes.IndexAny(entry[:min(len(entry), maxMemberName)], "\n\x00")
		if end < 0 {
			return "", nil, false
		}
		field = string(entry[:end])
	}
	return strings.TrimSuffix(field, "/"), data, true
}
