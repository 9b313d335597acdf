package cache

import (
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"
)

// Key digests its parts together with this program, so that no result outlives
// the code that computed it.
func Key(parts ...string) string { return Digest(append([]string{ownDigest()}, parts...)...) }

var ownDigest = sync.OnceValue(func() string {
	path, _ := os.Executable()
	digest, _ := FileDigest(path)
	return digest
})

// Digest identifies a sequence of strings.
func Digest(parts ...string) string {
	hasher := xxh3.New()
	for _, part := range parts {
		_, _ = hasher.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(part))))
		_, _ = hasher.WriteString(part)
	}
	return sum(hasher)
}

const largeFile = 1 << 20

// FileDigest identifies a file's contents.
func FileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hasher := xxh3.New()
	// Copying a compiler's libraries costs more than hashing them.
	if info, err := file.Stat(); err == nil && info.Size() >= largeFile {
		contents, err := mmap.Map(file, mmap.RDONLY, 0)
		if err != nil {
			return "", err
		}
		_, _ = hasher.Write(contents)
		return sum(hasher), contents.Unmap()
	}
	_, err = io.Copy(hasher, file)
	return sum(hasher), err
}

func sum(hasher *xxh3.Hasher) string {
	digest := hasher.Sum128().Bytes()
	return hex.EncodeToString(digest[:])
}
