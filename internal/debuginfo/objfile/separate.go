package objfile

import (
	"encoding/hex"
	"hash/crc32"
	"path/filepath"
)

// systemDebugDir is where distributions install separate debug files.
const systemDebugDir = "/usr/lib/debug"

// Link is a reference from one file to another that holds debug info.
type Link struct {
	// Name is what the referring file calls it.
	Name string
	// Paths are the places where it may be, the likeliest first.
	Paths []string
	// buildID or, failing that, checksum identifies the right file.
	buildID     string
	checksum    uint32
	hasChecksum bool
}

// DebugLink says where a stripped file's debug info has gone.
func (f *File) DebugLink() Link {
	link := Link{buildID: hex.EncodeToString(f.id)}
	link.Paths = buildIDPaths(link.buildID)
	path := realPath(f.Path)
	if _, isMachO := f.format.(*machoFile); isMachO && !f.Relocatable {
		link.Name = filepath.Base(path) + ".dSYM"
		link.Paths = []string{path + ".dSYM"}
	}
	if name, rest, ok := f.linkSection(".gnu_debuglink", 0); ok && len(rest) >= 4 {
		link.Name, link.hasChecksum, link.checksum = name, true, Order{Big: f.BigEndian}.Uint32(rest[len(rest)-4:])
		dir := filepath.Dir(path)
		link.Paths = append(link.Paths, filepath.Join(dir, name), filepath.Join(dir, ".debug", name), filepath.Join(systemDebugDir, dir, name))
	}
	return link
}

// SupplementLink names the file into which dwz moved shared debug info.
func (f *File) SupplementLink() (Link, bool) {
	name, id, ok := f.linkSection(".gnu_debugaltlink", 0)
	if !ok {
		const versionSize = 3 // A version, and a flag that marks the supplement itself.
		if name, _, ok = f.linkSection(".debug_sup", versionSize); !ok {
			return Link{}, false
		}
	}
	link := Link{Name: name, Paths: []string{name}, buildID: hex.EncodeToString(id)}
	if !filepath.IsAbs(name) {
		link.Paths = []string{filepath.Join(filepath.Dir(realPath(f.Path)), name), name}
	}
	link.Paths = append(link.Paths, buildIDPaths(link.buildID)...)
	return link, true
}

// Open opens the first of the link's paths that holds the right file. The
// results are nil if none does.
func (l Link) Open() (*Input, *File) {
	for _, path := range l.Paths {
		in, err := Open(path)
		if err != nil {
			continue
		}
		for _, member := range in.Members {
			if f, err := member.Parse(); err == nil && l.matches(f, member.data) {
				return in, f
			}
		}
		_ = in.Close() // Nothing was read from it.
	}
	return nil, nil
}

func (l Link) matches(f *File, data []byte) bool {
	switch {
	case !f.HasDWARF(".debug_info") && !f.HasDWARF(".debug_str"):
		return false
	case l.buildID != "":
		return l.buildID == hex.EncodeToString(f.id)
	case l.hasChecksum:
		return l.checksum == crc32.ChecksumIEEE(data)
	}
	return true
}

// linkSection splits a section into the file name at an offset and the rest.
func (f *File) linkSection(section string, offset uint64) (name string, rest []byte, ok bool) {
	index := f.Section(section)
	if index < 0 {
		return "", nil, false
	}
	data, err := f.Contents(index, AsStored)
	if name, _ = CString(data, offset); err != nil || name == "" {
		return "", nil, false
	}
	return name, data[offset+uint64(len(name))+1:], true
}

func buildIDPaths(id string) []string {
	if len(id) < 4 {
		return nil
	}
	return []string{filepath.Join(systemDebugDir, ".build-id", id[:2], id[2:]+".debug")}
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
