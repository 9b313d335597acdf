package snapshot

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Merge writes the snapshot that one run over the whole corpus would have
// written, holding one unit of each shard in memory. It refuses a set in which a
// shard is missing, repeated or from another run.
func Merge(w io.Writer, paths []string) (Summary, error) {
	var shards []*Reader
	for _, path := range paths {
		shard, err := Open(path)
		if err != nil {
			return Summary{}, err
		}
		defer shard.Close()
		shards = append(shards, shard)
	}
	manifest, err := wholeManifest(shards)
	if err != nil {
		return Summary{}, err
	}
	writer, err := NewWriter(w, manifest)
	if err != nil {
		return Summary{}, err
	}
	var queue mergeQueue
	for _, shard := range shards {
		if err := queue.advance(shard); err != nil {
			return Summary{}, err
		}
	}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if err := writer.Write(next.unit); err != nil {
			return Summary{}, fmt.Errorf("%s: %w", next.shard.name, err)
		}
		if err := queue.advance(next.shard); err != nil {
			return Summary{}, err
		}
	}
	if writer.count != manifest.Units {
		return Summary{}, fmt.Errorf("the corpus has %d units but its shards hold %d", manifest.Units, writer.count)
	}
	return writer.Finish()
}

func wholeManifest(shards []*Reader) (Manifest, error) {
	if len(shards) == 0 {
		return Manifest{}, errors.New("no shards to merge")
	}
	first := shards[0]
	seen := map[int]*Reader{}
	for _, shard := range shards {
		if difference := first.Manifest.differs(shard.Manifest); difference != "" {
			return Manifest{}, fmt.Errorf("%s and %s are not shards of one run: %s", first.name, shard.name, difference)
		}
		index := max(shard.Manifest.Shard.Index, 1)
		if other := seen[index]; other != nil {
			return Manifest{}, fmt.Errorf("shard %d is given twice, in %s and %s", index, other.name, shard.name)
		}
		seen[index] = shard
	}
	whole := first.Manifest
	for index := 1; index <= whole.Shard.Count; index++ {
		if seen[index] == nil {
			return Manifest{}, fmt.Errorf("shard %s is missing; %d of the %d are here", Shard{index, whole.Shard.Count}, len(seen), whole.Shard.Count)
		}
	}
	whole.Shard = Shard{}
	return whole, nil
}

// differs names what keeps two manifests from being shards of one run.
func (m Manifest) differs(other Manifest) string {
	for _, field := range [][3]string{
		{"commits", m.Commit, other.Commit},
		{"compilers", m.Compiler, other.Compiler},
		{"targets", m.Target, other.Target},
		{"corpora", m.Corpus, other.Corpus},
		{"numbers of shards", fmt.Sprint(max(m.Shard.Count, 1)), fmt.Sprint(max(other.Shard.Count, 1))},
	} {
		if field[1] != field[2] {
			return fmt.Sprintf("their %s are %q and %q", field[0], field[1], field[2])
		}
	}
	if m.Shard = other.Shard; m != other {
		return "their manifests differ"
	}
	return ""
}

// mergeQueue has each shard's next unit, in name order.
type mergeQueue []pendingUnit

type pendingUnit struct {
	unit  Unit
	shard *Reader
}

func (q *mergeQueue) advance(shard *Reader) error {
	unit, err := shard.Next()
	if err == nil {
		at, _ := slices.BinarySearchFunc(*q, unit.Name, func(p pendingUnit, name string) int { return strings.Compare(p.unit.Name, name) })
		*q = slices.Insert(*q, at, pendingUnit{unit, shard})
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
