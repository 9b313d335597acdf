package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/snapshot"
)

const trendLength = 30

// References are what the baselines add to a comparison.
type References struct {
	Baseline, Pinned *gate.Reference
	Trend            []gate.Reference
}

// LookUp finds the records of base and its ancestors that are comparable with head,
// and gives base its stored snapshot if that can replace a build. It goes on
// without a store that cannot be read, unless a threshold asks for it by name.
func (h *History) LookUp(ctx context.Context, base, head *runner.Side, units []corpus.Unit, ancestry []git.Commit) (References, error) {
	if len(ancestry) == 0 {
		return References{}, nil
	}
	manifest, err := head.Manifest(ctx, units)
	if err != nil {
		return References{}, err
	}
	found, err := h.read(ctx, base, baseline.SeriesOf(string(h.Engine.Project.Configs.Head.Name), manifest.Corpus, manifest.Target), ancestry, manifest)
	if err != nil && !h.limitsAgainst(gate.AgainstBaseline) && !h.limitsAgainst(gate.AgainstPinned) {
		h.Engine.Project.Alertf("Head is compared with base alone: %v", err)
		return References{}, nil
	}
	return found, err
}

func (h *History) limitsAgainst(comparand gate.Comparand) bool {
	return slices.ContainsFunc(h.Engine.Project.Policy().Thresholds, func(t gate.Threshold) bool {
		return t.Level != finding.Off && slices.Contains(t.Against, comparand)
	})
}

func (h *History) read(ctx context.Context, base *runner.Side, series baseline.Series, ancestry []git.Commit, head snapshot.Manifest) (found References, err error) {
	store, err := h.Store(ctx)
	if err != nil {
		return found, err
	}
	if err := h.readPinned(ctx, store, series, &found); err != nil {
		return found, err
	}
	var commits []string
	for _, commit := range ancestry {
		commits = append(commits, commit.ID)
	}
	entries := store.Find(series, commits...)
	records, err := store.Records(ctx, entries[:min(len(entries), trendLength)])
	if err != nil {
		return found, err
	}
	if faults := store.Unreadable(); len(faults) > 0 {
		h.Engine.Project.Noticef(`%s could not be read and did not count; "digate baseline prune" deletes damaged ones. The newest: %v`, phrase.Count(len(faults), "record"), faults[0])
	}
	if len(records) == 0 {
		recorder := "a push to the default branch"
		if h.Engine.Project.Event == nil {
			recorder = `"digate baseline record"`
		}
		h.Engine.Project.Noticef("There is no stored baseline for this corpus and target yet; %s records one.", recorder)
		return found, nil
	}
	for _, record := range slices.Backward(records) {
		found.Trend = append(found.Trend, gate.Reference{Commit: record.Commit, Label: record.Subject, Totals: record.Summary.Totals})
	}
	nearest := records[0]
	found.Baseline = new(found.Trend[len(records)-1])
	found.Baseline.Substitute = nearest.Commit != base.Commit.ID
	if found.Baseline.Substitute {
		h.Engine.Project.Noticef("Base has no stored baseline; that of its ancestor %s is a substitute.", git.Short(nearest.Commit))
		return found, nil
	}
	// A change seldom alters the compiler's release; a wrapper's installed compiler does.
	sameRelease := release.FindString(nearest.Summary.Manifest.Compiler) == release.FindString(head.Compiler)
	if !base.Given() && sameRelease && nearest.Summary.Manifest.Tests == head.Tests && nearest.Recipe == base.RecipeKey() {
		h.Restore(ctx, nearest, base)
	}
	return found, nil
}

var release = regexp.MustCompile(`\d+(\.\d+)+`)

func (h *History) readPinned(ctx context.Context, store *baseline.Store, series baseline.Series, found *References) error {
	name := string(h.Engine.Project.Configs.Trusted().Baseline.Pinned)
	commit, pinned := store.Pins()[name]
	entries := store.Find(series, commit)
	records, err := store.Records(ctx, entries)
	switch {
	case len(records) > 0:
		found.Pinned = &gate.Reference{Commit: commit, Label: name, Totals: records[0].Summary.Totals}
	case err != nil || !h.limitsAgainst(gate.AgainstPinned):
	case len(entries) > 0:
		return errors.Join(append(store.Unreadable(), fmt.Errorf("the pin %q cannot be read; run: digate baseline record %s", name, git.Short(commit)))...)
	case pinned:
		h.Engine.Project.Alertf("Drift was not checked: the pin %q has no record for this corpus and target. Run: digate baseline record %s", name, git.Short(commit))
	default:
		h.Engine.Project.Alertf("Drift was not checked: no baseline is pinned as %q. Run: digate baseline pin", name)
	}
	return err
}

// Restore gives a side its stored snapshot, if that can be had.
func (h *History) Restore(ctx context.Context, record baseline.Record, s *runner.Side) {
	_, err := s.Store(func(w io.Writer) (snapshot.Summary, error) {
		data, err := h.store.Snapshot(ctx, record)
		if err == nil {
			_, err = w.Write(data)
		}
		return record.Summary, err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.Engine.Project.Noticef("The stored snapshot of %s could not be read: %v", s.Role, err)
	}
}
