package toolchain

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
)

// ExecContext is what driving a compiler takes, shared by a whole run.
type ExecContext struct {
	Runner   *proc.Runner
	Cache    *cache.Cache
	Scratch  *disk.Scratch
	Digester *cache.Digester
}

// DigestWords digests a command line run in dir. A word that names a file
// stands for the file's contents, wherever the file is.
func (w ExecContext) DigestWords(dir string, words []string) (string, error) {
	parts := make([]string, len(words))
	for i, word := range words {
		parts[i] = word
		prefix, path := input.SplitOption(word)
		path = disk.Resolve(dir, path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			digest, err := w.Digester.File(path)
			if err != nil {
				return "", err
			}
			parts[i] = prefix + digest
		}
	}
	return cache.Digest(parts...), nil
}

// DigestSources digests the files that a make rule, as -M prints it, depends
// on. Their names count too, after rename, since they reach the debug info.
func (w ExecContext) DigestSources(dir string, rule []byte, rename *strings.Replacer) (string, error) {
	const escapedSpace = "\x00"
	text := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\ `, escapedSpace, `\#`, "#", "$$", "$").Replace(string(rule))
	_, text, _ = strings.Cut(text, ": ")
	text, _, _ = strings.Cut(text, "\n")
	var parts []string
	for name := range strings.FieldsSeq(text) {
		name = strings.ReplaceAll(name, escapedSpace, " ")
		digest, err := w.Digester.File(disk.Resolve(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			// A rule cannot spell every name. Such a unit is never found in the cache.
			digest = rand.Text()
		} else if err != nil {
			return "", err
		}
		parts = append(parts, rename.Replace(name), digest)
	}
	if len(parts) == 0 {
		return "", fmt.Errorf("the compiler listed no sources in %.80q", rule)
	}
	return cache.Digest(parts...), nil
}
