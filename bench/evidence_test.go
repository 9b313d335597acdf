//go:build linux

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/testkit"
)

func (c sourceChange) getSavedEvidencePath() string {
	return testkit.Path("bench", "testdata", "evidence", c.Name+".json")
}

// saveEvidence stores what the verdict table reads of a result, and the verdict that it gave.
func (c sourceChange) saveEvidence(t testing.TB, result gate.Result) {
	saved := gate.Result{Version: result.Version, Verdict: result.Verdict}
	saved.Evidence = gate.Evidence{Units: result.Units, Changed: result.Changed, Better: result.Better, Gained: result.Gained}
	for _, f := range result.Findings {
		f.Exhibits, f.File, f.Function, f.Hosts, f.Message, f.Summary, f.Why, f.Remedy, f.Context = nil, "", "", nil, "", "", "", "", ""
		saved.Findings = append(saved.Findings, f)
	}
	text, err := json.Marshal(saved)
	path := c.getSavedEvidencePath()
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, append(text, '\n'), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// judgeSavedEvidence returns the saved result, and what today's table makes of its evidence.
func (c sourceChange) judgeSavedEvidence(t testing.TB) (saved, current gate.Result) {
	text, err := os.ReadFile(c.getSavedEvidencePath())
	if err != nil {
		t.Fatalf("%v; run scripts/bench SourceChanges", err)
	}
	if err := json.Unmarshal(text, &saved); err != nil {
		t.Fatal(err)
	}
	return saved, gate.Decide(saved.Evidence, gate.Policy{Catalog: command.Catalog()})
}

// TestAccuracy fails if the verdict table loses a bug that it caught, or its pass, or gives an
// ordinary change a worse verdict.
func TestAccuracy(t *testing.T) {
	bestFirst := []gate.Verdict{gate.Passed, gate.Warned, gate.Regressed, gate.Error}
	for _, change := range sourceChanges(t) {
		saved, current := change.judgeSavedEvidence(t)
		var before, after score
		before.add(change, saved)
		after.add(change, current)
		isWorseVerdict := slices.Index(bestFirst, current.Verdict) > slices.Index(bestFirst, saved.Verdict)
		if after.caught < before.caught || after.named < before.named || after.ordinary > 0 && isWorseVerdict {
			t.Errorf("%s: got %s in %q, where the saved verdict is %s in %q", change.Name, current.Verdict, failingPasses(current), saved.Verdict, failingPasses(saved))
		}
	}
}

// BenchmarkAccuracy prints the figures of the saved evidence under today's table.
func BenchmarkAccuracy(b *testing.B) {
	var tuning, heldOut score
	for _, change := range sourceChanges(b) {
		_, result := change.judgeSavedEvidence(b)
		fmt.Printf("%-5s %-40s %d changed, %3d worse, %3d better  %s\n",
			result.Verdict, change.Name, result.Changed, result.Balance.Worse, result.Better, failingPasses(result))
		switch {
		case result.Changed == 0:
		case change.HeldOut:
			heldOut.add(change, result)
		default:
			tuning.add(change, result)
		}
	}
	fmt.Printf("tuning: %s\nheld out: %s\n", tuning, heldOut)
}
