package cache

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func openTemporary(t *testing.T) *Cache {
	t.Setenv("DIGATE_CACHE", t.TempDir())
	c, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDamagedEntryIsAMiss(t *testing.T) {
	c, key, value := openTemporary(t), Key("a"), bytes.Repeat([]byte("some result "), 20)
	c.Put(key, value)
	stored, err := os.ReadFile(c.path(key))
	if got, found := c.Get(key); err != nil || !found || !bytes.Equal(got, value) {
		t.Fatalf("read %q, %t, %v", got, found, err)
	}
	for at := range stored {
		flipped := bytes.Clone(stored)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{stored[:at], flipped} {
			if err := os.WriteFile(c.path(key), damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			if got, found := c.Get(key); found && !bytes.Equal(got, value) {
				t.Errorf("damage at byte %d reads as %q", at, got)
			}
		}
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	c := openTemporary(t)
	for _, name := range []string{"used", "idle"} {
		noise := make([]byte, 1000)
		_, _ = rand.Read(noise)
		c.Put(Key(name), noise)
		if err := os.Chtimes(c.path(Key(name)), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	c.Get(Key("used"))
	c.Trim(1500)
	_, used := c.Get(Key("used"))
	if _, idle := c.Get(Key("idle")); !used || idle {
		t.Errorf("kept used: %t, idle: %t", used, idle)
	}
}

func TestKeyKnowsWherePartsEnd(t *testing.T) {
	if Key("ab", "c") == Key("a", "bc") {
		t.Error("two sequences share a key")
	}
}

func TestRewrittenFileHasANewDigestWhateverItsTime(t *testing.T) {
	c, path := openTemporary(t), filepath.Join(t.TempDir(), "compiler")
	seen := map[string]bool{}
	for version := range byte(3) {
		if err := errors.Join(os.WriteFile(path, bytes.Repeat([]byte{version}, largeFile), 0o600), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		if version == 0 {
			// Only the digest of a file that has been left alone is kept.
			time.Sleep(2100 * time.Millisecond)
		}
		digest, err := c.NewDigester().File(path)
		if again, _ := c.NewDigester().File(path); err != nil || seen[digest] || again != digest {
			t.Errorf("version %d: %s, then %s, %v", version, digest, again, err)
		}
		seen[digest] = true
	}
}

func TestClearingBesideAWriterIsNoError(t *testing.T) {
	c, done := openTemporary(t), make(chan struct{})
	go func() {
		defer close(done)
		for i := range 500 {
			c.Put(Key(strconv.Itoa(i%3)), []byte("x"))
		}
	}()
	for range 500 {
		if err := c.Clear(); err != nil {
			t.Error(err)
		}
	}
	<-done
}
